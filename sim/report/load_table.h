/* What syncing costs clients, servers and the relay, beyond bytes and time. */
#pragma once

#include "sim/report/grid.h"
#include "sim/report/pivot.h"

enum load_table {
    LOAD_OF_CLIENTS,
    LOAD_OF_SERVERS,
    LOAD_OF_ORIGIN,
    LOAD_OF_RELAY,
    LOAD_TABLE_COUNT
};

const char *load_table_title(enum load_table table);
/* Sentences on what its figures count. */
const char *load_table_note(enum load_table table);
/* A line for each of the rows that it applies to. False, with the grid untouched, if none. */
bool load_table_fill(struct grid *grid, enum load_table table, const struct rows *rows);
