/*
 * A protocol's publisher and client, on sizes alone. An estimator takes the decisions that the real
 * ones take, from a journal, so a sync costs the time of its changes and not that of the
 * repository. It is for one thread at a time. netem/model/estimated_sync.h runs a sync with it.
 */
#pragma once

#include "corpus/history/journal.h"
#include "protocols/common/sync_result.h"
#include "protocols/common/trace.h"
#include "protocols/estimate/cold_syncs.h"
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
    bool holds_delta; /* the one that led to `depth`, as a dictionary */
    bool is_left_out; /* its source lies among those of a sync, but is no part of it */
};

/* What the servers hold of one source, or of several, uncompressed. */
struct server_storage {
    uint64_t tree_bytes; /* for rsync, which a server of RRDP offers too */
    uint64_t bytes;      /* beside that */
    uint64_t largest_rrdp_file_bytes;
    uint64_t largest_snapshot_bytes; /* of RRDP or Erik */
};

/* The estimator borrows all that this points to. */
struct estimator_setup {
    const struct corpus *corpus;
    struct journals *journals;
    const uint32_t *parents;            /* of the journals' locations */
    const struct retention *retentions; /* by host; may be NULL */
    struct parameters parameters;
    bool is_timeline; /* so cold starts recur, and are worth the memory that keeping one takes */
};

struct estimator;
struct estimator_ops;

/* `ops` is from the protocol's row. */
struct estimator *estimator_new(const struct estimator_ops *ops,
                                const struct estimator_setup *setup);
/* Publishes what the journals have gained. The first call publishes the baseline. */
bool estimator_publish(struct estimator *estimator, int64_t now_s, struct error *err);
/* Starts a source's new session at the next publication, if the protocol has sessions. */
void estimator_restart(struct estimator *estimator, size_t source);
struct server_storage estimator_storage(const struct estimator *estimator, size_t source,
                                        int64_t now_s);
/* NULL is allowed. */
void estimator_free(struct estimator *estimator);

/* --- For the protocols --- */

/* One sync that is being estimated. It borrows everything. */
struct estimate {
    struct estimator *estimator;
    const struct client_rules *rules;
    struct trace *trace; /* only a stream's estimator adds to it */
    struct sync_result *result;
};

/* What a server would answer. Only `status` counts unless that is 200 or 304. */
struct estimated_response {
    int status;
    const char *url;           /* good until the client is next called */
    struct resource resource;  /* without a body */
    const struct file *object; /* if it is one of the corpus's, fetched by hash */
    uint64_t sent_bytes;       /* as far as the client reads */
    bool is_against_dictionary;
};

/*
 * A client of one host, which a transport drives as it does a real one. In place of being fed a
 * response it works the response out itself. It commits nothing.
 */
struct estimated_client {
    struct http_sync sync;
    /* Also fills in the request's `object_bytes` and `dictionary`. `response` starts as `{0}`. */
    bool (*respond)(struct estimated_client *self, struct request *request,
                    struct estimated_response *response, struct error *err);
};

/* Each protocol's estimator embeds this first. */
struct estimator {
    const struct estimator_ops *ops;
    const void *variant;
    struct estimator_setup setup;
    struct sampler sampler;
    struct cold_syncs cold_syncs;
};

struct estimator_ops {
    /* A variant has only these two: it is that estimator, which finds this in its own `variant`. */
    const struct estimator_ops *varies;
    const void *variant;

    size_t size; /* of the protocol's estimator, which starts as zeros */
    /* A sync from an empty cache takes the time of all files, and so is worth remembering. */
    bool is_slow_when_cold;
    bool (*publish)(struct estimator *self, int64_t now_s, struct error *err);
    /* A protocol over HTTP has the first of these, and a stream has the second. */
    struct estimated_client *(*client_new)(const struct estimate *estimate, size_t source,
                                           const struct cache_position *from);
    bool (*sync)(const struct estimate *estimate, size_t source, const struct cache_position *from,
                 struct error *err);
    struct server_storage (*storage)(const struct estimator *self, size_t source, int64_t now_s);
    void (*restart)(struct estimator *self, size_t source); /* may be NULL */
    void (*free)(struct estimator *self);                   /* of its own members */
};

/* An empty body under HTTP's content coding, from one location. */
struct body estimate_body(const struct estimate *estimate, size_t location);
/* The same for a whole response of this size, which a CDN may leave uncompressed. */
struct body estimate_response(const struct estimate *estimate, size_t location,
                              uint64_t plain_bytes);
/* Whether a response of this size is compressed against a dictionary that the client offers. */
bool estimate_uses_dictionary(const struct estimate *estimate, uint64_t plain_bytes);
/* 304 if the client holds the resource and can say so; otherwise 200. */
int estimate_status(const struct estimate *estimate, bool is_held);
/* Appends the changes that a cache lacks of one location, in no order. */
void estimator_changes(const struct estimator *estimator, size_t location,
                       const struct cache_position *from, struct file_changes *changes);
