/* --set KEY=VALUE,...: each key is an axis, and together they make one, whose values
 * profiles_override takes. */
#pragma once

#include "sim/config/settings.h"

/*
 * Checks the text, keeps it in the settings' `overrides`, and multiplies the option's values by it.
 */
bool overrides_add(struct settings *settings, struct span text, struct error *err);
