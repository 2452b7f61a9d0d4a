/*
 * What an RRDP client fetches: the notification, and then the deltas that it needs or the snapshot.
 * The real client and the estimator both follow it. It sees no bytes: it is told how each request
 * ended, names the next ones, and fails the sync when there is no way on.
 */
#pragma once

#include "protocols/http/client.h"
#include "protocols/rrdp/xml.h"

/* The real client knows a file by its URL and hash, and the estimator by its document. */
struct rrdp_link {
    uint64_t serial;
    const char *url;
    struct digest hash;
    const struct rrdp_document *document;
};

/* By serial. */
int rrdp_compare_links(const void *a, const void *b);

struct rrdp_notification {
    struct rrdp_position position;
    struct rrdp_link snapshot;
    ARRAY(struct rrdp_link) deltas;
};

struct rrdp_fetch {
    struct request request;
    enum rrdp_kind kind;
    struct rrdp_link link;
};

/* How a fetch ended. `{0}` is well. */
struct rrdp_outcome {
    bool is_unmodified;    /* a conditional request got status 304 */
    bool is_oversized;     /* by rrdp_is_oversized */
    bool has_large_object; /* by rrdp_refuses_object */
    bool deltas_changed;   /* a notification gives a delta another hash than the last one did */
    bool lacks_base;       /* the failure is that a patch is against what the client lacks */
    const char *failure;   /* what else went wrong, or NULL */
};

/* Whether a file has come, with nothing wrong. */
static inline bool rrdp_outcome_is_sound(const struct rrdp_outcome *outcome)
{
    return !outcome->is_unmodified && !outcome->is_oversized && !outcome->has_large_object &&
           outcome->failure == NULL;
}

enum rrdp_update {
    RRDP_UNMODIFIED, /* no notification has come, or only one that is ignored whole */
    RRDP_UP_TO_DATE,
    RRDP_BY_DELTAS,
    RRDP_BY_SNAPSHOT
};

/* Start it with its first three members. It borrows the sync and the conditions. */
struct rrdp_walk {
    struct http_sync *sync;
    struct rrdp_position held;                /* serial 0 for an empty cache */
    const struct http_conditions *conditions; /* that came with the held notification */

    /*
     * The client fills it in before it ends that fetch. Under RRDP_BY_DELTAS the walk leaves only
     * the needed deltas in it, oldest first.
     */
    struct rrdp_notification notification;
    enum rrdp_update update;
    size_t named;                     /* how many of that update's fetches it has handed out */
    struct prerequisite prerequisite; /* of those */
};

/* False if there is nothing to fetch for now. */
bool rrdp_walk_next(struct rrdp_walk *walk, struct rrdp_fetch *fetch);
/* Once for each fetch. Its URL must last as long as the sync. */
void rrdp_walk_end(struct rrdp_walk *walk, const struct rrdp_fetch *fetch,
                   const struct rrdp_outcome *outcome);
/* Whether a fetch that is on its way is of no more use, so that its outcome will be ignored. */
bool rrdp_walk_has_dropped(const struct rrdp_walk *walk, const struct rrdp_fetch *fetch);
void rrdp_walk_free(struct rrdp_walk *walk);

/* Whether a file of this size, decompressed, is past the client's limit. */
static inline bool rrdp_is_oversized(const struct client_rules *rules, uint64_t bytes)
{
    return rules->most_file_bytes > 0 && bytes > rules->most_file_bytes;
}

/* The same for one object in it. The client reads such a file to its end, and then refuses it. */
static inline bool rrdp_refuses_object(const struct client_rules *rules, uint64_t bytes)
{
    return rules->most_object_bytes > 0 && bytes > rules->most_object_bytes;
}
