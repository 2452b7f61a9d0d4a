/*
 * One sync: a client takes some of its caches to what is published now. Three back ends can run it,
 * and all give the same thing: its costs, its trace, and the caches that it ends with. A sync knows
 * nothing of other clients, or of the clock; sim/actors/transfer.h replays it among them.
 */
#pragma once

#include "netem/model/time_model.h"
#include "netem/testbed/testbed.h"
#include "sim/config/clients.h"
#include "sim/sync/cache.h"
#include "sim/sync/published.h"
#include "sim/sync/store_set.h"

struct sync_source {
    size_t index;
    struct cache *cache; /* that the client has of it */
};

/* All that this points to is borrowed. */
struct sync_request {
    const struct client_kind *client;
    const struct sync_source *sources; /* one or more, by rising index */
    size_t source_count;
    struct fault fault;
    enum cause own_snapshot_cause; /* as in struct client_rules */
    const struct link *link;       /* NULL: none */
};

/* One source's part in a sync. The sync holds a reference to each of these caches. */
struct sync_scope {
    struct sync_source from;
    struct cache *after;
    enum sync_ending ending;
    /* What it last left when it was cut off, which the next to be cut off there can share. */
    struct file_list last_arrived;
    struct cache *last_kept;
};

/* What real sockets showed, over the repeats of one sync or of several. */
struct measured {
    struct measurement median;
    int64_t shortest_ns;
    int64_t longest_ns;
    double mean_ns;
    double variance_ns2;
};

struct sync {
    size_t references;
    struct client_rules rules;
    struct sync_result result;
    struct trace trace;
    struct measured measured; /* `{0}` unless it ran over sockets */
    struct pace pace;         /* measured, or modelled on `paced_link` */
    struct link paced_link;
    size_t scope_count;
    struct sync_scope scopes[];
};

struct sync_backend {
    /* Fills in a new sync. One that fails is a result; false means that it could not be run. */
    bool (*run)(const struct sync_backend *backend, struct published *published,
                const struct sync_request *request, struct sync *sync, struct error *err);
    /*
     * It takes real time. So it syncs all the sources that are due at once, sharing a real link
     * among them, and is never answered from the memo.
     */
    bool is_real;
    enum shaper_kind shaper;
    uint64_t repeats;
};

/* Real messages, in process. Faultless syncs of different sources may run side by side. */
struct sync_backend bytes_backend(void);
/* The protocol's estimator. */
struct sync_backend sizes_backend(void);
/*
 * Real sockets, in a sandbox, and so only while the process has no other thread. Of its repeats it
 * gives the middle one, with the median time, or the first that failed other than by a fault.
 */
struct sync_backend sockets_backend(enum shaper_kind shaper, uint64_t repeats);
/* Checks that a link can be shaped here. If not, the message says what to enable. */
bool sockets_check_shaper(enum shaper_kind shaper, struct error *err);

/* With one reference, and each cache as it was. */
struct sync *sync_new(const struct protocol *protocol, const struct sync_request *request);
/* The same for a server whose port is closed, or that has no slot free. */
struct sync *sync_new_refused(const struct published *published, const struct sync_request *request,
                              bool is_full);
/* The same for a server that accepts the connection, and is then silent for so long. */
struct sync *sync_new_unanswered(const struct published *published,
                                 const struct sync_request *request, int64_t wait_s);
/* The same for a client that is told that nothing has changed, and gains nothing. NULL on failure.
 */
struct sync *sync_new_unmodified(const struct published *published,
                                 const struct sync_request *request, struct error *err);
struct sync *sync_share(struct sync *sync);
/* NULL is allowed. */
void sync_release(struct sync *sync);

/* Adds a run that follows those in `total`, which starts as `{0}`. */
void measured_add(struct measured *total, const struct measured *next);

/* --- For the back ends that hold real stores --- */

/* The stores that a sync starts from. The caller frees them. */
void sync_open_stores(const struct sync *sync, const struct published *published,
                      struct store_set *stores);
/* Makes these stores, and how each sync of one ended, those of the sync's scopes. */
void sync_take_stores(struct sync *sync, const struct published *published,
                      const struct store_set *stores);
