#include "netem/testbed/network.h"

#include <fcntl.h>
#include <inttypes.h>
#include <linux/capability.h>
#include <linux/ethtool.h>
#include <linux/sockios.h>
#include <net/if.h>
#include <sched.h>
#include <stdio.h>
#include <sys/ioctl.h>
#include <sys/prctl.h>
#include <sys/syscall.h>
#include <unistd.h>

#include "base/array.h"
#include "base/fs.h"
#include "base/text.h"
#include "netem/io/process.h"
#include "netem/testbed/sandbox.h"

/* With one hardware address for all and ARP off, the first packet waits for nothing. */
#define VETH_SETTINGS "address 02:00:00:00:00:01 arp off"
#define END_INTERFACE "wan"
#define HOSTS NETWORK_HOSTS_PREFIX "0.0/16"
#define OWN_HOSTS "route add local " HOSTS " dev lo\n"
static const char *const link_interfaces[2] = {"to-client", "to-server"};
static const char *const addresses[2] = {NETWORK_CLIENT_ADDRESS, NETWORK_SERVER_ADDRESS};

const char *shaper_kind_name(size_t kind)
{
    static const char *const names[SHAPER_KIND_COUNT] = {"auto", "netem", "builtin"};
    return kind < SHAPER_KIND_COUNT ? names[kind] : NULL;
}

static bool write_setting(const char *path, const char *value, struct error *err)
{
    const int fd = open(path, O_WRONLY | O_CLOEXEC);
    if (fd < 0)
        return fail_errno(err, "%s", path);
    const bool ok = fs_write_all(fd, span_of_text(value), err) || fail_in(err, "%s", path);
    close(fd);
    return ok;
}

/* Lets ip and tc keep the right to configure the network, although the user is not root. */
static bool pass_on_network_rights(struct error *err)
{
    struct __user_cap_header_struct header = {_LINUX_CAPABILITY_VERSION_3, 0};
    struct __user_cap_data_struct sets[_LINUX_CAPABILITY_U32S_3] = {{0}};
    if (syscall(SYS_capget, &header, sets) != 0)
        return fail_errno(err, "cannot keep CAP_NET_ADMIN");
    sets[0].inheritable |= 1U << CAP_NET_ADMIN;
    if (syscall(SYS_capset, &header, sets) != 0 ||
        prctl(PR_CAP_AMBIENT, PR_CAP_AMBIENT_RAISE, CAP_NET_ADMIN, 0, 0) != 0)
        return fail_errno(err, "cannot keep CAP_NET_ADMIN");
    return true;
}

/* The user stays who they are: under a namespace's false root, an rsync daemon fails. */
static bool enter_user_namespace(struct error *err)
{
    char users[40];
    char groups[40];
    (void)snprintf(users, sizeof users, "%u %u 1", geteuid(), geteuid());
    (void)snprintf(groups, sizeof groups, "%u %u 1", getegid(), getegid());
    if (unshare(CLONE_NEWUSER) != 0)
        return fail_errno(err, "cannot make a user namespace");
    if (!write_setting("/proc/self/setgroups", "deny", err) ||
        !write_setting("/proc/self/uid_map", users, err) ||
        !write_setting("/proc/self/gid_map", groups, err) || !pass_on_network_rights(err))
        return false;
    return sandbox_follow_parent(err);
}

static bool unshare_networks(int *namespaces, size_t count, struct error *err)
{
    if (unshare(CLONE_NEWNET) != 0 && !enter_user_namespace(err))
        return false;
    for (size_t place = 0; place < count; place++) {
        if (unshare(CLONE_NEWNET) != 0)
            return fail_errno(err, "cannot make a network namespace");
        /* The descriptors stay open across exec, so that ip can name them. */
        namespaces[place] = open("/proc/thread-self/ns/net", O_RDONLY);
        if (namespaces[place] < 0)
            return fail_errno(err, "cannot make a network namespace");
        struct error without_ipv6;
        write_setting("/proc/sys/net/ipv6/conf/default/disable_ipv6", "1", &without_ipv6);
    }
    return true;
}

static bool make_namespaces(int *namespaces, size_t count, struct error *err)
{
    if (unshare_networks(namespaces, count, err))
        return true;
    return fail(err,
                "a private network needs its own namespaces, but: %s. Run as root, or allow user "
                "namespaces (sysctl user.max_user_namespaces=1000, and where they exist "
                "kernel.unprivileged_userns_clone=1 and "
                "kernel.apparmor_restrict_unprivileged_userns=0). --mode sim needs none",
                err->message);
}

bool network_enter(const struct network *network, enum network_place place, struct error *err)
{
    return setns(network->namespaces[place], CLONE_NEWNET) == 0 ||
           fail_errno(err, "cannot enter a network namespace");
}

/* Gives ip or tc its commands. */
static bool configure(const char *program, struct span commands, struct error *err)
{
    return process_run((const char *[]){program, "-batch", "-", NULL}, commands, err);
}

/* Otherwise veth passes on 64 kB packets without checksums. */
static bool turn_offloads_off(const char *interface, struct error *err)
{
    static const uint32_t offloads[] = {ETHTOOL_STSO, ETHTOOL_SGSO, ETHTOOL_SGRO, ETHTOOL_STXCSUM};
    const int fd = socket(AF_INET, SOCK_DGRAM | SOCK_CLOEXEC, 0);
    if (fd < 0)
        return fail_errno(err, "cannot turn offloads off");
    bool ok = true;
    for (size_t i = 0; ok && i < COUNT_OF(offloads); i++) {
        struct ethtool_value off = {offloads[i], 0};
        struct ifreq request = {.ifr_data = (void *)&off};
        text_copy(request.ifr_name, sizeof request.ifr_name, span_of_text(interface));
        ok = ioctl(fd, SIOCETHTOOL, &request) == 0;
    }
    if (!ok)
        error_set_errno(err, "cannot turn offloads off");
    close(fd);
    return ok;
}

static bool set_up_end(const struct network *network, const struct link *link,
                       enum network_place place, struct error *err)
{
    SCOPED(buf_free) struct buf commands = {0};
    if (!network_enter(network, place, err))
        return false;
    buf_printf(&commands,
               "link set lo up\naddress add %s/32 dev " END_INTERFACE "\nlink set " END_INTERFACE
               " " VETH_SETTINGS " up\n",
               addresses[place]);
    if (place == PLACE_SERVER)
        buf_add_text(&commands, OWN_HOSTS);
    const char *const far_ends[] = {addresses[1 - place], HOSTS};
    for (size_t i = 0; i < (place == PLACE_CLIENT ? 2U : 1U); i++) {
        buf_printf(&commands, "route add %s dev " END_INTERFACE " congctl cubic", far_ends[i]);
        if (place == PLACE_CLIENT && link->tcp_window_bytes > 0)
            buf_printf(&commands, " window %" PRIu64, link->tcp_window_bytes);
        buf_add_byte(&commands, '\n');
    }
    char send_buffers[64];
    (void)snprintf(send_buffers, sizeof send_buffers, "4096 16384 %" PRIu64,
                   place == PLACE_SERVER && link->send_buffer_bytes > 0 ? link->send_buffer_bytes
                                                                        : USUAL_SEND_BUFFER_BYTES);
    if (!configure("ip", buf_span(&commands), err) || !turn_offloads_off(END_INTERFACE, err))
        return false;
    /* No limit but the link's own settings, and no memory of one connection in the next. */
    return write_setting("/proc/sys/net/ipv4/tcp_rmem", "4096 67108864 67108864", err) &&
           write_setting("/proc/sys/net/ipv4/tcp_wmem", send_buffers, err) &&
           write_setting("/proc/sys/net/ipv4/tcp_no_metrics_save", "1", err);
}

static bool lay_cables(const struct network *network, const struct link *link, struct error *err)
{
    SCOPED(buf_free) struct buf commands = {0};
    for (size_t end = 0; end < 2; end++)
        buf_printf(&commands,
                   "link add name %s type veth peer name " END_INTERFACE " netns /proc/self/fd/%d\n"
                   "link set %s " VETH_SETTINGS " up\nroute add %s/32 dev %s\n",
                   link_interfaces[end], network->namespaces[end], link_interfaces[end],
                   addresses[end], link_interfaces[end]);
    buf_printf(&commands, "route add " HOSTS " dev %s\n", link_interfaces[PLACE_SERVER]);
    if (!configure("ip", buf_span(&commands), err))
        return fail_in(err, "cannot make a veth pair (as root: modprobe veth)");
    /* A new namespace may inherit forwarding, which would bypass the built-in shaper. */
    if (!write_setting("/proc/sys/net/ipv4/ip_forward", "0", err))
        return false;
    if (!set_up_end(network, link, PLACE_CLIENT, err) ||
        !set_up_end(network, link, PLACE_SERVER, err))
        return false;
    return network_enter(network, PLACE_LINK, err);
}

static bool start_netem(const struct link *link, struct error *err)
{
    /*
     * netem has one limit for queued and delayed packets together, so a burst would use its delay
     * line as a queue. It therefore only delays and loses, and a token bucket behind it has the
     * rate and the queue. netem's own rate is never reached, but it keeps jitter from reordering.
     */
    const uint64_t burst_bytes =
        MAX_OF(2 * (uint64_t)(SEGMENT_BYTES + PACKET_HEADER_BYTES), link->rate_bps / 8 / 1000);
    SCOPED(buf_free) struct buf commands = {0};
    for (size_t end = 0; end < 2; end++)
        buf_printf(&commands,
                   "qdisc add dev %s root handle 1: netem limit 10000000 delay %.0fus %.0fus rate "
                   "1tbit loss random %.6f%%\n"
                   "qdisc add dev %s parent 1:1 tbf rate %" PRIu64 "bit burst %" PRIu64
                   " limit %" PRIu64 "\n",
                   link_interfaces[end], link->rtt_ms * 500, link->jitter_ms * 1000,
                   link->loss * 100, link_interfaces[end], link->rate_bps, burst_bytes,
                   MIN_OF(link->queue_bytes, (uint64_t)UINT32_MAX));
    if (configure("tc", buf_span(&commands), err) &&
        write_setting("/proc/sys/net/ipv4/ip_forward", "1", err))
        return true;
    return fail(err,
                "tc netem cannot run here (%s). As root: modprobe -a sch_netem sch_tbf; or use "
                "--shaper builtin",
                err->message);
}

bool network_open(struct network *network, const struct link *link, enum shaper_kind kind,
                  uint64_t seed, struct error *err)
{
    *network = (struct network){.kind = SHAPER_NETEM};
    if (!process_check_installed("ip", "iproute2", err) ||
        !make_namespaces(network->namespaces, PLACE_COUNT, err) || !lay_cables(network, link, err))
        return false;
    if (kind != SHAPER_BUILTIN && start_netem(link, err))
        return true;
    if (kind == SHAPER_NETEM)
        return false;
    network->kind = SHAPER_BUILTIN;
    network->shaper = shaper_start(link_interfaces, link, seed, err);
    return network->shaper != NULL;
}

bool network_open_unshaped(struct error *err)
{
    int namespace = -1;
    if (!process_check_installed("ip", "iproute2", err) || !make_namespaces(&namespace, 1, err))
        return false;
    close(namespace);
    return configure("ip", SPAN("link set lo up\n" OWN_HOSTS), err);
}

/* The number in a column of the last line of a /proc table that has this label. */
static bool read_counter(const char *path, const char *label, size_t column, uint64_t *value,
                         struct error *err)
{
    SCOPED(buf_free) struct buf table = {0};
    if (!fs_read(path, sink_into(&table), err))
        return false;
    bool found = false;
    for (struct span lines = buf_span(&table); lines.len > 0;) {
        struct span line = span_take_until(&lines, '\n');
        if (!span_equal(text_trim(span_take_until(&line, ':')), span_of_text(label)))
            continue;
        struct span word = {0};
        for (size_t i = 0; i <= column; i++) {
            line = text_trim(line);
            word = span_take_until(&line, ' ');
        }
        found = text_to_uint(word, value);
    }
    return found || fail(err, "%s has no counters for %s", path, label);
}

bool network_finish(struct network *network, struct network_counts *counts, struct error *err)
{
    enum { SENT_BYTES = 8, SENT_PACKETS = 9, RETRANSMITTED_SEGMENTS = 11 };
    static const char devices[] = "/proc/thread-self/net/dev";
    if (network->shaper != NULL)
        counts->shaper = shaper_stop(network->shaper);
    network->shaper = NULL;
    for (enum network_place end = PLACE_CLIENT; end <= PLACE_SERVER; end++) {
        uint64_t frame_bytes = 0;
        uint64_t retransmissions = 0;
        if (!network_enter(network, end, err) ||
            !read_counter(devices, END_INTERFACE, SENT_BYTES, &frame_bytes, err) ||
            !read_counter(devices, END_INTERFACE, SENT_PACKETS, &counts->packets[end], err) ||
            !read_counter("/proc/thread-self/net/snmp", "Tcp", RETRANSMITTED_SEGMENTS,
                          &retransmissions, err))
            return false;
        counts->ip_bytes[end] = frame_bytes - ETHERNET_HEADER_BYTES * counts->packets[end];
        counts->retransmissions += retransmissions;
    }
    return true;
}
