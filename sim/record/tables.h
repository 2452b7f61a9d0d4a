/*
 * Results are tables, joined by `cell`. A cell has one record, and any number of rows in each of
 * the child tables. fields.def says which fields are the columns of which table.
 */
#pragma once

#include "base/map.h"
#include "sim/record/record.h"

enum table {
    TABLE_CELLS,
    TABLE_HOSTS,
    TABLE_PROFILES,
    TABLE_SEEDS,
    TABLE_POLLS,
    TABLE_REQUESTS,
    TABLE_MONTHS,
    TABLE_COUNT
};

/* In the plural, as in "hosts". */
const char *table_name(enum table table);
/* The choices of --by, such as "host", in the tables' order; NULL after the last. */
const char *table_row_name(size_t table);
/* Which cells have rows in a child table, as in "a timeline". */
const char *table_source(enum table table);

struct field_list {
    enum field items[FIELD_COUNT];
    size_t count;
};

/* A child table's leave out `cell`, and start with its keys. */
struct field_list table_fields(enum table table);
/* What tells a cell's rows apart; none if only their order does. */
struct field_list table_keys(enum table table);

/* Sets the table's own fields of `row` from a JSON object, whose text it borrows. */
bool table_read_json(const json_t *object, enum table table, struct value *row, struct error *err);
/* Fails if a row that was read lacks a value that reports rely on. */
bool table_check_row(enum table table, const struct value *row, struct error *err);

/* One cell's rows, with only their tables' own columns. `{0}` has none. It owns their text. */
struct child_rows {
    ARRAY(struct value) values[TABLE_COUNT];
    size_t count[TABLE_COUNT];
    struct arena text;
};

/* `row` has a value for every field, as a record does. The table's own are copied from it. */
void child_rows_add(struct child_rows *rows, enum table table, const struct value *row);
/* Sets the table's own fields in such a row, and leaves the others. Their text is borrowed. */
void child_rows_get(const struct child_rows *rows, enum table table, size_t index,
                    struct value *row);
/* Replaces a row, as child_rows_add would have written it. */
void child_rows_set(struct child_rows *rows, enum table table, size_t index,
                    const struct value *row);
void child_rows_free(struct child_rows *rows);

/* The child rows of each cell of an experiment. `{0}` has none. It owns them. */
struct child_set {
    struct map by_cell;
    ARRAY(struct rows_of_cell *) cells;
};

/* Never NULL: a cell that has no rows, or a set that is NULL, gives `{0}`. */
const struct child_rows *child_set_find(const struct child_set *set, uint64_t cell);
/* A cell's rows, to add to. */
struct child_rows *child_set_open(struct child_set *set, uint64_t cell);
/* Adds copies of one table's rows. */
void child_set_add(struct child_set *set, uint64_t cell, const struct child_rows *rows,
                   enum table table);
void child_set_free(struct child_set *set);
