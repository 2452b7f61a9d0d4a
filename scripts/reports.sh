#!/bin/bash
# Regenerates the figures, tables and charts in reports/. The prose of a page is left as it is.
set -euo pipefail

usage() {
    cat <<'END'
Usage: scripts/reports.sh [--check] [NAME...]

NAME is table-9, crossings, day or migration; by default, all of them.
--check changes nothing, and fails if a committed file is stale. Of day, it checks the headline.

RPKISIM          the program; by default, build/rpkisim
RPKISIM_RESULTS  a folder in which to keep the results, and from which to resume or reuse them.
                 Empty it when the program has changed. --check ignores it.
END
}

die() {
    echo "reports.sh: $1" >&2
    exit "${2:-1}"
}

# Runs configs/$1.yaml. The report's jq program finds its records under .[$1].
run() {
    echo "reports.sh: running configs/$1.yaml" >&2
    "$rpkisim" run "$root/configs/$1.yaml" --out "$results/$1" --resume >/dev/null
    jq -s --arg key "$1" '{($key): .}' "$results/$1/results.jsonl" >>"$work/records"
}

# Saves what rpkisim found of config $1's crossings, as sentences under .["$1 crossings"].
crossings() {
    sed -n 's|^<li>\(.* than .* up to .*\)</li>$|\1|p' "$results/$1/report.html" |
        jq -nR --arg key "$1 crossings" '{($key): [inputs]}' >>"$work/records"
}

# Takes the chart of config $2 that has the title $3, as charts/REPORT-$1.svg.
chart() {
    local found
    mapfile -t found < <(grep -lF "<title>$3</title>" "$results/$2"/charts/*.svg)
    [ "${#found[@]}" -eq 1 ] || die "configs/$2.yaml has ${#found[@]} charts with the title '$3'"
    cp "${found[0]}" "$work/charts/$name-$1.svg"
}

gather_table_9() {
    run draft
    "$rpkisim" model --format jsonl | jq -s '{model: .}' >>"$work/records"
    chart one-roa draft 'Where the bytes go: 1,000 ROAs, one-roa, compression standard'
    chart initial draft 'Wire bytes: 1,000 ROAs, initial, compression standard'
}

gather_crossings() {
    run churn
    run churn-many-cas
    run wan
    crossings churn
    crossings churn-many-cas
    chart rsa churn 'Wire bytes above the best, by churn: 1,000 ROAs, rsa-2048, churn'
    chart ml-dsa churn 'Wire bytes above the best, by churn: 1,000 ROAs, ml-dsa-65, churn'
    chart initial wan 'Time to sync by round trip: 1,000 ROAs, ml-dsa-65, initial, rate 100 Mbit/s'
    chart one-roa wan 'Time to sync by round trip: 1,000 ROAs, ml-dsa-65, one-roa, rate 100 Mbit/s'
}

gather_day() {
    run day
    $check && return
    for config in day-hourly day-limits day-validators day-leaving day-left; do run "$config"; done
}

gather_migration() {
    run migration
    run null-scheme
    run dictionary
    run dictionary-global
    chart parallel migration \
        'Wire bytes by migrated share: many-cas, 1,000 ROAs, ml-dsa-65, migration parallel, initial'
    chart null-scheme null-scheme 'Wire bytes: many-cas, 1,000 ROAs, ml-dsa-65, initial'
    chart dictionary dictionary \
        'Total wire bytes of each client: 1,000 ROAs, ml-dsa-65, timeline, duration 24 h'
}

# Writes report $name, with its charts, into the folder $1, once all of it has been made.
regenerate() {
    : >"$work/records"
    mkdir "$work/charts"
    "gather_${name//-/_}"
    jq -s add "$work/records" |
        jq -j -L "$root/scripts/reports" --rawfile page "$root/reports/$name.md" \
            -f "$root/scripts/reports/$name.jq" >"$work/page"
    rm -f "$1/charts/$name"-*.svg
    mv "$work/page" "$1/$name.md"
    find "$work/charts" -name '*.svg' -exec mv -t "$1/charts" {} +
    rmdir "$work/charts"
}

check=false
names=()
for argument; do
    case $argument in
    --check) check=true ;;
    -h | --help) usage && exit ;;
    table-9 | crossings | day | migration) names+=("$argument") ;;
    *) usage >&2 && die "no report or option is called '$argument'" 2 ;;
    esac
done
[ "${#names[@]}" -gt 0 ] || names=(table-9 crossings day migration)

root=$(cd "$(dirname "$0")/.." && pwd)
rpkisim=${RPKISIM:-$root/build/rpkisim}
command -v "$rpkisim" >/dev/null || die "there is no $rpkisim; build it with ./quickstart" 2
command -v jq >/dev/null || die "it needs jq" 2
work=$(mktemp -d)
trap 'rm -rf "$work"' EXIT

results=${RPKISIM_RESULTS:-$work/results}
target=$root/reports
if $check; then
    results=$work/results
    target=$work/reports
    cp -R "$root/reports" "$target"
fi
mkdir -p "$results" "$target/charts"
for name in "${names[@]}"; do
    regenerate "$target"
done

if $check; then
    cd "$root"
    status=0
    while read -r file; do
        cmp -s "reports/$file" "$target/$file" && continue
        [[ $file == *.svg ]] || diff -u --label "reports/$file" --label regenerated \
            "reports/$file" "$target/$file" >&2 || true
        echo "reports.sh: reports/$file is stale" >&2
        status=1
    done < <(find reports "$target" -type f -printf '%P\n' | sort -u)
    [ "$status" -eq 0 ] || die "run scripts/reports.sh ${names[*]}, and see that the prose still holds"
    echo "reports.sh: up to date: ${names[*]}" >&2
fi
