/*
 * Zstandard at level 3, as HTTP's codings `zstd` (RFC 9659) and `dcz` (RFC 9842) have it. The
 * output does not depend on how the input is cut up.
 */
#pragma once

#include "base/digest.h"
#include "base/stream.h"

/* RFC 9842, section 5: `dcz` starts with 8 fixed bytes, and then its dictionary's SHA-256. */
enum { DCZ_HEADER_BYTES = 8 + DIGEST_BYTES };

/*
 * A stream of `plain`, compressed; it fails unless that has `size` bytes. It takes `plain` over.
 */
struct stream *zstd_stream(struct stream *plain, uint64_t size);
/* The same as `dcz`, against a dictionary with this hash. It takes the dictionary over too. */
struct stream *dcz_stream(struct stream *plain, uint64_t size, struct buf *dictionary,
                          const struct digest *hash);

/* How far back this level looks in a long stream, without a dictionary. */
enum { ZSTD_WINDOW_BYTES = 2 << 20 };

/* A stream that is flushed after each piece, and of which only the size is wanted. */
struct zstd_meter;

struct zstd_meter *zstd_meter_new(void);
/* The bytes that this piece adds. */
uint64_t zstd_meter_add(struct zstd_meter *meter, struct span plain);
/* NULL is allowed. */
void zstd_meter_free(struct zstd_meter *meter);

/* Decompresses frames into a sink, as they arrive. It refuses a window that the RFCs forbid, and
 * keeps to expansion.h's limits. */
struct unzstd;

struct unzstd *unzstd_new(struct sink sink);
/* For `dcz`, whose header must name this hash. It borrows the dictionary. */
struct unzstd *unzstd_new_dcz(struct sink sink, struct span dictionary, const struct digest *hash);
bool unzstd_feed(struct unzstd *unzstd, struct span compressed, struct error *err);
/* Fails if the input stopped before the end of a frame. */
bool unzstd_finish(const struct unzstd *unzstd, struct error *err);
void unzstd_free(struct unzstd *unzstd);
