#!/bin/bash
# Holds today's validators and Krill against rpkisim, prints the figures of docs/validation.md, and
# exits 1 on a miss. It installs them into FOLDER first, and leaves the results in FOLDER/results.
# It needs a build, jq, what check_krill.sh names, and for `cap` 15 GB in $TMPDIR.
#   [VALIDATORS=fort] scripts/check_peers.sh FOLDER [NAME...]      the names are in `all`, below
set -euo pipefail
all=(syncs day faults deltas cap krill)
[ $# -gt 0 ] || { echo "usage: $0 FOLDER [NAME...]; the names are: ${all[*]}" >&2 && exit 2; }
checks=("${@:2}")
[ $# -gt 1 ] || checks=("${all[@]}")
for check in "${checks[@]}"; do
    [[ " ${all[*]} " == *" $check "* ]] ||
        { echo "no check is named $check; there are: ${all[*]}" >&2 && exit 2; }
done
read -ra validators <<<"${VALIDATORS:-rpki-client fort routinator}"
root=$(cd "$(dirname "$0")/.." && pwd)
RPKISIM=$(realpath "${RPKISIM:-$root/build/rpkisim}")
"$root/scripts/install_peers.sh" "$1"
PATH=$(realpath "$1")/bin:$PATH
export RPKISIM PATH
mkdir -p "$1/results"
cd "$1/results"
misses=0

# Arguments: a folder for the results, a ready config, and options. Its records say if the client failed.
measure() {
    rm -rf "$1"
    "$RPKISIM" measure "$root/configs/measure/$2.yaml" "${@:3}" --out "$1" >"$1.log" 2>&1 ||
        [ -s "$1/results.jsonl" ] || { cat "$1.log" >&2 && exit 1; }
}

# Arguments: a label, a jq program that gives {holds, says} for the list of all records, and their files.
judge() {
    local verdict
    verdict=$(jq -rs "def percent: \"\(. * 10000 | round / 100)%\"; $2"' |
        "\(if .holds then "ok  " else "MISS" end) \(.says)"' "${@:3}")
    echo "${verdict:0:4} $1:${verdict:4}"
    [[ $verdict == ok* ]] || misses=$((misses + 1))
}

# Every one-sync scenario twenty times, which also makes ten pairs.
syncs() {
    local config pair side
    for config in "$1" "$1-rsync"; do
        for pair in {1..10}; do
            for side in old new; do
                measure "$config-$side-$pair" "$config" --roas 50 \
                    --scenario initial,unchanged,one-roa,churn,rollover
            done
            "$RPKISIM" compare "$config"-{old,new}-"$pair" --max-increase 5% --format jsonl 2>/dev/null ||
                echo '{"has_failed": true}'
        done >"$config-pairs.jsonl"
        judge "$config" 'map(select(.outcome == "ok" and (.verified | test("payloads")))) | length
            | {holds: (. == 100), says: "\(.) of 100 syncs have the right payloads"}' \
            "$config"-{old,new}-*/results.jsonl
        judge "$config" '{failed: map(select(.has_failed)) | length,
                most: map(select(.figure == "wire_bytes" or .figure == "requests").change | fabs) | max}
            | {holds: (.failed == 0),
               says: "\(10 - .failed) of 10 pairs pass; bytes and requests differ by at most \(.most | percent)"}' \
            "$config-pairs.jsonl"
    done
}

day() {
    cat >hosts.yaml <<SHAPE
shape-version: 2
hosts:
- {name: a.example.net, cas: 4, roas: 40}
- {name: b.example.net, cas: 4, roas: 30, layout: ripe}
- {name: c.example.net, cas: 3, roas: 30, parent: a}
- {name: d.example.net, cas: 1, roas: 10, parent: a}
- {name: e.example.net, cas: 3, roas: 20, parent: b}
SHAPE
    measure "$1-day" "$1" --shape ./hosts.yaml --duration 24h --roa-rate 100% --client "$1" \
        --event 'rrdp-reset@6h rrdp-outage@12h+2h:c.example.net'
    "$RPKISIM" report "$1-day" --by poll --format jsonl >"$1-polls.jsonl"
    judge "$1" '{polls: length, right: map(select(.verified // "" | test("payloads"))) | length,
            courses: map(select(.agreement == "agrees").course) | group_by(.) | map("\(length) \(.[0])")}
        | {holds: (.right == .polls),
           says: "\(.right) of \(.polls) polls have the right payloads; as predicted: \(.courses | join(", "))"}' \
        "$1-polls.jsonl"
    judge "$1" '.[0] | {holds: (.outcome == "ok" and .parting == null and (.model_ratio - 1 | fabs) <= 0.03),
        says: ("\(.wire_bytes) B, and \(.model_ratio - 1 | percent) off its profile; "
            + "\(.reason // .parting // "no poll parts from it"); left out: \(.left_out // "none")")}' \
        "$1-day/results.jsonl"
}

# Routinator parts from its profile under serial-back, where it rightly keeps the newer manifests.
faults() {
    local kinds=cut,corrupt,404,503,drop,stale,early-delta,changed-delta,mid-publish
    [ "$1" = routinator ] || kinds+=,serial-back
    measure "$1-faults" "$1" --roas 50 --scenario churn --client "$1" --fault "$kinds"
    judge "$1" '{faults: length, most: map(.wire_bytes / .model_wire_bytes - 1 | fabs) | max,
            right: map(select(.outcome == "ok" and .requests == .model_requests)) | length}
        | {holds: (.right == .faults and .most <= 0.03),
           says: ("under \(.right) of \(.faults) faults it catches up with the predicted requests; "
               + "bytes are within \(.most | percent)")}' "$1-faults/results.jsonl"
}

declare -A most_deltas=([rpki-client]=300 [fort]=64 [routinator]=100)

# One poll that needs as many deltas as it takes, and one that needs one more. A delta comes each
# minute, and with poll-from=end the first poll after half an interval.
deltas() {
    local most=${most_deltas[$1]}
    measure "$1-deltas" "$1" --sign anchor --shape many-cas --cas 200 --roas 3000 --roa-rate 100% \
        --client "$1" --warm-up 0s --set publisher.delta-retention=24h --set client.poll-from=end \
        --poll "$((2 * most))min,$((2 * most + 2))min" --duration "$((most + 2))min"
    "$RPKISIM" report "$1-deltas" --by poll --format jsonl >"$1-deltas.jsonl"
    judge "$1" '{holds: (map(.course) == ["deltas", "snapshot"] and all(.agreement == "agrees")),
        says: map("\(.start_s / 60) behind, \(.course), by its profile \(.model_course)") | join("; ")}' \
        "$1-deltas.jsonl"
}

# Routinator has no cap, and gets the larger of the other two.
declare -A cap_bytes=([rpki-client]=2147483648 [fort]=2000000000 [routinator]=2147483648)

# A snapshot that is 1% over.
cap() {
    local repository=(--suite ml-dsa-65 --shape many-cas --cas 100 --scenario initial) roas
    local estimate=("$RPKISIM" run "${repository[@]}" --protocol rrdp --fidelity sizes --format jsonl)
    roas=$("${estimate[@]}" --compression none --roas 100000 |
        jq "${cap_bytes[$1]} * 1.01 / .payload_down * .roas | round")
    "${estimate[@]}" --roas "$roas" --compression none >"$1-snapshot.jsonl"
    "${estimate[@]}" --roas "$roas" --client "$1" >"$1-profile.jsonl"
    measure "$1-cap" "$1" "${repository[@]}" --roas "$roas"
    # shellcheck disable=SC2016 # the dollars are jq's
    judge "$1" '. as [$snapshot, $profile, $real] | ($real.wire_bytes / $profile.wire_bytes - 1) as $error
        | {holds: ($real.outcome != "failed" and $real.fallback == $profile.fallback and ($error | fabs) <= 0.03),
           says: ("a snapshot of \($snapshot.payload_down) B; fallback \($real.fallback) and \($real.wire_bytes) B, "
               + "by its profile \($profile.fallback) and \($profile.wire_bytes) B: \($error | percent) off")}' \
        "$1"-{snapshot,profile}.jsonl "$1-cap/results.jsonl"
}

for check in "${checks[@]}"; do
    echo "== $check"
    if [ "$check" = krill ]; then
        "$root/scripts/check_krill.sh" || misses=$((misses + 1))
        continue
    fi
    for validator in "${validators[@]}"; do "$check" "$validator"; done
done
[ "$misses" = 0 ]
