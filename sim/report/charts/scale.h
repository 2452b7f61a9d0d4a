/* A chart's axis: where numbers lie on it, and which of them to mark. */
#pragma once

#include "base/units.h"

/* Maps numbers to positions from `start` to `end`, with round numbers to mark. */
struct scale {
    bool is_logarithmic;
    double least;
    double most;
    double start;
    double end;
    double ticks[16];
    size_t tick_count;
};

struct scale scale_new(double least, double most, bool is_logarithmic, double start, double end);
/* Marks a scale of seconds again, at times that are round on a clock. */
void scale_mark_periods(struct scale *scale);
double scale_position(const struct scale *scale, double number);
/* A tick's number with its unit, without needless zeros. */
struct short_text scale_label(enum quantity quantity, double number);
