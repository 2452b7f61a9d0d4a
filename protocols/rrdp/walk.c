#include "protocols/rrdp/walk.h"

#include <inttypes.h>

int rrdp_compare_links(const void *a, const void *b)
{
    return ORDER_OF(((const struct rrdp_link *)a)->serial, ((const struct rrdp_link *)b)->serial);
}

bool rrdp_walk_next(struct rrdp_walk *walk, struct rrdp_fetch *fetch)
{
    const struct sync_setup *setup = &walk->sync->setup;
    const struct rrdp_notification *notification = &walk->notification;
    if (walk->update == RRDP_UNMODIFIED && walk->named == 0) {
        *fetch = (struct rrdp_fetch){.kind = RRDP_NOTIFICATION, .link.url = setup->url};
        if (walk->held.serial > 0 && setup->rules.own_snapshot_cause == CAUSE_NONE)
            fetch->request.conditions = walk->conditions;
    } else if (walk->update == RRDP_BY_DELTAS && walk->named < notification->deltas.count) {
        *fetch = (struct rrdp_fetch){.kind = RRDP_DELTA,
                                     .link = notification->deltas.items[walk->named]};
    } else if (walk->update == RRDP_BY_SNAPSHOT && walk->named == 0) {
        *fetch = (struct rrdp_fetch){.kind = RRDP_SNAPSHOT, .link = notification->snapshot};
    } else {
        return false;
    }
    static const enum response_kind responses[] = {[RRDP_NOTIFICATION] = RESPONSE_NOTIFICATION,
                                                   [RRDP_DELTA] = RESPONSE_DELTA,
                                                   [RRDP_SNAPSHOT] = RESPONSE_SNAPSHOT};
    fetch->request.kind = responses[fetch->kind];
    fetch->request.url = fetch->link.url;
    fetch->request.prerequisite = walk->prerequisite;
    walk->named++;
    return true;
}

/* Drops whatever the last update had still to fetch. */
static void start_update(struct rrdp_walk *walk, enum rrdp_update update)
{
    walk->update = update;
    walk->named = 0;
    walk->prerequisite = walk->sync->prerequisite;
}

/* `detail` is what the client saw of the cause, or NULL if the cause says all. */
static void turn_to_snapshot(struct rrdp_walk *walk, enum cause cause, const char *detail)
{
    struct error why;
    cause_explain(cause, &(struct cause_facts){.rules = &walk->sync->setup.rules}, &why);
    http_sync_tell(walk->sync, "it takes the snapshot, as %s",
                   detail != NULL ? detail : why.message);
    walk->sync->snapshot_cause = cause;
    start_update(walk, RRDP_BY_SNAPSHOT);
}

/* Leaves only the deltas after `held`, oldest first. False at a gap, or a serial listed twice. */
static bool select_deltas(uint64_t held, struct rrdp_notification *notification)
{
    struct rrdp_link *links = notification->deltas.items;
    size_t needed = 0;
    for (size_t i = 0; i < notification->deltas.count; i++) {
        if (links[i].serial > held)
            links[needed++] = links[i];
    }
    notification->deltas.count = needed;
    ARRAY_SORT(&notification->deltas, rrdp_compare_links);
    for (size_t i = 0; i < needed; i++) {
        if (links[i].serial != held + i + 1)
            return false;
    }
    return needed == notification->position.serial - held;
}

static void follow_notification(struct rrdp_walk *walk, bool deltas_changed)
{
    const struct client_rules *rules = &walk->sync->setup.rules;
    struct rrdp_notification *notification = &walk->notification;
    const uint64_t held = walk->held.serial;
    const uint64_t latest = notification->position.serial;
    const char *const went_back = "the serial went back";
    if (deltas_changed && !rules->ignores_changed_deltas)
        turn_to_snapshot(walk, CAUSE_BAD_DELTA,
                         latest < held ? went_back
                                       : "a delta that was listed before has another hash now");
    else if (held == 0)
        start_update(walk, RRDP_BY_SNAPSHOT);
    else if (rules->own_snapshot_cause != CAUSE_NONE)
        turn_to_snapshot(walk, rules->own_snapshot_cause, NULL);
    else if (strcmp(walk->held.session, notification->position.session) != 0)
        turn_to_snapshot(walk, CAUSE_NEW_SESSION, NULL);
    else if (latest < held && held - latest > rules->ignored_serial_drop)
        turn_to_snapshot(walk, CAUSE_BAD_DELTA, went_back);
    else if (latest <= held)
        walk->update = latest == held ? RRDP_UP_TO_DATE : RRDP_UNMODIFIED;
    else if (cap_is_passed(rules->deltas, latest - held))
        turn_to_snapshot(walk, CAUSE_MAX_DELTAS, NULL);
    else if (cap_is_passed(rules->listed_deltas, notification->deltas.count))
        turn_to_snapshot(walk, CAUSE_MAX_LISTED_DELTAS, NULL);
    else if (!select_deltas(held, notification))
        turn_to_snapshot(walk, CAUSE_DELTAS_UNLISTED, NULL);
    else
        start_update(walk, RRDP_BY_DELTAS);
}

static void explain_failure(const struct client_rules *rules, const struct rrdp_outcome *outcome,
                            struct error *err)
{
    if (outcome->is_oversized)
        error_set(err, "larger than the client's limit of %" PRIu64 " B", rules->most_file_bytes);
    else if (outcome->failure != NULL)
        error_set(err, "%s", outcome->failure);
    else
        error_set(err, "it holds an object past the client's limit of %" PRIu64 " B",
                  rules->most_object_bytes);
}

static enum cause cause_of_failed_delta(const struct rrdp_outcome *outcome)
{
    if (outcome->is_oversized)
        return CAUSE_LARGE_DELTA;
    if (outcome->lacks_base)
        return CAUSE_NO_BASE;
    return outcome->has_large_object ? CAUSE_LARGE_OBJECT_IN_DELTA : CAUSE_BAD_DELTA;
}

void rrdp_walk_end(struct rrdp_walk *walk, const struct rrdp_fetch *fetch,
                   const struct rrdp_outcome *outcome)
{
    struct http_sync *sync = walk->sync;
    if (rrdp_walk_has_dropped(walk, fetch) || outcome->is_unmodified)
        return;
    if (rrdp_outcome_is_sound(outcome)) {
        if (fetch->kind == RRDP_NOTIFICATION)
            follow_notification(walk, outcome->deltas_changed);
        return;
    }
    struct error err;
    explain_failure(&sync->setup.rules, outcome, &err);
    error_prefix(&err, "%s", fetch->request.url);
    if (fetch->kind == RRDP_DELTA) {
        error_prefix(&err, "a delta failed");
        turn_to_snapshot(walk, cause_of_failed_delta(outcome), err.message);
        return;
    }
    sync->refused_object = outcome->has_large_object;
    sync->oversized_url = outcome->is_oversized ? fetch->request.url : NULL;
    http_sync_fail(sync, &err);
}

bool rrdp_walk_has_dropped(const struct rrdp_walk *walk, const struct rrdp_fetch *fetch)
{
    return walk->sync->failed || (fetch->kind == RRDP_DELTA && walk->update != RRDP_BY_DELTAS);
}

void rrdp_walk_free(struct rrdp_walk *walk)
{
    ARRAY_FREE(&walk->notification.deltas);
}
