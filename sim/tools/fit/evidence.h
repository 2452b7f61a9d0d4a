/*
 * What fit keeps of its inputs, which may come in any order: a few numbers for each manifest and
 * ROA. The manifests' lists go to a temporary file, so memory follows the count of objects.
 */
#pragma once

#include "corpus/format/ccr.h"
#include "corpus/format/parse.h"
#include "protocols/rrdp/xml.h"

/* The first and last of some moments. */
struct period {
    int64_t first_s;
    int64_t last_s;
};

#define NO_PERIOD ((struct period){INT64_MAX, INT64_MIN})

static inline bool period_is_empty(struct period period)
{
    return period.first_s > period.last_s;
}

static inline void period_include(struct period *period, int64_t time_s)
{
    *period = (struct period){MIN_OF(period->first_s, time_s), MAX_OF(period->last_s, time_s)};
}

static inline int64_t period_length_s(struct period period)
{
    return period_is_empty(period) ? 0 : period.last_s - period.first_s;
}

/* What shows whole repositories at one moment. An RRDP snapshot is a cache. */
enum state_kind { STATE_CACHE, STATE_CCR, STATE_KIND_COUNT };

/* Of files other than manifests and CRLs. */
struct change_counts {
    uint64_t roas_added;
    uint64_t roas_replaced;
    uint64_t roas_withdrawn;
    uint64_t certificates;
    uint64_t others;
};

/* Counts a file that was there before, or is there after, or both. */
void changes_count(struct change_counts *changes, enum object_type type, bool was_there,
                   bool is_there);
void changes_add(struct change_counts *sum, const struct change_counts *more);

static inline uint64_t changes_roas(const struct change_counts *changes)
{
    return changes->roas_added + changes->roas_replaced + changes->roas_withdrawn;
}

/* One manifest, however often it was seen. */
struct issue {
    struct seen_ca *ca;
    uint64_t hash;   /* its first 8 bytes */
    uint64_t number; /* its last 8 bytes */
    int64_t time_s;  /* thisUpdate */
    int64_t life_s;  /* 0 if it is known only from a CCR, like the next four */
    uint64_t list_offset;
    uint32_t files;
    uint32_t roas;
    uint32_t certificates;
    uint32_t bytes;
    struct period seen[STATE_KIND_COUNT];
    bool has_list;
    bool is_in_spool;
    bool is_in_delta;
    bool is_first;                /* a delta added it, and replaced no manifest */
    struct change_counts changes; /* that came with it in a delta */
};

struct issues {
    ARRAY_MEMBERS(struct issue *);
};

/* A CA is one key on one host. */
struct seen_ca {
    struct seen_host *host;
    struct key_id key;
    const char *manifest_uri;    /* NULL if only its ROAs were seen */
    const char *certificate_uri; /* as its manifests give it; or NULL */
    const struct seen_ca *next_in_folder;
    struct issues issues;
    ARRAY(const struct cached_roa *) roas;
};

/* The newest ROA that any cache has under one URI. */
struct cached_roa {
    uint64_t uri_hash;
    int64_t not_before_s;
};

/* One RRDP snapshot or delta. */
struct rrdp_serial {
    uint64_t number;
    int64_t time_s; /* of its newest manifest, or else object; INT64_MIN if it has none */
    enum rrdp_kind kind;
};

struct seen_session {
    ARRAY(struct rrdp_serial) serials;
};

struct seen_host {
    const char *name;
    ARRAY(struct seen_ca *) cas;
    struct map cas_by_key;
    struct period seen[STATE_KIND_COUNT];
    bool is_in_spool;
    bool is_in_validators_cache; /* which, unlike a snapshot, may lack CAs */
    /* Of its deltas: */
    ARRAY(struct seen_session *) sessions;
    uint64_t delta_manifests;
    struct change_counts delta_changes;
};

/* `{0}` is none. It owns all that it points to. */
struct evidence {
    ARRAY(struct seen_host *) hosts;
    ARRAY(struct seen_session *) sessions;
    struct issues spooled; /* the manifests that an rpkispool logged as new */
    uint64_t unreadable;   /* manifests and ROAs that do not parse, or name no host */
    uint64_t older_copies; /* manifests beside a later one of their CA, in one cache */
    uint64_t misdated;     /* manifests that stand far after the others of their cache */
    const char *first_misdated;

    struct map hosts_by_name;
    struct map cas_by_folder;
    struct map sessions_by_id;
    struct map delta_names;
    struct map issues_by_hash;
    struct map roas_by_uri;
    struct map spooled_roas; /* by hash */
    struct spool lists;
    struct parsed_manifest parsed;
    struct arena arena;
};

void evidence_free(struct evidence *evidence);

/* NULL if the URI names no host. */
struct seen_host *evidence_host(struct evidence *evidence, struct span uri);
/* Notes a manifest, but not where it was found. It leaves NULL for one that is unreadable. */
bool evidence_add_manifest(struct evidence *evidence, struct span bytes, struct issue **issue,
                           struct error *err);

/* Notes a manifest or ROA of a cache, and appends a manifest to `state`. */
bool evidence_add_cached(struct evidence *evidence, enum object_type type, struct span bytes,
                         struct issues *state, struct error *err);
/* Dates a cache by its manifests, as corpus/real/data_time.h does; INT64_MIN if it has none. */
int64_t evidence_end_cache(struct evidence *evidence, struct issues *state);
/* Notes any object that an rpkispool logged as new. */
bool evidence_add_spooled(struct evidence *evidence, struct span bytes, struct error *err);
void evidence_add_ccr(struct evidence *evidence, const struct ccr *ccr);

/* By CA, and then from the oldest. For ARRAY_SORT. */
int issues_compare(const void *left, const void *right);
