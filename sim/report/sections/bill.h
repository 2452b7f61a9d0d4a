/* What a month of a timeline costs those who serve it. Its sections are in sections.h. */
#pragma once

#include "sim/report/analysis/pivot.h"

/* What a timeline's month is judged by: its cost if it has one, and otherwise its egress. */
enum field bill_measure(const struct value *row);
/* Of the timelines, the one that is `row` but for having today's suite; NULL if none is. */
const struct value *bill_find_today(const struct rows *timelines, const struct value *row);
/* A line, if any row's CDN has no price of its own. */
void bill_add_edge_note(struct buf *out, const struct rows *rows);

bool row_has_no_month(const struct value *row);
/* Appends a line for each reason why some of these rows have none. */
void bill_add_missing_months(struct buf *out, const struct rows *rows);
