#include "sim/report/text/intervals.h"

#include <math.h>
#include <stdio.h>

static struct short_text format_end(double number, int decimals, bool is_signed)
{
    struct short_text end;
    (void)snprintf(end.text, sizeof end.text, is_signed ? "%+.*f" : "%.*f", decimals, number);
    return end;
}

static void add_ends(struct buf *out, struct short_text least, struct short_text most,
                     const char *unit)
{
    if (strcmp(least.text, most.text) != 0)
        buf_printf(out, " (%s to %s%s)", least.text, most.text, unit);
}

void intervals_add_multiple(struct buf *out, struct contrast contrast)
{
    const struct interval ratio = contrast.ratio;
    if (isnan(ratio.estimate)) {
        buf_add_byte(out, '-');
    } else if (contrast.is_within_noise) {
        buf_add_text(out, "within noise");
    } else {
        buf_printf(out, "%.1f×", ratio.estimate);
        add_ends(out, format_end(ratio.least, 1, false), format_end(ratio.most, 1, false), "");
    }
}

void intervals_add_percents(struct buf *out, struct interval shares, int decimals, bool is_signed)
{
    add_ends(out, format_end(100 * shares.least, decimals, is_signed),
             format_end(100 * shares.most, decimals, is_signed), "%");
}

struct interval change_of_ratio(struct interval ratio)
{
    return (struct interval){ratio.estimate - 1, ratio.least - 1, ratio.most - 1};
}
