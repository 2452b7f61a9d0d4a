/* A repository as files on disk, in the layout ROOT/HOST/MODULE/... */
#pragma once

#include "corpus/catalogue/corpus.h"

/* Writes objects, and stamps them and every folder under `root` with their mtimes. */
bool tree_write(const char *root, struct file_set objects, struct error *err);
/* Brings a written tree forward: writes and removes what changed, and stamps it again. */
bool tree_update(const char *root, const struct file_change *changes, size_t change_count,
                 struct error *err);
/* Makes a second tree of hard links to the files. tree_update changes one and leaves the other. */
bool tree_link(const char *root, const char *copy, struct error *err);
/* Gives every folder under `root` the constant mtime, and removes those that are empty. */
bool tree_stamp_folders(const char *root, struct error *err);
