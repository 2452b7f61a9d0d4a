# The Debian and Ubuntu packages that rpkisim needs. This file is sourced, not run.
# shellcheck shell=sh disable=SC2034

BUILD_PACKAGES="gcc libc6-dev make cmake pkg-config libssl-dev zlib1g-dev libxxhash-dev \
libexpat1-dev libzstd-dev librsync-dev libnghttp2-dev libjansson-dev libarchive-dev \
libcurl4-openssl-dev libevent-dev libhttp-parser-dev libyaml-dev libcsv-dev libutf8proc-dev \
rsync iproute2"
# These are small, and none starts a service.
TEST_PACKAGES="libcmocka-dev libxml2-utils curl nghttp2-client jq bzip2 xz-utils mandoc openssl zstd"
# These are large or start services, so quickstart leaves them out, and their tests skip.
CI_PACKAGES="nginx libfaketime qemu-system-x86 busybox-static parallel chromium locales rpki-client \
fort-validator texlive-latex-base texlive-latex-recommended poppler-utils dpkg-dev file clang \
libclang-rt-dev clang-format clang-tidy shellcheck git protobuf-compiler"

# Installs those of the packages in $1 that are missing, and says which.
install_missing() {
    if ! command -v dpkg-query >/dev/null || ! command -v apt-get >/dev/null; then
        echo "quickstart: not Debian or Ubuntu; install the equivalents of: $1" >&2
        return 0
    fi
    missing=
    for package in $1; do
        dpkg-query -W -f '${Status}\n' "$package" 2>/dev/null | grep -q 'ok installed' ||
            missing="$missing $package"
    done
    [ -n "$missing" ] || return 0

    as_root=
    if [ "$(id -u)" -ne 0 ]; then
        if ! command -v sudo >/dev/null; then
            echo "quickstart: as root, run: apt-get install$missing" >&2
            return 1
        fi
        as_root=sudo
    fi
    echo "quickstart: installing$missing" >&2
    $as_root apt-get update -qq >&2
    # shellcheck disable=SC2086
    $as_root env DEBIAN_FRONTEND=noninteractive apt-get install -y -qq --no-install-recommends \
        $missing >/dev/null
}
