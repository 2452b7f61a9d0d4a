/* What one host was seen to do: the evidence put in order, and counted. Nothing is estimated yet.
 */
#pragma once

#include "sim/config/timer_groups.h"
#include "sim/tools/fit/evidence.h"
#include "sim/tools/fit/spool_days.h"

/* The kinds of evidence, from the best. A host's history rests on the best that it has. */
enum basis {
    BASIS_DELTAS,
    BASIS_SPOOL,
    BASIS_CACHES,
    BASIS_CCRS,
    BASIS_ONE_CACHE,
    BASIS_ONE_CCR,
    BASIS_COUNT
};

enum {
    /* One cache's ROAs are counted back over 30, 90 and 365 days; its rates come from the second.
     */
    AGE_COUNT = 3,
    RATE_DAYS = 90,
};

/* A shorter history is all chance, or all one time of the day. */
enum { LEAST_SPAN_H = 6 };
enum { LONGEST_TIMER_S = 7 * 86400 };

struct gap_range {
    size_t first;
    size_t end;
};

struct ca_history {
    const struct seen_ca *ca;
    const struct issue *latest; /* NULL if no manifest of it was seen */
    uint64_t roas;
    uint64_t reissues;
    uint64_t idle_reissues; /* that changed nothing else */
    uint64_t bursts; /* reissues that changed ROAs; in one cache, ten minutes that have new ROAs */
    uint64_t burst_roas;
    uint64_t renewal_bursts; /* of those two, what came in the host's batches */
    uint64_t renewed_roas;
    /* Its own among the history's, until those are grouped */
    struct gap_range timer_gaps;
    struct gap_range first_gaps;
};

/* A manifest that came with replaced ROAs. */
struct replacement {
    int64_t time_s;
    size_t ca; /* its place in the history */
    uint64_t roas;
};

/* It borrows from the evidence. Its samples are sorted. */
struct history {
    struct seen_host *host;
    enum basis basis; /* BASIS_COUNT if no manifest or delta of the host was seen */
    bool has_unused_evidence;
    bool has_baseline; /* a whole state, from which the changes start */
    struct period span;
    double watched_s; /* the time that the changes took, without that of missing deltas or days */
    int64_t missing_days_s; /* of the span, that no rpkispool covers */
    const struct spool_days *spool_days;

    ARRAY(struct ca_history) cas;
    const struct ca_history *largest; /* the CA with the most ROAs; NULL if none has any */
    bool is_largest_busy; /* it changed often, or reissued far more often than the timer fires */
    uint64_t files;       /* at the end */
    uint64_t roas_at_start;
    uint64_t certificates_at_start;
    /* Those of CAs that caches lacked, times the share of the span for which they did. */
    double unseen_roas;
    double unseen_certificates;

    uint64_t deltas;
    uint64_t missing_deltas;
    uint64_t misdated_deltas;
    uint64_t first_misdated_serial;
    uint64_t manifests;
    struct change_counts changes;
    ARRAY(struct replacement) replacements; /* only of deltas */
    uint64_t renewal_batches;
    uint64_t renewed_roas;
    uint64_t roas_by_age[AGE_COUNT];

    struct timer_groups other_timers; /* whose CAs' gaps are not among those below */
    double counted_timer_s;     /* that would give the other CAs their reissues; 0 if unknown */
    bool has_only_short_gaps;   /* most CAs reissued too seldom for those that were seen */
    struct seconds timer_gaps;  /* before reissues that changed nothing else */
    struct seconds first_gaps;  /* the same, but from a manifest of the baseline */
    struct seconds timer_times; /* of those reissues; in one state, of all current manifests */
    struct seconds lives;
    struct seconds delta_gaps; /* for an rpkispool, between the distinct times of its manifests */
};

static inline bool basis_is_one_state(enum basis basis)
{
    return basis == BASIS_ONE_CACHE || basis == BASIS_ONE_CCR;
}

static inline bool basis_shows_every_reissue(enum basis basis)
{
    return basis == BASIS_DELTAS || basis == BASIS_SPOOL;
}

static inline bool basis_shows_roas(enum basis basis)
{
    return basis != BASIS_CCRS && basis != BASIS_ONE_CCR;
}

/* As records name it, and as a sentence does. */
const char *basis_name(enum basis basis);
const char *basis_phrase(enum basis basis);

/* Sorts the host's manifests and deltas. `history` is freed whatever the outcome. */
bool history_build(const struct evidence *evidence, struct seen_host *host,
                   const struct spool_days *spool_days, struct history *history, struct error *err);
void history_free(struct history *history);

/* Adds a CA to a history whose basis, baseline and span are set. It sorts the CA's issues. */
bool ca_history_add(const struct evidence *evidence, struct seen_ca *ca, struct history *history,
                    struct error *err);
/* Call it once, when all CAs are in and the gaps are not yet sorted. */
void history_group_timers(struct history *history);
/* Call it once, when all CAs are in. */
void history_find_renewals(struct history *history);
