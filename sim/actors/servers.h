/* The servers that a population shares: their limits, and their load minute by minute. */
#pragma once

#include "base/array.h"
#include "base/error.h"

#include <stdint.h>

struct load {
    double bytes; /* sent */
    double requests;
    double connection_s;
};

struct server {
    double free_s; /* when all that it has taken on will have been sent */
    ARRAY(double) slot_ends_s;
    struct load *minutes;
};

/* Times are in seconds from the start. Start it with the first two members, of which 0 is no limit.
 */
struct servers {
    double rate_bps;
    uint64_t rsync_slots;
    struct server *items;
    size_t count;
    size_t minute_count;
    double egress_bytes;
};

/* They are freed whatever the outcome. */
bool servers_open(struct servers *servers, size_t count, int64_t duration_s, struct error *err);
void servers_free(struct servers *servers);

/* A server sends its responses in the order of their requests, each at its full rate. */
struct turn {
    double wait_s;
    double sending_s;
};

/* A client that leaves after `patience_s`, if that is positive, takes no more of the server's time.
 */
struct turn servers_queue(struct servers *servers, size_t server, double now_s, double bytes,
                          double patience_s);
bool servers_has_slot(const struct servers *servers, size_t server, double now_s);
/* Slots that ended before `now_s` are forgotten. False when memory runs out. */
bool servers_hold_slot(struct servers *servers, size_t server, double now_s, double end_s);

/* Spreads a load evenly over a time. */
void servers_book(struct servers *servers, size_t server, double start_s, double span_s,
                  struct load load);
/* For each measure, its mean over one second in the busiest minute of any server. */
struct load servers_peak(const struct servers *servers);
