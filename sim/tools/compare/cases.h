/* The figures of two cases side by side, and whether the new one is worse. */
#pragma once

#include "sim/report/text/grid.h"
#include "sim/tools/compare/changes.h"
#include "sim/tools/compare/pairing.h"

struct case_table {
    struct differences *changes; /* borrowed; it gains the rows and the notes */
    double most_increase;
    struct grid grid;
    bool has_means;
    bool has_unjudged_time;
    bool has_scaled_totals; /* of timelines whose lengths differ */
    bool has_lone_seeds;    /* that only one of two partners ran, and that were left out */
    bool has_unpaired_case; /* whose partner ran none of its seeds */
};

void case_table_open(struct case_table *table, struct differences *changes, double most_increase);
/* Gives whether the new case has regressed. */
bool case_table_add(struct case_table *table, const char *name, struct case_pair pair);
/* Writes the table and its notes into the changes, and frees what it held. */
void case_table_finish(struct case_table *table);
