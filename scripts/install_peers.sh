#!/bin/bash
# Puts rpki-client, FORT, Routinator and Krill into FOLDER/bin, and skips those that are there. It
# starts no service, and changes no package of the system. It needs Debian 12 and Rust 1.88.
#   scripts/install_peers.sh FOLDER
set -euo pipefail
[ $# = 1 ] || { echo "usage: $0 FOLDER" >&2 && exit 2; }
mkdir -p "$1/bin"
folder=$(realpath "$1")
work=$(mktemp -d)
trap 'rm -rf "$work"' EXIT
cd "$work"

# apt with lists of its own, from the system's mirror.
backports() {
    apt-get -qq -o Dir::Etc::SourceList="$work/sources.list" -o Dir::Etc::SourceParts=- \
        -o Dir::State::Lists="$work/lists" -o Dir::Cache="$work" -o APT::Sandbox::User="$(id -un)" "$@"
}

list_backports() {
    local mirror
    # shellcheck disable=SC2016 # the dollar is apt's
    mirror=$(apt-get indextargets --no-release-info --format '$(REPO_URI)' 'Release: bookworm' | sed -n 1p)
    [ -n "$mirror" ] || { echo "$0: apt has no source of Debian 12 (bookworm)" >&2 && exit 1; }
    echo "deb [signed-by=/usr/share/keyrings/debian-archive-keyring.gpg] $mirror bookworm-backports main" \
        >sources.list
    mkdir -p lists/partial
    backports update
}

# Arguments: a package, and its program. Installed, it would start a service on the RIRs' TALs.
unpack() {
    [ ! -x "$folder/bin/${2##*/}" ] || return 0
    [ -d lists ] || list_backports
    backports download "$1/bookworm-backports"
    dpkg-deb -x "$1"_*.deb "$1"
    install "$1/$2" "$folder/bin"
}

# Arguments: a crate, and its version.
compile() {
    [ -x "$folder/bin/$1" ] || cargo install --locked --root "$folder" "$1@$2"
}

unpack rpki-client usr/sbin/rpki-client
unpack fort-validator usr/bin/fort
if ldd "$folder"/bin/{rpki-client,fort} | grep 'not found' >&2; then
    echo "$0: install the packages libtls26, libexpat1, libcurl4, libjansson4 and libxml2" >&2
    exit 1
fi
compile routinator 0.15.2
compile krill 0.16.0

"$folder/bin/rpki-client" -V 2>&1
for program in fort routinator krill; do "$folder/bin/$program" --version; done
