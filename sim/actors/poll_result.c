#include "sim/actors/poll_result.h"

#include <math.h>

static void add_detours(struct sync_detours *sum, const struct sync_detours *more)
{
    sum->obsolete_bytes += more->obsolete_bytes;
    sum->snapshot_fallbacks += more->snapshot_fallbacks;
    sum->faults += more->faults;
    sum->has_many_rsyncs |= more->has_many_rsyncs;
}

void poll_add_transfer(struct poll_result *poll, const struct transfer *transfer,
                       const struct ledger *ledger, bool counts_contents)
{
    const struct sync_result *result = &transfer->setup.sync->result;
    struct sync_detours detours = result->detours;
    if (transfer->was_cut || result->outcome.failed || detours.oversized_bytes > 0)
        detours.obsolete_bytes = 0;
    add_detours(&poll->detours, &detours);
    ledger_add(&poll->ledger, ledger, 1);
    measured_add(&poll->measured, &transfer->setup.sync->measured);
    poll->sooner_ns = MAX_OF(poll->sooner_ns, transfer->setup.sync->pace.sooner_ns);
    poll->later_ns = MAX_OF(poll->later_ns, transfer->setup.sync->pace.later_ns);
    poll->timeout_share = fmax(poll->timeout_share, transfer->timeout_share);
    poll->refusals += transfer_is_refused(transfer);
    if (detours.snapshot_fallbacks > 0 && detours.snapshot_cause != CAUSE_AT_RANDOM)
        poll->forced_snapshot_bytes += ledger_wire_bytes(ledger);
    if (detours.faults > 0 && detours.asked_second_relay)
        poll->recovery = MAX_OF(poll->recovery, RECOVERY_SECOND_RELAY);
    else if (detours.faults > 0 && detours.snapshot_fallbacks > 0)
        poll->recovery = MAX_OF(poll->recovery, RECOVERY_SNAPSHOT);
    if (!counts_contents)
        return;
    inventory_merge(&poll->contents.published, &result->contents.published);
    inventory_merge(&poll->contents.needed, &result->contents.needed);
    poll->contents.unreachable_objects += result->contents.unreachable_objects;
    poll->contents.unreachable_bytes += result->contents.unreachable_bytes;
}

void poll_take_gravest(struct poll_result *poll, const struct poll_result *other)
{
    if (poll->is_wrong || !(other->is_wrong || cause_is_graver(other->limit, poll->limit)))
        return;
    poll->is_wrong = other->is_wrong;
    poll->limit = other->limit;
    poll->reason = other->reason;
}

void poll_append(struct poll_result *poll, const struct poll_result *later)
{
    const uint64_t round_trips = poll->ledger.round_trips + later->ledger.round_trips;
    ledger_add(&poll->ledger, &later->ledger, 1);
    poll->ledger.round_trips = round_trips;
    ledger_add(&poll->anchors, &later->anchors, 1);
    add_detours(&poll->detours, &later->detours);
    measured_add(&poll->measured, &later->measured);
    poll_take_gravest(poll, later);
    poll->floor_bytes += later->floor_bytes;
    poll->transfer_ms += later->transfer_ms;
    poll->waste.bytes += later->waste.bytes;
    poll->waste.ms += later->waste.ms;
    poll->failed = later->failed || poll->is_wrong;
    poll->is_behind = later->is_behind;
    poll->fell_back |= later->fell_back;
    poll->has_staggered_retry |= later->has_staggered_retry;
    poll->recovery = MAX_OF(poll->recovery, later->recovery);
}

struct cost poll_cost(const struct poll_result *poll)
{
    return (struct cost){(double)ledger_wire_bytes(&poll->ledger), poll->transfer_ms};
}

struct cost poll_waste(const struct poll_result *poll, struct cost faultless)
{
    const struct cost cost = poll_cost(poll);
    return poll->detours.faults == 0
               ? (struct cost){0}
               : (struct cost){fmax(poll->waste.bytes, cost.bytes - faultless.bytes),
                               fmax(poll->waste.ms, cost.ms - faultless.ms)};
}

const char *poll_cannot_be_emulated(const struct poll_result *poll, const struct protocol *protocol,
                                    const struct fault *fault)
{
    if (!poll_limit_is_emulated(poll))
        return "a client's limits, and outages, are only simulated; use --mode sim";
    if (poll->has_staggered_retry)
        return "the time of a retry or fallback among several repositories is only simulated; use "
               "--mode sim";
    if (poll->detours.has_many_rsyncs)
        return "an rsync for each publication point is only simulated; use --mode sim";
    if (fault->kind == FAULT_CORRUPT && !protocol_is_http(protocol))
        return "corruption of rsync's stream is only simulated; use --mode sim";
    return NULL;
}
