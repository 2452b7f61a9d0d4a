/* Quantities as people type them and read them. Prefixes are decimal: 1 kB is 1,000 B. */
#pragma once

#include "base/error.h"
#include "base/span.h"

enum quantity {
    QUANTITY_COUNT,    /* 1200, 1_200, 1.2k */
    QUANTITY_SHARE,    /* 5%, 0.05; as a fraction */
    QUANTITY_DURATION, /* 80ms, 0.08 s; in milliseconds */
    QUANTITY_RATE,     /* 20Mbit, 20 Mbps; in bits a second */
    QUANTITY_SIZE,     /* 64kB, 1MiB; in bytes */
    QUANTITY_FACTOR,   /* 0.1, 10 */
    QUANTITY_PERIOD,   /* 90s, 10min, 10m, 2h, 1d; in whole seconds */
    QUANTITY_INCREASE, /* 5%, 0.05, 250%; a share that may pass the whole */
    QUANTITY_MONEY,    /* 0.08; in whatever currency its user means */
};

/* On failure, the message says how to write one, and leaves it to the caller to quote `text`. */
bool quantity_parse(enum quantity quantity, struct span text, double *value, struct error *err);

struct short_text {
    char text[40];
};

/* For people: three significant digits and a unit, as in "1.77 MB". Counts stay exact. */
struct short_text quantity_format(enum quantity quantity, double value);
/* As it could be typed, with every digit, in the largest unit that keeps it whole: "90min". */
struct short_text quantity_format_exact(enum quantity quantity, double value);
/* 1,234,567 */
struct short_text format_count(uint64_t count);
/* The shortest decimal that reads back as the same number. */
struct short_text format_real(double value);
/* `value`, rounded to so many significant digits. */
double round_significant(double value, int digits);

/* How many of `total` a share is: the nearest number, and at least one unless it is zero. */
uint64_t share_count(double share, uint64_t total);
