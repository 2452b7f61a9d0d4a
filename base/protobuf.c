#include "base/protobuf.h"

enum { WIRE_VARINT = 0, WIRE_BYTES = 2, MORE = 0x80, MOST_VARINT_BYTES = 10 };

static size_t write_varint(uint8_t *bytes, uint64_t number)
{
    size_t len = 0;
    for (; number >= MORE; number >>= 7)
        bytes[len++] = (uint8_t)(number | MORE);
    bytes[len] = (uint8_t)number;
    return len + 1;
}

static void put_head(struct buf *out, unsigned field, unsigned wire_type, uint64_t number)
{
    uint8_t *head = buf_extend(out, 1 + MOST_VARINT_BYTES);
    head[0] = (uint8_t)(field << 3 | wire_type);
    out->len -= MOST_VARINT_BYTES - write_varint(head + 1, number);
}

void protobuf_put_number(struct buf *out, unsigned field, uint64_t number)
{
    put_head(out, field, WIRE_VARINT, number);
}

void protobuf_put_bytes(struct buf *out, unsigned field, struct span bytes)
{
    put_head(out, field, WIRE_BYTES, bytes.len);
    buf_add(out, bytes);
}

size_t protobuf_open(struct buf *out, unsigned field)
{
    put_head(out, field, WIRE_BYTES, 0);
    return out->len;
}

void protobuf_close(struct buf *out, size_t mark)
{
    const size_t len = out->len - mark;
    if (len < MORE) {
        out->data[mark - 1] = (uint8_t)len;
        return;
    }
    uint8_t varint[MOST_VARINT_BYTES];
    const size_t varint_len = write_varint(varint, len);
    buf_extend(out, varint_len - 1);
    if (!out->is_blank)
        memmove(out->data + mark - 1 + varint_len, out->data + mark, len);
    memcpy(out->data + mark - 1, varint, varint_len);
}

static enum der_extent take_varint(struct span *rest, uint64_t *number)
{
    *number = 0;
    for (unsigned i = 0; i < MOST_VARINT_BYTES; i++) {
        if (rest->len == 0)
            return DER_CUT_SHORT;
        const uint8_t byte = span_take(rest, 1).data[0];
        *number |= (uint64_t)(byte & ~MORE) << 7 * i;
        if (byte < MORE)
            return DER_WHOLE;
    }
    return DER_BROKEN;
}

enum der_extent protobuf_take(struct span *message, struct protobuf_field *field)
{
    struct span rest = *message;
    if (rest.len == 0)
        return DER_CUT_SHORT;
    const uint8_t tag = span_take(&rest, 1).data[0];
    const unsigned wire_type = tag & 7;
    *field = (struct protobuf_field){.number = tag >> 3};
    if (tag >= MORE || field->number == 0 || (wire_type != WIRE_VARINT && wire_type != WIRE_BYTES))
        return DER_BROKEN;
    uint64_t number = 0;
    const enum der_extent extent = take_varint(&rest, &number);
    if (extent != DER_WHOLE)
        return extent;
    if (wire_type == WIRE_VARINT)
        field->value = number;
    else if (number <= rest.len)
        field->bytes = span_take(&rest, number);
    else
        return DER_CUT_SHORT;
    *message = rest;
    return DER_WHOLE;
}
