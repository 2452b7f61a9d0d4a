#!/bin/bash
# Fails if a file includes a header from a folder above its own, or stands in none of the folders.
# A report is made from stored results alone, so sim/report/ may use fewer than those below it.
set -euo pipefail
cd "$(dirname "$0")/.."

# From the bottom up. Folders on one line may not use each other. A name ending in a slash takes in
# all below it; `protocols/protocol.` is the table of protocols.
layers='base/
corpus/catalogue/
corpus/crypto/
corpus/format/
corpus/design/
corpus/ca/
corpus/history/
corpus/shape/
corpus/real/
corpus/reshape/
protocols/common/
protocols/http/
protocols/estimate/
protocols/rsync/ protocols/rrdp/ protocols/erik/
protocols/protocol.
netem/model/
netem/io/
netem/testbed/
sim/record/
sim/input/
sim/config/
sim/workload/
sim/sync/
sim/actors/
sim/pollers/
sim/results/
sim/report/analysis/
sim/report/text/
sim/report/sections/
sim/report/charts/
sim/report/output/
sim/experiment/
sim/tools/
sim/cli/'

# shellcheck disable=SC2016 # the dollars are awk's
find base corpus protocols netem sim \( -name '*.[ch]' -o -name '*.def' \) -print0 | sort -z |
    LAYERS=$layers xargs -0 awk '
    function folder_of(path,    folder) {
        for (folder in height)
            if (index(path, folder) == 1)
                return folder
        return ""
    }
    BEGIN {
        for (i = split(ENVIRON["LAYERS"], lines, "\n"); i > 0; i--)
            for (j = split(lines[i], folders, " "); j > 0; j--)
                height[folders[j]] = i
    }
    FNR == 1 && (own = folder_of(FILENAME)) == "" {
        print FILENAME ": it stands in no folder of the architecture"
        failed = 1
    }
    own != "" && /^#include ".*\// {
        split($0, quoted, "\"")
        used = folder_of(quoted[2])
        if (used != own && (used == "" || height[used] >= height[own])) {
            print FILENAME ":" FNR ": " own " may not include " quoted[2]
            failed = 1
        } else if (own ~ /^sim\/report\// && used !~ /^(base|sim\/(record|results|report))\//) {
            print FILENAME ":" FNR ": a report reads only records, so it may not include " quoted[2]
            failed = 1
        }
    }
    END { exit failed }' >&2
