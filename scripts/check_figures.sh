#!/bin/bash
# Checks every size, percentage and ratio in the prose of the README and the conclusions against
# reports/records/. reports/figures.jq says how each follows from those.
set -euo pipefail
cd "$(dirname "$0")/.."

records() {
    local file
    for file in reports/records/*.jsonl; do
        jq --arg run "$(basename "$file" .jsonl)" '.run = $run' "$file"
    done
}

# Generated tables are left out, as scripts/reports.sh answers for them.
prose() {
    sed '/^<!-- /,/^<!--\/-->/d' README.md reports/{README,day,remedies}.md | tr -d '*' | tr -s ' \n' ' '
}

problems=$(records | jq --raw-output --slurp --from-file reports/figures.jq \
    --rawfile prose <(prose) --rawfile validation docs/validation.md)
[ -z "$problems" ] || { echo "$problems" >&2 && exit 1; }
