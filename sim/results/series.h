/* A timeline's polls and its servers' load, by the minute: kept as CSV, and read as points. */
#pragma once

#include "base/map.h"
#include "sim/record/sheet.h"

/* The series of older releases have only those of the polls, which come first. */
enum { SERIES_POLL_COLUMNS = 9, SERIES_COLUMN_COUNT = SERIES_POLL_COLUMNS + 12 };
extern const struct column series_columns[SERIES_COLUMN_COUNT];

/* The series of each cell that has one. `{0}` is an empty set. It owns the text. */
struct series_set {
    struct map by_cell;
    struct arena arena;
};

/* Copies `csv`, unless it is empty or the cell has a series already. */
void series_set_add(struct series_set *set, uint64_t cell, struct span csv);
/* Empty if the cell has none. */
struct span series_set_find(const struct series_set *set, uint64_t cell);
void series_set_free(struct series_set *set);

struct sample {
    double time_s;
    double value;
};

struct samples {
    ARRAY_MEMBERS(struct sample);
};

/*
 * Appends one column against time. It fails, and names the line, unless `time_s` comes first and
 * rises, and every line has a number that is not negative under each heading.
 */
bool series_read(struct span csv, const char *column, struct samples *samples, struct error *err);
/* Whether it has each transport's load. */
bool series_has_load(struct span csv);
/* Keeps the ends, and the lowest and highest sample of each of so many stretches, in order. */
void samples_thin(struct samples *samples, size_t stretches);
/* Fails unless the columns that charts plot can be read. */
bool series_check(struct span csv, struct error *err);
