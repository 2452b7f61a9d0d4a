/*
 * An experiment's cells: the product of its axes, but for those that do not apply. Under --vary
 * each they are a baseline, and each change of one axis from it.
 */
#pragma once

#include "base/buf.h"
#include "netem/model/link.h"
#include "protocols/common/parameters.h"
#include "protocols/common/trace.h"
#include "sim/config/scenario_names.h"
#include "sim/config/settings.h"

enum { MATRIX_MAX_CELLS = 250000 };

/* Indexed by option; null where it is not an axis, or does not apply. */
struct cell {
    struct value of[OPTION_COUNT];
    const struct settings *settings;
    const char *knob; /* under --vary each, how it differs from the baseline; otherwise NULL */
};

/* It borrows text from the settings. */
struct matrix {
    ARRAY(struct cell) cells;
    struct arena arena;
};

/* `matrix` must start as `{0}`, and is freed whatever the outcome. */
bool matrix_expand(const struct settings *settings, struct matrix *matrix, struct error *err);
void matrix_free(struct matrix *matrix);
/* Whether an axis has a value in any cell. */
bool matrix_uses(const struct matrix *matrix, enum option_id id);

/* A record that holds a cell's axes. */
struct record cell_record(const struct cell *cell);
/* Appends bytes that two cells share exactly if they agree in every axis up to `stage`. */
void cell_add_key(struct buf *out, const struct cell *cell, enum stage stage);

static inline enum scenario cell_scenario(const struct cell *cell)
{
    return (enum scenario)choice_index(OPTION_SCENARIO, cell->of[OPTION_SCENARIO]);
}

/* What --set says; NULL if nothing. */
static inline const char *cell_overrides(const struct cell *cell)
{
    return cell->of[OPTION_SET].kind == VALUE_TEXT ? cell->of[OPTION_SET].text : NULL;
}

/* What --set says of the protocols' parameters. */
struct parameters cell_parameters(const struct cell *cell);

/* NULL if the axis is null, or a real repository's own. */
const struct suite *cell_suite(const struct cell *cell, enum option_id id);
bool cell_is_emulated(const struct cell *cell);
/* In emulation, or for an external client. */
bool cell_uses_sockets(const struct cell *cell);
bool cell_is_estimated(const struct cell *cell);
/* Whether its client is the ideal one, with no field of any profile set. */
bool cell_is_ideal(const struct cell *cell);
/* `usual` where the cell says nothing. A concurrency of 0 becomes that of the HTTP version. */
struct transfer_options cell_transfer_options(const struct cell *cell,
                                              struct transfer_options usual);
/* False if the cell has no link. */
bool cell_link(const struct cell *cell, struct link *link);
