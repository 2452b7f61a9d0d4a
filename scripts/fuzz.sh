#!/bin/bash
# Builds the fuzzers, and runs each for $1 seconds. See docs/development.md.
set -euo pipefail
cd "$(dirname "$0")/.."
if [[ ! ${1-} =~ ^[1-9][0-9]*$ ]]; then
    echo "usage: scripts/fuzz.sh SECONDS [TARGET...]" >&2
    exit 2
fi
seconds=$1
shift
targets=("$@")
[ $# -gt 0 ] || targets=(object manifest erik rrdp patch config http ccr fit log workload shape)
work=build/fuzz/work
seeds=$work/seeds

# The same signed object, with its three outer lengths indefinite.
as_ber() {
    printf '\x30\x80'
    head -c 15 "$1" | tail -c 11
    printf '\xa0\x80\x30\x80'
    tail -c +24 "$1"
    head -c 6 /dev/zero
}

byte() {
    printf '%b' "\\x$(printf %02x "$1")"
}

# Arguments are names and values in turn; each must be shorter than 127 bytes.
http2_request() {
    local len=$(($# * 3 / 2)) text
    for text; do len=$((len + ${#text})); done
    printf 'PRI * HTTP/2.0\r\n\r\nSM\r\n\r\n\0\0\0\x04\0\0\0\0\0\0'
    byte $((len / 256))
    byte $((len % 256))
    printf '\x01\x05\0\0\0\x01'
    while [ $# -gt 0 ]; do
        byte 0
        for text in "$1" "$2"; do
            byte ${#text}
            printf %s "$text"
        done
        shift 2
    done
}

seed_requests() {
    local dictionary count=0 path header
    dictionary=$(openssl dgst -sha256 -binary "$1"/.well-known/erik/index/* | base64)
    local headers=('accept-encoding: gzip' 'accept-encoding: zstd;q=0.5, dcz' 'if-none-match: *'
        'if-modified-since: Wed, 01 Jul 2026 00:00:00 GMT')
    while read -r path; do
        for header in "${headers[@]}"; do
            count=$((count + 1))
            printf '%s\r\n' "GET /$path HTTP/1.1" "$header" "available-dictionary: :$dictionary:" '' \
                "HEAD /$path?a HTTP/1.0" '' >"$seeds/http/1-$count"
            http2_request :method GET :scheme https :authority a :path "/$path" "${header%%: *}" \
                "${header#*: }" available-dictionary ":$dictionary:" >"$seeds/http/2-$count"
        done
    done < <(find "$1" -type f -printf '%P\n' | sort | awk '!/\/ni\// || hashes++ < 2')
}

seed_repository() {
    local name=$1 out=$seeds/repositories/$1 path
    shift
    build/rpkisim corpus --out "$out" "$@" 2>/dev/null
    while read -r path; do
        cp "$out/cache/$path" "$seeds/object/$name-${path##*/}"
        [[ $path != *.roa && $path != *.mft ]] ||
            as_ber "$out/cache/$path" >"$seeds/object/$name-ber-${path##*/}"
        echo "rsync://$path"
        cat "$out/cache/$path"
    done < <(find "$out/cache" -type f -printf '%P\n' | sort) >"$seeds/manifest/$name"
    while read -r path; do
        case $path in
        *.xml) cp "$out/www/$path" "$seeds/rrdp/$name-${path//\//-}" ;;
        */ni/* | *index/*) cp "$out/www/$path" "$seeds/erik/$name-${path//\//-}" ;;
        esac
    done < <(find "$out/www" -type f -printf '%P\n')
}

# Each RRDP file again as another publisher might write it.
seed_other_xml() {
    local file
    for file in "$seeds"/rrdp/churn-*; do
        {
            printf '\xef\xbb\xbf<?xml version="1.0"?><!-- a comment -->'
            sed -E 's/<(\/?)([a-z])/<\1r:\2/g; s/xmlns=/xmlns:r=/; s/serial="/&1844674407370955161/
                s/[0-9a-f]{64}/\U&/; s/>(MII.{40})/>\n  <![CDATA[\1]]>\&#10;/; s/$/\r/' "$file"
        } >"$file-other"
    done
}

# A base and its patch: the manual's example, and one that is long enough for entropy coding.
seed_patches() {
    local base=$seeds/base
    {
        echo 'manifest 41 lists a.roa, b.roa and c.roa'
        sed -n '/^<delta/,/^<\/delta/p' docs/rrdp-patch.md
    } >"$seeds/patch/delta"
    seq -s ' ' 1 3 900 | tr -d '\n' >"$base"
    seq -s ' ' 1 2 900 >"$base-next"
    { cat "$base" && echo && zstd -qc --no-check --patch-from="$base" "$base-next"; } >"$seeds/patch/frame"
}

# In hexadecimal: an element of the tag $1, whose content is the other arguments.
element() {
    local IFS='' content
    content="${*:2}"
    printf '%s82%04x%s' "$1" $((${#content} / 2)) "$content"
}

hex() {
    printf %s "$1" | od -An -v -tx1 | tr -d ' \n'
}

unhex() {
    local at
    for ((at = 0; at < ${#1}; at += 2)); do printf '%b' "\\x${1:at:2}"; done
}

# Arguments: the tag, the list's one element, and any field before its hash.
ccr_state() {
    local list
    list=$(element 30 "$2")
    element "$1" "$(element 30 "$list" "${3-}" 0420 "$(unhex "$list" | sha256sum | cut -c -64)")"
}

seed_ccrs() {
    local day time key location manifest family states
    key=0414$(printf %040d 1)
    location=$(element 30 06082b0601050507300b "$(element 86 "$(hex rsync://h/m/a.mft)")")
    family=$(element 30 04020001 "$(element 30 "$(element 30 030400c00002 02011c)")")
    for day in 1 2; do
        time=180f$(hex "2026070${day}000000Z")
        manifest=$(element 30 0420"$(printf %064d "$day")" 020207d0 "$key" "02010$day" "$time" \
            "$(element 30 "$location")" "$(element 30 "$key")")
        states=$(
            ccr_state a1 "$manifest" "$time"
            ccr_state a2 "$(element 30 020101 "$(element 30 "$family")")"
            ccr_state a3 "$(element 30 020101 3003020102)"
            ccr_state a4 "$key"
            ccr_state a5 "$(element 30 020101 "$(element 30 "$(element 30 "$key" 3000)")")"
        )
        unhex "$(element 30 060b2a864886f70d0109100136 "$(element a0 \
            "$(element 30 300b0609608648016503040201 "$time" "$states")")")" >"$seeds/ccr/$day"
    done
    gzip -kn "$seeds/ccr/1"
}

# The manifests and ROAs of a repository, after the letter $1.
objects_of() {
    printf %s "$1"
    find "$seeds/repositories/$2/cache" \( -name '*.mft' -o -name '*.roa' \) -print0 | sort -z |
        xargs -0 cat
    printf '\n----\n'
}

seed_evidence() {
    local file hour
    objects_of c plain >"$seeds/fit/cache"
    objects_of s own >"$seeds/fit/spool"
    { objects_of c plain && objects_of c churn; } >"$seeds/fit/caches"
    { objects_of c plain && objects_of s churn; } >"$seeds/fit/initstate"
    { cat "$seeds/ccr/1" && printf '\n----\n' && cat "$seeds/ccr/2"; } >"$seeds/fit/ccrs"
    for file in "$seeds"/rrdp/own-*; do cat "$file" && printf '\n----\n'; done >"$seeds/fit/rrdp"
    # Nothing checks a signature, so a day of one CA's manifests needs only new times.
    file=$(find "$seeds/repositories/own/cache" -path '*/child/*.mft')
    for hour in 00 02 04 06 08 10 12 14 16 18 20 22; do
        printf s
        LC_ALL=C sed -E "s/(\x18\x0f2026070[0-9])[0-9]{2}/\1$hour/" "$file"
        printf '\n----\n'
    done >"$seeds/fit/day"
}

make_seeds() {
    rm -rf "$seeds"
    mkdir -p "$seeds"/{object,manifest,erik,rrdp,patch,config,http,ccr,fit,log,workload,shape}
    seed_repository plain --roas 1
    seed_repository churn --roas 3 --suite p256 --churn 100% --churn-kind mixed
    seed_repository null --roas 1 --suite ed25519 --ee-suite null --scenario rollover
    seed_repository own --roas 1 --suite own:40:40 --scenario one-roa
    seed_repository irpki --roas 3 --suite own:40:40 --objects irpki --churn 100% --churn-kind mixed
    seed_other_xml
    seed_patches
    seed_ccrs
    seed_evidence
    seed_requests "$seeds/repositories/plain/www"
    cp configs/*.yaml tests/fuzz/*.yaml "$seeds/config"
    cp tests/fuzz/*.log "$seeds/log"
    cp configs/workloads/*.yaml "$seeds/workload"
    cp configs/shapes/ripe.yaml tests/fuzz/shape.yaml "$seeds/shape"
}

# The seed is fixed, so that a short run on a fresh checkout does not pass or fail by chance.
run_target() {
    mkdir -p "$work/$1"
    "build/fuzz/fuzz_$1" -max_total_time="$seconds" -max_len=20000 -timeout=60 -seed=1 \
        -print_final_stats=1 -artifact_prefix="$work/$1-" "$work/$1" "$seeds/$1"
}

if [ ! -x build/rpkisim ]; then
    cmake --preset release >/dev/null
    cmake --build build --target rpkisim --parallel "$(nproc)" >/dev/null
fi
cmake --preset fuzz >/dev/null
cmake --build build/fuzz --target "${targets[@]/#/fuzz_}" --parallel "$(nproc)" >/dev/null
make_seeds

status=0
declare -A pids=()
for target in "${targets[@]}"; do
    while [ "$(jobs -rp | wc -l)" -ge "$(nproc)" ]; do sleep 0.1; done
    run_target "$target" >"$work/$target.log" 2>&1 &
    pids[$target]=$!
done
for target in "${targets[@]}"; do
    log=$work/$target.log
    if ! wait "${pids[$target]}"; then
        status=1
        tail -n 60 "$log" >&2
    fi
    awk -v target="$target" '/^stat::number_of_executed_units/ {
        printf "%-8s %10d executions\n", target, $2 }' "$log"
done
exit "$status"
