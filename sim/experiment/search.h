/*
 * --vary greedy: keeps the knob that saves most, and tries the others on top of it. It only says
 * which cells to run next, from the records so far, so a resumed search asks for the same ones.
 */
#pragma once

#include "sim/config/matrix.h"
#include "sim/results/results.h"

struct search;

/*
 * `matrix` holds the baselines, and gains the first round. The search borrows it.
 * NULL on failure.
 */
struct search *search_new(struct matrix *matrix, struct error *err);
/* `results` has every cell of the matrix. It adds the next cells; false if there are none. */
bool search_extend(struct search *search, const struct results *results);
/* Says which knobs could never be tried, and why. */
void search_warn_of_untried(const struct search *search, struct warner warner);
/* It takes NULL. */
void search_free(struct search *search);
