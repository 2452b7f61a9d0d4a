#include "sim/config/timeline_settings.h"

#include "base/text.h"
#include "base/utc.h"
#include "sim/config/shape_file.h"

bool cell_timeline(const struct cell *cell, struct timeline_settings *timeline, struct error *err)
{
    *timeline = (struct timeline_settings){.cell = cell, .duration_s = cell->duration_s};
    if (cell->has.event && !events_parse(span_of_text(cell->event), &timeline->events, err))
        return fail_in(err, "'%s'", cell->event);
    return true;
}

/* A shape's host may be called by other names than its own. */
static bool find_host(const struct cell *cell, const struct locations *hosts,
                      struct event_at *event, struct error *err)
{
    enum { MOST_NAME_BYTES = 255 };
    char typed[MOST_NAME_BYTES + 1];
    if (!text_copy(typed, sizeof typed, event->host_name))
        return fail(err, "a host's name has at most %d characters", MOST_NAME_BYTES);
    struct span name = event->host_name;
    if (cell->has.shape && cell->shape->scales) {
        const struct host_model *model = shape_need_host(cell->shape, typed, err);
        if (model == NULL)
            return false;
        name = span_of_text(model->host);
    }
    const char *nearest = "none";
    size_t least_distance = SIZE_MAX;
    for (size_t i = 0; i < hosts->count; i++) {
        const struct span own = span_of_text(hosts->items[i].name);
        if (text_equal_fold(name, own)) {
            event->host = i;
            return true;
        }
        if (text_distance(name, own) < least_distance) {
            least_distance = text_distance(name, own);
            nearest = hosts->items[i].name;
        }
    }
    return fail(err, "'%s': this run has no such host; the nearest is %s", typed, nearest);
}

bool timeline_find_hosts(struct timeline_settings *timeline, const struct locations *hosts,
                         struct error *err)
{
    for (size_t i = 0; i < timeline->events.count; i++) {
        struct event_at *event = &timeline->events.items[i];
        if (event->host_name.len > 0 && !find_host(timeline->cell, hosts, event, err))
            return false;
    }
    return true;
}

/* Each poll takes real time there, so one class a minute must do. */
bool timeline_settle_duration(struct timeline_settings *timeline, const struct step *last,
                              int64_t warm_up_s, struct error *err)
{
    if (!cell_has_real_history(timeline->cell))
        return true;
    const int64_t span_s =
        MAX_OF(last->time_s - step_at_depth(last, 0)->time_s - warm_up_s, MINUTE_S);
    if (timeline->duration_s == 0 || timeline->duration_s > span_s)
        timeline->duration_s = span_s;
    if (timeline->duration_s > MOST_DURATION_S)
        return fail(err, "--from: the history is longer than a timeline can be; give --duration");
    return true;
}

uint64_t timeline_emulated_classes(const struct timeline_settings *timeline, int64_t poll_s)
{
    return timeline->cell->client_classes > 0 ? timeline->cell->client_classes
                                              : (uint64_t)((poll_s + MINUTE_S - 1) / MINUTE_S);
}
