/* A child table as CSV: `cell`, and then its own columns. */
#pragma once

#include "sim/record/tables.h"

/* These two append. */
void table_csv_add_heading(struct buf *out, enum table table);
void table_csv_add_rows(struct buf *out, enum table table, uint64_t cell,
                        const struct child_rows *rows);

/* `row` has a value for every field, and is good only during the call. */
struct row_sink {
    bool (*take)(void *context, const struct value *row, struct error *err);
    void *context;
};

/*
 * Reads the columns by their headings, and passes over those that are not the table's. A failure
 * names the line. A last line that an interruption cut short is no failure.
 */
bool table_csv_read(struct span csv, enum table table, struct row_sink sink, struct error *err);
