/*
 * A CDN between the relying parties and the RRDP servers or the Erik relay. Each client always asks
 * one edge, drawn at random. A sync's requests go through the edges' caches when it starts, which
 * tells what the origin must send, how long the client waits for that, and how old its news is.
 */
#pragma once

#include "netem/model/edge_cache.h"
#include "sim/sync/sync.h"

/* Sums over all clients. */
struct cdn_load {
    double requests;        /* that came to the edges */
    double missed_requests; /* of those, the ones that made an edge ask the origin */
    double origin_requests; /* with those of rsync, which no CDN carries */
    double origin_bytes;
    double delay_s; /* the age of each notification or index, and the waits for the origin */
    double scopes;  /* over which that is summed */
};

struct cdn {
    struct cdn_profile profile;
    struct edge_cache cache;
    struct cdn_load load;
    /* The largest response that was too large to cache; 0 bytes if there was none. */
    struct largest_response oversized;
    ARRAY(uint32_t) seen_depths;
    ARRAY(uint32_t) waits; /* for each request, the misses in the chain that leads to it */
};

/* Which clients of a class are polling. */
struct cdn_clients {
    uint64_t class_id; /* the same for the same class, and otherwise random */
    uint64_t class_size;
    double count; /* less than the size if the class has split */
    int64_t poll_ns;
};

/* What a sync's clients meet. It is good until the CDN is next called. */
struct cdn_passage {
    int64_t wait_ns;
    double missed_bytes;         /* that the edges fetched from the origin for them */
    const uint32_t *seen_depths; /* by scope: the step that the edge's news is of */
};

struct cdn cdn_of(const struct cdn_profile *profile);
void cdn_free(struct cdn *cdn);

/* Fills in the edges of a visit. */
void cdn_find_edges(const struct cdn *cdn, const struct cdn_clients *clients,
                    struct edge_visit *visit);
/* Only notes a response that is too large, as for a sync that is merely tried out. */
void cdn_check_sizes(struct cdn *cdn, const struct sync *sync);
/* Passes a sync over HTTP through the edges. Its trace must have cache notes. */
struct cdn_passage cdn_serve(struct cdn *cdn, const struct edge_visit *visit,
                             const struct published *published, const struct sync *sync);
/* Charges the origin for what so many clients fetched from it directly. */
void cdn_bypass(struct cdn *cdn, const struct ledger *ledger, double clients);
