/* Picks a repository's files out of a validator's cache, an rsync mirror, or a tar of either. */
#pragma once

#include "corpus/real/import.h"
#include "sim/input/members.h"

/* What was left out. */
struct omissions {
    uint64_t strays;       /* links, devices, trust anchors, and files that are not objects */
    uint64_t copies;       /* of an object that is kept elsewhere too */
    uint64_t older_copies; /* of an object that is newer elsewhere */
};

/* Adds each object once to the importer's state in progress, and counts the rest. */
bool validator_cache_read(struct importer *importer, const char *path, enum source_form form,
                          struct omissions *omissions, struct error *err);
