#include "netem/model/tcp_model.h"

#include <math.h>

#include "base/clock.h"

/* RFC 6928, RFC 9438 and RFC 6298, with the values of Linux's tcp_cubic.c. */
#define CUBIC_C 0.4
#define CUBIC_BETA 0.7
enum {
    INITIAL_WINDOW = 10,
    HYSTART_LEAST_WINDOW = 16,
    HYSTART_TRAIN_GAP = 2 * NS_PER_MS,
    SYN_TIMEOUT = NS_PER_S,
    LEAST_TIMEOUT = 200 * NS_PER_MS,
};

static int64_t round_trip(const struct link *link)
{
    return llround(link->rtt_ms * NS_PER_MS);
}

static int64_t time_for(const struct link *link, uint64_t frame_bytes)
{
    return llround((double)frame_bytes * 8 * NS_PER_S / (double)link->rate_bps);
}

static bool is_dropped(const struct link *link, struct rng *rng)
{
    return link->loss > 0 && rng_fraction(rng) < link->loss;
}

int64_t tcp_connect(const struct link *link, struct rng *rng, int64_t now)
{
    for (int direction = 0; direction < 2; direction++) {
        while (is_dropped(link, rng))
            now += SYN_TIMEOUT;
    }
    return now + round_trip(link);
}

struct tcp_pipe tcp_pipe_new(const struct link *link, struct rng *rng,
                             struct pace_recorder *recorder)
{
    return (struct tcp_pipe){.link = link,
                             .rng = rng,
                             .recorder = recorder,
                             .round_trip = round_trip(link),
                             .full_packet_time =
                                 time_for(link, SEGMENT_BYTES + PACKET_HEADER_BYTES),
                             .queue_time = time_for(link, link->queue_bytes),
                             .most_packets = link_window_bytes(link) / SEGMENT_BYTES,
                             .window = INITIAL_WINDOW,
                             .in_slow_start = true};
}

void tcp_pipe_free(struct tcp_pipe *pipe)
{
    ARRAY_FREE(&pipe->packets);
}

static void start_epoch(struct tcp_pipe *pipe, int64_t now, double window)
{
    pipe->in_slow_start = false;
    pipe->window_before_loss = pipe->window;
    pipe->window = pipe->epoch_window = pipe->reno_window = fmax(window, 2);
    pipe->epoch_start = now;
    pipe->to_peak_s = cbrt(fmax(pipe->window_before_loss - pipe->epoch_window, 0) / CUBIC_C);
}

/* HyStart ends slow start once acknowledgements have come back to back for half a round trip. */
static void grow_in_slow_start(struct tcp_pipe *pipe, const struct tcp_packet *packet)
{
    const int64_t now = packet->acknowledged;
    if (packet->sent >= pipe->round_start) {
        pipe->round_start = now;
        pipe->is_unbroken_train = true;
    } else if (now - pipe->last_acknowledgement > HYSTART_TRAIN_GAP) {
        pipe->is_unbroken_train = false;
    }
    pipe->last_acknowledgement = now;
    if (pipe->window >= HYSTART_LEAST_WINDOW && pipe->is_unbroken_train &&
        now - pipe->round_start > pipe->round_trip / 2)
        start_epoch(pipe, now, pipe->window);
    else if (pipe->window < 2 * (double)pipe->most_in_flight)
        pipe->window++;
}

static void grow_as_cubic(struct tcp_pipe *pipe, int64_t now)
{
    const double past_peak_s =
        (double)(now - pipe->epoch_start + pipe->round_trip) / NS_PER_S - pipe->to_peak_s;
    const double cubic =
        pipe->window_before_loss + CUBIC_C * past_peak_s * past_peak_s * past_peak_s;
    pipe->reno_window += 3 * (1 - CUBIC_BETA) / (1 + CUBIC_BETA) / pipe->window;
    const double target = MIN_OF(MAX_OF(cubic, pipe->reno_window), 1.5 * pipe->window);
    if (target > pipe->window && pipe->window <= (double)pipe->most_in_flight + 1)
        pipe->window += (target - pipe->window) / pipe->window;
}

static void take_acknowledgement(struct tcp_pipe *pipe)
{
    const struct tcp_packet packet = pipe->packets.items[pipe->oldest++];
    /* Packets from before the last cut tell nothing new. */
    if (!pipe->in_slow_start && packet.sent < pipe->epoch_start &&
        pipe->window_before_loss > pipe->epoch_window)
        return;
    if (packet.was_lost)
        start_epoch(pipe, packet.acknowledged, pipe->window * CUBIC_BETA);
    else if (pipe->in_slow_start)
        grow_in_slow_start(pipe, &packet);
    else
        grow_as_cubic(pipe, packet.acknowledged);
}

/* The first time from `now` on at which the window has room. */
static int64_t await_window(struct tcp_pipe *pipe, int64_t now)
{
    for (size_t in_flight; (in_flight = pipe->packets.count - pipe->oldest) > 0;) {
        const int64_t next = pipe->packets.items[pipe->oldest].acknowledged;
        if (next > now && (double)in_flight + 1 <= pipe->window && in_flight < pipe->most_packets)
            break;
        now = MAX_OF(now, next);
        take_acknowledgement(pipe);
    }
    if (pipe->oldest > pipe->packets.count / 2) {
        pipe->packets.count -= pipe->oldest;
        memmove(pipe->packets.items, pipe->packets.items + pipe->oldest,
                pipe->packets.count * sizeof *pipe->packets.items);
        pipe->oldest = 0;
    }
    return now;
}

static void occupy_link(struct tcp_pipe *pipe, int64_t duration, uint64_t bytes)
{
    const int64_t arrival = pipe->link_free + pipe->round_trip / 2;
    if (pipe->recorder != NULL)
        pace_record(pipe->recorder, arrival, arrival + duration, bytes);
    pipe->write_arrives = MIN_OF(pipe->write_arrives, arrival);
    pipe->link_free += duration;
}

static void send_packet(struct tcp_pipe *pipe, int64_t now, uint64_t bytes, bool is_last)
{
    const struct link *link = pipe->link;
    const int64_t sent = await_window(pipe, MAX_OF(now, pipe->last_sent));
    const int64_t on_wire = bytes == SEGMENT_BYTES ? pipe->full_packet_time
                                                   : time_for(link, bytes + PACKET_HEADER_BYTES);
    const bool overflows =
        pipe->link_free - sent + on_wire > pipe->queue_time && pipe->link_free > sent;
    /* A packet that the queue drops still takes its turn on the link, when it is sent again. */
    pipe->link_free = MAX_OF(pipe->link_free, sent);
    occupy_link(pipe, on_wire, bytes);
    int64_t arrival = pipe->link_free + pipe->round_trip / 2;
    if (link->jitter_ms > 0)
        arrival += llround((2 * rng_fraction(pipe->rng) - 1) * link->jitter_ms * NS_PER_MS);
    const struct tcp_packet packet = {sent, arrival + pipe->round_trip / 2,
                                      overflows || is_dropped(link, pipe->rng)};
    if (packet.was_lost) {
        /* Later packets reveal a loss in one round trip; that of a lone one waits for a timer. */
        const bool is_alone = is_last && pipe->packets.count == pipe->oldest;
        arrival += pipe->round_trip + (is_alone ? pipe->round_trip + LEAST_TIMEOUT : 0);
        while (is_dropped(link, pipe->rng))
            arrival += pipe->round_trip;
    }
    ARRAY_PUSH(&pipe->packets, packet);
    pipe->most_in_flight = MAX_OF(pipe->most_in_flight, pipe->packets.count - pipe->oldest);
    pipe->last_sent = sent;
    pipe->room_in_last = SEGMENT_BYTES - bytes;
    pipe->delivered = MAX_OF(pipe->delivered, arrival);
}

static int64_t write_bytes(struct tcp_pipe *pipe, int64_t now, uint64_t bytes, bool joins_last)
{
    pipe->write_arrives = INT64_MAX;
    pipe->last_write_joined = joins_last && bytes <= pipe->room_in_last;
    if (joins_last) {
        const uint64_t joined = MIN_OF(bytes, pipe->room_in_last);
        pipe->room_in_last -= joined;
        occupy_link(pipe, time_for(pipe->link, joined), joined);
        pipe->delivered += time_for(pipe->link, joined);
        bytes -= joined;
    }
    while (bytes > 0) {
        const uint64_t segment = MIN_OF(bytes, (uint64_t)SEGMENT_BYTES);
        bytes -= segment;
        send_packet(pipe, now, segment, bytes == 0);
    }
    return MAX_OF(pipe->delivered, now);
}

int64_t tcp_pipe_write(struct tcp_pipe *pipe, int64_t now, uint64_t bytes)
{
    /* Writes that wait for the window together leave in the same packets. */
    return write_bytes(pipe, now, bytes, pipe->last_sent > now);
}

int64_t tcp_pipe_answer(struct tcp_pipe *pipe, const struct tcp_pipe *asking, int64_t now,
                        uint64_t bytes)
{
    return write_bytes(pipe, now, bytes, asking->last_write_joined || pipe->last_sent > now);
}
