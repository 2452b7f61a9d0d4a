#include "netem/testbed/shaper.h"

#include <arpa/inet.h>
#include <linux/if_ether.h>
#include <linux/if_packet.h>
#include <net/if.h>
#include <poll.h>
#include <pthread.h>
#include <stdatomic.h>
#include <sys/mman.h>
#include <sys/prctl.h>
#include <sys/queue.h>
#include <unistd.h>

#include "base/array.h"
#include "base/clock.h"
#include "base/rng.h"

/*
 * A mapped ring, because a plain socket's buffer is too small for a burst unless root enlarges it.
 */
enum { SLOT_BYTES = 2048, RING_SLOTS = 4096, RING_BYTES = SLOT_BYTES * RING_SLOTS };
enum { RING_BLOCK_BYTES = 1 << 16, STOP_CHECK_NS = 20 * NS_PER_MS, WAKE_EARLY_NS = 800 * 1000 };

struct frame {
    STAILQ_ENTRY(frame) next;
    int64_t due_ns;
    size_t len;
    uint8_t bytes[];
};

/* The frames that come in on one interface, until they leave on the other. */
struct lane {
    int fd;
    uint8_t *ring;
    size_t next_slot;
    struct rng rng;
    int64_t link_free_ns;
    int64_t last_due_ns;
    STAILQ_HEAD(, frame) in_transit;
};

struct shaper {
    struct link link;
    struct lane lanes[2];
    pthread_t thread;
    atomic_bool should_stop;
    struct shaper_load load;
};

/* Loss, then the queue, then the rate, then the delay. False if the frame is dropped. */
static bool schedule(const struct link *link, struct lane *lane, int64_t arrival_ns, size_t len)
{
    const double ns_per_byte = 8.0 * NS_PER_S / (double)link->rate_bps;
    const double backlog_bytes = (double)(lane->link_free_ns - arrival_ns) / ns_per_byte;
    if (rng_fraction(&lane->rng) < link->loss ||
        (backlog_bytes > 0 && backlog_bytes + (double)len > (double)link->queue_bytes))
        return false;
    lane->link_free_ns =
        MAX_OF(lane->link_free_ns, arrival_ns) + (int64_t)((double)len * ns_per_byte);
    const double delay_ms = link->rtt_ms / 2 + (2 * rng_fraction(&lane->rng) - 1) * link->jitter_ms;
    const int64_t due_ns = lane->link_free_ns + (int64_t)(delay_ms * NS_PER_MS);
    lane->last_due_ns = MAX_OF(lane->last_due_ns, due_ns);
    return true;
}

static void take_in(struct shaper *shaper, struct lane *lane)
{
    /* The kernel's own stamp says when a frame came, however late this thread wakes. */
    const int64_t wall_to_steady_ns = clock_ns(CLOCK_MONOTONIC) - clock_ns(CLOCK_REALTIME);
    for (;; lane->next_slot = (lane->next_slot + 1) % RING_SLOTS) {
        struct tpacket2_hdr *slot = (void *)(lane->ring + lane->next_slot * SLOT_BYTES);
        if (!(__atomic_load_n(&slot->tp_status, __ATOMIC_ACQUIRE) & TP_STATUS_USER))
            return;
        const int64_t arrival_ns =
            (int64_t)slot->tp_sec * NS_PER_S + slot->tp_nsec + wall_to_steady_ns;
        if (schedule(&shaper->link, lane, arrival_ns, slot->tp_snaplen)) {
            struct frame *frame = xmalloc(sizeof *frame + slot->tp_snaplen);
            *frame = (struct frame){.due_ns = lane->last_due_ns, .len = slot->tp_snaplen};
            memcpy(frame->bytes, (const uint8_t *)slot + slot->tp_mac, frame->len);
            STAILQ_INSERT_TAIL(&lane->in_transit, frame, next);
        }
        __atomic_store_n(&slot->tp_status, TP_STATUS_KERNEL, __ATOMIC_RELEASE);
    }
}

/* Sends what is due, and gives the time at which more will be. */
static int64_t send_due(struct shaper *shaper, struct lane *lane, int out_fd, int64_t now_ns)
{
    for (struct frame *frame; (frame = STAILQ_FIRST(&lane->in_transit)) != NULL; free(frame)) {
        if (frame->due_ns > now_ns)
            return frame->due_ns;
        STAILQ_REMOVE_HEAD(&lane->in_transit, next);
        if (out_fd >= 0 && send(out_fd, frame->bytes, frame->len, 0) < 0)
            shaper->load.missed_packets++;
    }
    return INT64_MAX;
}

/* A processor wakes slowly from a long sleep, so one of those is followed by a short one. */
static int64_t sleep_ns(int64_t wait_ns)
{
    if (wait_ns > 2 * WAKE_EARLY_NS)
        return wait_ns - WAKE_EARLY_NS;
    if (wait_ns > WAKE_EARLY_NS / 4)
        return wait_ns - WAKE_EARLY_NS / 8;
    return wait_ns;
}

static void *carry(void *context)
{
    struct shaper *shaper = context;
    struct lane *lanes = shaper->lanes;
    prctl(PR_SET_TIMERSLACK, 1);
    while (!atomic_load(&shaper->should_stop)) {
        int64_t wake_ns = clock_ns(CLOCK_MONOTONIC) + STOP_CHECK_NS;
        for (size_t i = 0; i < 2; i++) {
            take_in(shaper, &lanes[i]);
            const int64_t due_ns =
                send_due(shaper, &lanes[i], lanes[1 - i].fd, clock_ns(CLOCK_MONOTONIC));
            wake_ns = MIN_OF(wake_ns, due_ns);
        }
        const int64_t wait_ns = wake_ns - clock_ns(CLOCK_MONOTONIC);
        struct pollfd watched[] = {{lanes[0].fd, POLLIN, 0}, {lanes[1].fd, POLLIN, 0}};
        if (wait_ns > 0)
            ppoll(watched, 2, &(struct timespec){.tv_nsec = sleep_ns(wait_ns)}, NULL);
    }
    shaper->load.cpu_ns = clock_ns(CLOCK_THREAD_CPUTIME_ID);
    return NULL;
}

static bool open_lane(struct lane *lane, const char *interface)
{
    const int version = TPACKET_V2;
    const struct tpacket_req ring = {.tp_block_size = RING_BLOCK_BYTES,
                                     .tp_block_nr = RING_BYTES / RING_BLOCK_BYTES,
                                     .tp_frame_size = SLOT_BYTES,
                                     .tp_frame_nr = RING_SLOTS};
    const struct sockaddr_ll address = {.sll_family = AF_PACKET,
                                        .sll_protocol = htons(ETH_P_IP),
                                        .sll_ifindex = (int)if_nametoindex(interface)};
    lane->fd = socket(AF_PACKET, SOCK_RAW | SOCK_CLOEXEC, 0);
    if (lane->fd < 0 ||
        setsockopt(lane->fd, SOL_PACKET, PACKET_VERSION, &version, sizeof version) != 0 ||
        setsockopt(lane->fd, SOL_PACKET, PACKET_RX_RING, &ring, sizeof ring) != 0)
        return false;
    lane->ring = mmap(NULL, RING_BYTES, PROT_READ | PROT_WRITE, MAP_SHARED, lane->fd, 0);
    if (lane->ring == MAP_FAILED)
        return false;
    return bind(lane->fd, (const struct sockaddr *)&address, sizeof address) == 0;
}

struct shaper *shaper_start(const char *const interfaces[2], const struct link *link, uint64_t seed,
                            struct error *err)
{
    struct shaper *shaper = xcalloc(1, sizeof *shaper);
    shaper->link = *link;
    for (size_t i = 0; i < 2; i++) {
        shaper->lanes[i] = (struct lane){.rng = rng_for(seed, "shaper", i, 0)};
        STAILQ_INIT(&shaper->lanes[i].in_transit);
    }
    if (!open_lane(&shaper->lanes[0], interfaces[0]) ||
        !open_lane(&shaper->lanes[1], interfaces[1]))
        error_set_errno(err, "cannot open a packet socket (the kernel needs CONFIG_PACKET)");
    else if (pthread_create(&shaper->thread, NULL, carry, shaper) != 0)
        error_set(err, "cannot start the shaper's thread");
    else
        return shaper;
    free(shaper);
    return NULL;
}

struct shaper_load shaper_stop(struct shaper *shaper)
{
    atomic_store(&shaper->should_stop, true);
    pthread_join(shaper->thread, NULL);
    for (size_t i = 0; i < 2; i++) {
        struct lane *lane = &shaper->lanes[i];
        struct tpacket_stats statistics = {0};
        socklen_t len = sizeof statistics;
        send_due(shaper, lane, -1, INT64_MAX);
        munmap(lane->ring, RING_BYTES);
        if (getsockopt(lane->fd, SOL_PACKET, PACKET_STATISTICS, &statistics, &len) == 0)
            shaper->load.missed_packets += statistics.tp_drops;
        close(lane->fd);
    }
    const struct shaper_load load = shaper->load;
    free(shaper);
    return load;
}
