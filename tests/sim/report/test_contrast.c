/* Differences and ratios, seed by seed. Student's t for three samples is 4.303. */
#include "tests/support/support.h"

#include <math.h>

#include "base/rng.h"
#include "sim/report/analysis/analysis.h"
#include "sim/report/analysis/contrast.h"
#include "tests/support/report.h"

static void add_run(struct sheet *sheet, const char *knob, const char *suite, uint64_t seed,
                    double bytes)
{
    struct record record = record_new();
    record.of[FIELD_CELL] = value_integer(sheet->rows.count);
    record.of[FIELD_KNOB] = value_text(knob);
    record.of[FIELD_SEED] = value_integer(seed);
    record.of[FIELD_SUITE] = value_text(suite);
    record.of[FIELD_SCENARIO] = value_text("timeline");
    record.of[FIELD_PROTOCOL] = value_text("rrdp");
    record.of[FIELD_MONTHLY_EGRESS_BYTES] = value_integer((uint64_t)llround(bytes));
    record_set_wire(&record, (uint64_t)llround(bytes), 0);
    record_set_outcome(&record, NULL);
    MUST(sheet_add_row(sheet, record.of));
}

/* The second suite's against the first's. It frees the sheet. */
static struct contrast contrast_in(struct sheet *sheet)
{
    struct analysis analysis;
    analysis_open(&analysis, sheet);
    const struct contrast contrast =
        contrast_of(analysis.rows.items[1], analysis.rows.items[0], FIELD_WIRE_BYTES);
    analysis_free(&analysis);
    sheet_free(sheet);
    return contrast;
}

/* Against 900, 1,000 and 1,100 under the seeds 1 to 3, it has 1,180, 1,100 and 1,020. */
static struct contrast contrast_under(uint64_t first, uint64_t second, uint64_t third)
{
    struct sheet sheet = record_sheet();
    for (uint64_t seed = 1; seed <= 3; seed++)
        add_run(&sheet, NULL, "rsa-2048", seed, 800 + 100 * (double)seed);
    add_run(&sheet, NULL, "ml-dsa-44", first, 1180);
    add_run(&sheet, NULL, "ml-dsa-44", second, 1100);
    add_run(&sheet, NULL, "ml-dsa-44", third, 1020);
    return contrast_in(&sheet);
}

/*
 * The differences 80, 100 and 120 have a margin of 4.303 * 20 / sqrt(3) = 49.7. The shares differ
 * by 0 and by 0.1 - 80 / 1,100 = 0.02727 either way, for a margin of 0.06775 in the logarithm.
 */
TEST(runs_are_paired_by_their_seed_and_not_their_order)
{
    const struct contrast contrast = contrast_under(3, 2, 1);
    check_near("least difference", contrast.difference.least, 50.3, 0, 0.05);
    check_near("most difference", contrast.difference.most, 149.7, 0, 0.05);
    check_near("ratio", contrast.ratio.estimate, 1.1, 0, 1e-9);
    check_near("least ratio", contrast.ratio.least, 1.0279, 0, 0.0001);
    check_near("most ratio", contrast.ratio.most, 1.1771, 0, 0.0001);
    assert_false(contrast.is_within_noise);
    assert_true(contrast_under(1, 2, 3).is_within_noise);
}

/* Margins of 248.4 and 198.7 make one of 318.1. Two pairs, 80 and 100, have one of 127.06. */
TEST(only_shared_seeds_are_paired)
{
    check_near("none shared", contrast_under(4, 5, 6).difference.most, 418.1, 0, 0.1);
    check_near("one shared", contrast_under(3, 4, 5).difference.most, 418.1, 0, 0.1);
    check_near("two shared", contrast_under(3, 2, 9).difference.most, 217.06, 0, 0.01);
}

static double draw_normal(struct rng *rng)
{
    return sqrt(-2 * log(1 - rng_fraction(rng))) * cos(2 * M_PI * rng_fraction(rng));
}

/* In 1,000 trials, the share that cover scatters by 0.7%. */
TEST(intervals_cover_a_known_ratio_19_times_in_20)
{
    enum { TRIALS = 1000 };
    struct rng rng = {1};
    double covered = 0;
    for (int trial = 0; trial < TRIALS; trial++) {
        struct sheet sheet = record_sheet();
        for (uint64_t seed = 1; seed <= 5; seed++) {
            const double history = 1e6 + 2e5 * draw_normal(&rng);
            add_run(&sheet, NULL, "rsa-2048", seed, history + 2e4 * draw_normal(&rng));
            add_run(&sheet, NULL, "ml-dsa-44", seed, 3 * history + 2e4 * draw_normal(&rng));
        }
        covered += interval_allows(contrast_in(&sheet).ratio, 3);
    }
    check_near("coverage", covered / TRIALS, 0.95, 0, 0.02);
}

/*
 * As shares of their means, the baseline's figures are 0.2 apart, and the others' 0.22, but for the
 * knob that halves them. That is a margin of 4.303 * 0.02 / sqrt(3) = 0.0497 in the logarithm.
 */
TEST(savings_and_multiples_are_given_with_their_intervals)
{
    struct sheet sheet = record_sheet();
    for (uint64_t seed = 0; seed < 3; seed++) {
        const double baseline = 1e9 * (0.8 + 0.2 * (double)seed);
        const double other = 1e9 * (0.78 + 0.22 * (double)seed);
        add_run(&sheet, "baseline", "rsa-2048", seed, baseline);
        add_run(&sheet, "half", "rsa-2048", seed, baseline / 2);
        add_run(&sheet, "less", "rsa-2048", seed, 0.8 * other);
        add_run(&sheet, "chance", "rsa-2048", seed, other);
        add_run(&sheet, "idle", "rsa-2048", seed, baseline);
        add_run(&sheet, "suite=ml-dsa-44", "ml-dsa-44", seed, 4 * other);
    }
    const char *knobs = section_of(&sheet, SECTION_KNOBS);
    CONTAINS(knobs, "| half | saves 50% |");
    CONTAINS(knobs, "| less | saves 20% (16 to 24%) |");
    CONTAINS(knobs, "| chance | within noise (-4.8 to +5.1%) |");
    CONTAINS(knobs, "| idle | none |");
    CONTAINS(section_of(&sheet, SECTION_BILL), "4.0× (3.8 to 4.2)");
    CONTAINS(section_of(&sheet, SECTION_FINDINGS), "takes 4 times (95% interval: 3.8 to 4.2) as");
    sheet_free(&sheet);
}

RUN_TESTS(T(runs_are_paired_by_their_seed_and_not_their_order), T(only_shared_seeds_are_paired),
          T(intervals_cover_a_known_ratio_19_times_in_20),
          T(savings_and_multiples_are_given_with_their_intervals))
