/*
 * Seeds and repeats as samples. Records that differ only in their seed become one row of means,
 * which also knows the 95% confidence interval of its main figures, and keeps the samples for
 * contrast.h.
 */
#pragma once

#include "sim/record/tables.h"
#include "sim/report/analysis/pivot.h"

/*
 * Means for each child of the records in `table`, such as each profile of a mix. The outcome and
 * the verdict of a mean are those of its worst seed. The caller frees the list. New rows belong to
 * `store`, a sheet that has the records' children; the others are borrowed.
 */
struct rows rows_means(const struct rows *records, enum table table, struct sheet *store);

/* The same for one case, from a row for each of its seeds; NULL if there is none. */
const struct value *mean_of_seeds(const struct rows *runs, struct sheet *store);
/* A row for each seed that the records ran, by --seed or by --repeat; owned as those above are. */
struct rows rows_of_seeds(const struct rows *records, struct sheet *store);

/* How many seeds, or else repeats, a row's means are of; 0 for a single run. */
uint64_t row_sample_count(const struct value *row);
bool row_is_mean(const struct value *row);
/* Whether it ran to its end, verified or not. What a failed run cost says nothing of such a one. */
bool row_is_whole(const struct value *row);
