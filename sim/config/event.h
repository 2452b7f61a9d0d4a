/* What befalls a timeline: KIND@TIME, or KIND@TIME+SPAN, with spaces between several. */
#pragma once

#include "base/error.h"
#include "base/span.h"

enum event_kind { EVENT_RRDP_RESET, EVENT_RRDP_OUTAGE, EVENT_MIGRATION, EVENT_KIND_COUNT };
enum { MOST_EVENTS = 16 };

struct event_at {
    enum event_kind kind;
    int64_t start_s; /* from the timeline's start */
    int64_t span_s;
};

struct events {
    struct event_at items[MOST_EVENTS];
    size_t count;
};

/* The text "none" has none. */
bool events_parse(struct span text, struct events *events, struct error *err);
/* NULL if there is none of that kind. */
const struct event_at *events_first(const struct events *events, enum event_kind kind);
bool events_under_way(const struct events *events, enum event_kind kind, int64_t time_s);
