/* Short names for the charts' files. */
#include "sim/report/charts/svg.h"

#include "base/text.h"

/* Small letters and digits, with one hyphen for each run of anything else. */
static void add_slug(struct buf *out, struct span words)
{
    bool is_gap = out->len > 0;
    for (size_t i = 0; i < words.len; i++) {
        const uint8_t byte = words.data[i];
        const bool is_letter = text_is_letter(byte);
        const bool is_before_digit = i + 1 < words.len && text_is_digit(words.data[i + 1]);
        /* LaTeX takes a point for the start of the extension, and a comma here groups digits. */
        if (byte == '.' && is_before_digit)
            buf_add_byte(out, '_');
        else if (is_letter || text_is_digit(byte))
            buf_printf(out, "%s%c", is_gap ? "-" : "", is_letter ? byte | 0x20U : byte);
        if (byte != ',' || !is_before_digit)
            is_gap = !is_letter && !text_is_digit(byte) && (byte != '.' || !is_before_digit);
    }
}

/* The next of a subtitle's phrases, such as "1,000 ROAs". */
static struct span take_phrase(struct span *rest)
{
    struct span phrase = {rest->data, 0};
    while (rest->len > 0) {
        const struct span word = span_take_until(rest, ' ');
        const bool is_last = word.len > 0 && word.data[word.len - 1] == ',';
        phrase.len = (size_t)(word.data - phrase.data) + word.len - is_last;
        if (is_last)
            break;
    }
    return phrase;
}

static bool has_phrase(const struct chart *chart, struct span phrase)
{
    for (struct span rest = buf_span(&chart->subtitle); rest.len > 0;) {
        if (span_equal(take_phrase(&rest), phrase))
            return true;
    }
    return false;
}

static bool tells_apart(const struct charts *charts, const struct chart *chart, struct span phrase)
{
    for (size_t i = 0; i < charts->count; i++) {
        const struct chart *other = &charts->items[i];
        if (span_equal(buf_span(&other->kind), buf_span(&chart->kind)) &&
            !has_phrase(other, phrase))
            return true;
    }
    return false;
}

static bool is_taken(const struct charts *charts, struct span name)
{
    for (size_t i = 0; i < charts->count; i++) {
        if (span_equal(span_of_text(charts->items[i].name), name))
            return true;
    }
    return false;
}

void charts_name(struct charts *charts)
{
    for (size_t i = 0; i < charts->count; i++) {
        struct chart *chart = &charts->items[i];
        SCOPED(buf_free) struct buf name = {0};
        add_slug(&name, buf_span(&chart->kind));
        for (struct span rest = buf_span(&chart->subtitle); rest.len > 0;) {
            const struct span phrase = take_phrase(&rest);
            if (tells_apart(charts, chart, phrase))
                add_slug(&name, phrase);
        }
        const size_t kept = MIN_OF(name.len, sizeof chart->name - sizeof "-12345");
        name.len = kept;
        for (size_t number = 2; is_taken(charts, buf_span(&name)); number++) {
            name.len = kept;
            buf_printf(&name, "-%zu", number);
        }
        (void)text_copy(chart->name, sizeof chart->name, buf_span(&name));
    }
}
