/* The two kinds of protobuf field that iRPKI uses: varints, and bytes. Field numbers are below 16.
 */
#pragma once

#include "base/der.h"

/* These append to `out`. */
void protobuf_put_number(struct buf *out, unsigned field, uint64_t number);
void protobuf_put_bytes(struct buf *out, unsigned field, struct span bytes);
/* Starts a field whose content follows. Give the result to protobuf_close, innermost first. */
size_t protobuf_open(struct buf *out, unsigned field);
void protobuf_close(struct buf *out, size_t mark);

struct protobuf_field {
    unsigned number;
    uint64_t value;    /* of a varint */
    struct span bytes; /* of any other; borrowed */
};

/* Takes the first field off a message, if it is whole. */
enum der_extent protobuf_take(struct span *message, struct protobuf_field *field);
