#include "sim/report/analysis/crossing.h"

#include <math.h>

#define LEAST_LEAD 1.01

struct point {
    double x;
    double first;
    double second;
    double first_margin;
    double second_margin;
};

struct points {
    ARRAY_MEMBERS(struct point);
    bool is_logarithmic;
};

/* Both curves are taken as straight between the points, on linear or on logarithmic scales. */
static double interpolate(struct point a, struct point b, bool is_logarithmic)
{
    is_logarithmic &= fmin(fmin(a.first, a.second), fmin(b.first, b.second)) > 0;
    const double lead_a = is_logarithmic ? log(a.first / a.second) : a.first - a.second;
    const double lead_b = is_logarithmic ? log(b.first / b.second) : b.first - b.second;
    const double along = lead_a / (lead_a - lead_b);
    return is_logarithmic ? a.x * pow(b.x / a.x, along) : a.x + (b.x - a.x) * along;
}

/* With the first curve moved up by so many margins, and the second down. */
static struct point shifted(struct point point, double margins)
{
    point.first += margins * point.first_margin;
    point.second -= margins * point.second_margin;
    return point;
}

/* The last crossing of the shifted curves up to the point `end`, and the point before it. */
static double locate(const struct points *points, size_t end, double margins, size_t *before)
{
    for (*before = end; (*before)-- > 0;) {
        const struct point a = shifted(points->items[*before], margins);
        const struct point b = shifted(points->items[*before + 1], margins);
        if ((a.first < a.second) != (b.first < b.second))
            return interpolate(a, b, a.x > 0 && (points->is_logarithmic || b.x > 3 * a.x));
    }
    *before = 0;
    return points->items[0].x;
}

/* -1 if the first curve is clearly the lower, 1 if the second is, and otherwise 0. */
static int leader_at(struct point point)
{
    if (fabs(point.first - point.second) <= point.first_margin + point.second_margin)
        return 0;
    if (point.first > point.second * LEAST_LEAD)
        return 1;
    return point.first * LEAST_LEAD < point.second ? -1 : 0;
}

static void place(struct crossing *found, const struct points *points, size_t end)
{
    size_t before = 0;
    const double one = locate(points, end, 1, &before);
    const double other = locate(points, end, -1, &before);
    found->earliest = fmin(one, other);
    found->latest = fmax(one, other);
    found->at = locate(points, end, 0, &before);
    found->below = points->items[before].x;
    found->above = points->items[before + 1].x;
}

/* `found` comes with all that does not depend on the pair of protocols. */
static void cross_pair(const struct rows *rows, const struct values *xs, struct value first,
                       struct value second, struct crossing found, struct crossings *crossings)
{
    SCOPED_MEMORY struct points points = {.is_logarithmic = values_are_logarithmic(xs)};
    int leader = 0;
    for (size_t i = 0; i < xs->count; i++) {
        const struct value *a = rows_point(rows, first, found.axis, xs->items[i]);
        const struct value *b = rows_point(rows, second, found.axis, xs->items[i]);
        if (a == NULL || b == NULL || row_delivers_less(a) != row_delivers_less(b))
            continue;
        const struct point point = {value_number(xs->items[i]), value_number(a[found.measure]),
                                    value_number(b[found.measure]), a[found.measure].margin,
                                    b[found.measure].margin};
        const int leads = leader_at(point);
        ARRAY_PUSH(&points, point);
        if (leads * leader < 0) {
            place(&found, &points, points.count - 1);
            found.better_below = leader < 0 ? first.text : second.text;
            found.better_above = leader < 0 ? second.text : first.text;
            ARRAY_PUSH(crossings, found);
        }
        leader = leads != 0 ? leads : leader;
    }
}

static void cross_group(const struct view *view, const struct rows *rows, struct crossing found,
                        struct crossings *crossings)
{
    const struct values *protocols = &view->protocols;
    SCOPED_MEMORY struct values xs = rows_sorted_values(rows, found.axis);
    found.row = rows->items[0];
    for (size_t i = 0; i < protocols->count; i++) {
        for (size_t j = i + 1; j < protocols->count; j++)
            cross_pair(rows, &xs, protocols->items[i], protocols->items[j], found, crossings);
    }
}

void crossings_find(const struct view *view, struct crossings *crossings)
{
    for (enum field axis = 0; axis < FIELD_COUNT; axis++) {
        /* Between two steps of a replay there is nothing. */
        if (!view->axes.has[axis] || !axis_is_continuous(axis) || axis == FIELD_STEP)
            continue;
        struct crossing found = {.measure = view->measure, .axis = axis, .context = view->axes};
        found.context.has[axis] = false;
        SCOPED(groups_free) struct groups groups = rows_group(&view->rows, &found.context);
        for (size_t i = 0; i < groups.count; i++)
            cross_group(view, &groups.items[i], found, crossings);
    }
}
