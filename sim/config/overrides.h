/*
 * --set KEY=VALUE,...: each key is an axis, and together they make one, whose values
 * profiles_override takes. A key's value may be VALUE_DEFAULT, which leaves its profile's own.
 */
#pragma once

#include "sim/config/settings.h"

/* Checks the text, and keeps it in the settings. */
bool overrides_add(struct settings *settings, struct span text, struct error *err);
/* Gives the option its values: every combination of the keys' values, or those of --vary each. */
bool overrides_combine(struct settings *settings, struct error *err);
/* Under --vary each, the KEY=VALUE by which a later value of the option differs from the first. */
const char *overrides_knob(const struct settings *settings, size_t position);
/* The option's value where each key has its first choice, but for these. It lies in `arena`. */
struct value overrides_with(const struct settings *settings, const char *const *choices,
                            size_t count, struct arena *arena);
