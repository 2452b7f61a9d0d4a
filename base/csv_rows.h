/* Reads CSV (RFC 4180), with or without a byte order mark, and with any kind of line end. */
#pragma once

#include "base/error.h"
#include "base/span.h"

/* Its fields have lost their quotes, and the spaces and tabs outside those. */
struct csv_row {
    const struct span *fields;
    size_t count;  /* at least 1 */
    size_t line;   /* on which it ends, from 1 */
    bool is_first; /* and so perhaps a heading */
};

/*
 * Calls `take` for each row that has any text, until it fails. A row is good only during that call.
 * A quote that is out of place is a failure that names the line.
 */
bool csv_rows_read(struct span text,
                   bool (*take)(void *context, const struct csv_row *row, struct error *err),
                   void *context, struct error *err);
