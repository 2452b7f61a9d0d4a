#include "sim/report/analysis/path.h"

#include "sim/record/grade.h"
#include "sim/report/analysis/analysis.h"
#include "sim/report/analysis/contrast.h"

bool row_has_price(const struct value *row)
{
    return row[FIELD_PRICE_PER_GB].kind != VALUE_NULL ||
           row[FIELD_PRICE_PER_MBIT].kind != VALUE_NULL ||
           row[FIELD_PRICE_PER_MILLION_REQUESTS].kind != VALUE_NULL;
}

enum field path_measure(const struct value *baseline)
{
    return row_has_price(baseline) ? FIELD_MONTHLY_COST : FIELD_WIRE_BYTES;
}

const char *path_objection(const struct value *trial, const struct value *kept)
{
    if (!row_is_ok(trial))
        return trial[FIELD_OUTCOME].text;
    if (row_missed_polls(trial))
        return grade_words(GRADE_SOME_POLLS_FAIL);
    if (row_fell_back(trial))
        return grade_words(GRADE_NEEDS_RSYNC);
    if (row_grade(trial) > MAX_OF(row_grade(kept), GRADE_NEEDS_SNAPSHOTS))
        return grade_words(row_grade(trial));
    if (value_number(trial[FIELD_UNREACHABLE_OBJECTS]) >
        value_number(kept[FIELD_UNREACHABLE_OBJECTS]))
        return "delivers fewer files";
    return row_has_price(kept) && trial[FIELD_MONTHLY_COST].kind == VALUE_NULL ? "no month" : NULL;
}

static bool is_step(const struct value *trial, const struct value *kept)
{
    if (path_objection(trial, kept) != NULL)
        return false;
    /* A baseline that fails is cheap for no good reason, so any design that works replaces it. */
    if (path_objection(kept, kept) != NULL)
        return true;
    const struct contrast contrast = contrast_of(trial, kept, path_measure(kept));
    return !contrast.is_within_noise && contrast.ratio.estimate <= 1 - PATH_LEAST_SAVING;
}

const struct value *path_choose(const struct rows *trials, const struct value *kept)
{
    const enum field measure = path_measure(kept);
    const struct value *best = NULL;
    for (size_t i = 0; i < trials->count; i++) {
        const struct value *trial = trials->items[i];
        if (!is_step(trial, kept))
            continue;
        if (best == NULL || value_number(trial[measure]) < value_number(best[measure]))
            best = trial;
    }
    return best;
}

void path_add_name(struct buf *out, const struct value *row)
{
    const struct value before = row[FIELD_ON_TOP_OF];
    if (before.kind == VALUE_TEXT && !value_is(before, KNOB_BASELINE))
        buf_printf(out, "%s ", before.text);
    value_add_plain(out, row[FIELD_KNOB]);
}

struct rows path_trials(const struct rows *rows, const struct value *kept)
{
    SCOPED(buf_free) struct buf name = {0};
    struct rows trials = {0};
    path_add_name(&name, kept);
    for (size_t i = 0; i < rows->count; i++) {
        const struct value *row = rows->items[i];
        /* Names then grow at each step, so even edited records lead round no circle. */
        const bool is_knob = row[FIELD_KNOB].kind == VALUE_TEXT && !row_is_baseline(row);
        if (is_knob && value_is(row[FIELD_ON_TOP_OF], buf_text(&name)))
            ARRAY_PUSH(&trials, row);
    }
    return trials;
}

struct rows path_follow(const struct rows *rows, const struct value *baseline)
{
    struct rows path = {0};
    for (const struct value *kept = baseline; kept != NULL;) {
        ARRAY_PUSH(&path, kept);
        SCOPED_MEMORY struct rows trials = path_trials(rows, kept);
        kept = path_choose(&trials, kept);
    }
    return path;
}
