/* The files in a folder, or in a tar of one, through one interface. Nothing is unpacked to disk. */
#pragma once

#include "base/buf.h"
#include "sim/input/form.h"

/* Good only during the call that it is passed to. */
struct member {
    /* From the top, without empty or "." segments. Empty unless it is a regular file, or a hard
     * link to one, whose name stays below the top. */
    const char *name;
    const char *same_as; /* for a hard link in a tar, the member that has its bytes; else NULL */
    const char *path;    /* where it can be read again; NULL in a tar */
    int64_t size;
    struct member_walk *walk;
};

struct member_visitor {
    bool (*visit)(void *context, const struct member *member, struct error *err);
    void *context;
};

/* Visits all but folders. `form` is one of the first three. */
bool members_walk(const char *path, enum source_form form, struct member_visitor visitor,
                  struct error *err);
/* At most once for each visit, which `bytes` lasts for. It keeps to the limit for one object. */
bool member_read(const struct member *member, struct span *bytes, struct error *err);
/* In place of that: the first `len` bytes, or all if there are fewer. */
bool member_peek(const struct member *member, size_t len, struct span *bytes, struct error *err);
