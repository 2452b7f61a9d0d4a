/*
 * Puts objects that come without names or order back into a history. A manifest says where it
 * belongs and when it was issued, and names the rest by their hashes. A file is withdrawn once the
 * last manifest that listed it, or the last certificate that named it, no longer does.
 */
#pragma once

#include "corpus/real/import.h"

struct loose_objects;

/* They follow the importer's last state. It borrows the importer. */
struct loose_objects *loose_objects_new(struct importer *importer);
/* It takes NULL. */
void loose_objects_free(struct loose_objects *self);

/* The bytes go to a temporary file. */
bool loose_objects_add(struct loose_objects *self, struct span bytes, struct error *err);

struct loose_outcome {
    int64_t last_s;    /* of the newest manifest of any host */
    uint64_t absent;   /* files that a manifest lists, but that never came */
    uint64_t unplaced; /* objects that came, but that no current manifest led to */
};

/*
 * Adds a step for each second in which a manifest was issued, and gives the importer's last, or
 * NULL on failure. What happened up to `start_s` becomes the baseline. `outcome` starts as that of
 * the day before, or as `{0}`. Objects that are older than the state, or a day newer, are refused.
 */
const struct step *loose_objects_replay(struct loose_objects *self, int64_t start_s,
                                        struct loose_outcome *outcome, struct error *err);
