#include "base/buf.h"

#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>

#include "base/array.h"

enum { LEAST_CAPACITY = 128 }; /* most hold a URI or a small message, and so grow only once */

void buf_grow(struct buf *buf, size_t len)
{
    if (len >= SIZE_MAX - buf->len)
        memory_exhausted();
    array_reserve(buf->data != NULL, &buf->data, &buf->capacity,
                  MAX_OF(buf->len + len + 1, (size_t)LEAST_CAPACITY), 1);
}

void buf_add_repeated(struct buf *buf, char byte, size_t count)
{
    memset(buf_extend(buf, count), byte, count);
}

void buf_printf(struct buf *buf, const char *format, ...)
{
    char brief[256];
    va_list args;
    va_start(args, format);
    const int len = vsnprintf(brief, sizeof brief, format, args);
    va_end(args);
    if (len < 0)
        memory_exhausted();
    if ((size_t)len < sizeof brief) {
        buf_add(buf, span_of(brief, (size_t)len));
        return;
    }
    char *room = (char *)buf_extend(buf, (size_t)len);
    va_start(args, format);
    (void)vsnprintf(room, (size_t)len + 1, format, args);
    va_end(args);
}

void buf_drop_front(struct buf *buf, size_t len)
{
    if (len >= buf->len) {
        buf->len = 0;
    } else if (len > 0) {
        memmove(buf->data, buf->data + len, buf->len - len);
        buf->len -= len;
    }
}

const char *buf_text(struct buf *buf)
{
    if (buf->data == NULL)
        return "";
    buf->data[buf->len] = 0;
    return (const char *)buf->data;
}

void buf_free(struct buf *buf)
{
    free(buf->data);
    *buf = (struct buf){0};
}
