/*
 * The folder that a user's server serves. A list in it names each file before that is made, so even
 * after a kill it is known which files are the program's own. No other is ever removed.
 */
#pragma once

#include "base/arena.h"
#include "base/buf.h"
#include "base/error.h"
#include "base/map.h"

/* Each folder in this one is a version of one tree, so a name that is claimed holds in all. */
#define LOAD_VERSIONS "versions"
/* All that is in this one is the clients' own, without a claim. */
#define LOAD_SCRATCH ".rpkisim-clients"

/* It is for one thread at a time, but any may read `root`. Names are relative to that. */
struct load_folder {
    const char *root; /* absolute; NULL unless it is open */
    int list_fd;
    struct map own;
    struct arena arena;
};

/*
 * Makes and locks it, and removes what an earlier run left. If it holds anything else, this fails
 * and changes nothing. It is closed whatever the outcome.
 */
bool load_folder_open(struct load_folder *folder, const char *path, struct error *err);
/* Removes all of its own. */
bool load_folder_close(struct load_folder *folder, struct error *err);

/* Comes before a file, or any folder above it, is made. */
bool load_folder_claim(struct load_folder *folder, const char *name, struct error *err);
/* Removes what is its own of a file or folder, and the folders that this leaves empty. */
bool load_folder_remove(struct load_folder *folder, const char *name, struct error *err);
/* Overwrites `path` with where a name is, and gives that. */
const char *load_folder_path(const struct load_folder *folder, const char *name, struct buf *path);
