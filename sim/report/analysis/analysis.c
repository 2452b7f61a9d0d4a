#include "sim/report/analysis/analysis.h"

#include "sim/report/analysis/means.h"

bool row_is_baseline(const struct value *row)
{
    return value_is(row[FIELD_KNOB], KNOB_BASELINE);
}

static bool add_without_knob(struct analysis *analysis, const struct value *row)
{
    struct record record = {0};
    struct sheet *store = &analysis->store;
    memcpy(record.of, row, sizeof record.of);
    record.of[FIELD_KNOB] = (struct value){0};
    return sheet_add_row(store, record.of, &(struct error){0}) &&
           ARRAY_PUSH(&analysis->samples, store->rows.items[store->rows.count - 1]);
}

static bool set_knobs_apart(struct analysis *analysis)
{
    const struct rows *records = &analysis->records;
    /* A shard may lack the baseline, and then has nothing to rank. */
    const struct value *baseline = rows_find(records, FIELD_KNOB, value_text(KNOB_BASELINE));
    struct rows knobs = {0};
    bool ok = true;
    for (size_t i = 0; ok && i < records->count; i++) {
        const struct value *row = records->items[i];
        if (baseline == NULL)
            ok = ARRAY_PUSH(&analysis->samples, row);
        else if (!value_equal(row[FIELD_SUITE], baseline[FIELD_SUITE]) ||
                 !value_equal(row[FIELD_SCENARIO], baseline[FIELD_SCENARIO]))
            ok = add_without_knob(analysis, row);
        else
            ok = ARRAY_PUSH(&knobs, row) &&
                 (!row_is_baseline(row) || add_without_knob(analysis, row));
    }
    /* The baseline comes first among the records, but a reader starts from today's suite. */
    if (baseline != NULL)
        rows_sort_by_size(&analysis->samples);
    if (ok && rows_varying_axes(&knobs).has[FIELD_KNOB])
        ok = rows_means(&knobs, &analysis->store, &analysis->knobs);
    ARRAY_FREE(&knobs);
    return ok;
}

static bool open_profiles(struct analysis *analysis)
{
    struct rows timelines = {0};
    struct rows parts = {0};
    const bool ok = rows_select(&analysis->samples, row_is_timeline, &timelines) &&
                    rows_expand(&timelines, FIELD_BY_PROFILE, &analysis->store, &parts) &&
                    rows_means(&parts, &analysis->store, &analysis->profiles);
    ARRAY_FREE(&parts);
    ARRAY_FREE(&timelines);
    return ok;
}

bool analysis_open(struct analysis *analysis, const struct sheet *records)
{
    *analysis = (struct analysis){.store = record_sheet()};
    if (!rows_of_sheet(records, &analysis->records) || !set_knobs_apart(analysis) ||
        !rows_means(&analysis->samples, &analysis->store, &analysis->rows) ||
        !rows_select(&analysis->rows, row_is_timeline, &analysis->timelines) ||
        !open_profiles(analysis))
        return false;
    analysis->is_external = rows_any(&analysis->rows, row_is_external);
    analysis->view_count = views_open(&analysis->rows, analysis->views);
    return analysis->view_count > 0;
}

void analysis_free(struct analysis *analysis)
{
    views_free(analysis->views);
    ARRAY_FREE(&analysis->records);
    ARRAY_FREE(&analysis->rows);
    ARRAY_FREE(&analysis->timelines);
    ARRAY_FREE(&analysis->profiles);
    ARRAY_FREE(&analysis->knobs);
    ARRAY_FREE(&analysis->samples);
    sheet_free(&analysis->store);
}
