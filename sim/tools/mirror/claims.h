/*
 * The files that other URLs have brought into a cache. A sync may share one that has the same
 * content, but may not change or remove it.
 */
#pragma once

#include "sim/tools/mirror/cache_state.h"

struct claim {
    const char *path; /* of its state file */
    struct cache_state state;
};

/* Start it as `{.folder = ...}`, which it borrows. */
struct claims {
    const char *folder;
    ARRAY(struct claim) others;
    ARRAY(struct claim) rest; /* this URL's own, and all that cannot be read */
    struct arena arena;
};

/*
 * Reads the states of all URLs. This one is in normal form. If one under another spelling
 * of it is there, `own_stem` becomes that state's path without its extension.
 */
bool claims_read(struct claims *claims, const char *url, const char **own_stem, struct error *err);
/* The state at a path of this URL's; `{0}` if there is none. The caller releases its store. */
struct cache_state claims_own_state(const struct claims *claims, const char *path);
/* Whether another URL has brought what the folder now holds under this URI. */
bool claims_cover(const struct claims *claims, const char *uri);
/* The path of a damaged state that does not start as `own_stem` does; NULL if there is none. */
const char *claims_unknown(const struct claims *claims, const char *own_stem);
/* Fails, and names the file and both URLs, if storing these files would disturb another URL's. */
bool claims_check(const struct claims *claims, const char *url, struct file_set files,
                  struct error *err);
/*
 * Takes from the other URLs all files that clash with these, or have their URIs. They go to
 * `taken`, as the caller's to replace or remove. Those URLs' next syncs start afresh.
 */
bool claims_take_over(struct claims *claims, struct file_set files, struct staging *taken,
                      struct error *err);
void claims_free(struct claims *claims);

/* Whether a folder holds a file with this very content. */
bool folder_holds(const char *folder, const struct file *file);
