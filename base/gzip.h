/* gzip, as zlib makes it at level 6. The output does not depend on how the input is cut up. */
#pragma once

#include "base/stream.h"

/* A stream of `plain`, compressed. It takes `plain` over. */
struct stream *gzip_stream(struct stream *plain);

/* By how much the gzip of `context` grows when `more` follows it. It compresses each only once. */
uint64_t gzip_added_bytes(struct span context, struct span more);

bool gzip_has_magic(struct span start);

/*
 * Decompresses one or more gzip members into a sink, as they arrive, within expansion.h's limits.
 */
struct gunzip;

struct gunzip *gunzip_new(struct sink sink);
bool gunzip_feed(struct gunzip *gunzip, struct span compressed, struct error *err);
/* Fails if the input stopped in the middle of a member. */
bool gunzip_finish(const struct gunzip *gunzip, struct error *err);
void gunzip_free(struct gunzip *gunzip);
