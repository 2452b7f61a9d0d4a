/* One cell of `measure`: its trials, and its record. */
#pragma once

#include "sim/pollers/trial.h"
#include "sim/record/tables.h"

/* All of it is borrowed. The two results are of all polls that count, but a timeline's mean time.
 */
struct measure_setup {
    const struct cell *cell;
    const struct script *script;
    const struct client_kind *client; /* who made the script: the cell's profile, or the ideal */
    const struct link *link;          /* may be NULL */
    const struct poll_result *ideal;
    const struct poll_result *model; /* of that client */
};

/* What a record borrows from. `{0}` is none. */
struct measured_cell {
    struct trial trial;
    struct child_rows children;
    struct arena text;
};

/* Fills in a record that has its axes. `measured` is freed whatever the outcome. */
bool measure_cell(const struct measure_setup *setup, struct record *record,
                  struct measured_cell *measured, struct error *err);
void measured_cell_free(struct measured_cell *measured);
