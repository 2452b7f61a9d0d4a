#!/bin/bash
# Sees tc netem delay packets, and drop them as the built-in shaper does. Where this kernel has no
# netem, it boots Debian's under QEMU.
# $1 is the program, and $2 a folder in which the kernel is kept between runs.
set -euo pipefail
program=$1
kernel=$2
experiment="run --mode emu --suite rsa-2048 --roas 5 --scenario initial --protocol rrdp,rsync"
experiment+=" --rtt 2ms,500ms --format jsonl"
# Slow start overflows this queue many times over.
overflow="run --mode emu --suite rsa-2048 --roas 200 --scenario initial --protocol rrdp --rtt 300ms"
overflow+=" --rate 2Mbit --queue 16kB --shaper netem,builtin --repeat 3 --format jsonl"
PATH=$PATH:/usr/sbin:/sbin
work=$(mktemp -d)
trap 'rm -rf "$work"' EXIT

skip() {
    echo "skipped: $1"
    [ -z "${CI-}" ] || exit 1
    exit 77
}

fetch_kernel() {
    local package
    package=$(apt-cache depends linux-image-amd64 | awk '/Depends: linux-image/ { print $2; exit }')
    (cd "$work" && apt-get download -qq "$package") || return 1
    rm -rf "$kernel" && mkdir -p "$kernel"
    dpkg-deb --fsys-tarfile "$work"/*.deb | tar -x -C "$kernel" --wildcards --transform 's|.*/||' \
        '*/vmlinuz-*' '*/veth.ko*' '*/sch_netem.ko*' '*/sch_tbf.ko*' && mv "$kernel"/vmlinuz-* "$kernel/vmlinuz"
}

run_in_machine() {
    [ "$(uname -m)" = x86_64 ] || skip "the netem machine is for x86-64"
    command -v qemu-system-x86_64 >/dev/null || skip "QEMU is not installed"
    command -v busybox >/dev/null || skip "busybox is not installed"
    { [ -f "$kernel/vmlinuz" ] && compgen -G "$kernel/sch_tbf.*" >/dev/null; } ||
        fetch_kernel || skip "Debian's kernel cannot be downloaded"
    local root=$work/root
    mkdir -p "$root"/{bin,dev,proc,tmp}
    for tool in "$program" "$(command -v ip)" "$(command -v tc)" "$(command -v rsync)" "$(command -v busybox)"; do
        cp "$tool" "$root/bin/"
        { ldd "$tool" 2>/dev/null || true; } | { grep -o '/[^ ]*' || true; } | xargs -r cp --parents -t "$root"
    done
    cp "$kernel"/*.ko* "$root/"
    cat >"$root/init" <<INIT
#!/bin/busybox sh
export PATH=/bin
busybox mount -t proc proc /proc
busybox mount -t devtmpfs dev /dev
for module in /*.ko*; do busybox insmod \$module; done
echo
rpkisim $experiment 2>&1 | busybox cat # through a pipe, for no progress bar
rpkisim $overflow 2>&1 | busybox cat
busybox poweroff -f
INIT
    chmod +x "$root/init"
    (cd "$root" && find . | busybox cpio -o -H newc 2>/dev/null) >"$work/initramfs"
    timeout 600 qemu-system-x86_64 -accel tcg -nic none -m 512 -nographic -no-reboot \
        -kernel "$kernel/vmlinuz" -initrd "$work/initramfs" \
        -append "console=ttyS0 quiet panic=-1" </dev/null >"$work/output"
}

# shellcheck disable=SC2086
if ! "$program" $experiment --shaper netem >"$work/output" 2>"$work/refusal"; then
    grep -E 'modprobe|user namespaces' "$work/refusal" # the refusal must say what to enable
    run_in_machine
else
    "$program" $overflow >>"$work/output"
fi
cat "$work/output"
# In the machine the shaper is left to auto, which must prefer netem.
grep '^{' "$work/output" | jq -es '.[:4] | length == 4 and all(.shaper == "netem" and .outcome == "ok"
    and .packets_down > 0 and .time_ms >= .round_trips * .rtt_ms)'
grep '^{' "$work/output" | jq -es '.[4:] | map(.shaper) == ["netem", "builtin"]
    and all(.retransmissions > 0) and (.[0].time_ms / .[1].time_ms | . > 0.8 and . < 1.25)'
echo "2 passed, 0 failed"
