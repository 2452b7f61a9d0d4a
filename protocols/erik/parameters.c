#include "protocols/erik/parameters.h"

#include "base/array.h"
#include "base/utc.h"

enum { PARTITIONS, DEPTH, SEGMENT_LENGTH, SEGMENTS };

/* The usual values are those of revision 07. */
static const struct parameter rows[] = {
    [PARTITIONS] = {"erik.partitions", QUANTITY_COUNT, .usual = 256, .least = 1,
                    .most = ERIK_MOST_PARTITIONS, .shapes_cache = true,
                    .help = "How many partitions list a host's manifests. The first two octets of "
                            "a manifest's AKI choose one, and empty ones are not listed."},
    [DEPTH] = {"erik.depth", QUANTITY_COUNT, .usual = 1, .least = 1, .most = 2,
               .shapes_cache = true,
               .help =
                   "The levels below the index. At 2, the index lists branches, and each branch "
                   "lists as many partitions as the square root of `erik.partitions`, rounded up. "
                   "Branches are rpkisim's own extension, and have the syntax of an index."},
    [SEGMENT_LENGTH] = {"erik.segment-length", QUANTITY_PERIOD, .usual = 300, .least = 1,
                        .most = DAY_S, .needs_prefetch = true,
                        .help = "The time whose new objects the relay bundles into one segment."},
    [SEGMENTS] = {"erik.segments", QUANTITY_COUNT, .usual = ERIK_DRAFT_SEGMENTS, .least = 1,
                  .most = ERIK_MOST_SEGMENTS, .needs_prefetch = true,
                  .help = "How many segments the relay keeps for each host. The default warm-up "
                          "gathers 34 hours of them; give a longer `--warm-up` for more."},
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
