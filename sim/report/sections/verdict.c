#include "sim/report/sections/verdict.h"

#include "base/text.h"
#include "sim/record/grade.h"
#include "sim/report/sections/sections.h"
#include "sim/report/text/caveats.h"
#include "sim/report/text/format.h"
#include "sim/report/text/labels.h"
#include "sim/report/text/phrase.h"

static bool has_verdict(const struct value *row)
{
    return row[FIELD_COLD_START].kind != VALUE_NULL;
}

static bool fits(const struct value *row)
{
    return value_equal(row[FIELD_FITS], value_flag(true));
}

static void add_time(struct buf *out, const struct value *row, enum field field)
{
    format_add_readable(out, record_column(field), row[field]);
    buf_add_text(out, row_lacks_checks(row) ? "+" : "");
}

static void add_cold_start(struct buf *out, const struct value *row)
{
    if (value_is(row[FIELD_COLD_START], "failed"))
        buf_add_text(out, "fails after ");
    else
        buf_add_text(out, value_is(row[FIELD_COLD_START], "ok") ? "ok, " : "only by rsync, ");
    add_time(out, row, FIELD_COLD_START_MS);
    if (row[FIELD_STAND_IN_SHARE].kind != VALUE_NULL)
        buf_add_text(out, " on stand-ins");
}

static void add_cycle(struct buf *out, const struct value *row)
{
    if (row_grade(row) == GRADE_FAILS) {
        buf_add_text(out, "fails");
        return;
    }
    buf_add_text(out, fits(row) ? "fits, " : "too long, ");
    add_time(out, row, FIELD_CYCLE_MS);
}

/* Waiting for a server that is out or full takes as long at any size. */
static bool waited_for_server(const struct value *row)
{
    static const char *const causes[] = {"outage", "rrdp-outage", "rsync-outage", "relay-outage",
                                         "hang",   "rsync-slots", "fault"};
    for (size_t i = 0; i < COUNT_OF(causes); i++) {
        if (value_is(row[FIELD_LIMIT], causes[i]))
            return true;
    }
    return false;
}

static double breaking_share(const struct value *row)
{
    const double scale = row[FIELD_SCALE].kind != VALUE_NULL ? row[FIELD_SCALE].real : 1;
    return value_number(row[FIELD_BREAKS_AT_SCALE]) / scale;
}

/* Whether its size took it past a limit. Of one that it did not reach, the run shows nothing. */
static bool is_too_large(const struct value *row)
{
    if (row[FIELD_BREAKS_BY].kind != VALUE_TEXT || row_grade(row) < GRADE_NEEDS_RSYNC)
        return false;
    const bool is_cap = span_starts_with(span_of_text(row[FIELD_BREAKS_BY].text), SPAN("max-"));
    return breaking_share(row) < 1 && (is_cap || !waited_for_server(row));
}

static void add_breaking(struct buf *out, const struct value *row)
{
    buf_printf(out, "breaks at %s of this size",
               quantity_format(QUANTITY_SHARE, round_significant(breaking_share(row), 2)).text);
}

/* A column that no row has is left out. */
static const struct answer {
    const char *heading;
    bool (*applies)(const struct value *);
    void (*add)(struct buf *, const struct value *);
} answers[] = {
    {"cold start", has_verdict, add_cold_start},
    {"cycle", has_verdict, add_cycle},
    {"limit", is_too_large, add_breaking},
};

static const char *style_of(const struct value *row)
{
    const enum grade grade = row_grade(row);
    if (grade == GRADE_NONE)
        return "none";
    if (grade >= GRADE_FALLS_BEHIND)
        return "bad";
    return grade == GRADE_KEEPS_UP && !row_delivers_less(row) ? "good" : "weak";
}

void verdict_add_cell(struct buf *out, const struct value *row, const void *context)
{
    (void)context;
    const char *words = has_verdict(row) ? grade_words(row_grade(row)) : row[FIELD_OUTCOME].text;
    buf_printf(out, "%s%s", words, row_delivers_less(row) ? "; delivers less" : "");
}

struct fields verdict_labels(const struct rows *profiles)
{
    struct fields labels = labels_choose(profiles);
    /* One mix is named above the table, and its name is long. */
    labels.has[FIELD_CLIENT_MIX] &=
        !rows_have(profiles, FIELD_CLIENT) || rows_varying_axes(profiles).has[FIELD_CLIENT_MIX];
    return labels;
}

static void add_line(struct grid *grid, const struct rows *all, const struct fields *labels,
                     const struct value *row)
{
    labels_add(grid, labels, row);
    buf_add_text(&grid->text, row != NULL && row_is_hypothetical(row) ? " (h)" : "");
    if (row != NULL)
        verdict_add_cell(grid_cell(grid, ALIGN_LEFT), row, NULL);
    else
        buf_add_text(grid_cell(grid, ALIGN_LEFT), "verdict");
    for (size_t i = 0; i < COUNT_OF(answers); i++) {
        if (!rows_any(all, answers[i].applies))
            continue;
        struct buf *text = grid_cell(grid, ALIGN_LEFT);
        if (row != NULL && answers[i].applies(row))
            answers[i].add(text, row);
        else
            buf_add_text(text, row == NULL ? answers[i].heading : "-");
    }
    grid_end_row(grid);
}

static void add_html_cell(struct buf *out, const struct value *row)
{
    if (row == NULL) {
        buf_add_text(out, "<td>");
        return;
    }
    SCOPED(buf_free) struct buf text = {0};
    buf_printf(out, "<td class=\"%s\"><b><span>", style_of(row));
    text_add_markup(out, row[FIELD_PROTOCOL].text);
    buf_add_text(out, ": </span>");
    verdict_add_cell(&text, row, NULL);
    text_add_markup(out, buf_text(&text));
    buf_printf(out, "</b>%s", row_is_hypothetical(row) ? " <i>hypothetical</i>" : "");
    for (size_t i = 0; i < COUNT_OF(answers); i++) {
        if (!answers[i].applies(row))
            continue;
        buf_clear(&text);
        answers[i].add(&text, row);
        buf_printf(out, "<br><small>%s</small> ", answers[i].heading);
        text_add_markup(out, buf_text(&text));
    }
}

static void add_html_line(struct buf *out, const struct rows *rows, const struct fields *labels,
                          const struct values *protocols)
{
    SCOPED(buf_free) struct buf name = {0};
    phrase_case(&name, rows->items[0], labels);
    buf_add_text(out, "<tr><th scope=\"row\">");
    text_add_markup(out, buf_text(&name));
    for (size_t i = 0; i < protocols->count; i++)
        add_html_cell(out, rows_find(rows, FIELD_PROTOCOL, protocols->items[i]));
    buf_add_byte(out, '\n');
}

static bool goes_stale(const struct value *row)
{
    return row_grade(row) == GRADE_GOES_STALE;
}

static void add_notes(struct buf *out, const struct analysis *analysis)
{
    const struct rows *timelines = &analysis->timelines;
    buf_add_text(out, "A protocol keeps up if every cycle fits, no poll failed, fell back on rsync "
                      "or got stale data, and forced snapshots are under 10% of the bytes.\n");
    buf_printf(out,
               "A cycle is a poll's transfer and signature checks. The longest must fit the poll "
               "interval%s. The cold start is the worst of the timeline.\n",
               rows_have(timelines, FIELD_DEADLINE_S) ? " and the deadline" : "");
    if (rows_any(&analysis->profiles, goes_stale))
        buf_add_text(out, "Erik goes stale when its polls succeed, but the relay cannot reach a "
                          "host or lags by more than a poll interval.\n");
    if (rows_any(&analysis->profiles, is_too_large))
        buf_add_text(out, "The size at which it breaks assumes that a limit's use shrinks in step "
                          "with the repository.\n");
    if (rows_any(timelines, row_lacks_checks))
        buf_add_text(
            out, "+ means that signature checks are left out, as the suite has no time for them; "
                 "--set client.verify-time gives one.\n");
    if (rows_have(timelines, FIELD_HEADROOM_MIN) && rows_have(timelines, FIELD_VERDICT))
        buf_add_text(out, "Each verdict is that of the worst seed.\n");
}

void verdict_add_html(struct buf *out, const struct analysis *analysis)
{
    const struct fields labels = verdict_labels(&analysis->profiles);
    SCOPED(groups_free) struct groups cases = rows_group(&analysis->profiles, &labels);
    SCOPED_MEMORY struct values protocols = rows_values(&analysis->profiles, FIELD_PROTOCOL);
    SCOPED(buf_free) struct buf notes = {0};
    buf_add_text(out, "<div class=\"wide\"><table class=\"verdict\">\n"
                      "<thead><tr><th>suite and validator");
    for (size_t i = 0; i < protocols.count; i++) {
        buf_add_text(out, "<th>");
        text_add_markup(out, protocols.items[i].text);
    }
    buf_add_text(out, "</thead>\n<tbody>\n");
    for (size_t i = 0; i < cases.count; i++)
        add_html_line(out, &cases.items[i], &labels, &protocols);
    buf_add_text(out, "</tbody></table></div>\n<div class=\"notes\">");
    add_notes(&notes, analysis);
    lines_add_html(out, &notes, SIZE_MAX);
    buf_add_text(out, "</div>\n");
}

void verdict_table(struct section *section, const struct analysis *analysis)
{
    const struct rows *timelines = &analysis->timelines;
    if (timelines->count == 0)
        return;
    struct fields labels = verdict_labels(&analysis->profiles);
    /* A profile's protocols stand together. */
    SCOPED(groups_free) struct groups cases = rows_group(&analysis->profiles, &labels);
    labels.has[FIELD_PROTOCOL] = true;
    add_line(&section->grid, &analysis->profiles, &labels, NULL);
    for (size_t i = 0; i < cases.count; i++) {
        for (size_t j = 0; j < cases.items[i].count; j++)
            add_line(&section->grid, &analysis->profiles, &labels, cases.items[i].items[j]);
    }
    add_notes(&section->lines, analysis);
    buf_add_text(&section->lines,
                 rows_any(timelines, row_is_hypothetical)
                     ? "(h) marks a hypothetical pairing of validator and protocol.\n"
                     : "");
    caveats_add_marks(&section->lines, timelines);
}
