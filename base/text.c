#include "base/text.h"

#include <inttypes.h>
#include <stdio.h>
#include <utf8proc.h>

#include "base/array.h"

bool text_copy(char *to, size_t capacity, struct span text)
{
    const bool fits = text.len < capacity;
    if (fits && text.len > 0)
        memcpy(to, text.data, text.len);
    to[fits ? text.len : 0] = '\0';
    return fits;
}

static uint8_t fold(uint8_t byte)
{
    return byte >= 'A' && byte <= 'Z' ? (uint8_t)(byte - 'A' + 'a') : byte;
}

bool text_equal_fold(struct span a, struct span b)
{
    if (a.len != b.len)
        return false;
    for (size_t i = 0; i < a.len; i++) {
        if (fold(a.data[i]) != fold(b.data[i]))
            return false;
    }
    return true;
}

bool text_is_spelling_of(struct span text, const char *name)
{
    static const char joiners[] = "-_ ";
    for (size_t i = 0; i < text.len; i++) {
        if (memchr(joiners, text.data[i], sizeof joiners - 1) != NULL)
            continue;
        name += strspn(name, joiners);
        if (*name == '\0' || fold((uint8_t)*name++) != fold(text.data[i]))
            return false;
    }
    return name[strspn(name, joiners)] == '\0';
}

bool text_ends_with(const char *text, const char *suffix)
{
    const size_t len = strlen(text);
    const size_t suffix_len = strlen(suffix);
    return len >= suffix_len && strcmp(text + len - suffix_len, suffix) == 0;
}

static bool is_blank(uint8_t byte)
{
    return byte == ' ' || byte == '\t' || byte == '\r' || byte == '\n';
}

struct span text_trim(struct span text)
{
    while (text.len > 0 && is_blank(text.data[0]))
        span_take(&text, 1);
    while (text.len > 0 && is_blank(text.data[text.len - 1]))
        text.len--;
    return text;
}

struct span text_trim_typed(struct span text)
{
    static const struct span spaces[] = {SPAN_INIT("\u00a0"), SPAN_INIT("\u2009"),
                                         SPAN_INIT("\u202f")};
    for (size_t before = SIZE_MAX; text.len < before;) {
        before = text.len;
        text = text_trim(text);
        for (size_t i = 0; i < COUNT_OF(spaces); i++) {
            const size_t len = spaces[i].len;
            span_take(&text, span_starts_with(text, spaces[i]) ? len : 0);
            if (text.len >= len && span_equal(span_of(text.data + text.len - len, len), spaces[i]))
                text.len -= len;
        }
    }
    return text;
}

struct span text_skip_bom(struct span text)
{
    const struct span mark = SPAN("\xef\xbb\xbf");
    span_take(&text, span_starts_with(text, mark) ? mark.len : 0);
    return text;
}

bool text_to_uint(struct span text, uint64_t *value)
{
    *value = 0;
    for (size_t i = 0; i < text.len; i++) {
        const unsigned digit = (unsigned)text.data[i] - '0';
        if (digit > 9 || __builtin_mul_overflow(*value, 10, value) ||
            __builtin_add_overflow(*value, digit, value))
            return false;
    }
    return text.len > 0;
}

int text_compare_numbers(struct span a, struct span b)
{
    return a.len != b.len || a.len == 0 ? ORDER_OF(a.len, b.len) : memcmp(a.data, b.data, a.len);
}

/* The length of the printable character that non-empty `text` starts with, or 0. */
static size_t printable_length(struct span text)
{
    utf8proc_int32_t code = 0;
    const utf8proc_ssize_t len = utf8proc_iterate(text.data, (utf8proc_ssize_t)text.len, &code);
    /* XML allows neither of the last two. */
    if (len < 0 || utf8proc_category(code) == UTF8PROC_CATEGORY_CC || code == 0xfffe ||
        code == 0xffff)
        return 0;
    return (size_t)len;
}

bool text_is_printable(struct span text)
{
    /* Nearly all text is ASCII, and this loop is one that compilers turn into vectors. */
    uint8_t is_unusual = 0;
    for (size_t i = 0; i < text.len; i++)
        is_unusual |= (uint8_t)(text.data[i] - 0x20) >= 0x5f;
    while (is_unusual && text.len > 0) {
        if (span_take(&text, printable_length(text)).len == 0)
            return false;
    }
    return true;
}

void text_add_printable(struct buf *out, struct span text)
{
    while (text.len > 0) {
        const size_t len = printable_length(text);
        const struct span character = span_take(&text, MAX_OF(len, 1));
        buf_add(out, len > 0 ? character : SPAN("\xef\xbf\xbd"));
    }
}

void text_add_markup(struct buf *out, const char *text)
{
    static const char special[] = "&<>\"'";
    static const char *const entities[] = {"&amp;", "&lt;", "&gt;", "&quot;", "&#39;"};
    while (*text != '\0') {
        const size_t plain = strcspn(text, special);
        buf_add(out, span_of(text, plain));
        text += plain;
        if (*text != '\0')
            buf_add_text(out, entities[strchr(special, *text++) - special]);
    }
}

size_t text_width(const char *text)
{
    size_t width = 0;
    for (struct span rest = span_of_text(text); rest.len > 0;) {
        utf8proc_int32_t code = 0;
        const utf8proc_ssize_t len = utf8proc_iterate(rest.data, (utf8proc_ssize_t)rest.len, &code);
        width += len > 0 ? (size_t)utf8proc_charwidth(code) : 1;
        span_take(&rest, len > 0 ? (size_t)len : 1);
    }
    return width;
}

size_t text_distance(struct span a, struct span b)
{
    size_t row[64];
    if (b.len >= COUNT_OF(row))
        return MAX_OF(a.len, b.len);
    for (size_t j = 0; j <= b.len; j++)
        row[j] = j;
    for (size_t i = 1; i <= a.len; i++) {
        size_t diagonal = row[0];
        row[0] = i;
        for (size_t j = 1; j <= b.len; j++) {
            const size_t changed = diagonal + (fold(a.data[i - 1]) != fold(b.data[j - 1]));
            const size_t shifted = 1 + MIN_OF(row[j], row[j - 1]);
            diagonal = row[j];
            row[j] = MIN_OF(changed, shifted);
        }
    }
    return row[b.len];
}

bool text_is_near(struct span typed, size_t distance)
{
    return distance <= MIN_OF((typed.len + 2) / 3, 3U);
}

struct uint_text text_of_uint(uint64_t value)
{
    struct uint_text decimal = {{0}};
    size_t digits = 1;
    for (uint64_t rest = value / 10; rest > 0; rest /= 10)
        digits++;
    for (; digits > 0; value /= 10)
        decimal.text[--digits] = (char)('0' + value % 10);
    return decimal;
}
