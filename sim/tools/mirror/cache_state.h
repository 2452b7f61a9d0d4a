/* The file in which `sync` keeps one source's store. docs/serving.md gives its format. */
#pragma once

#include "protocols/common/store.h"

struct cache_state {
    const char *url;     /* as it was given; NULL if the file is absent or damaged */
    struct store *store; /* likewise; the caller releases it */
    bool is_damaged;
};

bool cache_state_write(const char *path, const char *url, const struct store *store,
                       struct error *err);
/* Fails for a file that cannot be read, or that a later release wrote. The URL is in `arena`. */
bool cache_state_read(const char *path, struct arena *arena, struct cache_state *state,
                      struct error *err);
