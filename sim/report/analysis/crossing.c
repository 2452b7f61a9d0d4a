#include "sim/report/analysis/crossing.h"

#include <math.h>

#include "sim/report/analysis/contrast.h"

#define LEAST_LEAD 1.01

struct point {
    double x;
    double first;
    double second;
    /* The first curve, if its lead were at either end of its interval. */
    double first_least;
    double first_most;
};

enum curve { CURVE_MEAN, CURVE_LEAST, CURVE_MOST };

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

static struct point point_of(double x, const struct value *a, const struct value *b,
                             enum field measure)
{
    const struct contrast lead = contrast_of(a, b, measure);
    const double second = value_number(b[measure]);
    if (lead.ratio.estimate > 0)
        return (struct point){x, second * lead.ratio.estimate, second, second * lead.ratio.least,
                              second * lead.ratio.most};
    return (struct point){x, second + lead.difference.estimate, second,
                          second + lead.difference.least, second + lead.difference.most};
}

static struct point on_curve(struct point point, enum curve curve)
{
    if (curve != CURVE_MEAN)
        point.first = curve == CURVE_LEAST ? point.first_least : point.first_most;
    return point;
}

/* Where a curve crosses the second between a point and the next; NAN if it does not. */
static double locate(const struct points *points, size_t before, enum curve curve)
{
    const struct point a = on_curve(points->items[before], curve);
    const struct point b = on_curve(points->items[before + 1], curve);
    if ((a.first < a.second) == (b.first < b.second))
        return NAN;
    return interpolate(a, b, a.x > 0 && (points->is_logarithmic || b.x > 3 * a.x));
}

/* -1 if the first curve is clearly the lower, 1 if the second is, and otherwise 0. */
static int leader_at(struct point point)
{
    if (point.first_least <= point.second && point.second <= point.first_most)
        return 0;
    if (point.first > point.second * LEAST_LEAD)
        return 1;
    return point.first * LEAST_LEAD < point.second ? -1 : 0;
}

/* One curve clearly leads at the point `start`, and the other at the last point. */
static void place(struct crossing *found, const struct points *points, size_t start)
{
    bool is_exact = true;
    found->earliest = INFINITY;
    found->latest = -INFINITY;
    for (size_t i = start; i < points->count; i++)
        is_exact &= points->items[i].first_least == points->items[i].first_most;
    for (size_t i = start; i + 1 < points->count; i++) {
        const double at = locate(points, i, CURVE_MEAN);
        const double one = locate(points, i, CURVE_LEAST);
        const double other = locate(points, i, CURVE_MOST);
        found->earliest = fmin(found->earliest, fmin(one, other));
        found->latest = fmax(found->latest, fmax(one, other));
        if (isnan(at))
            continue;
        found->at = at;
        found->below = points->items[i].x;
        found->above = points->items[i + 1].x;
    }
    if (is_exact)
        found->earliest = found->latest = found->at;
}

/* `found` comes with all that does not depend on the pair of protocols. */
static void cross_pair(const struct rows *rows, const struct values *xs, struct value first,
                       struct value second, struct crossing found, struct crossings *crossings)
{
    SCOPED_MEMORY struct points points = {.is_logarithmic = values_are_logarithmic(xs)};
    int leader = 0;
    size_t last_led = 0;
    for (size_t i = 0; i < xs->count; i++) {
        const struct value *a = rows_point(rows, first, found.axis, xs->items[i]);
        const struct value *b = rows_point(rows, second, found.axis, xs->items[i]);
        if (a == NULL || b == NULL || row_delivers_less(a) != row_delivers_less(b))
            continue;
        const struct point point = point_of(value_number(xs->items[i]), a, b, found.measure);
        const int leads = leader_at(point);
        ARRAY_PUSH(&points, point);
        if (leads * leader < 0) {
            place(&found, &points, last_led);
            found.better_below = leader < 0 ? first.text : second.text;
            found.better_above = leader < 0 ? second.text : first.text;
            ARRAY_PUSH(crossings, found);
        }
        if (leads != 0) {
            leader = leads;
            last_led = points.count - 1;
        }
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
