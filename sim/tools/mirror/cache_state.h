/*
 * The file in which `sync` keeps one source's store: .rpkisim-ID.state, where ID is the XXH3 hash
 * of the URL in normal form. It is one DER sequence: the text "rpkisim sync state", the format's
 * version (1), the URL, the protocol's notes, and then the URI, SHA-256 and size of each file. The
 * SHA-256 of that sequence follows it, except in states of release 0.1.0.
 */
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
