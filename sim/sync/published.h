/* What has been published over one protocol so far, in the forms that the back ends read. */
#pragma once

#include "sim/sync/origin.h"

/* All that this points to is borrowed. */
struct published_setup {
    const struct protocol *protocol;
    struct corpus *corpus;
    struct body_cache *bodies;
    bool is_estimated; /* no bytes are made */
    bool is_timeline;
    const struct retention *retentions; /* by host; may be NULL */
    struct parameters parameters;
    enum fault_kind expected_fault;
};

/* What floor.c last counted for an empty cache. */
struct whole_floor {
    bool is_known;
    uint32_t depth;
    int64_t bytes;
};

/* A host, an RRDP repository or an rsync module. */
/* The floor that was last counted between two places in a source's journal. */
struct last_floor {
    size_t first_entry;
    size_t end_entry;
    uint64_t bytes;
};

struct source_facts {
    uint32_t server;  /* the host that serves it; 0 for a relay */
    uint64_t version; /* rises whenever a sync of it may have come to cost something else */
    size_t entries_seen;
    bool is_disowned; /* no certificate leads there now, so nobody polls it */
    bool restarts;    /* at the next advance */
    struct whole_floor whole_floor;
    struct last_floor last_floor;
};

/* Others only read it. */
struct published {
    struct published_setup setup;
    const struct step *step;
    int64_t now_s;
    size_t source_count; /* in the whole history */
    size_t known_count;  /* that have appeared so far */
    struct source_facts *sources;
    uint32_t *parents;       /* by source, from discovery_parents */
    struct descent *descent; /* only of a real corpus; a generated one disowns no source */
    uint64_t version;        /* the highest of any source */

    struct origin origin; /* unless it is estimated */
    /* These three are there if it is estimated, or a timeline. */
    struct journals journals;
    struct estimator *estimator;
    struct inventory inventory;
};

/* With the baseline published. NULL on failure. */
struct published *published_new(const struct published_setup *setup, struct error *err);
void published_free(struct published *published);

static inline const struct location *published_location(const struct published *published,
                                                        size_t source)
{
    return &protocol_sources(published->setup.protocol, published->setup.corpus)->items[source];
}

/* The index of the host whose objects a source has. */
static inline size_t published_host(const struct published *published, size_t source)
{
    return published_location(published, source)->host;
}

/* Of a cache that syncs now. */
static inline struct cache_position published_position(const struct published *published)
{
    return (struct cache_position){.depth = published->step->depth, .synced_s = published->now_s};
}

/* Shows clients `step`, at a time that does not go back. */
bool published_advance(struct published *published, const struct step *step, int64_t now_s,
                       struct error *err);
/* A protocol that has sessions starts new ones for a host at the next advance. */
void published_restart(struct published *published, size_t host);
