/* The file in which `sync` keeps one source's store. docs/serving.md gives its format. */
#pragma once

#include "protocols/common/store.h"

bool cache_state_write(const char *path, const char *url, const struct store *store,
                       struct error *err);
/* Gives NULL for a file that is absent. The caller releases the store. */
bool cache_state_read(const char *path, struct store **store, struct error *err);
