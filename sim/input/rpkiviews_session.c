#include "sim/input/rpkiviews_session.h"

#include <math.h>

#include "base/statistics.h"
#include "base/utc.h"

/* What the log tells of a serial. Its times are in UTC. */
struct bounds {
    int64_t after_s;  /* when an earlier serial was last seen, or 0 */
    int64_t before_s; /* when it or a later one was first seen, or INT64_MAX */
    bool is_logged;   /* as news: the first line on a session says only that it came earlier */
};

static struct bounds bounds_of(const struct tree_session *session, uint64_t serial, int64_t zone_s)
{
    const struct sighting *sightings = session->sightings.items;
    size_t low = 0;
    for (size_t high = session->sightings.count; low < high;) {
        const size_t middle = low + (high - low) / 2;
        if (sightings[middle].serial < serial)
            low = middle + 1;
        else
            high = middle;
    }
    struct bounds bounds = {.before_s = INT64_MAX};
    if (low < session->sightings.count) {
        bounds.before_s = sightings[low].time_s - zone_s;
        bounds.is_logged = low > 0 && sightings[low].serial == serial;
    }
    if (low > 0)
        bounds.after_s = MIN_OF(sightings[low - 1].time_s - zone_s, bounds.before_s);
    return bounds;
}

int64_t tree_log_zone_s(const struct tree_index *index)
{
    enum { TRIED_A_SESSION = 5, ZONE_STEP_S = 30 * MINUTE_S, WIDEST_ZONE_S = 14 * HOUR_S };
    SCOPED_MEMORY ARRAY(double) zones = {0};
    for (size_t i = 0; i < index->sessions.count; i++) {
        const struct tree_session *session = index->sessions.items[i];
        for (size_t j = 0, tried = 0; j < session->deltas.count && tried < TRIED_A_SESSION; j++) {
            const struct bounds bounds = bounds_of(session, session->deltas.items[j].serial, 0);
            struct delta_facts facts = {0};
            struct error ignored;
            tried += bounds.is_logged;
            if (bounds.is_logged && tree_file_check(&session->deltas.items[j], &facts, &ignored))
                ARRAY_PUSH(&zones, round((double)(bounds.before_s - facts.newest_s) / ZONE_STEP_S));
        }
    }
    if (zones.count == 0)
        return 0;
    const double zone = median(zones.items, zones.count);
    size_t agreeing = 0;
    for (size_t i = 0; i < zones.count; i++)
        agreeing += zones.items[i] == zone;
    if (2 * agreeing <= zones.count || fabs(zone) * ZONE_STEP_S > WIDEST_ZONE_S)
        return 0;
    return (int64_t)zone * ZONE_STEP_S;
}

static bool has_several_hashes(const struct tree_file *files, size_t count)
{
    for (size_t i = 1; i < count; i++) {
        if (!digest_equal(&files[i].hash, &files[0].hash))
            return true;
    }
    return false;
}

/* Of the files of one serial. It has no file if all are damaged, and no time unless it needs one.
 */
static struct dated_delta choose(const struct tree_session *session, const struct tree_file *files,
                                 size_t count, bool needs_time, struct input_plan *plan)
{
    const bool has_rivals = has_several_hashes(files, count);
    struct dated_delta chosen = {0};
    bool is_chosen_listed = false;
    for (const struct tree_file *file = files; file < files + count; file++) {
        struct delta_facts facts = {0};
        struct error damage;
        if (chosen.file != NULL && digest_equal(&chosen.file->hash, &file->hash))
            continue;
        if (!tree_file_check(file, needs_time || has_rivals ? &facts : NULL, &damage)) {
            input_warn(plan, "%s; it is left out", damage.message);
            continue;
        }
        const bool is_listed = has_rivals && tree_file_is_listed(session, file);
        const bool is_better =
            is_listed != is_chosen_listed ? is_listed : facts.newest_s > chosen.time_s;
        const struct tree_file *loser = file;
        if (chosen.file == NULL || is_better) {
            loser = chosen.file;
            chosen = (struct dated_delta){.file = file, .time_s = facts.newest_s};
            is_chosen_listed = is_listed;
        }
        if (loser != NULL)
            input_warn(plan, "%s is left out, as its serial has another file: %s", loser->path,
                       basename(chosen.file->path));
    }
    return chosen;
}

/* One object from a wrong clock puts a delta far from both its neighbours, which agree. */
static bool is_misdated(const struct dated_deltas *deltas, size_t at)
{
    enum { ENOUGH_OTHERS = 10 };
    const struct dated_delta *items = deltas->items;
    const size_t last = deltas->count - 1;
    if (at > 0 && at < last)
        return items[at - 1].time_s <= items[at + 1].time_s &&
               (items[at].time_s - HOUR_S > items[at + 1].time_s ||
                items[at].time_s + HOUR_S < items[at - 1].time_s);
    if (at == 0 && last > 0 && items[0].time_s - HOUR_S > items[1].time_s)
        return items[1].time_s > 0;
    if (last < ENOUGH_OTHERS)
        return false;
    /* At either end, it would make the session more than twice as long, and a day longer. */
    const size_t first = at == 0 ? 0 : last - 1;
    const int64_t spacing_s = items[first + 1].time_s - items[first].time_s;
    const int64_t others_s = items[last].time_s - items[0].time_s - spacing_s;
    return items[first + 1].file->serial - items[first].file->serial == 1 &&
           spacing_s > MAX_OF(others_s, DAY_S);
}

/* Deltas without a time stand evenly between those with one, or else beside them. */
static void fill_times(struct dated_deltas *deltas)
{
    struct dated_delta *items = deltas->items;
    for (size_t at = 0, next = 0; at < deltas->count; at++) {
        while (next < deltas->count && (next < at || items[next].time_s == 0))
            next++;
        if (at == 0 && next == deltas->count)
            return;
        if (at == 0)
            items[at].time_s = items[next].time_s;
        else if (next == deltas->count)
            items[at].time_s = items[at - 1].time_s;
        else
            items[at].time_s = items[at - 1].time_s + (items[next].time_s - items[at - 1].time_s) /
                                                          (int64_t)(next - at + 1);
    }
}

static void settle_times(const struct tree_session *session, int64_t zone_s,
                         struct dated_deltas *deltas)
{
    SCOPED_MEMORY ARRAY(size_t) misdated = {0};
    for (size_t i = 0; i < deltas->count; i++) {
        if (is_misdated(deltas, i))
            ARRAY_PUSH(&misdated, i);
    }
    for (size_t i = 0; i < misdated.count; i++)
        deltas->items[misdated.items[i]].time_s = 0;
    fill_times(deltas);
    for (size_t i = 0; i < deltas->count; i++) {
        struct dated_delta *delta = &deltas->items[i];
        const struct bounds bounds = bounds_of(session, delta->file->serial, zone_s);
        if (bounds.is_logged || (delta->time_s == 0 && bounds.before_s < INT64_MAX))
            delta->time_s = bounds.before_s;
        delta->time_s = MIN_OF(MAX_OF(delta->time_s, bounds.after_s), bounds.before_s);
        if (i > 0)
            delta->time_s = MAX_OF(delta->time_s, delta[-1].time_s);
    }
}

/* A delta goes by the first sound notification from its serial on, or else by the one before. */
static void count_listed(const struct tree_session *session, struct input_plan *plan,
                         struct dated_deltas *deltas)
{
    struct cap listed = {0};
    uint64_t counted_serial = 0;
    size_t next = 0;
    for (size_t i = 0; i < deltas->count; i++) {
        const uint64_t serial = deltas->items[i].file->serial;
        while (counted_serial < serial && next < session->notifications.count) {
            const struct tree_file *notification = &session->notifications.items[next++];
            struct error damage;
            uint64_t count = 0;
            if (notification->serial < serial)
                continue;
            if (!tree_file_count_listed(notification, &count, &damage)) {
                input_warn(plan, "%s; it is left out", damage.message);
                continue;
            }
            listed = (struct cap){true, count};
            counted_serial = notification->serial;
        }
        deltas->items[i].listed = listed;
    }
}

void tree_session_date(const struct tree_session *session, const struct tree_dating *dating,
                       struct dated_deltas *out)
{
    const struct tree_file *files = session->deltas.items;
    out->count = 0;
    for (size_t first = 0, end = 0; first < session->deltas.count; first = end) {
        while (end < session->deltas.count && files[end].serial == files[first].serial)
            end++;
        const struct bounds bounds = bounds_of(session, files[first].serial, dating->zone_s);
        if (bounds.before_s < dating->from_s || bounds.after_s > dating->until_s)
            continue;
        input_count_file(&(struct input_sink){.progress = dating->progress});
        struct dated_delta delta =
            choose(session, &files[first], end - first, !bounds.is_logged, dating->plan);
        if (bounds.is_logged)
            delta.time_s = bounds.before_s;
        if (delta.file != NULL)
            ARRAY_PUSH(out, delta);
    }
    settle_times(session, dating->zone_s, out);
    count_listed(session, dating->plan, out);
}
