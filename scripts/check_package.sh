#!/bin/bash
# Runs the default comparison away from this checkout, in the two ways that users get rpkisim: from
# the Debian package of the build folder $1, and from a clone of the last commit, built with clang.
# It installs the package, as root or through sudo, runs the documented commands, and removes it.
set -euo pipefail
root=$(cd "$(dirname "$0")/.." && pwd)
build=$(realpath "${1:?usage: check_package.sh BUILD_FOLDER}")

die() {
    echo "check_package: $1" >&2
    exit 1
}

apt_get() {
    local sudo=()
    [ "$(id -u)" -eq 0 ] || sudo=(sudo)
    # Container images often tell dpkg to leave out documentation.
    "${sudo[@]}" apt-get -y -qq --no-install-recommends -o 'DPkg::Options::=--path-include=*' "$@" \
        >/dev/null
}

has_package() {
    dpkg-query --status rpkisim >/dev/null 2>&1
}

check_dependencies() {
    local depends package
    depends=$(dpkg-deb --field "$1" Depends)
    # This machine has them all, so a run alone would not notice one that is left out.
    for package in rsync iproute2 libssl libcurl librsync; do
        [[ " $depends" == *" $package"* ]] || die "the package does not depend on $package"
    done
}

check_installed() {
    /usr/bin/rpkisim run | tee installed.txt
    /usr/bin/rpkisim run /usr/share/rpkisim/configs/churn.yaml --dry-run
    /usr/bin/rpkisim-slurm --help >/dev/null
    PATH=/usr/bin:$PATH "$root/scripts/check_examples.sh" --quick
    mandoc -T lint -W warning /usr/share/man/man1/rpkisim.1.gz
    [ "$("$root/tests/sim/cli/complete.sh" /usr/share/bash-completion/completions/rpkisim ru)" = "[run]" ] ||
        die "the installed completion does not work"
}

check_clone() {
    git -c advice.detachedHead=false clone --quiet "file://$root" clone
    CC=clang CFLAGS=-Werror clone/quickstart >cloned.txt
    grep -q 'compiler identification is Clang' clone/build/quickstart.log ||
        die "the clone was not built with clang"
    diff installed.txt cloned.txt ||
        die "the clone's results differ from the package's; is everything committed?"
}

! has_package || die "rpkisim is installed already; remove it first"
work=$(mktemp -d)
trap '! has_package || apt_get purge rpkisim; rm -rf "$work"' EXIT
chmod 755 "$work" # apt reads the package as a user of its own
cd "$work"

cpack --config "$build/CPackConfig.cmake" -B package >cpack.log || die "$(cat cpack.log)"
check_dependencies package/rpkisim_*.deb
apt_get install ./package/rpkisim_*.deb
check_installed
apt_get purge rpkisim
[ ! -e /usr/bin/rpkisim ] || die "removing the package left the program behind"
check_clone
echo "check_package: the package and the clone print the same results"
