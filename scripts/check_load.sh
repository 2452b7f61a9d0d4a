#!/bin/bash
# Holds the model of a population against real servers: `load` sends 500 mixed clients to nginx and
# to an rsync daemon, in a network namespace of its own. It prints each figure, and fails on a miss.
# It needs a build, and the packages nginx, rsync, jq, openssl and iproute2. It takes six minutes.
# Usage: check_load.sh [tls_gzip|connection_rate|slots|unlimited|shared_rate]...
# It runs the first three unless told. The last two are tls_gzip's runs for a busy machine: both
# leave out TLS, and the second gzip.
set -euo pipefail
if [ -z "${CHECK_LOAD_INSIDE:-}" ]; then
    # Neither server tries to change its user unless it is root.
    CHECK_LOAD_INSIDE=1 exec unshare --net --map-user=1000 --map-group=1000 --keep-caps "$0" "$@"
fi
rpkisim=$(realpath "${RPKISIM:-$(dirname "$0")/../build/rpkisim}")
PATH=$PATH:/usr/sbin:/sbin
work=$(mktemp -d)
server=
trap 'stop_server; rm -rf "$work"' EXIT
cd "$work"
ip link set lo up mtu 1500
mkdir served
openssl req -x509 -newkey ec -pkeyopt ec_paramgen_curve:P-256 -nodes -subj /CN=localhost \
    -addext subjectAltName=DNS:localhost -keyout key.pem -out ca.pem 2>/dev/null
population=(--dir served --clients 500 --client-mix "routinator:70,rpki-client:20,fort:10")
misses=0

stop_server() {
    [ -z "$server" ] || { kill "$server" && wait "$server"; } || true
    server=
}

await_server() {
    server=$!
    until [ -n "$(ss -Htln)" ]; do
        kill -0 "$server"
        sleep 0.1
    done
}

# Argument: further directives.
start_nginx() {
    rm -f access.log
    cat >nginx.conf <<CONF
daemon off; master_process off; pid nginx.pid; events { worker_connections 1000; }
http {
    client_body_temp_path tmp; proxy_temp_path tmp; fastcgi_temp_path tmp;
    uwsgi_temp_path tmp; scgi_temp_path tmp;
    access_log access.log combined;
    gzip on; gzip_types *; gzip_comp_level 6;
    ssl_protocols TLSv1.3; ssl_certificate ca.pem; ssl_certificate_key key.pem;
    server { listen 127.0.0.1:8080; listen 127.0.0.1:8443 ssl http2; root served; $1 }
}
CONF
    nginx -p "$work" -c nginx.conf -e stderr &
    await_server
}

load() {
    "$rpkisim" load "$@" "${population[@]}" --format jsonl >load.json
    stop_server
    jq -r '"  the generator: \(.generator_limit // "was not the limit")"' load.json
    check "polls that succeeded" "$(jq '.server_polls - .server_failed_polls' load.json)" \
        "$(jq '.model_server_polls - .model_server_failed_polls' load.json)" 20
    jq -r '"       polls that failed: \(.server_failed_polls) against \(.model_server_failed_polls)"' load.json
}

# Arguments: a label, the real figure, the expected one, and the tolerance in percent.
check() {
    awk -v label="$1" -v real="$2" -v expected="$3" -v percent="$4" 'BEGIN {
        gap = expected == 0 ? 100 * real : 100 * (real / expected - 1)
        holds = real ~ /^[0-9]/ && expected ~ /^[0-9]/ && gap <= percent && gap >= -percent
        printf "  %-4s %s: %s against %s, %+.1f%%\n", holds ? "ok" : "MISS", label, real, expected, gap
        exit !holds
    }' || misses=$((misses + 1))
}

# Arguments: a field of the record, and the tolerance in percent.
check_field() {
    check "$1" "$(jq ".$1" load.json)" "$(jq ".model_$1" load.json)" "$2"
}

check_log() {
    check "nginx's logged bytes" "$(awk '{ sum += $10 } END { print sum }' access.log)" \
        "$(jq .model_server_body_bytes load.json)" 5
}

# Arguments: the URL, and its options.
unlimited() {
    local speed=60 kind name clients poll_s
    echo "nginx without a limit, at $1"
    start_nginx ""
    load "$@" --shape many-cas --duration 150min --speed $speed --cold-starts 0.5%
    check_log
    check_field server_requests 5
    "$rpkisim" fit access.log --format jsonl >fit.json
    for kind in routinator:350:600 rpki-client:100:3600 fort:50:3600; do
        IFS=: read -r name clients poll_s <<<"$kind"
        check "fit, $name's clients" "$(jq "select(.client == \"$name\").clients" fit.json)" "$clients" 5
        check "fit, $name's interval" \
            "$(jq "select(.client == \"$name\") | (.poll_s // 0) * $speed | round" fit.json)" "$poll_s" 10
    done
}

# nginx limits each response by a sleep after each buffer but the last. So responses are many buffers
# long, and each sleep is long beside a wait for the processor. A link's rate counts headers too:
# 125,000 B a second are 1,046 kbit.
connection_rate() {
    echo "nginx with limit_rate"
    start_nginx "limit_rate 125000; output_buffers 1 16k;"
    load https://localhost:8443 --ca-file ca.pem --roas 150 --duration 10min --speed 12 \
        --cold-starts 100% --compression none --rate 1046kbit
    check_log
    check_field time_p50_ms 20
}

# The clients ask for more than the server's link carries when a new session begins. The server's
# rate counts no headers: of 8 Mbit, with an acknowledgement for two packets, 7.5 are left.
# Arguments: the URL, and options for a snapshot that fills the link.
shared_rate() {
    echo "nginx behind one slow link, at $1"
    start_nginx ""
    tc qdisc add dev lo root tbf rate 8Mbit burst 3100 limit 1000000
    load "$@" --duration 10min --speed 30 --event rrdp-reset@1min --server-rate 7.5Mbit
    tc qdisc del dev lo root
    check_log
    check_field time_p50_ms 20
}

# 200 KiB a second hold each client for long enough that the processor does not decide.
slots() {
    echo "an rsync daemon with max connections"
    cat >rsyncd.conf <<CONF
use chroot = no
reverse lookup = no
lock file = $work/rsyncd.lock
log file = $work/rsyncd.log
max connections = 5
[test]
path = $work/served
CONF
    rsync --daemon --no-detach --config=rsyncd.conf --address=127.0.0.1 --port=8873 --bwlimit=200 </dev/null &
    await_server
    load rsync://localhost:8873/test --roas 300 --duration 10min --speed 10 --cold-starts 100% \
        --rate 1713kbit --rsync-slots 5
    check "the daemon's logged refusals" "$(grep -c 'max connections' rsyncd.log)" \
        "$(jq .model_server_refusals load.json)" 20
    check_field server_refusals 20
    check_field time_p50_ms 20
}

# As real servers run. It needs an idle machine, or the processor decides.
tls_gzip() {
    unlimited https://localhost:8443 --ca-file ca.pem
    check_field server_failed_polls 20
    shared_rate https://localhost:8443 --ca-file ca.pem --roas 70
    check_field server_failed_polls 20
}

[ $# -gt 0 ] || set -- tls_gzip connection_rate slots
for part in "$@"; do
    case $part in
    tls_gzip) tls_gzip ;;
    unlimited) unlimited http://localhost:8080 ;;
    connection_rate) connection_rate ;;
    shared_rate) shared_rate http://localhost:8080 --roas 32 --compression none ;;
    slots) slots ;;
    *) echo "there is no check '$part'" >&2 && exit 2 ;;
    esac
done
[ $misses -eq 0 ]
