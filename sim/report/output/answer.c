#include "sim/report/output/answer.h"

#include "sim/record/grade.h"
#include "sim/report/analysis/path.h"
#include "sim/report/output/comparison.h"
#include "sim/report/sections/sections.h"

enum { MOST_LINES = 20 };

static enum section_id choose_table(const struct analysis *analysis)
{
    if (analysis->is_external)
        return SECTION_EXTERNAL;
    if (analysis->searches.count > 0)
        return SECTION_PATH;
    if (analysis->knobs.count > 0)
        return SECTION_KNOBS;
    if (analysis->is_plan)
        return SECTION_YEARS;
    if (analysis->timelines.count < analysis->rows.count)
        return analysis_is_about_time(analysis) ? SECTION_TIME : SECTION_BYTES;
    SCOPED(section_free) struct section logged = section_make(SECTION_LOGGED, analysis);
    if (!section_is_empty(&logged))
        return SECTION_LOGGED;
    return rows_have(&analysis->rows, FIELD_MONTHLY_COST) ? SECTION_BILL : SECTION_TIMELINE;
}

static void add_section(struct buf *out, enum section_id id, const struct analysis *analysis)
{
    SCOPED(section_free)
    struct section section =
        id == SECTION_KNOBS ? knobs_in_short(analysis) : section_make(id, analysis);
    if (section_is_empty(&section))
        return;
    section_add_plain(out, &section, MOST_LINES);
    buf_add_byte(out, '\n');
}

/* Sentences that answer a sweep or a plan more directly than its table does. */
static void add_conclusions(struct buf *out, const struct analysis *analysis)
{
    comparison_add_headline(out, analysis);
    add_section(out, SECTION_CAPS, analysis);
    add_section(out, SECTION_LARGEST_FIT, analysis);
    add_section(out,
                analysis_is_about_time(analysis) ? SECTION_TIME_CROSSINGS : SECTION_BYTE_CROSSINGS,
                analysis);
}

static bool is_troubled(const struct value *row)
{
    return row_grade(row) > GRADE_NEEDS_SNAPSHOTS;
}

static void add_troubles(struct buf *out, enum section_id table, const struct analysis *analysis)
{
    static const enum section_id troubles[] = {SECTION_EXTERNAL_OUTCOMES,
                                               SECTION_EXTERNAL_PREDICTION, SECTION_EXTERNAL_HABITS,
                                               SECTION_LIMITS, SECTION_FAILURES};
    /* Only the timeline's own table has a verdict for each validator. */
    if (table != SECTION_TIMELINE && rows_any(&analysis->profiles, is_troubled))
        add_section(out, SECTION_FIRST_BREAKS, analysis);
    /* A price asks for a bill, whose section says why there is none. */
    if (table == SECTION_TIMELINE && rows_any(&analysis->rows, row_has_price))
        add_section(out, SECTION_BILL, analysis);
    for (size_t i = 0; i < COUNT_OF(troubles); i++)
        add_section(out, troubles[i], analysis);
}

void answer_add(struct buf *out, const struct sheet *records)
{
    SCOPED(analysis_free) struct analysis analysis = {0};
    SCOPED(buf_free) struct buf setting = {0};
    analysis_open(&analysis, records);
    if (analysis.rows.count == 0)
        return;
    const enum section_id table = choose_table(&analysis);
    add_conclusions(out, &analysis);
    add_section(out, table, &analysis);
    add_troubles(out, table, &analysis);
    comparison_add_setting(&setting, &analysis);
    if (!analysis.is_external)
        buf_add_text(&setting, "Add --details to see the other tables.\n");
    lines_add_plain(out, &setting, "", SIZE_MAX);
}
