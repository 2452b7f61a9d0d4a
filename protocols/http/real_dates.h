/*
 * The dates in a site's headers. An outside client may ask by its own clock, as FORT does, so it is
 * shown when each thing really appeared, however fast the repository's own clock runs.
 */
#pragma once

#include <stdint.h>

#include "base/array.h"

/* What was published up to `own_s`, by the repository's clock, has stood since `real_s`. */
struct dated_update {
    int64_t own_s;
    int64_t real_s;
};

/* `{0}` shows the repository's own dates. */
struct real_dates {
    int64_t (*clock_s)(void);
    ARRAY(struct dated_update) updates;
};

/* From now on it shows this clock's dates. All that is published by `own_s` is dated now. */
void real_dates_start(struct real_dates *dates, int64_t (*clock_s)(void), int64_t own_s);
/* For each update. It is dated the next second, as a client may have asked in this one. */
void real_dates_note(struct real_dates *dates, int64_t own_s);
void real_dates_free(struct real_dates *dates);

struct real_date {
    int64_t settled_s; /* a copy of this date or later is current */
    int64_t shown_s;   /* the same, but never in the future (RFC 9110, section 8.8.2.1) */
};

int64_t real_dates_now(const struct real_dates *dates, int64_t own_now_s);
/* Of what was modified at `own_s`, but no real date before `least_s`. `now_s` is from
 * real_dates_now. */
struct real_date real_dates_of(const struct real_dates *dates, int64_t own_s, int64_t least_s,
                               int64_t now_s);
