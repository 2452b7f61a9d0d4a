/* Reads one state of a real repository: a cache folder, a tar of one, an RRDP snapshot, or a delta
 * to the state before. */
#pragma once

#include "corpus/survey.h"
#include "sim/workload/import/validator_cache.h"

enum source_form {
    SOURCE_FOLDER,
    SOURCE_ARCHIVE, /* a tar, gzipped or not */
    SOURCE_XML,
    /* These hold no state for source_read. */
    SOURCE_CCR,
    SOURCE_ZSTD,
    SOURCE_OTHER
};

/* By content, not by name. Fails if the path cannot be read, or is an archive of Routinator's. */
bool source_form_of(const char *path, enum source_form *form, struct error *err);

struct source {
    const struct step *step;
    struct survey survey; /* empty for a delta */
    struct omissions omissions;
};

/* Adds the state to the importer. Every error names the path. */
bool source_read(struct importer *importer, const char *path, struct source *source,
                 struct error *err);

/* Appends a sentence on what is irregular in it; nothing if all is in order. */
void source_add_warning(struct buf *out, const struct source *source);
