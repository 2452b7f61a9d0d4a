/* Takes files the way that `--from` does: import, projection, and then changes. */
#pragma once

#include "corpus/real/import.h"

/*
 * `add_files` gives `input` to an importer, and may fail. The input's length picks the placement.
 * Aborts if an object is not the same when it is made again, or no longer parses once rewritten.
 */
void project_input(struct span input,
                   bool (*add_files)(struct importer *, struct span input, struct error *));
