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

static const struct {
    const char *name;
    const char *other_name; /* may be NULL */
    bool needs_span;
} kinds[EVENT_KIND_COUNT] = {[EVENT_RRDP_RESET] = {"rrdp-reset", "session-reset", false},
                             [EVENT_MIGRATION] = {"migration", "migration-wave", false},
                             [EVENT_OUTAGE] = {"outage", NULL, true},
                             [EVENT_RRDP_OUTAGE] = {"rrdp-outage", NULL, true},
                             [EVENT_RSYNC_OUTAGE] = {"rsync-outage", NULL, true},
                             [EVENT_RELAY_OUTAGE] = {"relay-outage", NULL, true},
                             [EVENT_HANG] = {"hang", NULL, true}};

const char *event_kind_name(enum event_kind kind)
{
    return kinds[kind].name;
}

/* EVENT_KIND_COUNT if there is none of that name. */
static enum event_kind find_kind(struct span name)
{
    for (enum event_kind kind = 0; kind < EVENT_KIND_COUNT; kind++) {
        const char *other_name = kinds[kind].other_name;
        if (text_equal_fold(name, span_of_text(kinds[kind].name)) ||
            (other_name != NULL && text_equal_fold(name, span_of_text(other_name))))
            return kind;
    }
    return EVENT_KIND_COUNT;
}

static bool holds(struct span text, char wanted)
{
    return text.len > 0 && memchr(text.data, wanted, text.len) != NULL;
}

/* `text` is what follows the @. */
static bool read_event(enum event_kind kind, struct span text, struct event_at *event,
                       struct error *err)
{
    const bool names_host = holds(text, ':');
    struct span length = span_take_until(&text, ':');
    const struct span start = span_take_until(&length, '+');
    *event = (struct event_at){.kind = kind, .host_name = text, .host = EVERY_HOST};
    if (kind == EVENT_KIND_COUNT || start.len == 0 || (names_host && text.len == 0) ||
        (kinds[kind].needs_span && length.len == 0) || (kind == EVENT_RRDP_RESET && length.len > 0))
        return fail(err, "expected an event such as rrdp-reset@2h, migration@2h+6h or "
                         "outage@2h+30m:HOST (or rrdp-outage, rsync-outage, relay-outage or hang), "
                         "or none");
    if (kind == EVENT_RELAY_OUTAGE && names_host)
        return fail(err, "one relay serves all hosts, so relay-outage takes no host");
    return read_period(start, &event->start_s, err) &&
           (length.len == 0 || read_period(length, &event->span_s, err));
}

bool events_parse(struct span text, struct events *events, struct error *err)
{
    events->count = 0;
    while (text.len > 0) {
        struct span word = span_take_until(&text, ' ');
        struct event_at event;
        if (word.len == 0 || text_equal_fold(word, SPAN("none")))
            continue;
        const enum event_kind kind = find_kind(span_take_until(&word, '@'));
        if (!read_event(kind, word, &event, err))
            return false;
        if (events->count == MOST_EVENTS ||
            (event.kind == EVENT_MIGRATION && events_first(events, EVENT_MIGRATION) != NULL))
            return fail(err, "a timeline has at most %d events, and one migration", MOST_EVENTS);
        events->items[events->count++] = event;
    }
    return true;
}

bool events_add_outage(struct events *events, struct span text, struct error *err)
{
    enum event_kind kind = EVENT_OUTAGE;
    if (holds(text, '@'))
        kind = find_kind(span_take_until(&text, '@'));
    if (kind == EVENT_KIND_COUNT || !kinds[kind].needs_span || kind == EVENT_RELAY_OUTAGE ||
        !holds(text, '+') || holds(text, ':'))
        return fail(err, "expected a start and a length, such as 2h+30m, which may follow "
                         "rrdp-outage@, rsync-outage@ or hang@");
    if (events->count == MOST_EVENTS)
        return fail(err, "a host has at most %d", MOST_EVENTS);
    return read_event(kind, text, &events->items[events->count++], err);
}

const struct event_at *events_first(const struct events *events, enum event_kind kind)
{
    for (size_t i = 0; i < events->count; i++) {
        if (events->items[i].kind == kind)
            return &events->items[i];
    }
    return NULL;
}
