/*
 * One trial of an external client, in a sandbox: any unmeasured run that fills its cache, the
 * measured runs, and the inspection of what they left.
 */
#pragma once

#include "base/spool.h"
#include "netem/testbed/testbed.h"
#include "sim/config/matrix.h"
#include "sim/pollers/tally.h"
#include "sim/sync/sync.h"

/* All that this points to is borrowed. */
struct trial_setup {
    const struct cell *cell;
    struct corpus *corpus;
    struct body_cache *bodies;
    const struct step *before; /* at which the client fills its cache; NULL for a cold start */
    const struct step *step;
    const struct step *interruption; /* published in the middle of the sync; usually NULL */
    struct fault fault;
    uint64_t sound_rsync_bytes;
    struct testbed testbed; /* only its link, shaper and seed count */
    int64_t timeout_ms;
    struct spool *logs; /* takes the request log; it must be open */
};

enum trial_outcome { TRIAL_VERIFIED, TRIAL_NOT_VERIFIED, TRIAL_FAILED };

struct trial {
    enum trial_outcome outcome;
    struct error reason; /* unless it is verified */
    bool has_right_cache;
    bool has_right_payloads;
    bool is_measured;      /* false if it failed while it filled its cache */
    bool has_hung;         /* so that its use of the processor and of memory is unknown */
    bool needed_next_poll; /* a fault left it behind, and so it ran once more without */
    struct error output_end;
    struct client_counts counts;
    struct measured measured;
    int64_t cpu_ns;
    uint64_t peak_bytes;
    uint64_t faults;
    uint64_t log_offset;
    size_t log_bytes;
};

/* The process must have no other thread. A client that fails is a result. */
bool trial_run(const struct trial_setup *setup, struct trial *trial, struct error *err);
