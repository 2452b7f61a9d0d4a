#include "base/der.h"

#include <endian.h>

#include "base/utc.h"

/* How many octets follow the first in a length. */
static size_t further_octets(size_t len)
{
    size_t octets = 0;
    for (size_t rest = len; len >= 0x80 && rest > 0; rest >>= 8)
        octets++;
    return octets;
}

static void write_length(uint8_t *at, size_t len, size_t octets)
{
    at[0] = (uint8_t)(octets > 0 ? 0x80 | octets : len);
    for (size_t i = 1; i <= octets; i++)
        at[i] = (uint8_t)(len >> (8 * (octets - i)));
}

void der_close(struct buf *out, size_t mark)
{
    const size_t len = out->len - mark;
    const size_t octets = further_octets(len);
    buf_extend(out, octets);
    if (octets > 0 && !out->is_blank)
        memmove(out->data + mark + octets, out->data + mark, len);
    write_length(out->data + mark - 1, len, octets);
}

void der_put_header(struct buf *out, enum der_tag tag, size_t len)
{
    const size_t octets = further_octets(len);
    uint8_t *header = buf_extend(out, 2 + octets);
    header[0] = (uint8_t)tag;
    write_length(header + 1, len, octets);
}

void der_put(struct buf *out, enum der_tag tag, struct span content)
{
    der_put_header(out, tag, content.len);
    buf_add(out, content);
}

void der_put_uint(struct buf *out, uint64_t value)
{
    const uint64_t magnitude = htobe64(value);
    der_put_big_uint(out, span_of(&magnitude, sizeof magnitude));
}

void der_put_big_uint(struct buf *out, struct span magnitude)
{
    while (magnitude.len > 0 && magnitude.data[0] == 0)
        span_take(&magnitude, 1);
    const size_t mark = der_open(out, DER_INTEGER);
    if (magnitude.len == 0 || magnitude.data[0] >= 0x80)
        buf_add_byte(out, 0);
    buf_add(out, magnitude);
    der_close(out, mark);
}

void der_put_bits(struct buf *out, const uint8_t *bytes, size_t bit_count)
{
    const unsigned unused_bits = (unsigned)((8 - bit_count % 8) % 8);
    const size_t mark = der_open(out, DER_BITS);
    buf_add_byte(out, (uint8_t)unused_bits);
    buf_add(out, span_of(bytes, bit_count / 8));
    if (unused_bits > 0)
        buf_add_byte(out, (uint8_t)(bytes[bit_count / 8] & (0xFFU << unused_bits)));
    der_close(out, mark);
}

void der_put_generalized_time(struct buf *out, int64_t time_s)
{
    der_put(out, DER_GENERALIZED_TIME, span_of_text(utc_compact(time_s).text));
}

void der_put_x509_time(struct buf *out, int64_t time_s)
{
    const int64_t year_1950_s = -631152000;
    const int64_t year_2050_s = 2524608000;
    if (time_s >= year_1950_s && time_s < year_2050_s)
        der_put(out, DER_UTC_TIME, span_of_text(utc_compact(time_s).text + 2));
    else
        der_put_generalized_time(out, time_s);
}
