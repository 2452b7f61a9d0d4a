/*
 * One direction of a TCP connection, packet by packet, as Linux runs it with CUBIC: slow start from
 * ten segments, HyStart, a drop-tail queue, and recovery from loss. Times are in nanoseconds.
 */
#pragma once

#include "base/array.h"
#include "base/rng.h"
#include "netem/model/link.h"

struct tcp_packet {
    int64_t sent;
    int64_t acknowledged;
    bool was_lost;
};

struct tcp_pipe {
    const struct link *link;
    struct rng *rng;
    ARRAY(struct tcp_packet) packets; /* in flight from `oldest` on */
    size_t oldest;
    bool ran_out_of_memory;

    double window; /* in packets */
    bool in_slow_start;
    size_t most_in_flight;
    int64_t round_start;
    int64_t last_acknowledgement;
    bool is_unbroken_train;
    double window_before_loss;
    int64_t epoch_start;
    double epoch_window;
    double reno_window;

    int64_t last_sent;
    uint64_t room_in_last; /* bytes that can still join the last packet, until it is sent */
    int64_t link_free;
    int64_t delivered;
};

/* It borrows both. Losses and jitter are drawn from `rng`. */
struct tcp_pipe tcp_pipe_new(const struct link *link, struct rng *rng);
void tcp_pipe_free(struct tcp_pipe *pipe);

/* Writes bytes at time `now`, and gives the time at which the other end has them all. */
int64_t tcp_pipe_write(struct tcp_pipe *pipe, int64_t now, uint64_t bytes);
/* When a client that starts at `now` is connected. */
int64_t tcp_connect(const struct link *link, struct rng *rng, int64_t now);
/* How long the link takes to send so many bytes of TCP payload. */
int64_t tcp_serialisation(const struct link *link, uint64_t bytes);
