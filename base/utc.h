/* Times, as whole seconds since 1970 in UTC, to and from text. Years run from 0 to 9999. */
#pragma once

#include "base/span.h"

enum { MINUTE_S = 60, HOUR_S = 3600, DAY_S = 86400 };

struct utc_text {
    char text[32];
};

struct utc_text utc_compact(int64_t time_s); /* 20260701000000Z */
struct utc_text utc_iso(int64_t time_s);     /* 2026-07-01T00:00:00Z */
struct utc_text utc_http(int64_t time_s);    /* Wed, 01 Jul 2026 00:00:00 GMT */

/* Reads the compact form, or UTCTime's, whose year has two digits. */
bool utc_parse_compact(struct span text, int64_t *time_s);
bool utc_parse_http(struct span text, int64_t *time_s);
/* A date, with any time of day to the minute or second, and any offset; otherwise it is in UTC. */
bool utc_parse_iso(struct span text, int64_t *time_s);
