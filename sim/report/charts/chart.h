/* Charts that suit an experiment's axes. */
#pragma once

#include "sim/report/analysis/analysis.h"
#include "sim/report/charts/svg.h"
#include "sim/results/series.h"

enum { FEW_CHARTS_OF_A_KIND = 4, MOST_CHARTS_OF_A_KIND = 18 };

/* How many charts of one kind and scenario there is room for. */
size_t charts_room(const struct charts *charts);

/*
 * Fills `charts`, which the caller frees. Those that answer most come first. The series are
 * as a run made them, or as loading has checked them.
 */
void charts_draw(const struct analysis *analysis, const struct series_set *series,
                 struct charts *charts);

/* The word with which the names of a measure's charts start. */
const char *chart_kind(enum field measure);

/* --- The kinds of chart. `fields` are the axes that all of `rows` share, and that the subtitle
 * names. --- */

void chart_lines(const struct view *view, const struct rows *rows, const struct fields *fields,
                 enum field axis, struct charts *charts);
/*
 * A cluster of bars for each case that `labels` tells apart. Rows that differ only in a workload
 * which neither set of fields names make one bar, with their range.
 */
void chart_bars(enum field measure, const struct rows *rows, const struct fields *fields,
                const struct fields *labels, struct charts *charts);
void chart_winners(const struct view *view, const struct rows *rows, const struct fields *fields,
                   enum field across, enum field down, struct charts *charts);
/* Each row's bytes, in their parts. */
void chart_parts(const struct rows *rows, const struct fields *fields, const struct fields *labels,
                 struct charts *charts);
/* Bytes and cycle time over time, for timelines that differ only in their protocol. */
void chart_series(const struct rows *rows, const struct fields *fields,
                  const struct series_set *series, struct charts *charts);
/* Each transport's load over time, from one timeline's series, which must have that. */
void chart_load(const struct value *row, const struct fields *fields, struct span csv,
                struct charts *charts);
/* Each case's largest snapshot, with a line at each cap that one of them broke. */
void chart_snapshots(const struct analysis *analysis, struct charts *charts);
void chart_knobs(const struct analysis *analysis, struct charts *charts);
/* For an external client: the requests of each run, over time. */
void charts_draw_waterfalls(const struct rows *rows, const struct series_set *logs,
                            struct charts *charts);
