/* One cell of an experiment: a value for each axis that applies to it. */
#pragma once

#include "corpus/ca/placement.h"
#include "corpus/shape/shape.h"
#include "netem/testbed/network.h"
#include "protocols/protocol.h"
#include "sim/config/scenario_names.h"
#include "sim/config/settings.h"

/* With 70 B for each, this many keep a manifest within the limit for one object. */
enum { MAX_ROAS_PER_CA = 900000 };

enum signing { SIGN_FILLER, SIGN_REAL, SIGN_ANCHOR };
enum aggregation { AGGREGATE_NONE, AGGREGATE_BY_AS };
enum fidelity { FIDELITY_BYTES, FIDELITY_SIZES };
enum mode { MODE_SIMULATED, MODE_EMULATED };

/*
 * It has a member for each axis in options.def, such as `relay_lag_s`. Where an axis is not given,
 * or does not apply, `has.relay_lag_s` is false, and the member is 0 or NULL. The suite is NULL for
 * a real repository's own too, and a cell that has a mix has no protocol until cell_protocol_parts
 * takes it apart. It borrows from its settings. Change an axis only with cell_set.
 */
/* NOLINTNEXTLINE(clang-analyzer-optin.performance.Padding): the members follow the rows */
struct cell {
#define AXIS(id, type, member, ...) type member;
#define SETTING(...)
#include "sim/record/options.def"
    struct {
#define AXIS(id, type, member, ...) bool member;
#define SETTING(...)
#include "sim/record/options.def"
    } has;
    bool is_external;      /* a client of the user's own runs, under `measure` */
    const char *knob;      /* how it differs from the baseline; NULL under --vary product */
    const char *on_top_of; /* in a search, the knobs that were kept before that one; or NULL */
    const struct settings *settings;
    struct value written[AXIS_COUNT]; /* as in a record, for code that treats all axes alike */
};

/* `value` is one that the option takes, as settings hold it, or null. */
void cell_set(struct cell *cell, enum option_id id, struct value value);

/* A record that holds a cell's axes. */
struct record cell_record(const struct cell *cell);
/* Appends bytes that two cells share exactly if they agree in every axis up to `stage`. */
void cell_add_key(struct buf *out, const struct cell *cell, enum stage stage);

static inline bool cell_is_timeline(const struct cell *cell)
{
    return cell->scenario == SCENARIO_TIMELINE;
}

static inline bool cell_is_emulated(const struct cell *cell)
{
    return cell->mode == MODE_EMULATED;
}

static inline bool cell_uses_sockets(const struct cell *cell)
{
    return cell_is_emulated(cell) || cell->is_external;
}

static inline bool cell_is_estimated(const struct cell *cell)
{
    return cell->fidelity == FIDELITY_SIZES;
}

/* How many times as fast as real time a load runs. */
static inline double cell_speed(const struct cell *cell)
{
    return value_number(settings_value(cell->settings, OPTION_SPEED));
}

/* Whether --from gives several states. */
static inline bool cell_has_real_history(const struct cell *cell)
{
    return input_plan_states(&cell->settings->states) > 1;
}

/* Whether it is a timeline whose ROAs all change at one rate. */
bool cell_changes_uniformly(const struct cell *cell);
/* Whether its client is the ideal one, with no field of any profile set. */
bool cell_is_ideal(const struct cell *cell);

/* Whether its objects are of a design that no standard allows, such as the Null Scheme. */
bool cell_has_proposed_objects(const struct cell *cell);
/* What --set says of the protocols' parameters. */
struct parameters cell_parameters(const struct cell *cell);
/* `usual` where the cell says nothing. A concurrency of 0 becomes that of the HTTP version. */
struct transfer_options cell_transfer_options(const struct cell *cell,
                                              struct transfer_options usual);
/* Whether the user gave a link, or any part of one. */
bool cell_names_link(const struct cell *cell);
/* A timeline always has one, as it cannot do without time. */
bool cell_has_link(const struct cell *cell);
/* False if the cell has no link. */
bool cell_link(const struct cell *cell, struct link *link);
