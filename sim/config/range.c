#include "sim/config/range.h"

#include <math.h>

#include "base/text.h"

struct spacing {
    bool is_logarithmic;
    double points;
    double last; /* a step may stop short of the range's end */
};

static bool read_spacing(enum quantity quantity, struct span text, double first,
                         struct spacing *spacing, struct error *err)
{
    struct span digits = text;
    const struct span word = span_take(&digits, 3);
    uint64_t points = 0;
    double step = 1;
    spacing->is_logarithmic = text_equal_fold(word, SPAN("log"));
    const bool is_named = spacing->is_logarithmic || text_equal_fold(word, SPAN("lin"));
    if (text_to_uint(is_named ? text_trim(digits) : text, &points)) {
        spacing->points = (double)points;
        return true;
    }
    const bool is_whole =
        quantity == QUANTITY_COUNT || (quantity == QUANTITY_FACTOR && first == floor(first) &&
                                       spacing->last == floor(spacing->last));
    const bool has_step = text.len == 0 ? is_whole : quantity_parse(quantity, text, &step, err);
    if (is_named || !has_step || step <= 0)
        return fail(err, "a range ends in :logN or :linN for N points, or in a step with its unit");
    const double steps = floor(fabs(spacing->last - first) / step + 1e-9);
    spacing->points = steps + 1;
    spacing->last = first + copysign(steps * step, spacing->last - first);
    return true;
}

bool range_expand(enum quantity quantity, struct span text, struct numbers *points,
                  struct error *err)
{
    const uint8_t *dots = memmem(text.data, text.len, "..", 2);
    double first = 0;
    if (!quantity_parse(quantity,
                        span_take(&text, dots != NULL ? (size_t)(dots - text.data) : text.len),
                        &first, err))
        return false;
    if (dots == NULL) {
        ARRAY_PUSH(points, first);
        return true;
    }

    struct spacing spacing = {0};
    span_take(&text, 2);
    if (span_starts_with(text, SPAN(".")))
        return fail(err, "a range has two dots, as in 1%%..5%%:lin5");
    if (!quantity_parse(quantity, span_take_until(&text, ':'), &spacing.last, err) ||
        !read_spacing(quantity, text_trim(text), first, &spacing, err))
        return false;
    if (spacing.points < 2 || spacing.points > RANGE_MAX_POINTS)
        return fail(err, "a range has from 2 to %d points", RANGE_MAX_POINTS);
    if (spacing.is_logarithmic && (first == 0 || spacing.last == 0))
        return fail(err, "a logarithmic range cannot include zero");
    const size_t last = (size_t)spacing.points - 1;
    for (size_t i = 0; i <= last; i++) {
        const double along = (double)i / (double)last;
        /* Rounding gives points that read well, and that no maths library can disagree on. */
        const double point =
            spacing.is_logarithmic && i > 0 && i < last
                ? round_significant(first * pow(spacing.last / first, along), 4)
                : round_significant(first * (1 - along) + spacing.last * along, 12);
        ARRAY_PUSH(points, point);
    }
    return true;
}
