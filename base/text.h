/* Text that does not depend on the locale. */
#pragma once

#include "base/buf.h"

/* These two are of ASCII. */
static inline bool text_is_digit(uint8_t byte)
{
    return byte >= '0' && byte <= '9';
}

static inline bool text_is_letter(uint8_t byte)
{
    return (byte | 0x20U) >= 'a' && (byte | 0x20U) <= 'z';
}

/* Copies `text` with a terminator. False, and an empty string, if it does not fit. */
bool text_copy(char *to, size_t capacity, struct span text);
/* Equal but for the case of ASCII letters. */
bool text_equal_fold(struct span a, struct span b);
/* Equal but for case, hyphens, underscores and spaces: "ML_DSA 65" spells "ml-dsa-65". */
bool text_is_spelling_of(struct span text, const char *name);
bool text_ends_with(const char *text, const char *suffix);
/* Without the spaces, tabs and line ends around it. */
struct span text_trim(struct span text);
/* The same, for what people type or paste: no-break and thin spaces go too. */
struct span text_trim_typed(struct span text);
/* Without the byte order mark that some editors put before UTF-8. */
struct span text_skip_bom(struct span text);
/* Decimal digits and nothing else. False on overflow too. */
bool text_to_uint(struct span text, uint64_t *value);
/* Orders numbers of any length, given as decimal digits without leading zeros. */
int text_compare_numbers(struct span a, struct span b);

/* Well-formed UTF-8 that holds no control character. */
bool text_is_printable(struct span text);
/* Appends `text`, with U+FFFD for each byte that is not printable. */
void text_add_printable(struct buf *out, struct span text);
/* Appends `text`, escaped for XML or HTML content and for quoted attributes. */
void text_add_markup(struct buf *out, const char *text);
/* How many of a terminal's columns UTF-8 text takes. A stray byte takes one. */
size_t text_width(const char *text);
/* How many characters must be inserted, deleted or changed to make one of the other. */
size_t text_distance(struct span a, struct span b);
/* Whether a name at such a distance is likely to be what was meant. */
bool text_is_near(struct span typed, size_t distance);

struct uint_text {
    char text[sizeof "18446744073709551615"];
};

/* In decimal. */
struct uint_text text_of_uint(uint64_t value);
