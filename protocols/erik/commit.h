/* The store that a real client's walk leaves. */
#pragma once

#include "protocols/erik/walk.h"

/* Once nothing is pending. `memory` gives the index, the conditions and the time. */
bool erik_commit_walk(struct erik_walk *walk, struct erik_memory memory, struct store **store,
                      struct error *err);
