#include "protocols/rrdp/plan.h"

int rrdp_compare_links(const void *a, const void *b)
{
    return ORDER_OF(((const struct rrdp_link *)a)->serial, ((const struct rrdp_link *)b)->serial);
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

enum rrdp_update rrdp_choose_update(const struct rrdp_position *held,
                                    const struct client_rules *rules,
                                    struct rrdp_notification *notification, enum cause *cause)
{
    const uint64_t latest = notification->position.serial;
    if (held->serial == 0)
        *cause = CAUSE_NONE;
    else if (rules->own_snapshot_cause != CAUSE_NONE)
        *cause = rules->own_snapshot_cause;
    else if (strcmp(held->session, notification->position.session) != 0)
        *cause = CAUSE_NEW_SESSION;
    else if (latest < held->serial && held->serial - latest > rules->ignored_serial_drop)
        *cause = CAUSE_BAD_DELTA;
    else if (latest <= held->serial)
        return RRDP_UP_TO_DATE;
    else if (rules->most_deltas > 0 && latest - held->serial > rules->most_deltas)
        *cause = CAUSE_MAX_DELTAS;
    else if (rules->most_listed_deltas > 0 &&
             notification->deltas.count > rules->most_listed_deltas)
        *cause = CAUSE_MAX_LISTED_DELTAS;
    else if (!select_deltas(held->serial, notification))
        *cause = CAUSE_DELTAS_UNLISTED;
    else
        return RRDP_BY_DELTAS;
    return RRDP_BY_SNAPSHOT;
}

bool rrdp_apply(struct staging *staging, const struct rrdp_operation *operation, struct error *err)
{
    const char *uri = operation->file.uri;
    const struct file *held = staging_find(staging, uri);
    if (!operation->replaces && held != NULL)
        return fail(err, "%s is published as new, but is there already", uri);
    if (operation->replaces &&
        (held == NULL || !digest_equal(&held->hash, &operation->replaced_hash)))
        return fail(err, "%s is not there with the hash that the delta names", uri);
    if (!operation->is_withdrawal)
        return staging_put(staging, &operation->file, err);
    staging_remove(staging, uri);
    return true;
}
