/* What both ends know of compression dictionaries (RFC 9842). */
#pragma once

#include "base/digest.h"
#include "base/map.h"
#include "corpus/catalogue/file_set.h"

/* Each end holds a dictionary whole while it codes a body, so neither uses a larger one. */
enum { DICTIONARY_MAX_BYTES = 16 << 20 };

/* Content that a client holds, and expects a response to resemble. `{0}` is none. */
struct dictionary {
    bool exists;
    struct digest hash;
    struct span bytes; /* borrowed; empty if they are in the client's vault */
    /*
     * Beyond RFC 9842: by hash, a `struct span` for each file that this one leads to. The server
     * may use one of them in its place. Borrowed; NULL if none.
     */
    const struct map *listed;
};

/* These two give none for content that is absent, empty or too large. */
struct dictionary dictionary_of_bytes(struct span bytes);
struct dictionary dictionary_of_file(const struct file *file);

/* The value of Available-Dictionary: a hash in base64, between colons. */
struct dictionary_field {
    char text[sizeof "::" + (size_t)(DIGEST_BYTES + 2) / 3 * 4];
};

struct dictionary_field dictionary_field_of(const struct digest *hash);
/* False unless `text` is such a value. */
bool dictionary_field_parse(struct span text, struct digest *hash);
