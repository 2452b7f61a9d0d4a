/* One poll of one relying party: every repository, any retries, and then the fallback for those
 * that failed. */
#pragma once

#include "sim/actors/caches.h"
#include "sim/actors/limit.h"

/* Runs over real sockets a wave that has just been simulated, and corrects it. */
struct wave_emulator {
    bool (*run)(void *context, struct wave *wave, const struct circumstances *around,
                struct error *err);
    void *context;
};

struct cycle_setup {
    struct circumstances circumstances;
    struct provider *provider;
    int64_t now_s;
    /* rsync, which is shown `fallback_step` only once it is needed. */
    struct provider *fallback;
    const struct step *fallback_step;
    /* Told of each source that came up to date, and how long after the start. May be NULL. */
    void (*on_fresh)(void *context, size_t source, uint32_t old_depth, uint32_t new_depth,
                     double after_ms);
    void *context;
    struct wave_emulator emulator; /* `{0}` in a simulation */
};

/* How a client got over a fault, but for rsync. A later one outranks an earlier one. */
enum recovery {
    RECOVERY_NONE,
    RECOVERY_RETRY,
    RECOVERY_SNAPSHOT,
    RECOVERY_SECOND_RELAY,
    RECOVERY_NEXT_POLL
};

struct cycle {
    /* A fallback's costs are in it. It has failed if any repository is still out of date. */
    struct sync_result poll;
    double time_ms;
    double strain;
    uint64_t refusals;
    bool fell_back; /* on rsync */
    enum recovery recovery;
    bool is_behind; /* a fault has left a repository out of date */
    struct waste waste;
    bool has_contents;
    bool is_wrong; /* it failed, and not by any limit */
    /* The gravest that it met, even if a fallback made up for it. The poll's reason then tells of
     * it. */
    enum limit limit;
};

/* Moves the caches on. `cycle` starts as `{0}`, or as a poll of the same state, to which this one
 * adds. */
bool cycle_run(const struct cycle_setup *setup, struct caches *caches, struct cycle *cycle,
               struct error *err);

/* What it fell back on last, as a record spells it; NULL for nothing. */
const char *cycle_fallback_name(const struct cycle *cycle);
