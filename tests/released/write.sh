#!/bin/bash
# Writes the files that a release stores, for tests/sim/results/test_released.c to open with today's build.
#   tests/released/write.sh PROGRAM FOLDER
set -euo pipefail
rpkisim=$(realpath "$1")
mkdir "$2"
folder=$(realpath "$2")
work=$(mktemp -d)
trap 'jobs -p | xargs -r kill; wait; rm -rf "$work"' EXIT
cd "$work"

# Saves an experiment's config, and the bytes and requests of each of its cells.
syncs() {
    "$rpkisim" run "${@:2}" --out "$1" >/dev/null
    cp "$1/config.yaml" "$folder/$1.yaml"
    jq -c '[.wire_down, .wire_up, .requests]' "$1/results.jsonl" >"$folder/$1.jsonl"
}
syncs one-ca --roas 200 --suite rsa-2048,ml-dsa-65 --compression none,standard --http 2,1.1
syncs many-hosts --shape global --scale 0.002 --suite rsa-2048 \
    --scenario initial,unchanged,one-roa,churn,rollover

"$rpkisim" run --roas 20 --suite rsa-2048 --protocol rsync,rrdp --duration 20min --clients 10 \
    --client routinator --publisher krill --roa-rate 100% --out "$folder/results" >/dev/null
rm -r "$folder/results/charts" "$folder/results/report.html"

# A cache names its source, so the test serves at this address too.
address=127.93.4.18:18418
"$rpkisim" corpus --roas 1 --base-url "http://$address" --out repo
cat >nginx.conf <<CONF
daemon off; master_process off; pid nginx.pid; events {}
http { access_log off; server { listen $address; root repo/www; } }
CONF
PATH=$PATH:/usr/sbin nginx -p "$work" -c nginx.conf -e stderr &
until [ -s nginx.pid ]; do sleep 0.1; done
"$rpkisim" sync "http://$address/rrdp/notification.xml" --cache "$folder/rrdp-cache"
"$rpkisim" sync "http://$address/.well-known/erik/index/rpki.example.net" --cache "$folder/erik-cache"
