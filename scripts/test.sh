#!/bin/sh
# Runs the tests of the build folder $1; further arguments go to ctest.
set -eu
build=$1
shift
status=0
# Many tests wait for servers or shaped links, so more run at once than there are cores.
ctest --test-dir "$build" --output-on-failure --no-tests=error --parallel $(($(nproc) + 1)) "$@" ||
    status=$?
# ctest shows nothing of a program that passes, even if it skipped some of its tests.
grep -h '^skipped:' "$build/Testing/Temporary/LastTest.log" | sort | uniq -c
exit "$status"
