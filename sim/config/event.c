#include "sim/config/event.h"

#include "base/text.h"
#include "base/units.h"

static bool read_period(struct span text, int64_t *period_s, struct error *err)
{
    double seconds = 0;
    if (!quantity_parse(QUANTITY_PERIOD, text, &seconds, err))
        return false;
    if (seconds >= 1e9)
        return fail(err, "that time is too far off");
    *period_s = (int64_t)seconds;
    return true;
}

static bool read_event(struct span text, struct event_at *event, struct error *err)
{
    static const char *const names[][2] = {[EVENT_RRDP_RESET] = {"rrdp-reset", "session-reset"},
                                           [EVENT_RRDP_OUTAGE] = {"rrdp-outage", "outage"},
                                           [EVENT_MIGRATION] = {"migration", "migration-wave"}};
    const struct span name = span_take_until(&text, '@');
    const struct span start = span_take_until(&text, '+');
    *event = (struct event_at){0};
    while (event->kind < EVENT_KIND_COUNT &&
           !text_equal_fold(name, span_of_text(names[event->kind][0])) &&
           !text_equal_fold(name, span_of_text(names[event->kind][1])))
        event->kind++;
    if (event->kind == EVENT_KIND_COUNT || start.len == 0 ||
        (event->kind == EVENT_RRDP_OUTAGE && text.len == 0) ||
        (event->kind == EVENT_RRDP_RESET && text.len > 0))
        return fail(err, "expected an event such as rrdp-reset@2h, rrdp-outage@2h+30m or "
                         "migration@2h+6h, or none");
    return read_period(start, &event->start_s, err) &&
           (text.len == 0 || read_period(text, &event->span_s, err));
}

bool events_parse(struct span text, struct events *events, struct error *err)
{
    events->count = 0;
    while (text.len > 0) {
        const struct span word = span_take_until(&text, ' ');
        struct event_at event;
        if (word.len == 0 || text_equal_fold(word, SPAN("none")))
            continue;
        if (!read_event(word, &event, err))
            return false;
        if (events->count == MOST_EVENTS ||
            (event.kind == EVENT_MIGRATION && events_first(events, EVENT_MIGRATION) != NULL))
            return fail(err, "a timeline has at most %d events, and one migration", MOST_EVENTS);
        events->items[events->count++] = event;
    }
    return true;
}

const struct event_at *events_first(const struct events *events, enum event_kind kind)
{
    for (size_t i = 0; i < events->count; i++) {
        if (events->items[i].kind == kind)
            return &events->items[i];
    }
    return NULL;
}

bool events_under_way(const struct events *events, enum event_kind kind, int64_t time_s)
{
    bool found = false;
    for (const struct event_at *event = events->items; event < events->items + events->count;
         event++)
        found |= event->kind == kind && time_s >= event->start_s &&
                 time_s < event->start_s + event->span_s;
    return found;
}
