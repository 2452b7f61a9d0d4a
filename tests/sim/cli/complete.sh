#!/bin/bash
# Loads the completion $1, and presses Tab after the words that follow; a last word of TAB is empty.
# It prints each offer in brackets, and what is left to readline in braces.
set -eu
# shellcheck source=/dev/null
. "$1"
shift

compopt() {
    printf '{%s}' "$2"
}

COMP_WORDS=(rpkisim "${@/#TAB/}")
COMP_CWORD=$#
typed=${COMP_WORDS[-1]}
read -r _ _ function _ < <(complete -p rpkisim)
"$function" rpkisim "${typed#=}" "${COMP_WORDS[-2]}"
[ ${#COMPREPLY[@]} -eq 0 ] || printf '[%s]' "${COMPREPLY[@]}"
