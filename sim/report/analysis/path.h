/*
 * The path of a greedy search, from a baseline to the cheapest design. A record's `knob` is what
 * was tried, and `on_top_of` the knobs kept before it. The search and its report both choose here,
 * so that they agree. All rows are means over their seeds.
 */
#pragma once

#include "sim/report/analysis/pivot.h"

/* A step must save this share. */
#define PATH_LEAST_SAVING 0.01

bool row_has_price(const struct value *row);

/* What is saved: the month's cost if there is a price, and otherwise one client's bytes. */
enum field path_measure(const struct value *baseline);
/* Why a design may not replace `kept`, however cheap it is; NULL if it may. */
const char *path_objection(const struct value *trial, const struct value *kept);
/* The cheapest of the trials that is a step on from `kept`; NULL if none is. */
const struct value *path_choose(const struct rows *trials, const struct value *kept);
/* Appends the `on_top_of` of the trials that start from this row. */
void path_add_name(struct buf *out, const struct value *row);
/* The trials that start from `kept`, among the rows of one search. The caller frees them. */
struct rows path_trials(const struct rows *rows, const struct value *kept);
/* The baseline, and then each step. The caller frees them. */
struct rows path_follow(const struct rows *rows, const struct value *baseline);
