#!/bin/bash
# Fails if a relative link or anchor in the manual or the reports leads nowhere, or if code, a config
# or a script names a page of docs/ that does not exist.
set -euo pipefail
cd "$(dirname "$0")/.."
export LC_ALL=C.UTF-8

prose_of() {
    awk '/^ *```/ { is_fenced = !is_fenced; next } !is_fenced' "$1"
}

# As GitHub makes them of the headings, which numbers those that repeat.
anchors_of() {
    prose_of "$1" | sed -En '/^#+ /{ s/^#+ //; s/\]\([^)]*\)//g; s/[^[:alnum:] _-]//g; s/ /-/g; s/.*/\L&/p }' |
        awk '{ print seen[$0] ? $0 "-" seen[$0] : $0; seen[$0]++ }'
}

# check FILE FOLDER LINK prints the link if it is broken. It is in FILE, and relative to FOLDER.
check() {
    local target=$2/${3%%#*}
    [[ $3 != '#'* ]] || target=$1
    if [ ! -e "$target" ]; then
        echo "$1: $3: no such file"
    elif [[ $3 == *'#'* ]] && ! grep -qxF -e "${3#*#}" <<<"$(anchors_of "$target")"; then
        echo "$1: $3: no such heading"
    fi
}

broken_links() {
    local file link
    for file in README.md CHANGELOG.md docs/*.md reports/*.md; do
        while read -r link; do
            [[ $link == *:* ]] || check "$file" "$(dirname "$file")" "$link"
        done < <(prose_of "$file" | grep -oP '(\]\(|(src|href)="|^\[[^]]+\]: )\K[^)" ]+')
    done
    while IFS=: read -r file link; do
        check "$file" . "$link"
    done < <(git grep -oP '(?<![\w.]/)docs/[\w-]+\.md(#[\w-]+)?' -- ':!*.md')
}

broken=$(broken_links)
[ -z "$broken" ] || {
    echo "$broken" >&2
    exit 1
}
