#include "sim/report/charts/scale.h"

#include <math.h>

#include "base/array.h"

static void add_tick(struct scale *scale, double number)
{
    if (number >= scale->least * (1 - 1e-9) && number <= scale->most * (1 + 1e-9) &&
        scale->tick_count < COUNT_OF(scale->ticks))
        scale->ticks[scale->tick_count++] = number;
}

/* The fewer decades there are, the more marks each gets. */
static void mark_logarithmic(struct scale *scale)
{
    const double decades = log10(scale->most / scale->least);
    const int stride = 1 + (int)(decades / 6.5);
    for (int power = (int)floor(log10(scale->least)); pow(10, power) <= scale->most * 1.001;
         power += stride) {
        add_tick(scale, pow(10, power));
        if (decades <= 2.05) {
            add_tick(scale, 2 * pow(10, power));
            add_tick(scale, 5 * pow(10, power));
        } else if (decades < 2.95) {
            add_tick(scale, 3 * pow(10, power));
        }
    }
}

/* The least of 1, 2, 5 or 10 times a power of ten that is not below `rough`. */
static double round_step(double rough)
{
    const double unit = pow(10, floor(log10(rough)));
    if (rough > 5 * unit)
        return 10 * unit;
    if (rough > 2 * unit)
        return 5 * unit;
    return rough > unit ? 2 * unit : unit;
}

static void mark_linear(struct scale *scale)
{
    const double step = round_step((scale->most - scale->least) / 5);
    for (int i = 0; i <= 6; i++)
        add_tick(scale, (ceil(scale->least / step - 1e-9) + i) * step);
}

struct scale scale_new(double least, double most, bool is_logarithmic, double start, double end)
{
    struct scale scale = {.is_logarithmic = is_logarithmic && least > 0,
                          .least = least,
                          .most = most > least ? most : least * 2 + 1,
                          .start = start,
                          .end = end};
    if (scale.is_logarithmic)
        mark_logarithmic(&scale);
    else
        mark_linear(&scale);
    return scale;
}

void scale_mark_periods(struct scale *scale)
{
    static const double round_s[] = {1, 10, 60, 180, 600, 1800, 3600, 10800, 21600, 86400, 604800};
    const double span_s = scale->most - scale->least;
    scale->tick_count = 0;
    for (size_t i = 0; i < COUNT_OF(round_s); i++) {
        if (scale->is_logarithmic) {
            add_tick(scale, round_s[i]);
        } else if (scale->tick_count == 0 && span_s <= 8 * round_s[i]) {
            for (int step = 0; step <= 8; step++)
                add_tick(scale, (ceil(scale->least / round_s[i]) + step) * round_s[i]);
        }
    }
    if (scale->tick_count < 2) {
        scale->tick_count = 0;
        add_tick(scale, scale->least);
        add_tick(scale, scale->most);
    }
}

double scale_position(const struct scale *scale, double number)
{
    const double along = scale->is_logarithmic
                             ? log(number / scale->least) / log(scale->most / scale->least)
                             : (number - scale->least) / (scale->most - scale->least);
    return scale->start + along * (scale->end - scale->start);
}

struct short_text scale_label(enum quantity quantity, double number)
{
    struct short_text label = quantity_format(quantity, number);
    char *point = strchr(label.text, '.');
    char *unit = strchr(label.text, ' ');
    if (point == NULL || unit == NULL)
        return label;
    char *end = unit;
    while (end > point && (end[-1] == '0' || end[-1] == '.'))
        end--;
    memmove(end, unit, strlen(unit) + 1);
    return label;
}
