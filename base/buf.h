/* A growable byte buffer that owns its memory; `{0}` is an empty one. */
#pragma once

#include "base/error.h"
#include "base/memory.h"
#include "base/span.h"

struct buf {
    uint8_t *data;
    size_t len;
    size_t capacity;
    bool is_blank; /* only its length is wanted, so writers may leave its bytes unset */
};

/* Makes room for `len` more bytes, and a spare one for buf_text's terminator. */
void buf_grow(struct buf *buf, size_t len);

/* Lengthens the buffer by `len` bytes for the caller to fill. */
static inline uint8_t *buf_extend(struct buf *buf, size_t len)
{
    if (len >= buf->capacity - buf->len)
        buf_grow(buf, len);
    /* Analysers cannot see that a buffer with room has memory. */
    if (buf->data == NULL)
        __builtin_unreachable();
    uint8_t *start = buf->data + buf->len;
    buf->len += len;
    return start;
}

static inline void buf_add(struct buf *buf, struct span bytes)
{
    uint8_t *room = buf_extend(buf, bytes.len);
    if (bytes.len > 0 && !buf->is_blank)
        memcpy(room, bytes.data, bytes.len);
}

static inline void buf_add_byte(struct buf *buf, uint8_t byte)
{
    *buf_extend(buf, 1) = byte;
}

static inline void buf_add_text(struct buf *buf, const char *text)
{
    buf_add(buf, span_of_text(text));
}

void buf_add_repeated(struct buf *buf, char byte, size_t count);
void buf_printf(struct buf *buf, const char *format, ...) PRINTF_LIKE(2, 3);
void buf_drop_front(struct buf *buf, size_t len);

/* The content as a C string, valid until the next change. */
const char *buf_text(struct buf *buf);
void buf_free(struct buf *buf);

static inline struct span buf_span(const struct buf *buf)
{
    return span_of(buf->data, buf->len);
}

/* Empties the buffer, and keeps its memory. */
static inline void buf_clear(struct buf *buf)
{
    buf->len = 0;
}
