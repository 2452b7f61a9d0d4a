#!/bin/bash
# Runs clang-tidy with the compile commands of build/. Its quick checks see all code. Its analyzer
# takes thirty times as long, so it sees the parsers and the files that changed last; with --all,
# every file.
set -euo pipefail
cd "$(dirname "$0")/.."

latest_count=20
parsers=(base/{csv_rows,der_read,encoding,gzip,zstd}.c corpus/catalogue/uri.c
    corpus/format/{ccr,parse,payload_text}.c protocols/erik/{message,reader}.c
    protocols/rrdp/xml_parse.c netem/io/http[12]_session.c sim/input/*.c
    sim/config/{config_reader,shape_file,shape_keys,workload_file}.c)

all_files() {
    find base corpus protocols netem sim tests -name '*.c'
}

latest_files() {
    { git diff --name-only HEAD && git log --format= --name-only --max-count=200; } |
        grep -Fxf <(all_files) | awk -v most=$latest_count '!seen[$0]++ && ++count <= most'
}

# Takes files on standard input.
tidy() {
    sort -u | xargs -r -P "$(nproc)" -n 4 clang-tidy -p build --quiet "$@" 2>&1 |
        { grep -v 'warnings\? generated\.$' || true; }
}

case ${1-} in
--all) all_files | tidy ;;
"")
    all_files | tidy '--checks=-clang-analyzer-*'
    { printf '%s\n' "${parsers[@]}" && latest_files; } | tidy
    ;;
*) echo "usage: scripts/tidy.sh [--all]" >&2 && exit 2 ;;
esac
