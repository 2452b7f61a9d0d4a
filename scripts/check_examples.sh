#!/bin/bash
# check_examples.sh [--quick] [PAGE...] runs the commands of the README, the guide and the conclusions
# as they are written. It uses the rpkisim on the PATH, in an empty folder for each page.
# The conclusions' runs take minutes each, so --quick gives them --dry-run.
set -euo pipefail
root=$(cd "$(dirname "$0")/.." && pwd)

die() {
    echo "check_examples: $1" >&2
    exit 1
}

# Every sh block that uses rpkisim, whole, and any code within a sentence that starts with it.
commands_of() {
    awk '
        /^ *```/ {
            if (is_shell && block ~ /(^|[ \n\/])rpkisim /) printf "%s", block
            is_fenced = !is_fenced
            is_shell = is_fenced && /```sh$/
            block = ""
            next
        }
        is_fenced { block = block $0 "\n"; next }
        {
            count = split($0, parts, "`")
            for (i = 2; i < count; i += 2)
                if (parts[i] ~ /^(build\/)?rpkisim /) print parts[i]
        }' "$1"
}

dry_runs() {
    cat <<'EOF'
rpkisim() {
    [ "$1" != run ] || set -- "$@" --dry-run
    command rpkisim "$@"
}
EOF
}

# expect FILE PATTERN...
expect() {
    local pattern
    for pattern in "${@:2}"; do
        grep -Eq -e "$pattern" "$1" || die "after the guide's commands, $1 lacks '$pattern'"
    done
}

# What the guide tells its readers that they will see.
check_guide() {
    expect printed.txt 'the bill grows' 'saves [0-9]'
    expect mine/repositories.csv monthly_cost
    expect printed.txt 'RPKIViews tree' erik.partitions=4096 nonstandard
    expect printed.txt 'Your client against the ideal one' 'matched what was published'
    expect printed.txt '95% interval: (8|9|10)% to 1[123]%'
    expect tables.tex 'begin\{tabular\}'
    ls mine/report.html paper/{method.txt,config.yaml,tables/*.tex,charts/*.svg,charts/*.csv} >/dev/null
}

check_page() {
    local page=$1 commands started=$SECONDS
    commands=$(commands_of "$root/$page")
    [ -n "$commands" ] || die "$page has no rpkisim command"
    if $is_quick && [ "$page" = reports/README.md ]; then
        commands=$(dry_runs)$'\n'$commands
    fi
    cd "$(mktemp -d -p "$work")"
    mkdir build
    ln -s "$program" build/rpkisim # where ./quickstart leaves it
    bash -euxo pipefail -c "$commands" </dev/null >printed.txt 2>trace.txt ||
        die "a command of $page failed:"$'\n'"$(tail -n 12 trace.txt)"
    [ "$page" != docs/guide.md ] || check_guide
    echo "check_examples: $page: $(grep -Ec '^\++ (build/)?rpkisim ' trace.txt) commands," \
        "$((SECONDS - started)) s"
}

is_quick=false
if [ "${1-}" = --quick ]; then
    is_quick=true
    shift
fi
[ $# -gt 0 ] || set -- README.md docs/guide.md reports/README.md
program=$(command -v rpkisim) || die "rpkisim is not on the PATH; install it first"
work=$(mktemp -d)
trap 'rm -rf "$work"' EXIT
for page in "$@"; do
    check_page "$page"
done
