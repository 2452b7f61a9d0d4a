#!/bin/bash
# Runs experiments through scripts/slurm.sh on a private one-node cluster, and fails unless each
# folder is what one machine writes. One task is killed on the way, and requeued.
# It needs a build, and root on Debian 12. Slurm is unpacked into a temporary folder, not installed.
set -euo pipefail
root=$(cd "$(dirname "$0")/.." && pwd)
RPKISIM=$(realpath "${RPKISIM:-$root/build/rpkisim}")
export RPKISIM

die() {
    echo "check_slurm: $1" >&2
    exit 1
}

unpack_slurm() {
    apt-get download -qq -o APT::Sandbox::User=root munge libmunge2 libhwloc15 liblua5.1-0 \
        slurmctld slurmd slurm-client slurm-wlm-basic-plugins
    for package in *.deb; do dpkg-deb --extract "$package" .; done
}

await() {
    local deadline=$((SECONDS + 120))
    until "$@"; do
        ((SECONDS < deadline)) || die "timed out on: $*"$'\n'"$(tail ./*.log)"
        sleep 0.05
    done
}

is_node_idle() { [ "$(sinfo --noheader --format=%t 2>/dev/null)" = idle ]; }
is_queue_empty() { [ -z "$(squeue --noheader "$@")" ]; }

start_cluster() {
    local plugins=("$PWD"/usr/lib/*/slurm-wlm)
    export PATH=$PWD/usr/bin:$PWD/usr/sbin:$PATH SLURM_CONF=$PWD/slurm.conf
    export LD_LIBRARY_PATH=${plugins[0]}:${plugins[0]%/*}
    ip link set lo up
    # Slurm resolves no address on a machine that has only 127.0.0.1.
    ip address add 127.0.0.2/8 dev lo
    hostname localhost
    mkdir state spool
    cat >slurm.conf <<CONF
ClusterName=private
SlurmctldHost=localhost(127.0.0.1)
AuthInfo=socket=$PWD/munge.socket
PluginDir=${plugins[0]}
StateSaveLocation=$PWD/state
SlurmdSpoolDir=$PWD/spool
SlurmctldPidFile=$PWD/slurmctld.pid
SlurmdPidFile=$PWD/slurmd.pid
ProctrackType=proctrack/linuxproc
TaskPlugin=task/none
MpiDefault=none
SelectType=select/cons_tres
SelectTypeParameters=CR_CPU
SchedulerParameters=sched_interval=1,batch_sched_delay=0,sched_min_interval=0
SlurmdParameters=config_overrides
NodeName=localhost NodeAddr=127.0.0.1 CPUs=4
PartitionName=all Nodes=localhost Default=YES
CONF
    mungekey --keyfile="$PWD/munge.key"
    munged --foreground --key-file="$PWD/munge.key" --socket="$PWD/munge.socket" \
        --pid-file="$PWD/munged.pid" --seed-file="$PWD/munged.seed" &>munged.log &
    await test -S munge.socket
    slurmctld-wlm -D &>slurmctld.log &
    slurmd-wlm -D -d "$PWD/usr/sbin/slurmstepd-wlm" &>slurmd.log &
    await is_node_idle
}

# Arguments: the folder that Slurm wrote, and the experiment.
check_same() {
    "$RPKISIM" run "${@:2}" --out alone --force &>alone.log
    await is_queue_empty
    diff -r --exclude=shards alone "$1" || die "$1 differs from one machine's"$'\n'"$(tail "$1"/shards/*.log)"
}

check_requeued_sweep() {
    local folder="100% of a sweep" task
    printf '%s\n' "roas: 300" "suite: ml-dsa-65" "scenario: churn" "churn: 50%..100%:lin6" >"my sweep.yaml"
    "$root/scripts/slurm.sh" 2 "$folder" "my sweep.yaml" --rtt 20ms,80ms -- --time=5 --comment="two words"
    await test -s "$folder/shards/1/unfinished.jsonl"
    task=$(squeue --noheader --name=rpkisim --format=%F | head -1)_1
    scontrol requeue "$task"
    await is_queue_empty --states=completing
    # Slurm would wait two minutes, and refuses a task that starts again within the same second.
    scontrol update JobId="$task" StartTime=now+2
    check_same "$folder" "my sweep.yaml" --rtt 20ms,80ms
    grep -E 'resuming: [1-9]' "$folder/shards/1.log" | awk '$3 < $5' | grep . ||
        die "the task was not killed midway"
}

check_search() {
    local search=(--roas 20 --suite rsa-2048 --duration 1h --vary greedy --protocol "rrdp,erik")
    "$root/scripts/slurm.sh" 4 search "${search[@]}"
    check_same search "${search[@]}"
}

if [ "${1:-}" = --inside ]; then
    start_cluster
    check_search
    check_requeued_sweep
    echo "check_slurm: the cluster wrote the same folders as one machine"
    exit
fi
[ "$(id -u)" -eq 0 ] || die "Slurm's daemons need root"
work=$(mktemp -d)
trap 'rm -rf "$work"' EXIT
chmod 755 "$work" # munged wants its socket within everyone's reach
cd "$work"
unpack_slurm
# The daemons end with their namespace of processes.
unshare --net --uts --pid --mount-proc --kill-child "$root/scripts/check_slurm.sh" --inside
