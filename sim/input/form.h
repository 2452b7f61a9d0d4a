/* What kind of file a path is, and whether it is whole. */
#pragma once

#include "base/error.h"

enum source_form {
    SOURCE_FOLDER,
    SOURCE_ARCHIVE, /* a tar, plain or compressed by gzip or xz */
    SOURCE_ZSTD,    /* which is taken for a tar */
    SOURCE_XML,
    /* These two hold no state of a repository. */
    SOURCE_CCR,
    SOURCE_OTHER
};

/* By content, not by name. Fails if the path cannot be read, or is an archive of Routinator's. */
bool source_form_of(const char *path, enum source_form *form, struct error *err);

/* Checks a gzipped file against its checksums, which libarchive does not do. */
bool source_check_whole(const char *path, struct error *err);
/*
 * Damage shows in a file's content before it does in gzip's checksum, and would be blamed on the
 * repository. After a failure to read one, this puts any damage before the error. It gives false.
 */
bool source_blame_damage(const char *path, struct error *err);
