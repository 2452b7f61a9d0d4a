#include "netem/model/pace.h"

#include <math.h>

#include "netem/model/link.h"

struct pace_point pace_end(const struct pace *pace)
{
    return pace->points.count > 0 ? pace->points.items[pace->points.count - 1]
                                  : (struct pace_point){0};
}

struct pace_scope pace_of_scope(const struct pace *pace, size_t scope)
{
    return scope < pace->scopes.count ? pace->scopes.items[scope]
                                      : (struct pace_scope){0, pace_end(pace).ns};
}

static size_t index_after(const struct pace *pace, int64_t ns)
{
    size_t index = 0;
    while (index < pace->points.count && pace->points.items[index].ns <= ns)
        index++;
    return index;
}

struct pace_point pace_next(const struct pace *pace, int64_t ns)
{
    const size_t index = index_after(pace, ns);
    return index < pace->points.count ? pace->points.items[index] : pace_end(pace);
}

double pace_bytes_at(const struct pace *pace, int64_t ns)
{
    const size_t index = index_after(pace, ns);
    if (index == pace->points.count)
        return pace_end(pace).bytes;
    const struct pace_point from =
        index > 0 ? pace->points.items[index - 1] : (struct pace_point){0};
    const struct pace_point to = pace->points.items[index];
    return from.bytes +
           (to.bytes - from.bytes) * (double)(ns - from.ns) / (double)(to.ns - from.ns);
}

double pace_step_bytes_at(const struct pace_step *step, int64_t ns)
{
    if (ns >= step->ended_ns || ns <= step->begun_ns)
        return ns >= step->ended_ns ? (double)step->bytes : 0;
    return (double)step->bytes * (double)(ns - step->begun_ns) /
           (double)(step->ended_ns - step->begun_ns);
}

void pace_free(struct pace *pace)
{
    ARRAY_FREE(&pace->points);
    ARRAY_FREE(&pace->scopes);
    ARRAY_FREE(&pace->steps);
}

void pace_record(struct pace_recorder *recorder, int64_t from_ns, int64_t to_ns, uint64_t bytes)
{
    enum { LEAST_SHIFT = 16 };
    recorder->bin_shift = MAX_OF(recorder->bin_shift, (unsigned)LEAST_SHIFT);
    for (; to_ns >> recorder->bin_shift >= PACE_BINS; recorder->bin_shift++) {
        for (size_t i = 0; i < PACE_BINS; i++)
            recorder->bytes[i] =
                i < PACE_BINS / 2 ? recorder->bytes[2 * i] + recorder->bytes[2 * i + 1] : 0;
    }
    /* A packet is shared among the bins that it spans, so that none holds more than a link can. */
    double left = (double)bytes;
    int64_t bin = from_ns >> recorder->bin_shift;
    for (; bin < to_ns >> recorder->bin_shift; bin++) {
        const int64_t edge_ns = (bin + 1) << recorder->bin_shift;
        const double part = left * (double)(edge_ns - from_ns) / (double)(to_ns - from_ns);
        recorder->bytes[bin] += part;
        left -= part;
        from_ns = edge_ns;
    }
    recorder->bytes[bin] += left;
}

/* Adds the last point, and those before it that a straight line would miss by too many bytes. */
static void draw_between(struct pace *pace, const struct pace_point *points, size_t last,
                         double tolerance)
{
    for (size_t from = 0, to = last; from < last;) {
        const double slope =
            (points[to].bytes - points[from].bytes) / (double)(points[to].ns - points[from].ns);
        size_t furthest = to;
        double distance = tolerance;
        for (size_t i = from + 1; i < to; i++) {
            const double off = fabs(points[i].bytes - points[from].bytes -
                                    slope * (double)(points[i].ns - points[from].ns));
            furthest = off > distance ? i : furthest;
            distance = MAX_OF(distance, off);
        }
        if (furthest != to) {
            to = furthest;
            continue;
        }
        ARRAY_PUSH(&pace->points, points[to]);
        from = to;
        to = last;
    }
}

void pace_draw(struct pace *pace, const struct pace_recorder *recorder, struct pace_point end)
{
    /* Each point is an event whenever the sync is replayed, so an idle poll has only its end. */
    enum { TOLERATED_SHARE = 50, TOLERATED_PACKETS = 2 };
    struct pace_point points[PACE_BINS + 2] = {{0}};
    double recorded = 0;
    for (size_t i = 0; i < PACE_BINS; i++)
        recorded += recorder->bytes[i];
    end.bytes = end.bytes > 0 ? end.bytes : recorded;
    const double scale = recorded > 0 ? end.bytes / recorded : 0;
    size_t last = 0;
    for (; last < PACE_BINS && (int64_t)(last + 1) << recorder->bin_shift < end.ns; last++)
        points[last + 1] = (struct pace_point){
            (int64_t)(last + 1) << recorder->bin_shift,
            fmin(points[last].bytes + scale * recorder->bytes[last], end.bytes)};
    points[++last] = end;
    if (end.ns > 0)
        draw_between(pace, points, last,
                     fmax(end.bytes / TOLERATED_SHARE, TOLERATED_PACKETS * SEGMENT_BYTES));
}
