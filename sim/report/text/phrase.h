/* Words about records that the terminal and other reports share. Each function appends. */
#pragma once

#include "sim/report/analysis/pivot.h"

#define MARK_FALLBACK "^"
#define MARK_MISSED_POLLS "#"

/* Why a row that has figures may not compete; empty if there is no such reason. */
const char *phrase_mark(const struct value *row);
/* A record's text, with validators under their own names: "FORT" for the profile `fort`. */
void phrase_with_names(struct buf *out, struct value sentence);
/* Its protocol, with that mark. */
void phrase_protocol(struct buf *out, const struct value *row);
/* "1 to 2", or just "1" if both read the same. */
void phrase_range(struct buf *out, struct short_text least, struct short_text most);
/* The range of a figure over repeats, or the figure itself if it has none. */
void phrase_repeats(struct buf *out, const struct value *row, enum field figure, enum field least,
                    enum field most);
/* " EUR", if the row has a currency. */
void phrase_currency(struct buf *out, const struct value *row);
/* "1.20 MB" or "9.90 EUR". */
void phrase_amount(struct buf *out, const struct value *row, enum field field);
/* "1.20 MB", or for a mean "1.20 MB ±0.4%", with half the width of its interval. */
void phrase_figure(struct buf *out, const struct value *row, enum field field);
/* Its wire bytes as a multiple of its floor, as in "10.7×"; "-" if it has none. */
void phrase_floor_ratio(struct buf *out, const struct value *row);
/* " (1.1 s to 1.6 s)", if row_has_time_spread. */
void phrase_time_spread(struct buf *out, const struct value *row);
/* Its scenario in a sentence: "from an empty cache". It starts with a small letter. */
const char *phrase_occasion(const struct value *row);
/* "churn 10%", "replay 2", or the bare scenario. */
void phrase_scenario(struct buf *out, const struct value *row);
/* A row's values in these fields, as in "ml-dsa-65, round trip 150 ms". */
void phrase_case(struct buf *out, const struct value *row, const struct fields *fields);
/* A sentence on the repository that the rows used. */
void phrase_repository(struct buf *out, const struct rows *rows);
/* A sentence on their clients and timeline, after a space; nothing for one ideal sync. */
void phrase_clients(struct buf *out, const struct rows *rows);
/* A sentence on what their bytes count. */
void phrase_bytes_counted(struct buf *out, const struct rows *rows);
/* Sentences on how their times were got, and on the marks that a table of them has. */
void phrase_time_taken(struct buf *out, const struct rows *rows);

/* What a row's bytes or time are, as a chart's title. */
const char *phrase_measure(const struct value *row, enum field measure);
