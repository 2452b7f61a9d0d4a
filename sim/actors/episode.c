#include "sim/actors/episode.h"

#include <math.h>

static bool run_polls(const struct cycle_setup *setup, enum episode_kind kind,
                      struct caches *caches, struct cycle *cycle, struct error *err)
{
    struct cycle_setup sound = *setup;
    sound.circumstances.fault = (struct fault){0};
    if (kind == EPISODE_OF_MANY)
        return cycle_run(setup, caches, cycle, err);
    if ((fault_follows_a_sync(setup->circumstances.fault.kind) &&
         !cycle_run(&sound, caches, cycle, err)) ||
        !cycle_run(setup, caches, cycle, err))
        return false;
    if (!cycle->is_behind || cycle->is_wrong)
        return true;
    cycle->recovery = RECOVERY_NEXT_POLL;
    cycle->poll.outcome.failed = cycle->is_behind = false;
    return cycle_run(&sound, caches, cycle, err);
}

bool episode_run(const struct cycle_setup *setup, enum episode_kind kind, struct caches *caches,
                 struct cycle *cycle, struct error *err)
{
    if (setup->circumstances.fault.kind == FAULT_NONE || setup->emulator.run != NULL)
        return run_polls(setup, kind, caches, cycle, err);
    struct cycle_setup spared = *setup;
    spared.circumstances.fault.rate = 0;
    spared.circumstances.servers = NULL;
    spared.on_fresh = NULL;
    struct caches twin = {0};
    struct cycle without = {0};
    const bool ok =
        caches_clone(&twin, caches, err) && run_polls(setup, kind, caches, cycle, err) &&
        (cycle->poll.detours.faults == 0 || run_polls(&spared, kind, &twin, &without, err));
    caches_free(&twin);
    if (cycle->poll.detours.faults > 0) {
        cycle->waste.bytes =
            fmax(cycle->waste.bytes, (double)ledger_wire_bytes(&cycle->poll.ledger) -
                                         (double)ledger_wire_bytes(&without.poll.ledger));
        cycle->waste.ms = fmax(cycle->waste.ms, cycle->time_ms - without.time_ms);
    }
    return ok;
}
