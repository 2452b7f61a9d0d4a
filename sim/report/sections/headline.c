#include "sim/report/sections/headline.h"

#include <math.h>

#include "sim/record/remedy.h"
#include "sim/report/analysis/contrast.h"
#include "sim/report/analysis/means.h"
#include "sim/report/analysis/path.h"
#include "sim/report/sections/bill.h"
#include "sim/report/sections/designs.h"
#include "sim/report/text/phrase.h"

/* An operator runs the CAs and the servers, but neither the validators nor the IETF. */
#define OTHER_PARTIES (PARTY_VALIDATOR | PARTY_STANDARD)

struct story {
    const struct rows *ranked;
    const struct value *baseline;
    const struct value *today; /* the same under today's suite; NULL if there is none to trust */
    enum field measure;
};

static const char *noun_of(const struct story *story)
{
    return story->measure == FIELD_MONTHLY_COST ? "bill" : "traffic";
}

/* Clients that give up cost little, so their month is no measure of today's. */
static const struct value *find_today(const struct analysis *analysis, const struct story *story)
{
    const struct value *today = bill_find_today(&analysis->timelines, story->baseline);
    if (today == NULL || value_equal(today[FIELD_SUITE], story->baseline[FIELD_SUITE]))
        return NULL;
    if (!row_is_ok(today) || row_missed_polls(today) || value_number(today[story->measure]) <= 0)
        return NULL;
    return today;
}

/* Gives whether it grows. */
static bool add_growth(struct buf *out, const struct story *story)
{
    buf_printf(out, "the %s ", noun_of(story));
    if (story->today == NULL) {
        buf_add_text(out, "is ");
        phrase_amount(out, story->baseline, story->measure);
        buf_add_text(out, " a month");
        return false;
    }
    const struct contrast contrast = contrast_of(story->baseline, story->today, story->measure);
    const double ratio = contrast.ratio.estimate;
    if (fabs(ratio - 1) < PATH_LEAST_SAVING) {
        buf_add_text(out, "stays as it is");
        return false;
    }
    if (contrast.is_within_noise) {
        buf_add_text(out, "differs from today's by no more than chance explains");
        return false;
    }
    if (ratio >= 2)
        buf_printf(out, "grows %.1f times", ratio);
    else
        buf_printf(out, "%s by %.0f%%", ratio > 1 ? "grows" : "falls", 100 * fabs(ratio - 1));
    return ratio > 1;
}

/* It is never rounded up to all. */
static double saved_percent(const struct story *story, const struct value *knob)
{
    const double ratio = contrast_of(knob, story->baseline, story->measure).ratio.estimate;
    return fmin(100 * (1 - ratio), ratio > 0 ? 99 : 100);
}

static bool is_own_setting(const struct value *knob)
{
    return remedy_find(knob[FIELD_KNOB].text) != NULL &&
           (design_parties(knob) & OTHER_PARTIES) == 0;
}

static void add_no_saving(struct buf *out, const struct story *story)
{
    for (size_t i = 1; i < story->ranked->count; i++) {
        const struct value *knob = story->ranked->items[i];
        if (!row_is_ok(knob) || row_has_no_month(knob) ||
            !(contrast_of(knob, story->baseline, story->measure).ratio.estimate <=
              1 - PATH_LEAST_SAVING))
            continue;
        if (path_objection(knob, story->baseline) == NULL)
            buf_add_text(out, "no setting saves more than chance explains");
        else
            buf_add_text(out, "no setting lowers it and still serves every client well");
        return;
    }
    buf_add_text(out, "no setting that was tried lowers it");
}

static void add_saving(struct buf *out, const struct story *story, const struct value *knob,
                       bool has_grown)
{
    buf_printf(out, "one %s %s %.0f%% of %s", is_own_setting(knob) ? "setting" : "change",
               has_grown ? "takes back" : "saves", saved_percent(story, knob),
               has_grown ? "the new total" : "it");
    if (design_parties(knob) & OTHER_PARTIES)
        buf_add_text(out, ", but you cannot make it alone");
}

static void add_sums(struct buf *out, const struct story *story)
{
    if (story->today == NULL)
        return;
    buf_add_text(out, "A month goes from ");
    phrase_figure(out, story->today, story->measure);
    buf_add_text(out, " to ");
    phrase_figure(out, story->baseline, story->measure);
    buf_add_text(out, ". ");
}

static void describe_knob(struct buf *out, const struct value *knob)
{
    const char *name = knob[FIELD_KNOB].text;
    const struct remedy *remedy = remedy_find(name);
    buf_add_text(out, "With ");
    remedy_add_words(out, name);
    if (remedy != NULL && remedy->words != NULL)
        buf_printf(out, " (%s)", name);
    buf_add_text(out, " a month is ");
    phrase_figure(out, knob, bill_measure(knob));
    if (design_parties(knob) & OTHER_PARTIES) {
        buf_add_text(out, "; who must change: ");
        remedy_add_parties(out, design_parties(knob));
    } else if (remedy != NULL && remedy->gives_up != NULL) {
        buf_printf(out, "; that gives up %s", remedy->gives_up);
    }
    buf_add_text(out, ". ");
}

static void tell(struct headline *headline, const struct story *story)
{
    struct buf *out = &headline->sentence;
    const struct value *best = knobs_best(story->ranked, story->measure, NULL);
    const struct value *own = knobs_best(story->ranked, story->measure, is_own_setting);
    const char *trouble = path_objection(story->baseline, story->baseline);
    const bool has_grown = add_growth(out, story);
    if (trouble != NULL)
        buf_printf(out, " (%s)", trouble);
    buf_add_text(out, "; ");
    if (best != NULL)
        add_saving(out, story, own != NULL ? own : best, has_grown);
    else
        add_no_saving(out, story);
    add_sums(&headline->details, story);
    if (own != NULL)
        describe_knob(&headline->details, own);
    if (best != own)
        describe_knob(&headline->details, best);
    if (!row_is_mean(story->baseline))
        buf_add_text(&headline->details, "This is from one seed, so some of it may be chance.");
}

/* A knob may mend what withholds the baseline's month, as smaller snapshots do a validator's cap.
 */
static void tell_of_no_month(struct headline *headline, const struct story *story)
{
    const struct value *baseline = story->baseline;
    const struct value why = baseline[row_is_ok(baseline) ? FIELD_NO_MONTH_REASON : FIELD_REASON];
    buf_add_text(&headline->sentence, "no month's bill can be given");
    buf_add_text(&headline->sentence, why.kind == VALUE_TEXT ? ": " : "");
    phrase_with_names(&headline->sentence, why);
    for (size_t i = 1; i < story->ranked->count; i++) {
        const struct value *knob = story->ranked->items[i];
        if (is_own_setting(knob) && path_objection(knob, baseline) == NULL &&
            !row_has_no_month(knob)) {
            describe_knob(&headline->details, knob);
            return;
        }
    }
}

struct headline headline_of(const struct analysis *analysis)
{
    struct headline headline = {0};
    if (analysis->knobs.count == 0)
        return headline;
    SCOPED(groups_free) struct groups cases = knobs_rank(analysis).cases;
    const struct value *baseline = cases.items[0].items[0];
    if (!row_is_baseline(baseline) || !row_is_timeline(baseline))
        return headline;
    struct story story = {
        .ranked = cases.items, .baseline = baseline, .measure = bill_measure(baseline)};
    story.today = find_today(analysis, &story);
    buf_add_text(&headline.sentence, "Under ");
    phrase_case(&headline.sentence, baseline, &(struct fields){.has[FIELD_SUITE] = true});
    buf_add_byte(&headline.sentence, ' ');
    if (row_is_ok(baseline) && baseline[story.measure].kind != VALUE_NULL)
        tell(&headline, &story);
    else
        tell_of_no_month(&headline, &story);
    buf_add_byte(&headline.sentence, '.');
    return headline;
}

void headline_free(struct headline *headline)
{
    buf_free(&headline->sentence);
    buf_free(&headline->details);
}
