/* Recognises Routinator's own storage, which changes with its version, in order to refuse it. */
#pragma once

#include "base/error.h"
#include "base/span.h"

enum { ROUTINATOR_MAGIC_BYTES = 4 };

/* These fail, and say how to dump the cache, if the file is Routinator's. */
/* Given the first bytes of any file. */
bool routinator_refuse_archive(struct span start, struct error *err);
/* Given the path of a file that is named as a manifest, but is none. */
bool routinator_refuse_store(const char *path, struct error *err);
