/* What befalls a timeline: KIND@TIME[+SPAN][:HOST], with spaces between several. */
#pragma once

#include "base/error.h"
#include "base/span.h"

enum event_kind {
    EVENT_RRDP_RESET,
    EVENT_MIGRATION,
    EVENT_OUTAGE,
    EVENT_RRDP_OUTAGE,
    EVENT_RSYNC_OUTAGE,
    EVENT_RELAY_OUTAGE,
    EVENT_HANG,
    EVENT_KIND_COUNT
};
enum { MOST_EVENTS = 16 };

/* A set of kinds has this bit for each. */
#define EVENTS_OF(kind) (1U << (unsigned)(kind))
#define EVENTS_ALL (EVENTS_OF(EVENT_KIND_COUNT) - 1)
/* Those that leave no way to reach a host. */
#define EVENTS_OF_WHOLE_HOST (EVENTS_OF(EVENT_OUTAGE) | EVENTS_OF(EVENT_HANG))

#define EVERY_HOST SIZE_MAX

struct event_at {
    enum event_kind kind;
    int64_t start_s; /* from the timeline's start */
    int64_t span_s;
    struct span host_name; /* borrowed from the text; empty if it names none */
    size_t host;           /* EVERY_HOST, until timeline_find_hosts has looked that name up */
};

struct events {
    struct event_at items[MOST_EVENTS];
    size_t count;
};

const char *event_kind_name(enum event_kind kind);
/* The text "none" has none. */
bool events_parse(struct span text, struct events *events, struct error *err);
/* Adds one of a host's own, as a shape file gives it: TIME+SPAN, with or without a kind. */
bool events_add_outage(struct events *events, struct span text, struct error *err);
/* NULL if there is none of that kind. */
const struct event_at *events_first(const struct events *events, enum event_kind kind);

static inline bool event_strikes(const struct event_at *event, size_t host)
{
    return event->host == EVERY_HOST || event->host == host;
}
