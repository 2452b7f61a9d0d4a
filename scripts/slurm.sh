#!/bin/bash
# Submits an experiment to Slurm, and is also the script of the jobs that it submits.
# It is installed as rpkisim-slurm.
set -euo pipefail

usage="usage: ${0##*/} SHARDS DIR [CONFIG] [RUN OPTION...] [-- SBATCH OPTION...]

Runs an experiment as a Slurm job array of at most SHARDS tasks, and then merges
their results into DIR. A task that is requeued resumes. If one fails or runs out
of time, give the same command again. The program is \$RPKISIM, if that is set.

  ${0##*/} 16 wan wan.yaml --seed 1..8 -- --cpus-per-task=4 --time=2:00:00"

die() {
    echo "${0##*/}: $1" >&2
    exit 2
}

run_shard() {
    local rpkisim=$1 folder=$2 shards=$3 index=$SLURM_ARRAY_TASK_ID
    shift 3
    # Not every cluster confines a job to its own processors.
    [[ " $* " == *" --jobs"[\ =]* ]] || set -- "$@" --jobs "$SLURM_CPUS_ON_NODE"
    exec "$rpkisim" run "$@" --shard "$index/$shards" --out "$folder/shards/$index" --resume
}

merge() {
    local rpkisim=$1 folder=$2 shards=$3 index arguments=()
    for ((index = 1; index <= shards; index++)); do
        arguments+=("$folder/shards/$index")
    done
    # If this job was requeued, what the folder holds is from its first try.
    [ "${SLURM_RESTART_COUNT:-0}" -eq 0 ] || arguments+=(--force)
    exec "$rpkisim" report "${arguments[@]}" --out "$folder"
}

read_arguments() {
    [ $# -ge 2 ] || { echo "$usage" >&2 && exit 2; }
    [[ $1 =~ ^[1-9][0-9]{0,5}$ ]] || die "SHARDS comes first, and is from 1 to 999999; '$1' is not"
    [[ $2 == [!-]* && ! -f $2 ]] || die "the folder for the results comes second; '$2' is not one"
    shards=$1 folder=$(realpath -ms -- "$2") run_arguments=()
    shift 2
    while [ $# -gt 0 ] && [ "$1" != -- ]; do
        [[ ! $1 =~ ^--(out|shard|force|dry-run)(=|$) ]] || die "leave out $1; this script decides that"
        [ "$1" = --resume ] || run_arguments+=("$1") # tasks always resume
        shift
    done
    sbatch_options=("${@:2}")
    for argument in "${sbatch_options[@]}"; do
        [[ ! $argument =~ ^(-a|--array) ]] || die "leave out $argument; SHARDS gives the array"
    done
}

count_cells() {
    "$rpkisim" run "${run_arguments[@]}" --out "$folder" --resume --dry-run --shard "$1" | cut -d' ' -f1
}

# Shards with nothing to run are always the last. A search takes only one.
drop_idle_shards() {
    local asked=$shards cells
    cells=$(count_cells 1/1)
    ((shards <= cells)) || shards=$cells
    while ((shards > 1)) && [[ $(count_cells "$shards/$shards" 2>/dev/null) != [1-9]* ]]; do
        shards=$((shards - 1))
    done
    ((shards == asked)) || echo "This experiment can use only $shards of the $asked shards."
}

# Arguments: the job's name, its log's, and options that the user's must not override.
submit_job() {
    local id
    id=$(sbatch --job-name="$1" --output="${folder//%/%%}/shards/$2.log" --open-mode=append --requeue \
        "${sbatch_options[@]}" --parsable --chdir="$PWD" "${@:3}") || return
    echo "${id%%;*}"
}

submit() {
    local script here experiment array merger
    script=$(realpath "$0")
    here=${script%/*}
    rpkisim=$(PATH=$here:$here/../build:$PATH command -v "${RPKISIM:-rpkisim}") ||
        die "cannot find ${RPKISIM:-rpkisim}; set RPKISIM to the program's path"
    command -v sbatch >/dev/null || die "cannot find sbatch; run this where you submit Slurm jobs"
    drop_idle_shards
    experiment="$shards shards of: ${run_arguments[*]}"
    [ ! -e "$folder/experiment.json" ] || die "$folder already has results; choose another folder"
    [[ ! -e $folder/shards/command || $(<"$folder/shards/command") == "$experiment" ]] ||
        die "$folder was begun as $(<"$folder/shards/command"); repeat that, or choose another folder"
    mkdir -p "$folder/shards"
    local job=("$rpkisim" "$folder" "$shards")
    array=$(submit_job rpkisim %a --array="1-$shards" "$script" --as-shard "${job[@]}" "${run_arguments[@]}")
    echo "$experiment" >"$folder/shards/command"
    # It runs even if a task fails, to name the shard that is unfinished.
    merger=$(submit_job rpkisim-merge merge --dependency="afterany:$array" "$script" --as-merge "${job[@]}")
    echo "Job $array runs the shards, and job $merger then writes $folder/report.html."
    echo "Their logs are in $folder/shards."
}

case ${1:-} in
-h | --help) echo "$usage" ;;
--as-shard) run_shard "${@:2}" ;;
--as-merge) merge "${@:2}" ;;
*)
    read_arguments "$@"
    submit
    ;;
esac
