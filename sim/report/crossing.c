#include "sim/report/crossing.h"

#include <math.h>

#define LEAST_LEAD 1.01

struct point {
    double x;
    double first;
    double second;
};

/* Both curves are taken as straight between the points, on linear or on logarithmic scales. */
static double interpolate(struct point a, struct point b, bool is_logarithmic)
{
    const double lead_a = is_logarithmic ? log(a.first / a.second) : a.first - a.second;
    const double lead_b = is_logarithmic ? log(b.first / b.second) : b.first - b.second;
    const double along = lead_a / (lead_a - lead_b);
    return is_logarithmic ? a.x * pow(b.x / a.x, along) : a.x + (b.x - a.x) * along;
}

/* `found` comes with all that does not depend on the pair of protocols. */
static bool cross_pair(const struct rows *rows, const struct values *xs, struct value first,
                       struct value second, struct crossing found, struct crossings *crossings)
{
    struct point previous = {0};
    int leader = 0;
    for (size_t i = 0; i < xs->count; i++) {
        const struct value *a = rows_point(rows, first, found.axis, xs->items[i]);
        const struct value *b = rows_point(rows, second, found.axis, xs->items[i]);
        if (a == NULL || b == NULL || row_delivers_less(a) != row_delivers_less(b))
            continue;
        const struct point point = {value_number(xs->items[i]), value_number(a[found.measure]),
                                    value_number(b[found.measure])};
        if (leader != 0 && (previous.first < previous.second) != (point.first < point.second)) {
            found.at = interpolate(previous, point,
                                   previous.x > 0 &&
                                       (values_are_logarithmic(xs) || point.x > 3 * previous.x));
            found.below = previous.x;
            found.above = point.x;
        }
        previous = point;
        const int leads = ORDER_OF(point.first, point.second * LEAST_LEAD) > 0
                              ? 1
                              : -(point.first * LEAST_LEAD < point.second);
        found.better_below = leader < 0 ? first.text : second.text;
        found.better_above = leader < 0 ? second.text : first.text;
        if (leads * leader < 0 && !ARRAY_PUSH(crossings, found))
            return false;
        leader = leads != 0 ? leads : leader;
    }
    return true;
}

static bool cross_group(const struct view *view, const struct rows *rows, struct crossing found,
                        struct crossings *crossings)
{
    const struct values *protocols = &view->protocols;
    struct values xs = {0};
    bool ok = rows_sorted_values(rows, found.axis, &xs);
    found.row = rows->count > 0 ? rows->items[0] : NULL;
    for (size_t i = 0; i < protocols->count; i++) {
        for (size_t j = i + 1; ok && j < protocols->count; j++)
            ok = cross_pair(rows, &xs, protocols->items[i], protocols->items[j], found, crossings);
    }
    ARRAY_FREE(&xs);
    return ok;
}

bool crossings_find(const struct view *view, struct crossings *crossings)
{
    bool ok = true;
    for (enum field axis = 0; ok && axis < FIELD_COUNT; axis++) {
        /* Between two steps of a replay there is nothing. */
        if (!view->axes.has[axis] || !axis_is_continuous(axis) || axis == FIELD_STEP)
            continue;
        struct crossing found = {.measure = view->measure, .axis = axis, .context = view->axes};
        struct groups groups = {0};
        found.context.has[axis] = false;
        ok = rows_group(&view->rows, &found.context, &groups);
        for (size_t i = 0; ok && i < groups.count; i++)
            ok = cross_group(view, &groups.items[i], found, crossings);
        groups_free(&groups);
    }
    return ok;
}
