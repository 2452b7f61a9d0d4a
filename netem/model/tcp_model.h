/*
 * One direction of a TCP connection, packet by packet, as Linux runs it with CUBIC: slow start from
 * ten segments, HyStart, a drop-tail queue, and recovery from loss. Times are in nanoseconds.
 */
#pragma once

#include "base/array.h"
#include "base/rng.h"
#include "netem/model/link.h"
#include "netem/model/pace.h"

struct tcp_packet {
    int64_t sent;
    int64_t acknowledged;
    bool was_lost;
};

struct tcp_pipe {
    const struct link *link;
    struct rng *rng;
    struct pace_recorder *recorder;
    ARRAY(struct tcp_packet) packets; /* in flight from `oldest` on */
    size_t oldest;

    /* What follows from the link, worked out once because every packet needs it. */
    int64_t round_trip;
    int64_t full_packet_time;
    int64_t queue_time;
    uint64_t most_packets;

    double window; /* in packets */
    bool in_slow_start;
    size_t most_in_flight;
    int64_t round_start;
    int64_t last_acknowledgement;
    bool is_unbroken_train;
    double window_before_loss;
    int64_t epoch_start;
    double epoch_window;
    double to_peak_s; /* from the epoch's start until the window is as it was before */
    double reno_window;

    int64_t last_sent;
    uint64_t room_in_last;  /* bytes that can still join the last packet, until it is sent */
    bool last_write_joined; /* the packet of the write before it, wholly */
    int64_t link_free;
    int64_t delivered;
    int64_t write_arrives; /* when the first byte of the last write does */
};

/* It borrows all three. Losses and jitter are drawn from `rng`. `recorder` may be NULL. */
struct tcp_pipe tcp_pipe_new(const struct link *link, struct rng *rng,
                             struct pace_recorder *recorder);
void tcp_pipe_free(struct tcp_pipe *pipe);

/* Writes bytes at time `now`, and gives the time at which the other end has them all. */
int64_t tcp_pipe_write(struct tcp_pipe *pipe, int64_t now, uint64_t bytes);
/* The same for the answer to `asking`'s last write. What came in one packet is answered in one
 * write. */
int64_t tcp_pipe_answer(struct tcp_pipe *pipe, const struct tcp_pipe *asking, int64_t now,
                        uint64_t bytes);
/* When a client that starts at `now` is connected. */
int64_t tcp_connect(const struct link *link, struct rng *rng, int64_t now);
