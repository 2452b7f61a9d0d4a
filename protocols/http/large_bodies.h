/*
 * Large encoded bodies, kept in a temporary file. Each is encoded once, at the pace of its fastest
 * reader, so nobody waits for the whole of it. Any thread may use it.
 */
#pragma once

#include "base/stream.h"

struct large_bodies;

struct large_bodies *large_bodies_new(void);
/* Closes the encoders that have not finished, so their publishers must still exist. NULL is
 * allowed. */
void large_bodies_free(struct large_bodies *bodies);

/* A stream of the body with this key; NULL if there is none. */
struct stream *large_bodies_open(struct large_bodies *bodies, struct span key);
/* Takes `encoder` over as the source of a new body, and gives a stream of it. NULL on failure. */
struct stream *large_bodies_add(struct large_bodies *bodies, struct span key,
                                struct stream *encoder, struct error *err);
/* Forgets those that nobody reads, the longest unused first, until the rest have at most this size.
 */
void large_bodies_trim(struct large_bodies *bodies, uint64_t most_bytes);
