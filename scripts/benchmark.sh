#!/bin/bash
# Prints the table of docs/speed.md, in about five minutes on two idle cores. Each ratio is of figures
# from the same run. It needs a build, and the package time.
#   scripts/benchmark.sh [NAME...]      the names are in `all`, below
set -euo pipefail
all=(default-run links global day polls scale growth access-log slurm)
root=$(cd "$(dirname "$0")/.." && pwd)
rpkisim=$(realpath "${RPKISIM:-$root/build/rpkisim}")
work=$(mktemp -d)
trap 'rm -rf "$work"' EXIT
cd "$work"

# Runs a command, and adds its seconds, processor seconds and KiB to the samples named $1.
sample() {
    /usr/bin/time -o usage -f '%e %U %S %M' "${@:2}" >/dev/null 2>stderr || { cat stderr >&2 && exit 1; }
    awk '{ print $1, $2 + $3, $4 }' usage >>"$1.samples"
}

median() {
    sort -n "$1.samples" | awk '{ line[NR] = $0 } END { print line[int((NR + 1) / 2)] }'
}

# Arguments: some samples, and what they ran; then, for ratios, the same of a baseline.
row() {
    echo "$(median "$1") $(median "${3:-$1}")" | awk -v name="$benchmark" -v work="$2" -v baseline="${4:-}" '{
        printf "| `%s` | %s | %.1f s | %.1f s | %.0f MB | ", name, work, $1, $2, $3 * 1024 / 1e6
        if (baseline != "")
            printf "%s | %.2f, %.2f, %.2f |\n", baseline, $1 / $4, $2 / $5, $3 / $6
        else
            print "| |" }'
}

code() {
    echo "\`$*\`"
}

# Arguments: a name for the samples, and the arguments of `run`.
one_run() {
    sample "$1" "$rpkisim" run "${@:2}"
    row "$1" "$(code run "${@:2}")"
}

default-run() {
    for suite in rsa-2048 ml-dsa-65 ml-dsa-65+p256; do
        "$rpkisim" corpus --suite "$suite" --out "$suite" 2>/dev/null
    done
    for _ in 1 2 3 4 5 6 7; do
        sample gzip gzip -6 -c ./*/www/rrdp/*/1/snapshot.xml
        sample default "$rpkisim" run
    done
    row default "$(code run)" gzip "$(code gzip -6) of its three snapshots"
}

links() {
    local sweep=(run --scenario churn --churn 0.1%..100%:log20)
    local links=(--link "lan,metro,continental,intercontinental,satellite")
    sample unlinked "$rpkisim" "${sweep[@]}"
    sample linked "$rpkisim" "${sweep[@]}" "${links[@]}"
    row linked "$(code "${sweep[@]}" "${links[@]}")" unlinked "no links"
}

global() {
    one_run global --shape global --suite rsa-2048 --compression none
}

day=(--shape global --suite rsa-2048 --fidelity sizes --duration 24h --clients 5000)

day() {
    one_run day "${day[@]}"
}

polls() {
    local polls=(--poll "10min,15min,20min,30min,45min,1h,2h,4h")
    [ -e day.samples ] || sample day "$rpkisim" run "${day[@]}"
    sample polls "$rpkisim" run "${day[@]}" "${polls[@]}"
    row polls "that day with $(code "${polls[@]}")" day "that day"
}

scale() {
    one_run scale --shape global --scale 10 --suite rsa-2048 --fidelity sizes
}

# Arguments: how the row names its command, and any more options.
tenfold() {
    rm -f 5000.samples 50000.samples
    for _ in 1 2 3; do
        for roas in 5000 50000; do sample "$roas" "$rpkisim" "${one_ca[@]}" --roas "$roas" "${@:2}"; done
    done
    row 50000 "$1" 5000 "5,000 ROAs"
}

growth() {
    local one_ca=(run --suite rsa-2048 --fidelity sizes --protocol rrdp --duration 24h --jobs 1)
    tenfold "$(code "${one_ca[@]}" --roas 50000)"
    tenfold "the same with $(code --max-ca-objects 100)" --max-ca-objects 100
    tenfold "the same with $(code --aggregate-roas by-as)" --aggregate-roas by-as
}

# Its time is mostly Slurm's own, so the row has none.
# 5,000 clients, each of which fetches a notification and a delta every ten minutes for a week.
access-log() {
    awk 'BEGIN {
        split("Routinator/0.15.2,Routinator/0.14.0,OpenBSD rpki-client,fort/1.6.6", agents, ",")
        for (poll = 0; poll < 5e6; poll++) {
            client = poll % 5000
            s = int(poll * 0.12)
            head = sprintf("198.18.%d.%d - - [%02d/Mar/2026:%02d:%02d:%02d +0000] \"GET /rrdp/",
                client / 250, client % 250, 1 + s / 86400, s / 3600 % 24, s / 60 % 60, s % 60)
            tail = ".xml HTTP/1.1\" 200 4000 \"-\" \"" agents[1 + client % 4] "\""
            print head "notification" tail
            print head "9df4b597-af9e-4dca-bdda-719cce2c4e28/" int(s / 600) "/delta" tail
        } }' >access.log
    # shellcheck disable=SC2016
    local count='{ n[$1]++ }'
    sample awk awk "$count" access.log
    sample log "$rpkisim" fit access.log
    rm access.log
    row log "$(code fit) of ten million lines of 5,000 clients" awk "$(code "awk '$count'")"
}

slurm() {
    local outcome="not run, as it needs root"
    if [ "$(id -u)" -eq 0 ]; then
        sample slurm env RPKISIM="$rpkisim" "$root/scripts/check_slurm.sh"
        outcome="the same records"
    fi
    echo "| $(code slurm) | $(code scripts/check_slurm.sh), which kills and requeues a task | | | | one machine | $outcome |"
}

[ $# -gt 0 ] || set -- "${all[@]}"
for benchmark in "$@"; do
    [[ " ${all[*]} " == *" $benchmark "* ]] ||
        { echo "no benchmark is named $benchmark; there are: ${all[*]}" >&2 && exit 2; }
done
echo "Measured on $(nproc) cores ($(lscpu | sed -n 's/^Model name: *//p' | head -1))," \
    "with $(awk '/^MemTotal/ { printf "%.0f", $2 * 1024 / 1e9 }' /proc/meminfo) GB of memory," \
    "under $(sed -n 's/^PRETTY_NAME="\(.*\)"/\1/p' /etc/os-release)."
echo
echo "| name | command | time | processor time | memory | against | ratios: time, processor, memory |"
echo "| --- | --- | ---: | ---: | ---: | --- | --- |"
for benchmark in "$@"; do
    "$benchmark"
done
