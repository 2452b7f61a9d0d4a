#include "protocols/http/coding.h"

#include "base/text.h"

const char *coding_name(enum coding coding)
{
    static const char *const names[CODING_COUNT] = {"identity", "gzip", "zstd", "dcz"};
    return names[coding];
}

enum coding coding_named(struct span name)
{
    /* RFC 9110, section 8.4.1.3 */
    if (text_equal_fold(name, SPAN("x-gzip")))
        return CODING_GZIP;
    enum coding coding = CODING_IDENTITY;
    while (coding < CODING_COUNT && !text_equal_fold(name, span_of_text(coding_name(coding))))
        coding++;
    return coding;
}

/* RFC 9110, section 12.4.2: "q=" and up to three decimals. In thousandths. */
static unsigned weight_of(struct span parameter)
{
    enum { FULL_WEIGHT = 1000 };
    span_take_until(&parameter, '=');
    const struct span number = text_trim(parameter);
    unsigned weight = number.len == 0 ? FULL_WEIGHT : 0;
    unsigned place = FULL_WEIGHT;
    for (size_t i = 0; i < number.len; i++) {
        if (number.data[i] < '0' || number.data[i] > '9')
            continue;
        weight += place * (unsigned)(number.data[i] - '0');
        place /= 10;
    }
    return weight;
}

struct accepted_codings codings_accepted(const char *accept_encoding)
{
    struct accepted_codings accepted = {.preferred = CODING_IDENTITY};
    unsigned heaviest = 0;
    for (struct span rest = span_of_text(accept_encoding); rest.len > 0;) {
        struct span item = span_take_until(&rest, ',');
        const enum coding coding = coding_named(text_trim(span_take_until(&item, ';')));
        const unsigned weight = weight_of(item);
        if (coding == CODING_COUNT || weight == 0)
            continue;
        accepted.has[coding] = true;
        if (coding != CODING_IDENTITY && coding != CODING_DCZ && weight > heaviest) {
            accepted.preferred = coding;
            heaviest = weight;
        }
    }
    return accepted;
}
