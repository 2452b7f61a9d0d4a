#include "protocols/erik/parameters.h"

#include "base/array.h"
#include "base/utc.h"

enum { PARTITIONS, DEPTH, SEGMENT_LENGTH, SEGMENTS };

/* The usual values are those of revision 07. */
static const struct parameter rows[] = {
    [PARTITIONS] = {"erik.partitions", QUANTITY_COUNT, .usual = 256, .least = 1,
                    .most = ERIK_MOST_PARTITIONS, .shapes_cache = true},
    [DEPTH] = {"erik.depth", QUANTITY_COUNT, .usual = 1, .least = 1, .most = 2,
               .shapes_cache = true},
    [SEGMENT_LENGTH] = {"erik.segment-length", QUANTITY_PERIOD, .usual = 300, .least = 1,
                        .most = DAY_S, .needs_prefetch = true},
    [SEGMENTS] = {"erik.segments", QUANTITY_COUNT, .usual = ERIK_DRAFT_SEGMENTS, .least = 1,
                  .most = ERIK_MOST_SEGMENTS, .needs_prefetch = true},
};

struct erik_parameters erik_parameters_of(const struct parameters *values)
{
    return (struct erik_parameters){
        .partitions = (uint32_t)parameters_get(values, &rows[PARTITIONS]),
        .depth = (uint32_t)parameters_get(values, &rows[DEPTH]),
        .segment_s = (int64_t)parameters_get(values, &rows[SEGMENT_LENGTH]),
        .segments = (uint32_t)parameters_get(values, &rows[SEGMENTS])};
}

/* The draft fixes the tree and limits the segments' number, but only recommends their length. */
static bool is_nonstandard(const struct parameters *values)
{
    const struct erik_parameters chosen = erik_parameters_of(values);
    const struct erik_parameters draft = erik_parameters_of(&USUAL_PARAMETERS);
    return chosen.partitions != draft.partitions || chosen.depth != draft.depth ||
           chosen.segments > draft.segments;
}

const struct parameter_table erik_parameter_table = {
    .owner = "Erik",
    .items = rows,
    .count = COUNT_OF(rows),
    .is_nonstandard = is_nonstandard,
    .nonstandard_warning = "this Erik relay is nonstandard, and other clients may refuse it; "
                           "revision 07 has 256 partitions, a depth of 1, and at most 36 segments"};
