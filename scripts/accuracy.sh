#!/bin/bash
# Prints those figures of docs/validation.md that take too long for a test. It needs a build, and the
# packages jq, rpki-client and fort-validator.
#   scripts/accuracy.sh [NAME...]      the names are in `all`, below
set -euo pipefail
all=(shape replay week shaper time-model time-hosts time-validators loss ranking estimates)
root=$(cd "$(dirname "$0")/.." && pwd)
rpkisim=${RPKISIM:-$root/build/rpkisim}
work=$(mktemp -d)
chmod 755 "$work"
trap 'rm -rf "$work"' EXIT
cd "$work"

# Bytes under ML-DSA, against their authors' projections for the real cache and snapshots.
shape() {
    local run=("$rpkisim" run --fidelity sizes --protocol rrdp --compression none --format jsonl --jobs 1)
    local suites=(--suite "ml-dsa-44,ml-dsa-65" --scenario initial)
    grep -v '^ *unreachable-' "$root/configs/shapes/global-2026-09.yaml" >reachable.yaml
    "${run[@]}" "${suites[@]}" --shape ./reachable.yaml |
        jq -r '"all reachable objects, \(.suite): \(.repo_bytes) B"'
    "${run[@]}" "${suites[@]}" --shape global --host arin.net,ripe.net |
        jq -r '"the snapshot of \(.only_host), \(.suite): \(.payload_down) B"'
}

# A generated day against its replay from an archive. It needs 7 GB in $TMPDIR.
replay() {
    local day=(--shape global --suite rsa-2048 --duration 24h)
    local run=("$rpkisim" run --fidelity sizes --jobs 1)
    "$rpkisim" corpus "${day[@]}" --out archive 2>/dev/null
    "${run[@]}" "${day[@]}" --warm-up 0s --out generated >/dev/null
    "${run[@]}" --from archive/cache --from archive/rpkiviews --out replayed >/dev/null
    rm -r archive
    jq -rs 'group_by(.protocol)[] | "\(.[0].protocol): \(.[0].wire_bytes) B, replayed with an error of "
        + "\((.[1].wire_bytes / .[0].wire_bytes - 1) * 10000 | round / 100)%"' {generated,replayed}/results.jsonl
}

# A calibration. Each host has its manifests and deltas of 92 days, and its mean MB of deltas a day. These
# and September's GiB of deltas are by The Global RPKI Report, Vol. 1 No. 1 (Job Snijders, CC BY 4.0).
week() {
    "$rpkisim" run --shape global --suite rsa-2048 --fidelity sizes --protocol rrdp --duration 7d \
        --poll 1h --by host --format jsonl | jq -rs '{
            "arin.net": [935774, 18e3, 163], "ripe.net": [5502213, 23e3, 331], "apnic.net": [433859, 34e3, 60],
            "registro.br": [449861, 129e3, 917], "lacnic.net": [154802, 48e3, 12], "amazonaws.com": [15519, 20e3, 41],
            "afrinic.net": [134444, 11e3, 28], "idnic.net": [280838, 202e3, 23], "paas.ripe.net": [61324, 37e3, 91],
            "rps.cnnic.cn": [43003, 38e3, 9], "nic.ad.jp": [379418, 46e3, 21], "rps.arin.net": [18103, 13e3, 4],
            "twnic.tw": [48276, 36e3, 4]} as $real
        | def daily(own; other): "\(own / 7 | round) against \(other | round)";
        map(select(.transport == "rrdp"))
        | (.[] | $real[.stands_for // ""] as $own | select($own != null)
            | "\(.stands_for), a day: manifests \(daily(.published_manifests; $own[0] / 92)),"
            + " deltas \(daily(.published_deltas; $own[1] / 92)),"
            + " MB \(daily(.published_delta_bytes / 1e6; $own[2]))"),
          "all, MB a day: \(daily(map(.published_delta_bytes) | add / 1e6; 54.6 * 1073.74 / 30))"'
}

ranking() {
    "$rpkisim" run --shape ripe --suite rsa-2048 --fidelity sizes --duration 24h --clients 7 \
        --poll 1h,15min --workload quiet,measured,busy --protocol rsync,rrdp,erik --format jsonl |
        jq -r '"\(.workload), every \(.poll_s) s, \(.protocol): \(.wire_bytes / 1e6 | round) MB"'
}

estimates() {
    "$rpkisim" run --shape global --host registro.br --suite rsa-2048 --duration 2h --warm-up 0s \
        --compression none,standard,zstd --fidelity bytes,sizes --format jsonl |
        jq -rs 'group_by([.compression, .protocol])[] | sort_by(.fidelity)
            | "\(.[0].protocol), \(.[0].compression): \(.[0].wire_bytes) B, estimated with an error of "
                + "\((.[1].wire_bytes / .[0].wire_bytes - 1) * 10000 | round / 100)%"'
}

# Goodput is from the difference between two runs, so that handshakes and slow start cancel out.
shaper() {
    local run=("$rpkisim" run --mode emu --shaper builtin --protocol rrdp --compression none --format jsonl)
    "${run[@]}" --suite rsa-2048 --roas 1 --scenario unchanged --rtt 20ms,100ms,200ms --repeat 5 |
        jq -r '"round trip: \(.rtt_measured_ms) ms on a link of \(.rtt_ms) ms"'
    for sizes in "10Mbit 200,800" "100Mbit 1000,3000"; do
        read -r rate roas <<<"$sizes"
        "${run[@]}" --suite ml-dsa-65 --roas "$roas" --scenario initial --rtt 20ms \
            --rate "$rate" --queue 2MB --repeat 3 |
            jq -rs '((.[1].wire_down - .[0].wire_down) * 8000 / (.[1].time_ms - .[0].time_ms)) as $goodput
                | "goodput: \($goodput / (.[0].rate_bps * 1448 / 1514) * 1000 | round / 10)% of what"
                + " \(.[0].rate_bps / 1e6) Mbit/s can carry"'
    done
}

# Reads records that have a modelled time beside the measured one, and prints each error and a summary.
print_errors() {
    jq -rs 'map(. + {error: ((.modelled / .time_ms - 1) * 1000 | round / 10)})
        | (.[] | [.shape, .suite, .client, .http, .scenario, .protocol, .rtt_ms, .rate_bps, .loss,
            (.modelled | round), (.time_ms | round), "\(.error)%",
            (if .cpu_limited then "cpu-limited" else "" end)] | @tsv),
          (map(.error | fabs) | sort
            | "\(length) cells: median error \(.[length / 2 | floor])%, worst \(.[-1])%")'
}

# The same for pairs of simulated and emulated records.
compare_times() {
    jq -cs 'group_by([.shape, .suite, .client, .http, .scenario, .protocol, .rtt_ms, .rate_bps, .loss])[]
        | .[1] + {modelled: .[0].time_ms}' | print_errors
}

# No constant or rule of the model was chosen on these links. Replace them if one ever is.
fresh_links=("60ms 30Mbit" "120ms 150Mbit" "170ms 18Mbit")

on_fresh_links() {
    for link in "${fresh_links[@]}"; do
        "$rpkisim" run --mode sim,emu --format jsonl --suite rsa-2048 --repeat 3 \
            --rtt "${link% *}" --rate "${link#* }" "$@"
    done | compare_times
}

time-hosts() {
    local global=(--shape global --scale 0.002 --scenario "initial,unchanged,churn")
    echo "-- one host, HTTP/1.1"
    on_fresh_links --roas 500 --http 1.1 --protocol rrdp,erik,erik-prefetch
    echo "-- 75 hosts, HTTP/1.1 and HTTP/2"
    on_fresh_links "${global[@]}" --http 1.1,2 --protocol rrdp,erik
    echo "-- 75 hosts, rsync"
    on_fresh_links "${global[@]}" --protocol rsync
}

declare -A debian_profiles=([rpki-client]=rpki-client-8.2 [fort]=fort-1.5.4)

# Prints how long a validator went on once it had its trust anchor, which no simulated client fetches.
time_after_anchor() {
    "$rpkisim" measure "$@" --repeat 3 --out measured --force >/dev/null 2>stderr ||
        { cat stderr >&2 && exit 1; }
    # The server sees a response's end half a round trip after the client does.
    jq --argjson seen "$(awk -F, 'NR == 2 { print $2 }' measured/requests/0.csv)" \
        '.time_ms - $seen + (.rtt_ms // 0) / 2' measured/results.jsonl
}

# Arguments: a validator, a protocol and a scenario. A run without a link gives its own processing,
# and likewise the model's.
validator_times() {
    local config=$root/configs/measure/$1.yaml repository=(--suite rsa-2048 --roas 500) open_rounds=0
    local model=("$rpkisim" run "${repository[@]}" --protocol "$2" --format jsonl
        --client "$root/configs/clients/older/${debian_profiles[$1]}.yaml")
    [ "$2" = rrdp ] || config=$root/configs/measure/$1-rsync.yaml
    # FORT starts each run from the snapshot, and rpki-client goes on over its trust anchor's connection.
    [ "$1 $2" = "fort rrdp" ] && model+=(--scenario initial) || model+=(--scenario "$3")
    [ "$1 $2" != "rpki-client rrdp" ] || open_rounds=2
    local own modelled_own measured
    own=$(time_after_anchor "$config" "${repository[@]}" --scenario "$3")
    modelled_own=$("${model[@]}" --rtt 0ms --rate 100Gbit | jq .time_ms)
    for link in "${fresh_links[@]}"; do
        measured=$(time_after_anchor "$config" "${repository[@]}" --scenario "$3" \
            --rtt "${link% *}" --rate "${link#* }")
        "${model[@]}" --rtt "${link% *}" --rate "${link#* }" | jq -c ". + {client: \"$1\", scenario: \"$3\",
            modelled: (.time_ms - $modelled_own), time_ms: ($measured - $own + $open_rounds * .rtt_ms)}"
    done
}

time-validators() {
    for validator in rpki-client fort; do
        for protocol in rrdp rsync; do
            for scenario in initial churn; do validator_times "$validator" "$protocol" "$scenario"; done
        done
    done | print_errors
}

time-model() {
    {
        "$rpkisim" run --mode sim,emu --format jsonl --suite rsa-2048 --repeat 3 \
            --rtt 20ms,80ms,200ms --rate 10Mbit,100Mbit
        "$rpkisim" run --mode sim,emu --format jsonl --suite ml-dsa-65 --scenario initial,churn \
            --rtt 40ms,150ms --rate 50Mbit
    } | compare_times
}

loss() {
    "$rpkisim" run --mode sim,emu --format jsonl --suite rsa-2048 --scenario initial \
        --protocol rsync,rrdp,erik --rtt 40ms --rate 20Mbit --loss 0.5%,2% --repeat 21 | compare_times
}

[ $# -gt 0 ] || set -- "${all[@]}"
for name in "$@"; do
    [[ " ${all[*]} " == *" $name "* ]] ||
        { echo "no check is named $name; there are: ${all[*]}" >&2 && exit 2; }
done
for name in "$@"; do
    echo "== $name"
    "$name"
done
