/*
 * One trial of an outside client, in a sandbox. The clock waits while its command runs, once for
 * each poll of a script, and what each run left is inspected.
 */
#pragma once

#include "base/spool.h"
#include "netem/testbed/testbed.h"
#include "sim/config/matrix.h"
#include "sim/pollers/script.h"
#include "sim/pollers/tally.h"

/* All that this points to is borrowed. */
struct trial_setup {
    const struct cell *cell;
    struct corpus *corpus;
    const struct script *script;
    struct testbed testbed; /* only its link, shaper and seed count */
    int64_t timeout_ms;     /* for each run */
};

enum trial_outcome { TRIAL_VERIFIED, TRIAL_NOT_VERIFIED, TRIAL_FAILED };

/* What one run of the command came to. */
struct outside_poll {
    bool has_run;
    enum trial_outcome outcome;
    enum cause limit;    /* the outage or fault that it met; if it failed, that excuses it */
    struct error reason; /* unless it is verified */
    bool has_right_cache;
    bool has_right_payloads;
    bool has_hung; /* so that its use of the processor and of memory is unknown */
    bool fell_back;
    struct error output_end;
    struct client_counts counts;
    struct measurement measurement;
    int64_t cpu_ns;
    uint64_t peak_bytes;
    uint64_t faults;
    uint64_t snapshot_fallbacks; /* beyond one for each source that was new to it */
};

static inline bool outside_poll_is_wrong(const struct outside_poll *poll)
{
    return poll->outcome == TRIAL_FAILED && poll->limit == CAUSE_NONE;
}

/* `{0}` is none. The hosts and the log leave out a poll that fills the cache. */
struct trial {
    struct outside_poll *polls; /* one for each of the script's */
    struct host_counts *hosts;  /* one for each of the corpus's, and then the relay's */
    struct buf log;             /* as in request_log.h */
};

/*
 * It ends early if the client hangs, or cannot fill its cache; a client that fails is a result. The
 * process must have no other thread. The trial is freed whatever the outcome.
 */
bool trial_run(const struct trial_setup *setup, struct trial *trial, struct error *err);
void trial_free(struct trial *trial);
