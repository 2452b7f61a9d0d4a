/*
 * Plays a history on the engine. Publishers show clients what CAs have done, each protocol at its
 * own interval; a relay follows after its lag; and sessions are reset. It ends with the timeline.
 */
#pragma once

#include "sim/actors/relay.h"
#include "sim/config/timeline_settings.h"
#include "sim/workload/batching.h"

/* Is told that what is published now stands until a time, near the end of the warm-up. */
struct warm_up_observer {
    int64_t lead_s; /* how long before time 0 it starts to care */
    bool (*on_shown)(void *context, int64_t until_ns, struct error *err);
    void *context;
};

/* All that this points to is borrowed. */
struct schedule_setup {
    struct engine *engine; /* whose time 0 is the end of the workload's warm-up */
    struct publishers *publishers;
    const struct workload *workload;
    const struct timeline_settings *timeline;
    const struct server_conditions *conditions; /* by host */
    struct shown_history history;
    int64_t lag_s;                    /* by which clients are shown the history late */
    struct warm_up_observer observer; /* needed only by publication_schedule_new */
};

/* What one host, or all, published after the warm-up, as RRDP's deltas hold it. */
struct publication_counts {
    uint64_t objects;
    uint64_t manifests;
    uint64_t deltas;
    uint64_t delta_bytes;            /* of uncompressed XML */
    uint64_t missing_deltas;         /* from an archive */
    uint64_t largest_snapshot_bytes; /* of the schedule's own protocol; 0 if that has none */
};

struct publication_schedule;

/* It publishes all of the warm-up at once. NULL on failure. */
struct publication_schedule *publication_schedule_new(const struct schedule_setup *setup,
                                                      struct error *err);
/* NULL is allowed. */
void publication_schedule_free(struct publication_schedule *schedule);

/* Has a new relay follow the hosts from start to end, apart from the engine. */
bool publication_schedule_relay(const struct publication_schedule *schedule, struct relay *relay,
                                struct error *err);

/* The most that the servers have held. */
struct server_storage publication_schedule_storage(const struct publication_schedule *schedule);
/* Of `count` hosts together, from `first` on. */
struct publication_counts publication_schedule_counts(const struct publication_schedule *schedule,
                                                      size_t first, size_t count);
