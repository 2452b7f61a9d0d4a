#!/bin/bash
# Writes the files that a release stores, for tests/sim/results/test_released.c to open with today's build.
#   tests/released/write.sh PROGRAM FOLDER
set -euo pipefail
rpkisim=$(realpath "$1")
PATH=$(dirname "$rpkisim"):$PATH
mkdir "$2"
folder=$(realpath "$2")
work=$(mktemp -d)
trap 'jobs -p | xargs -r kill; wait; rm -rf "$work"' EXIT
cd "$work"

# Runs an experiment, and keeps its folder without the report, which is drawn again on opening.
save() {
    "$rpkisim" "$2" --out "$folder/$1" "${@:3}" >/dev/null
    (cd "$folder/$1" && rm -rf charts tables report.html report-files.txt method.txt results.csv)
}

cat >site.yaml <<YAML
workload-version: 1
repositories:
- hosts: ["*"]
  delta-interval: 2min
  reissue: 2h
  roas-added: 20%
YAML
cat >validator.yaml <<YAML
poll: 7min
http: "1.1"
max-deltas: 3
YAML
cp site.yaml validator.yaml "$folder"

# A mix of clients and two seeds, with a workload and a profile of the user's.
save results run --roas 20 --suite rsa-2048 --protocol rrdp,erik --duration 20min --clients 10 \
    --client-mix routinator:70,./validator.yaml:30 --workload ./site.yaml --repeat 2 \
    --price-per-gb 0.05
# Several hosts, each of which serves two transports.
save hosts run --shape global --scale 0.001 --suite rsa-2048 --protocol-mix rrdp:80,rsync:20 \
    --duration 20min --clients 10 --fidelity sizes
for shard in 1 2; do
    save "shard-$shard" run --roas 3 --suite rsa-2048 --scenario initial --seed 1,2 --protocol rrdp,erik \
        --shard "$shard/2"
done
save measured measure --roas 5 --suite rsa-2048 --scenario initial -- \
    rpkisim sync '{rrdp}' --ca-file '{ca-file}' --cache '{cache}'
# A cache names its source, so the test serves at this address too.
address=127.93.4.18:18418
"$rpkisim" corpus --roas 1 --base-url "http://$address" --out repo
cat >nginx.conf <<CONF
daemon off; master_process off; pid nginx.pid; events {}
http { access_log off; client_body_temp_path .; proxy_temp_path .; fastcgi_temp_path .;
       uwsgi_temp_path .; scgi_temp_path .;
       server { listen $address; root repo/www; } }
CONF
PATH=$PATH:/usr/sbin nginx -p "$work" -c nginx.conf -e stderr &
until [ -s nginx.pid ]; do sleep 0.1; done
"$rpkisim" sync "http://$address/rrdp/notification.xml" --cache "$folder/rrdp-cache"
"$rpkisim" sync "http://$address/.well-known/erik/index/rpki.example.net" --cache "$folder/erik-cache"
