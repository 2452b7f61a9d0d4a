/* report.html: the summary, tables, charts and method, in one file that needs no network. */
#pragma once

#include "sim/report/analysis/analysis.h"
#include "sim/report/charts/svg.h"
#include "sim/results/results.h"

void page_add(struct buf *out, const struct analysis *analysis, const struct charts *charts,
              const struct results *results);

/* --- Its parts --- */

/* From the doctype to the end of the style sheet. */
extern const char page_head[];
/* For timelines: one screen, which is all that prints unless the reader asks for more. */
void page_add_summary(struct buf *out, const struct analysis *analysis,
                      const struct charts *charts);
/* Every record, in a table that sorts. */
void page_add_records(struct buf *out, const struct rows *records);
