#!/bin/bash
# Puts rpkisim's own tables and charts into the pages of reports/. The prose is left as it is.
#
# A page asks for a table with the line "<!-- TABLE: CONFIG [FLAGS] -->", and all up to "<!--/-->"
# becomes tables/TABLE.md of that run of configs/CONFIG.yaml. "<!-- model -->" asks for what
# `rpkisim model` prints. A picture charts/CONFIG/NAME.svg is that run's chart of the same name.
# The long runs also leave their main figures in reports/records/, for scripts/check_figures.sh.
set -euo pipefail
all=(table-9 crossings migration day remedies README)

usage() {
    cat <<END
Usage: scripts/reports.sh [--check] [NAME...]

NAME is one of ${all[*]}; by default, all of them.
--check changes nothing, and fails if a committed file is stale. It leaves out the runs that take
minutes, which are those of configs/day*.yaml and configs/remedies*.yaml, but for one of their days.

RPKISIM          the program; by default, build/rpkisim
RPKISIM_RESULTS  a folder in which to keep the results, and from which to resume or reuse them.
                 Empty it when the program has changed. --check ignores it.
END
}

die() {
    echo "reports.sh: $1" >&2
    exit "${2:-1}"
}

is_long() {
    [[ $1 == day* || $1 == remedies* ]]
}

is_left_out() {
    $check && is_long "$1"
}

main_figures() {
    jq -c '{suite, workload, protocol, client, client_mix, duration_s, reissue_s, set, knob, on_top_of,
        outcome, wire_bytes, floor_bytes, requests, delay_median_s, repo_bytes, largest_snapshot_bytes,
        cold_start, breaks_at_scale, final_fallback_share, monthly_egress_bytes}
        | with_entries(select(.value != null))' "$1/results.jsonl"
}

# Runs a config with any flags, unless that has been done, and sets `folder` to its results.
run() {
    local words="$*"
    folder=$results/${words// /_}
    [ -z "${has_run[$folder]:-}" ] || return 0
    echo "reports.sh: running $words" >&2
    "$rpkisim" run "$root/configs/$1.yaml" "${@:2}" --out "$folder" --resume >/dev/null </dev/null
    has_run[$folder]=yes
    if [ $# -eq 1 ] && is_long "$1"; then
        main_figures "$folder" >"$target/records/$1.jsonl"
    fi
}

# One day of the long runs stands for the rest: a change to the model seldom spares it.
check_one_day() {
    run remedies-range --suite ml-dsa-65 --workload measured
    if main_figures "$folder" | grep -Fvxf "$root/reports/records/remedies-range.jsonl" >&2; then
        die "that is not in reports/records/, so the long runs are stale; run scripts/reports.sh"
    fi
}

print_table() {
    run "${@:2}"
    [ -f "$folder/tables/$1.md" ] || die "$2 makes no table called $1"
    cat "$folder/tables/$1.md"
}

print_model() {
    echo '```'
    "$rpkisim" model
    echo '```'
}

take_chart() {
    is_left_out "$1" && return
    run "$1"
    [ -f "$folder/charts/$2" ] || die "$1 makes no chart called $2"
    mkdir -p "$target/charts/$1"
    cp "$folder/charts/$2" "$target/charts/$1/$2"
}

# Prints the page $1, with its tables renewed, and takes its charts.
renew() {
    local line words is_replacing=false
    while IFS= read -r line; do
        [ "$line" != '<!--/-->' ] || is_replacing=false
        $is_replacing || printf '%s\n' "$line"
        if [[ $line =~ ^!\[.*\]\(charts/([^/]+)/([^/]+)\)$ ]]; then
            take_chart "${BASH_REMATCH[1]}" "${BASH_REMATCH[2]}"
        elif [[ $line =~ ^'<!-- '(.*)' -->'$ ]]; then
            read -ra words <<<"${BASH_REMATCH[1]/:/}"
            is_left_out "${words[1]:-}" && continue
            is_replacing=true
            echo
            if [ "${words[0]}" = model ]; then print_model; else print_table "${words[@]}"; fi
            echo
        fi
    done <"$1"
    ! $is_replacing || die "a marker in $1 lacks its <!--/-->"
}

check=false
names=()
for argument; do
    case $argument in
    --check) check=true ;;
    -h | --help) usage && exit ;;
    *)
        [[ " ${all[*]} " == *" $argument "* ]] ||
            { usage >&2 && die "no report or option is called '$argument'" 2; }
        names+=("$argument")
        ;;
    esac
done
[ "${#names[@]}" -gt 0 ] || names=("${all[@]}")

root=$(cd "$(dirname "$0")/.." && pwd)
rpkisim=${RPKISIM:-$root/build/rpkisim}
command -v "$rpkisim" >/dev/null || die "there is no $rpkisim; build it with ./quickstart" 2
work=$(mktemp -d)
trap 'rm -rf "$work"' EXIT

declare -A has_run=()
results=${RPKISIM_RESULTS:-$work/results}
target=$root/reports
if $check; then
    results=$work/results
    target=$work/reports
    cp -R "$root/reports" "$target"
fi
mkdir -p "$results"
for name in "${names[@]}"; do
    renew "$root/reports/$name.md" >"$work/page"
    cp "$work/page" "$target/$name.md"
done

if $check; then
    diff -ru "$root/reports" "$target" >&2 ||
        die "reports/ is stale; run scripts/reports.sh ${names[*]}, and see that the prose still holds"
    check_one_day
    echo "reports.sh: up to date: ${names[*]}" >&2
fi
