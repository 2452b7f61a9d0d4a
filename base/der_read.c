#include "base/der.h"

#include <endian.h>

#include "base/utc.h"

enum { CONSTRUCTED_BIT = 0x20, MAX_LENGTH_OCTETS = 4, MAX_INDEFINITE_NESTING = 32 };

struct der_header {
    uint8_t tag;
    size_t len; /* of the header itself */
    size_t content_len;
    bool indefinite;
    bool padded;
};

static enum der_extent read_header(struct span bytes, struct der_header *header)
{
    if (bytes.len < 2)
        return DER_CUT_SHORT;
    *header = (struct der_header){.tag = bytes.data[0], .len = 2};
    const uint8_t first = bytes.data[1];
    if ((header->tag & 0x1f) == 0x1f)
        return DER_BROKEN;
    if (first < 0x80) {
        header->content_len = first;
        return DER_WHOLE;
    }
    if (first == 0x80) {
        header->indefinite = true;
        return header->tag & CONSTRUCTED_BIT ? DER_WHOLE : DER_BROKEN;
    }
    const size_t length_octets = first & 0x7FU;
    if (length_octets > MAX_LENGTH_OCTETS)
        return DER_BROKEN;
    header->len += length_octets;
    if (bytes.len < header->len)
        return DER_CUT_SHORT;
    for (size_t i = 2; i < header->len; i++)
        header->content_len = header->content_len << 8 | bytes.data[i];
    header->padded = bytes.data[2] == 0 || header->content_len < 0x80;
    return DER_WHOLE;
}

enum der_extent der_measure(struct span bytes, size_t *len)
{
    struct span rest = bytes;
    size_t open_elements = 0;
    do {
        struct der_header header;
        const enum der_extent extent = read_header(rest, &header);
        if (extent != DER_WHOLE)
            return extent;
        span_take(&rest, header.len);
        if (header.indefinite) {
            if (++open_elements > MAX_INDEFINITE_NESTING)
                return DER_TOO_DEEP;
        } else if (header.tag == 0) {
            if (open_elements == 0 || header.len != 2 || header.content_len != 0)
                return DER_BROKEN;
            open_elements--;
        } else if (span_take(&rest, header.content_len).len < header.content_len) {
            return DER_CUT_SHORT;
        }
    } while (open_elements > 0);
    *len = bytes.len - rest.len;
    return DER_WHOLE;
}

bool der_has_more(const struct der *in)
{
    return !in->status->malformed && in->rest.len > 0;
}

bool der_next_is(const struct der *in, enum der_tag tag)
{
    return der_has_more(in) && in->rest.data[0] == tag;
}

void der_require(const struct der *in, bool condition)
{
    if (!condition)
        in->status->malformed = true;
}

void der_require_end(const struct der *in)
{
    der_require(in, in->rest.len == 0);
}

static struct span take_element(struct der *in, struct span *content)
{
    struct der_header header;
    size_t len = 0;
    *content = (struct span){0};
    if (!der_has_more(in) || der_measure(in->rest, &len) != DER_WHOLE ||
        read_header(in->rest, &header) != DER_WHOLE) {
        in->status->is_too_deep |= der_has_more(in) && der_measure(in->rest, &len) == DER_TOO_DEEP;
        in->status->malformed = true;
        return (struct span){0};
    }
    in->status->saw_ber |= header.indefinite || header.padded;
    *content = span_of(in->rest.data + header.len, len - header.len - (header.indefinite ? 2 : 0));
    return span_take(&in->rest, len);
}

struct span der_skip(struct der *in)
{
    struct span content;
    return take_element(in, &content);
}

struct span der_take(struct der *in, enum der_tag tag)
{
    struct span content;
    der_require(in, der_next_is(in, tag));
    take_element(in, &content);
    return content;
}

struct der der_enter(struct der *in, enum der_tag tag)
{
    return (struct der){der_take(in, tag), in->status};
}

void der_take_big_uint(struct der *in, uint8_t *magnitude, size_t len)
{
    struct span content = der_take(in, DER_INTEGER);
    der_require(in, content.len > 0 && content.data[0] < 0x80);
    in->status->saw_ber |= content.len > 1 && content.data[0] == 0 && content.data[1] < 0x80;
    while (content.len > 0 && content.data[0] == 0)
        span_take(&content, 1);
    der_require(in, content.len <= len);
    memset(magnitude, 0, len);
    if (content.len > 0 && content.len <= len)
        memcpy(magnitude + len - content.len, content.data, content.len);
}

uint64_t der_take_uint(struct der *in)
{
    uint64_t magnitude = 0;
    der_take_big_uint(in, (uint8_t *)&magnitude, sizeof magnitude);
    return be64toh(magnitude);
}

void der_take_octets(struct der *in, uint8_t *bytes, size_t len)
{
    const struct span content = der_take(in, DER_OCTETS);
    der_require(in, content.len == len);
    if (content.len == len && len > 0)
        memcpy(bytes, content.data, len);
    else
        memset(bytes, 0, len);
}

struct span der_take_pieces(struct der *in, struct buf *scratch)
{
    if (der_next_is(in, DER_OCTETS))
        return der_take(in, DER_OCTETS);
    struct der pieces = der_enter(in, DER_OCTETS | CONSTRUCTED_BIT);
    in->status->saw_ber = true;
    buf_clear(scratch);
    while (der_has_more(&pieces))
        buf_add(scratch, der_take(&pieces, DER_OCTETS));
    return buf_span(scratch);
}

struct span der_take_bits(struct der *in)
{
    struct span content = der_take(in, DER_BITS);
    der_require(in, content.len > 0 && content.data[0] == 0);
    span_take(&content, 1);
    return content;
}

int64_t der_take_time(struct der *in)
{
    const bool is_short = der_next_is(in, DER_UTC_TIME);
    const struct span text = der_take(in, is_short ? DER_UTC_TIME : DER_GENERALIZED_TIME);
    int64_t time_s = 0;
    der_require(in, text.len == (is_short ? 13 : 15) && utc_parse_compact(text, &time_s));
    return time_s;
}
