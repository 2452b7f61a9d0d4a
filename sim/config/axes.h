/*
 * What kind of cell some axes make, which decides the options that apply to it. Each function takes
 * a value for every option.
 */
#pragma once

#include "sim/record/sheet.h"

/* A link, or any part of one. */
bool axes_name_link(const struct value *cell);
bool axes_are_timeline(const struct value *cell);
bool axes_have_no_mix(const struct value *cell);
bool axes_have_one_protocol(const struct value *cell);
bool axes_are_emulated(const struct value *cell);
/* A client of the user's own runs, under `measure`. */
bool axes_are_external(const struct value *cell);
bool axes_are_simulated(const struct value *cell);
bool axes_are_migrating(const struct value *cell);
bool axes_are_shaped(const struct value *cell);
bool axes_are_real(const struct value *cell);
bool axes_are_generated(const struct value *cell);
bool axes_are_measured_shape(const struct value *cell);
bool axes_are_plain_shape(const struct value *cell);
bool axes_have_many_cas(const struct value *cell);
bool axes_are_churn(const struct value *cell);
bool axes_are_one_roa(const struct value *cell);
bool axes_change_roas(const struct value *cell);
bool axes_are_rollover(const struct value *cell);
bool axes_change_suites(const struct value *cell);
bool axes_change_uniformly(const struct value *cell);
bool axes_have_kinds_of_change(const struct value *cell);
bool axes_are_repeatable(const struct value *cell);
bool axes_have_target(const struct value *cell);
bool axes_are_replay(const struct value *cell);
