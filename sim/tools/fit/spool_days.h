/* The time that the rpkispools cover. Each is of one day, but they may be unpacked together. */
#pragma once

#include "sim/tools/fit/evidence.h"
#include "sim/tools/fit/seconds.h"

struct spool_days {
    /* When their manifests were issued, but for stale ones that a validator found late. */
    struct period span;
    struct seconds covered; /* the start of each day that has its rpkispool, sorted */
    bool shows_gaps;        /* false if a day may have no manifest by chance */
};

struct spool_days spool_days_find(const struct evidence *evidence);
void spool_days_free(struct spool_days *days);
/* How much of a period lies in days that no rpkispool covers. */
int64_t spool_days_missing_s(const struct spool_days *days, struct period period);
