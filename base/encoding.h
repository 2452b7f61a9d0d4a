/* Hexadecimal and base64. Functions that take a buffer append to it. */
#pragma once

#include "base/buf.h"

void hex_encode(struct buf *out, struct span bytes);
/* The same into room for two digits a byte. */
void hex_put(uint8_t *text, struct span bytes);
/* Either letter case. False unless `text` gives exactly `len` bytes. */
bool hex_decode(struct span text, uint8_t *bytes, size_t len);

enum { UUID_RAW_BYTES = 16 };
/* The first so many bytes, in the groups of a UUID. */
void uuid_encode(struct buf *out, struct span bytes);

void base64_encode(struct buf *out, struct span bytes);
/* Ignores white space. False if the text is not base64; `out` may then hold a part. */
bool base64_decode(struct buf *out, struct span text);

/* The URL-safe alphabet, without padding. */
void base64url_encode(struct buf *out, struct span bytes);
/* False unless `text` is the one encoding of exactly `len` bytes. */
bool base64url_decode(struct span text, uint8_t *bytes, size_t len);

static inline uint64_t base64_length(uint64_t bytes)
{
    return (bytes + 2) / 3 * 4;
}

/* How many breaks part that text into lines of so many characters; none for lines of 0. */
static inline uint64_t base64_line_breaks(uint64_t bytes, uint32_t line_chars)
{
    return bytes > 0 && line_chars > 0 ? (base64_length(bytes) - 1) / line_chars : 0;
}
/* How many of the bytes at its start are among the 64 digits. */
size_t base64_count_digits(struct span text);
