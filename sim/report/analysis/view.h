/* The records as one measure sees them: what findings and charts are both computed from. */
#pragma once

#include "sim/report/analysis/pivot.h"

struct view {
    enum field measure;
    /* Those that have the measure or are unsupported, less any that only repeat a figure. */
    struct rows rows;
    /* The axes that tell them apart, the protocol aside. */
    struct fields axes;
    struct values protocols;
};

/* The caller frees its `rows` and `protocols`. */
struct view view_open(const struct rows *all, enum field measure);

/* Whether an axis is a quantity, along which a curve can be drawn. */
bool axis_is_continuous(enum field axis);
/* Whether values are better spaced by their logarithms. They must be sorted. */
bool values_are_logarithmic(const struct values *values);
/* The values of an axis in these rows; in rising order, if they are numbers. */
struct values rows_sorted_values(const struct rows *rows, enum field axis);
/* The same, and then the default if that is a case. It has no place on a scale. */
struct values rows_cases(const struct rows *rows, enum field axis);
/* The row with this protocol and value, whatever its outcome; NULL if there is none. */
const struct value *rows_at(const struct rows *rows, struct value protocol, enum field axis,
                            struct value value);
/* The same, but only if it competes. */
const struct value *rows_point(const struct rows *rows, struct value protocol, enum field axis,
                               struct value value);
