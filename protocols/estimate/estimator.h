/*
 * A protocol's publisher and client, on sizes alone. An estimator takes the decisions that the real
 * ones take, from a journal, so a sync costs the time of its changes and not that of the
 * repository. It is for one thread at a time. netem/model/estimated_sync.h runs a sync with it.
 */
#pragma once

#include "corpus/journal.h"
#include "protocols/common/sync_result.h"
#include "protocols/common/trace.h"
#include "protocols/estimate/request_list.h"
#include "protocols/estimate/sampler.h"
#include "protocols/http/client.h"
#include "protocols/http/publisher.h"

/* Where a client's cache of one source stands. With `is_empty`, it never finished a sync. */
struct cache_position {
    bool is_empty;
    uint32_t depth;
    int64_t synced_s;
    /*
     * Objects that syncs which were cut off have brought, and that the cache holds in place of, or
     * beside, those of `depth`. Borrowed, sorted by URI, and always empty for RRDP.
     */
    struct file_set kept;
};

/* What the servers hold, uncompressed. */
struct server_storage {
    uint64_t bytes;
    uint64_t largest_rrdp_file_bytes;
};

/* The estimator borrows all that this points to. */
struct estimator_setup {
    const struct corpus *corpus;
    struct journals *journals;
    const uint32_t *parents; /* of the journals' locations */
    struct retention retention;
};

struct estimator;
struct estimator_ops;

/* `ops` is from the protocol's row. NULL on failure. */
struct estimator *estimator_new(const struct estimator_ops *ops,
                                const struct estimator_setup *setup, struct error *err);
/* Publishes what the journals have gained. The first call publishes the baseline. */
bool estimator_publish(struct estimator *estimator, int64_t now_s, struct error *err);
/* Starts a new session at the next publication, if the protocol has sessions. */
void estimator_restart(struct estimator *estimator);
struct server_storage estimator_storage(const struct estimator *estimator);
/* NULL is allowed. */
void estimator_free(struct estimator *estimator);

/* --- For the protocols --- */

/* One sync that is being estimated. It borrows everything. */
struct estimate {
    size_t first_source;
    size_t source_count;
    const struct cache_position *from; /* one for each source */
    const struct client_rules *rules;
    struct sync_result *result;
    /* rsync fills in the trace and the ledger. Protocols over HTTP only list their requests. */
    struct trace *trace;
    struct request_list *requests;
};

/* Each protocol's estimator embeds this first. */
struct estimator {
    const struct estimator_ops *ops;
    struct estimator_setup setup;
    int64_t published_s;
    struct sampler sampler;
};

struct estimator_ops {
    size_t size; /* of the protocol's estimator, which starts as zeros */
    bool (*publish)(struct estimator *self, struct error *err);
    bool (*sync)(struct estimator *self, const struct estimate *estimate, struct error *err);
    struct server_storage (*storage)(const struct estimator *self);
    void (*restart)(struct estimator *self); /* may be NULL */
    void (*free)(struct estimator *self);    /* of its own members */
};

enum compressor estimate_compressor(const struct estimate *estimate);
/* Large locations have a style of their own, and so are sampled apart. */
uint32_t estimator_group(const struct estimator *estimator, size_t location);
/* Adds to the result what one location holds, and what of it the client lacks. */
void estimator_count(const struct estimator *estimator, size_t location,
                     const struct estimate *estimate);
