#!/bin/bash
# Runs Krill 0.16 in a network namespace that has only loopback, changes its ROAs, and follows it with
# `rpkisim sync`. Prints the figures of docs/validation.md, and fails if one is too far off.
# It needs a build, and the packages libfaketime, jq, curl, openssl, rsync and iproute2.
#   scripts/check_krill.sh [DIR]      DIR holds bin/krill; without it, krill is taken from PATH
set -euo pipefail
if [ -z "${CHECK_KRILL_IS_ISOLATED:-}" ]; then
    CHECK_KRILL_IS_ISOLATED=1 exec unshare --map-root-user --net "$0" "$@"
fi
ip link set lo up

die() {
    echo "check_krill: $*" >&2
    exit 1
}

root=$(cd "$(dirname "$0")/.." && pwd)
rpkisim=$(realpath "${RPKISIM:-$root/build/rpkisim}")
krill=$(command -v "${1:+$1/bin/}krill") || die "there is no krill in ${1:-PATH}${1:+/bin}"
krill=$(realpath "$krill")
faketime=$(compgen -G '/usr/lib/*/faketime/libfaketimeMT.so.1') || die "it needs libfaketime"
work=$(mktemp -d)
trap 'jobs -pr | xargs -r kill; wait; rm -rf "$work"' EXIT
cd "$work"
url=https://localhost:3000
tree=data/repo/rsync/current
now=$(date +%s)
misses=0

# Arguments: a label, our figure, Krill's, and how far ours may be off, in percent.
check() {
    awk -v label="$1" -v ours="$2" -v real="$3" -v most="$4" 'BEGIN {
        off = 100 * (ours / real - 1); missed = off > most || -off > most
        printf "%s: predicted %d, Krill %d, %+.1f%%%s\n", label, ours, real, off, missed ? " MISS" : ""
        exit missed }' || misses=$((misses + 1))
}

await() {
    for _ in $(seq 600); do
        "$@" && return
        [ -n "$(jobs -pr)" ] || break
        sleep 0.1
    done
    tail krill.log >&2
    die "waited in vain for: $*"
}

request() {
    curl -sS --fail-with-body --noproxy '*' --max-time 600 --cacert ca.pem -H 'Authorization: Bearer private' \
        "$url/$1" "${@:2}"
}

post() {
    request "api/v1/$1" --json "$2" >answer || die "Krill refused $1: $(cat answer)"
}

# Krill's clock stands at what this file says, so that hours pass at once under its own defaults.
pass_seconds() {
    now=$((now + $1))
    date -u -d "@$now" '+%F %T' >clock.new
    mv clock.new clock
}

is_up() {
    request health >/dev/null 2>&1
}

start_krill() {
    mkdir -p data/ssl
    openssl req -x509 -newkey rsa:2048 -nodes -subj /CN=localhost -addext subjectAltName=DNS:localhost \
        -keyout data/ssl/key.pem -out ca.pem 2>/dev/null
    cp ca.pem data/ssl/cert.pem
    cat >krill.conf <<EOF
storage_uri = "./data"
admin_token = "private"
log_type = "stderr"
https_mode = "existing"
unix_socket_enabled = false
bgp_riswhois_enabled = false
[testbed]
rrdp_base_uri = "$url/rrdp/"
rsync_jail = "rsync://localhost/repo/"
ta_aia = "rsync://localhost/ta/ta.cer"
ta_uri = "$url/ta/ta.cer"
EOF
    pass_seconds 0
    TZ=UTC KRILL_TEST=1 LD_PRELOAD=$faketime FAKETIME_TIMESTAMP_FILE=$work/clock FAKETIME_NO_CACHE=1 \
        DONT_FAKE_MONOTONIC=1 NO_FAKE_STAT=1 "$krill" -c krill.conf 2>krill.log &
    await is_up
}

# ROA $2 of the CA host-$1, for the AS $3.
roa() {
    echo "{\"asn\": $3, \"prefix\": \"10$1.$((100 + $2)).100.0/24\", \"max_length\": 24}"
}

is_published() {
    local name
    name=$(printf '%s' "10$1.$((100 + $2)).100.0/24-24 => $3" | od -An -tx1 | tr -d ' \n')
    [ -f "$tree/host-$1/0/$name.roa" ]
}

# The name of each task in Krill's queue starts with the millisecond at which it is due.
is_idle() {
    find data/tasks/pending data/tasks/running -type f -printf '%f\n' 2>/dev/null |
        awk -F- -v now="${now}000" '$1 <= now + 0 { due++ } END { exit due > 0 }'
    [ "${PIPESTATUS[1]}" = 0 ]
}

# Adds the CA host-$1, with $2 ROAs. Beyond 100, Krill would merge them by AS.
add_ca() {
    local roas
    roas=$(for i in $(seq "$2"); do roa "$1" "$i" $((10000 + i * 97)); done | jq -sc .)
    post bulk/cas/import "{\"cas\": [{\"handle\": \"host-$1\", \"roas\": $roas, \"parent\":
        {\"handle\": \"testbed\", \"resources\": {\"asn\": \"\", \"ipv4\": \"10$1.0.0.0/8\", \"ipv6\": \"\"}}}]}"
    await is_published "$1" "$2" $((10000 + $2 * 97))
    # A new CA leaves tasks for later, which would make deltas of their own.
    for _ in 1 2; do
        pass_seconds 300
        await is_idle
    done
}

# Syncs the cache, and requires that it then equals Krill's rsync tree.
follow() {
    "$rpkisim" sync "$url/rrdp/notification.xml" --cache cache --ca-file ca.pem --format jsonl \
        >sync.json 2>stderr || die "$(cat stderr)"
    diff -rq cache/localhost/repo "$tree" || die "the cache differs from Krill's tree"
    request rrdp/notification.xml >notification.xml
}

# Gives the first ROA of host-$1 its origin number $2, from 1, and follows that by one delta.
change_roa() {
    local as=$((10097 + $2))
    post "cas/host-$1/routes" "{\"added\": [$(roa "$1" 1 $as)], \"removed\": [$(roa "$1" 1 $((as - 1)))]}"
    await is_published "$1" 1 $as
    follow
    [ "$(jq .requests sync.json)" = 2 ] || die "sync took other than one delta: $(tail krill.log)"
}

reset_session() {
    request api/v1/pubd/session_reset -X POST >/dev/null
    follow
}

listed() {
    grep -c '<delta' "$1" || true
}

# How many deltas each notification lists, in a timeline with these options.
predict_listed() {
    "$rpkisim" corpus --out timeline --force --publisher krill "$@" 2>/dev/null
    find timeline -name 'notification.*' | sort -V | tail -n +2 | while read -r file; do listed "$file"; done
}

# Arguments: a scenario, a protocol, a compression and any options. The mean is over ten seeds.
predict() {
    "$rpkisim" run --shape ./shape.yaml --suite rsa-2048 --seed 1,2,3,4,5,6,7,8,9,10 --scenario "$1" \
        --protocol "$2" --compression "$3" "${@:4}" --format jsonl | jq -s 'map(.payload_bytes) | add / length | round'
}

# Arguments: a label, a scenario, and the kind of file that the last sync took.
check_rrdp_bytes() {
    local path gzipped
    path=$(sed -n "s|.*<$3 .*uri=\"$url/\([^\"]*\)\".*|\1|p" notification.xml | sed -n 1p)
    check "$1, RRDP" "$(predict "$2" rrdp none)" "$(jq .payload_bytes sync.json)" 5
    # Krill compresses nothing, and leaves that to a proxy.
    gzipped=$(($(request "$path" | gzip -6 | wc -c) + $(gzip -6 <notification.xml | wc -c)))
    check "$1, RRDP gzipped" "$(predict "$2" rrdp standard)" "$gzipped" 5
}

# The bytes that rsync moves, in both directions, from the module $1 into a folder of that name.
rsync_bytes() {
    rsync -rtO --delete --stats --no-h "rsync://localhost/$1/" "$1" |
        awk '/^Total bytes/ { sum += $NF } END { print sum }'
}

# Krill writes every file anew at each change. In this copy, an unchanged file keeps its time.
copy_tree() {
    rsync -rc --delete "$tree/" steady-tree
}

check_bytes() {
    # The host's name is as long as localhost, and its CAs are named as Krill's here.
    cat >shape.yaml <<EOF
shape-version: 2
hosts:
- {name: host.test, layout: krill, member-folder: "repo/*/0/", cas: 3, roas: 100, revoked-per-object: 0}
EOF
    printf '%s\n' 'use chroot = no' "log file = $work/rsyncd.log" '[repo]' "path = $work/$tree" \
        '[steady]' "path = $work/steady-tree" >rsyncd.conf
    add_ca 1 100
    reset_session
    check_rrdp_bytes "from empty" initial snapshot
    copy_tree
    export RSYNC_CONNECT_PROG="unshare --map-user=1 --map-group=1 rsync --server --daemon --config=rsyncd.conf ."
    check "from empty, rsync" "$(predict initial rsync none)" "$(rsync_bytes steady)" 5
    rsync_bytes repo >/dev/null
    sleep 2
    pass_seconds 60
    change_roa 1 1
    check_rrdp_bytes "one ROA" one-roa delta
    copy_tree
    check "one ROA, rsync" "$(predict one-roa rsync none)" "$(rsync_bytes steady)" 5
    check "one ROA, rsync of Krill's own tree" "$(predict one-roa rsync none --fault touch)" "$(rsync_bytes repo)" 5
}

manifest_order() {
    openssl cms -verify -noverify -inform der -in cache/localhost/repo/host-1/0/*.mft 2>/dev/null |
        openssl asn1parse -inform der | sed -n 's/.*IA5STRING *://p'
}

# Two random orders share one pair of neighbours on average, and two sorted ones nearly all.
check_order_and_size_limit() {
    local kept=0 most=0 changes=20
    for change in $(seq 2 $((changes + 1))); do
        manifest_order >before
        pass_seconds 60
        change_roa 1 "$change"
        manifest_order >after
        [ "$(wc -l <after)" = 101 ] || die "the manifest does not list 101 files"
        kept=$((kept + $(for order in before after; do tail -n +2 $order | paste $order -; done | sort | uniq -d | wc -l)))
        most=$(printf '%s\n' "$most" "$(listed notification.xml)" | sort -n | tail -1)
    done
    echo "pairs of neighbours that $changes manifests kept: $kept of $((changes * 100)); by chance, about $changes"
    [ "$kept" -le $((3 * changes)) ] || misses=$((misses + 1))
    check "most deltas that the snapshot's size allows" "$(predict_listed --shape ./shape.yaml --roa-rate 100% \
        --duration 5h --set publisher.delta-retention=none | sort -n | tail -1)" "$most" 10
}

# A new CA, host-$1, makes $3 deltas $2 seconds apart. Each notification must list as many as ours.
check_retention() {
    local ours real=()
    add_ca "$1" 1
    reset_session
    for change in $(seq "$3"); do
        pass_seconds "$2"
        change_roa "$1" "$change"
        real+=("$(listed notification.xml)")
    done
    # These CAs reissue some five manifests in each interval, so that none passes without a delta.
    ours=$(predict_listed --shape many-cas --cas 500 --roas 3000 --roa-rate 0% --duration "$(($2 * ($3 + 2)))s" \
        --reissue "$(($2 * 100))s" --set publisher.reissue-spread=0s --set "publisher.delta-interval=$2s" |
        sed -n "1,$3p" | xargs)
    echo "$3 deltas, $2 s apart: predicted ${ours##* } listed at the end, Krill ${real[-1]}"
    [ "$ours" = "${real[*]}" ] && return
    printf ' MISS\n predicted %s\n Krill     %s\n' "$ours" "${real[*]}"
    misses=$((misses + 1))
}

"$krill" --version
start_krill
check_bytes
check_order_and_size_limit
# These make the snapshot outweigh the deltas that follow.
for ca in 2 3; do add_ca $ca 100; done
check_retention 4 3600 8  # the least number
check_retention 5 600 15  # the greatest age
check_retention 6 24 53   # the greatest number, at the fastest pace at which it holds
check_retention 7 20 64   # and where it lapses
[ "$misses" = 0 ] || die "$misses checks missed"
