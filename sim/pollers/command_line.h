/* The user's command, with its placeholders filled in. */
#pragma once

#include "sim/config/command.h"

/*
 * Gives the words and then NULL, in the arena. `paths` has the text of each placeholder but the
 * URLs and {tal}. A word with a URL comes once for each host or module that `step` has, and one
 * with {tal} once for each trust anchor.
 */
const char **command_line_fill(const struct settings *settings,
                               const char *const paths[PLACEHOLDER_COUNT],
                               const struct corpus *corpus, const struct step *step,
                               struct arena *arena);
