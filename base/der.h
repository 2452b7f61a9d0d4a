/*
 * ASN.1: a DER writer, and a reader that also takes the BER that real repositories hold
 * (indefinite and padded lengths, strings in pieces). Tags are single octets.
 */
#pragma once

#include "base/buf.h"
#include "base/digest.h"

enum der_tag {
    DER_BOOLEAN = 0x01,
    DER_INTEGER = 0x02,
    DER_BITS = 0x03,
    DER_OCTETS = 0x04,
    DER_NULL = 0x05,
    DER_OID = 0x06,
    DER_PRINTABLE = 0x13,
    DER_IA5 = 0x16,
    DER_UTC_TIME = 0x17,
    DER_GENERALIZED_TIME = 0x18,
    DER_SEQUENCE = 0x30,
    DER_SET = 0x31,
    DER_IMPLICIT_0 = 0x80,
    DER_URI = 0x86, /* a GeneralName's uniformResourceIdentifier */
    DER_EXPLICIT_0 = 0xa0,
    DER_EXPLICIT_1 = 0xa1,
    DER_EXPLICIT_3 = 0xa3,
};

/* --- Writing: every function appends to `out`. --- */

/* Starts an element whose content follows. Give the result to der_close, innermost first. */
static inline size_t der_open(struct buf *out, enum der_tag tag)
{
    uint8_t *header = buf_extend(out, 2);
    header[0] = (uint8_t)tag;
    header[1] = 0;
    return out->len;
}

void der_close(struct buf *out, size_t mark);

/* Up to six elements that end together; `{0}` is none. */
struct der_nest {
    size_t marks[6];
    size_t depth;
};

static inline void der_nest_open(struct buf *out, struct der_nest *nest, enum der_tag tag)
{
    nest->marks[nest->depth++] = der_open(out, tag);
}

static inline void der_nest_close(struct buf *out, struct der_nest *nest)
{
    while (nest->depth > 0)
        der_close(out, nest->marks[--nest->depth]);
}

/* Starts an element of a known length. Unlike der_close, it never moves a long content. */
void der_put_header(struct buf *out, enum der_tag tag, size_t len);
void der_put(struct buf *out, enum der_tag tag, struct span content);
void der_put_uint(struct buf *out, uint64_t value);
/* A non-negative INTEGER from big-endian bytes of any length. */
void der_put_big_uint(struct buf *out, struct span magnitude);
/* A BIT STRING of the first `bit_count` bits. */
void der_put_bits(struct buf *out, const uint8_t *bytes, size_t bit_count);
void der_put_generalized_time(struct buf *out, int64_t time_s);
/* UTCTime until 2049 and GeneralizedTime after, as RFC 5280 asks. */
void der_put_x509_time(struct buf *out, int64_t time_s);

/* --- Reading: results borrow from the input. --- */

/*
 * Shared by a reader and those entered from it. Once `malformed` is set, every read gives
 * nothing, so a parser checks once, when it is done.
 */
struct der_status {
    bool malformed;
    bool is_too_deep;
    bool saw_ber;
};

struct der {
    struct span rest;
    struct der_status *status;
};

bool der_has_more(const struct der *in);
bool der_next_is(const struct der *in, enum der_tag tag);
void der_require(const struct der *in, bool condition);
void der_require_end(const struct der *in);

/* Each of these consumes one element, and sets `malformed` if it is not as asked. */
struct span der_take(struct der *in, enum der_tag tag);
struct der der_enter(struct der *in, enum der_tag tag);
/* Any element; returns it whole. */
struct span der_skip(struct der *in);
uint64_t der_take_uint(struct der *in);
/* A non-negative INTEGER, right-aligned in `len` big-endian bytes. */
void der_take_big_uint(struct der *in, uint8_t *magnitude, size_t len);
/* An OCTET STRING of exactly `len` bytes. */
void der_take_octets(struct der *in, uint8_t *bytes, size_t len);
/* An OCTET STRING that may come in pieces, which are then joined in `scratch`. */
struct span der_take_pieces(struct der *in, struct buf *scratch);
/* A BIT STRING of whole octets. */
struct span der_take_bits(struct der *in);
/* Either kind of time. */
int64_t der_take_time(struct der *in);

enum der_extent { DER_WHOLE, DER_CUT_SHORT, DER_BROKEN, DER_TOO_DEEP };
#define DER_TOO_DEEP_MESSAGE "BER nests deeper than the limit of 32 levels"

/* Finds where the element that `bytes` starts with ends, for splitting a stream of them. */
enum der_extent der_measure(struct span bytes, size_t *len);
