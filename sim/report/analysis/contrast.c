#include "sim/report/analysis/contrast.h"

#include <math.h>

#include "base/statistics.h"

struct pair {
    double figure;
    double baseline;
};

struct pairs {
    ARRAY_MEMBERS(struct pair);
};

/* Two means, with the margins of their difference and of the logarithm of their ratio. */
struct two_means {
    struct pair means;
    double margin;
    double log_margin;
};

/* A single run is its own only sample, which is kept in `own`. */
static struct mean_samples samples_of(const struct value *row, enum field field,
                                      struct seed_sample *own)
{
    if (row[field].samples != NULL)
        return *row[field].samples;
    *own = (struct seed_sample){row[FIELD_SEED].integer, value_number(row[field])};
    return (struct mean_samples){.count = 1, .by_seed = own};
}

/* Empty if the two must be taken as independent. */
static struct pairs pair_by_seed(struct mean_samples figures, struct mean_samples baselines)
{
    struct pairs pairs = {0};
    if (figures.by_seed == NULL || baselines.by_seed == NULL)
        return pairs;
    for (size_t i = 0, j = 0; i < figures.count && j < baselines.count;) {
        const int order = ORDER_OF(figures.by_seed[i].seed, baselines.by_seed[j].seed);
        if (order == 0)
            ARRAY_PUSH(&pairs,
                       ((struct pair){figures.by_seed[i].figure, baselines.by_seed[j].figure}));
        i += order <= 0;
        j += order >= 0;
    }
    /* One pair would pass for exact, though both sides know their scatter. */
    if (pairs.count == 1 && figures.count > 1 && baselines.count > 1)
        pairs.count = 0;
    return pairs;
}

static double margin_of(const struct moments *moments)
{
    return margin_of_mean(sqrt(moments_variance(moments)), moments->count);
}

/*
 * The paired t interval. By the delta method, the logarithm of a ratio of means scatters as the
 * difference does between the two figures, each taken as a share of its own mean.
 */
static struct two_means paired_means(const struct pairs *pairs)
{
    struct moments figures = {0};
    struct moments baselines = {0};
    struct moments differences = {0};
    struct moments shares = {0};
    for (size_t i = 0; i < pairs->count; i++) {
        moments_add(&figures, pairs->items[i].figure);
        moments_add(&baselines, pairs->items[i].baseline);
        moments_add(&differences, pairs->items[i].figure - pairs->items[i].baseline);
    }
    for (size_t i = 0; figures.mean > 0 && baselines.mean > 0 && i < pairs->count; i++)
        moments_add(&shares, pairs->items[i].figure / figures.mean -
                                 pairs->items[i].baseline / baselines.mean);
    return (struct two_means){
        {figures.mean, baselines.mean}, margin_of(&differences), margin_of(&shares)};
}

/* Each margin keeps its own degrees of freedom, which errs on the wide side. */
static struct two_means independent_means(struct value figure, struct value baseline)
{
    const struct pair means = {value_number(figure), value_number(baseline)};
    struct two_means two = {.means = means, .margin = hypotf(figure.margin, baseline.margin)};
    if (means.figure > 0 && means.baseline > 0)
        two.log_margin = hypot(figure.margin / means.figure, baseline.margin / means.baseline);
    return two;
}

struct contrast contrast_of(const struct value *row, const struct value *baseline, enum field field)
{
    struct seed_sample own[2];
    SCOPED_MEMORY struct pairs pairs =
        pair_by_seed(samples_of(row, field, &own[0]), samples_of(baseline, field, &own[1]));
    const struct two_means two =
        pairs.count > 0 ? paired_means(&pairs) : independent_means(row[field], baseline[field]);
    const double difference = two.means.figure - two.means.baseline;
    const double ratio = two.means.baseline > 0 ? two.means.figure / two.means.baseline : NAN;
    struct contrast contrast = {
        .difference = {difference, difference - two.margin, difference + two.margin},
        .ratio = {ratio, ratio * exp(-two.log_margin), ratio * exp(two.log_margin)}};
    contrast.is_within_noise =
        ratio > 0 ? interval_allows(contrast.ratio, 1) : interval_allows(contrast.difference, 0);
    return contrast;
}
