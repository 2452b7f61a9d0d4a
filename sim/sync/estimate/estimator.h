/*
 * A protocol's publisher and client, on sizes alone. It takes the decisions that the real ones
 * take, from a journal, so a sync costs the time of its changes and not that of the repository.
 */
#pragma once

#include "corpus/journal.h"
#include "sim/sync/estimate/sampler.h"
#include "sim/sync/in_process.h"

/* Where a client's cache stands. */
struct standing {
    bool is_empty;
    uint32_t depth;
    int64_t synced_s;
};

struct estimate {
    size_t source; /* a host or module; nothing for a protocol that has one server */
    struct standing from;
    const struct client_rules *rules;
    struct sync_result *poll; /* starts as `{0}` */
    struct trace *trace;      /* with its options set */
};

/* What the servers hold, uncompressed. */
struct holdings {
    uint64_t bytes;
    uint64_t largest_rrdp_file_bytes;
};

/* Each protocol's embeds this first. It borrows all that it points to. */
struct estimator {
    const struct estimator_ops *ops;
    const struct protocol *protocol;
    const struct corpus *corpus;
    struct journals *journals;
    const uint32_t *parents; /* of the journals' locations */
    struct retention retention;
    int64_t now_s;
    struct sampler sampler;
};

struct estimator_ops {
    size_t size;
    /* Publishes what the journals have gained, at `now_s`. The first call publishes the baseline.
     */
    bool (*publish)(struct estimator *self, struct error *err);
    bool (*sync)(struct estimator *self, const struct estimate *estimate, struct error *err);
    struct holdings (*holdings)(const struct estimator *self);
    void (*restart)(struct estimator *self); /* may be NULL */
    void (*free)(struct estimator *self);    /* of its own members */
};

extern const struct estimator_ops rsync_estimator, rrdp_estimator, erik_estimator;

/* Copies `setup`, but for its `ops`. NULL on failure. */
struct estimator *estimator_new(const struct estimator *setup, struct error *err);
void estimator_free(struct estimator *estimator);

/* --- For the protocols --- */

enum packing estimate_packing(const struct estimate *estimate);
/* Large locations have a style of their own, and so are sampled apart. */
uint32_t estimator_group(const struct estimator *estimator, size_t location);
/* Adds to the poll what one location holds, and what of it the client lacks. */
void estimator_count(const struct estimator *estimator, size_t location,
                     const struct estimate *estimate);
