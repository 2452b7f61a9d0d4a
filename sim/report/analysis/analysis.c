#include "sim/report/analysis/analysis.h"

#include "sim/report/analysis/defaults.h"
#include "sim/report/analysis/means.h"

bool row_is_baseline(const struct value *row)
{
    return value_is(row[FIELD_KNOB], KNOB_BASELINE);
}

static void add_without_knob(struct analysis *analysis, const struct value *row)
{
    struct value *copy = sheet_add_row(&analysis->store, row);
    copy[FIELD_KNOB] = (struct value){0};
    ARRAY_PUSH(&analysis->samples, copy);
}

static void set_knobs_apart(struct analysis *analysis, const struct value *baseline)
{
    const struct rows *records = &analysis->records;
    SCOPED_MEMORY struct rows knobs = {0};
    for (size_t i = 0; i < records->count; i++) {
        const struct value *row = records->items[i];
        const bool is_knob = value_equal(row[FIELD_SUITE], baseline[FIELD_SUITE]) &&
                             value_equal(row[FIELD_SCENARIO], baseline[FIELD_SCENARIO]) &&
                             value_equal(row[FIELD_YEAR], baseline[FIELD_YEAR]) &&
                             value_equal(row[FIELD_WORKLOAD], baseline[FIELD_WORKLOAD]);
        if (is_knob)
            ARRAY_PUSH(&knobs, row);
        if (!is_knob || row_is_baseline(row))
            add_without_knob(analysis, row);
    }
    /* The baseline comes first among the records, but a reader starts from today's suite. */
    rows_sort_by_size(&analysis->samples);
    if (rows_varying_axes(&knobs).has[FIELD_KNOB])
        analysis->knobs = rows_means(&knobs, TABLE_SEEDS, &analysis->store);
}

static void set_searches_apart(struct analysis *analysis)
{
    const struct rows *records = &analysis->records;
    SCOPED_MEMORY struct rows named = {0};
    for (size_t i = 0; i < records->count; i++) {
        if (records->items[i][FIELD_KNOB].kind == VALUE_TEXT)
            ARRAY_PUSH(&named, records->items[i]);
        if (row_is_baseline(records->items[i]))
            add_without_knob(analysis, records->items[i]);
    }
    SCOPED_MEMORY struct rows means = rows_means(&named, TABLE_SEEDS, &analysis->store);
    SCOPED_MEMORY struct rows baselines = rows_select(&means, row_is_baseline);
    analysis->search_axes = rows_free_axes(&baselines);
    analysis->search_axes.has[FIELD_SUITE] = true;
    analysis->searches = rows_group(&means, &analysis->search_axes);
}

void analysis_open(struct analysis *analysis, const struct sheet *records)
{
    *analysis = (struct analysis){.store = record_sheet()};
    analysis->store.children = records->children;
    rows_of_sheet(records, &analysis->records);
    rows_mark_defaults(&analysis->records, &analysis->store);
    /* A shard may lack the baseline, and then has nothing to rank. */
    const struct value *baseline =
        rows_find(&analysis->records, FIELD_KNOB, value_text(KNOB_BASELINE));
    if (baseline != NULL && rows_have(&analysis->records, FIELD_ON_TOP_OF))
        set_searches_apart(analysis);
    else if (baseline != NULL)
        set_knobs_apart(analysis, baseline);
    else
        analysis->samples = rows_having(&analysis->records, FIELD_OUTCOME);
    analysis->rows = rows_means(&analysis->samples, TABLE_SEEDS, &analysis->store);
    analysis->timelines = rows_select(&analysis->rows, row_is_timeline);
    SCOPED_MEMORY struct rows timelines = rows_select(&analysis->samples, row_is_timeline);
    analysis->profiles = rows_means(&timelines, TABLE_PROFILES, &analysis->store);
    analysis->is_external = rows_any(&analysis->rows, row_is_external);
    analysis->is_plan = analysis->timelines.count == analysis->rows.count &&
                        analysis->searches.count == 0 &&
                        rows_have(&analysis->rows, FIELD_GROWTH_FACTOR) &&
                        rows_varying_axes(&analysis->rows).has[FIELD_YEAR];
    analysis->views[0] = view_open(&analysis->rows, rows_byte_measure(&analysis->rows));
    analysis->views[1] = view_open(&analysis->rows, FIELD_TIME_MS);
    analysis->view_count = rows_have(&analysis->views[1].rows, FIELD_TIME_MS) ? 2 : 1;
}

bool analysis_is_about_time(const struct analysis *analysis)
{
    const struct view *bytes = &analysis->views[0];
    const struct view *time = &analysis->views[1];
    if (analysis->view_count < 2)
        return false;
    bool is_sweep = false;
    for (enum field axis = 0; axis < FIELD_COUNT; axis++) {
        if (time->axes.has[axis] && field_traits(axis)->topic == TOPIC_LINK)
            return true;
        is_sweep |= bytes->axes.has[axis] && axis_is_continuous(axis);
    }
    if (time->rows.count > bytes->rows.count)
        return true;
    return !is_sweep && analysis->timelines.count == 0 && rows_have(&time->rows, FIELD_RTT_MS);
}

void analysis_free(struct analysis *analysis)
{
    for (size_t i = 0; i < COUNT_OF(analysis->views); i++) {
        ARRAY_FREE(&analysis->views[i].rows);
        ARRAY_FREE(&analysis->views[i].protocols);
    }
    ARRAY_FREE(&analysis->records);
    ARRAY_FREE(&analysis->rows);
    ARRAY_FREE(&analysis->timelines);
    ARRAY_FREE(&analysis->profiles);
    ARRAY_FREE(&analysis->knobs);
    groups_free(&analysis->searches);
    ARRAY_FREE(&analysis->samples);
    sheet_free(&analysis->store);
}
