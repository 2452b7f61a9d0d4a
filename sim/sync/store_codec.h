/* A store as DER, to keep it on disk or to pass it between processes. It has no mtimes there. */
#pragma once

#include "base/der.h"
#include "protocols/common/store.h"

void store_encode(struct buf *out, const struct store *store);
/* Reads all that is left of `in`. The caller releases the store. */
bool store_decode(struct der *in, struct store **store, struct error *err);

/* A store of these files, each with the mtime that rsync would give it (RFC 9589). */
bool store_with_mtimes(const struct corpus *corpus, struct file_set files, struct store **store,
                       struct error *err);
