/* An RRDP client's decisions, as functions of decoded messages. */
#pragma once

#include <inttypes.h>

#include "protocols/common/store.h"
#include "protocols/http/client.h"
#include "protocols/rrdp/xml.h"

struct rrdp_link {
    uint64_t serial;
    const char *url;
    struct digest hash;
};

/* By serial. */
int rrdp_compare_links(const void *a, const void *b);

struct rrdp_notification {
    struct rrdp_position position;
    struct rrdp_link snapshot;
    ARRAY(struct rrdp_link) deltas;
};

enum rrdp_update { RRDP_UP_TO_DATE, RRDP_BY_DELTAS, RRDP_BY_SNAPSHOT };

/*
 * Chooses how to get from `held` (serial 0 for an empty cache) to the notification's position.
 * For RRDP_BY_DELTAS it leaves only the needed deltas in the notification, oldest first. For
 * RRDP_BY_SNAPSHOT, `cause` says why, unless the cache was empty.
 */
enum rrdp_update rrdp_choose_update(const struct rrdp_position *held,
                                    const struct client_rules *rules,
                                    struct rrdp_notification *notification, enum cause *cause);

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

#define RRDP_LARGE_OBJECT_FORMAT "it holds an object past the client's limit of %" PRIu64 " B"
#define RRDP_OVERSIZED_FORMAT "larger than the client's limit of %" PRIu64 " B"

/* One element of a snapshot or delta, with its content reduced to a hash. */
struct rrdp_operation {
    struct file file; /* only the URI, for a withdrawal */
    bool is_withdrawal;
    bool replaces;
    struct digest replaced_hash;
};

/* Fails if the operation does not fit what is staged (RFC 8182, section 3.4.2). */
bool rrdp_apply(struct staging *staging, const struct rrdp_operation *operation, struct error *err);
