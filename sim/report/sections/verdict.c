#include "sim/report/sections/verdict.h"

#include <math.h>

#include "base/text.h"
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
}

static void add_cycle(struct buf *out, const struct value *row)
{
    if (!row_is_ok(row)) {
        buf_add_text(out, "fails");
        return;
    }
    buf_add_text(out, fits(row) ? "fits, " : "too long, ");
    add_time(out, row, FIELD_CYCLE_MS);
}

/* Rounded down, so that a cycle which takes any time never leaves 100%. */
static struct short_text format_headroom(struct value share)
{
    return quantity_format(QUANTITY_SHARE,
                           fmin(floor(value_number(share) * 1000 + 1e-6), 999) / 1000);
}

/* A cycle that gives up early has no time to spare. */
static void add_headroom(struct buf *out, const struct value *row)
{
    const bool has_range = row[FIELD_HEADROOM_MIN].kind != VALUE_NULL;
    if (!row_is_ok(row))
        buf_add_text(out, "none");
    else
        phrase_range(out, format_headroom(row[has_range ? FIELD_HEADROOM_MIN : FIELD_HEADROOM]),
                     format_headroom(row[has_range ? FIELD_HEADROOM_MAX : FIELD_HEADROOM]));
}

static void add_breaking(struct buf *out, const struct value *row)
{
    if (row[FIELD_BREAKS_AT_SCALE].kind == VALUE_NULL) {
        buf_add_text(out, "unknown");
        return;
    }
    /* What does not grow, such as waiting, weighs too much in a shrunken shape to name a limit. */
    const struct value scale = row[FIELD_SCALE];
    if (scale.kind != VALUE_NULL && scale.real < 1 &&
        value_number(row[FIELD_BREAKS_AT_SCALE]) > 3 * scale.real) {
        buf_add_text(out, "beyond ");
        value_add_plain(out, row[FIELD_BREAKS_AT_SCALE]);
        return;
    }
    phrase_repeats(out, row, FIELD_BREAKS_AT_SCALE, FIELD_BREAKS_AT_SCALE_MIN,
                   FIELD_BREAKS_AT_SCALE_MAX);
    buf_add_text(out, ", by ");
    value_add_plain(out, row[FIELD_BREAKS_BY]);
}

static const struct {
    const char *heading;
    enum alignment alignment;
    void (*add)(struct buf *, const struct value *);
} answers[] = {
    {"cold start", ALIGN_LEFT, add_cold_start},
    {"cycle", ALIGN_LEFT, add_cycle},
    {"headroom", ALIGN_RIGHT, add_headroom},
    {"breaks at scale", ALIGN_LEFT, add_breaking},
};

struct judgement {
    const char *style;
    const char *words;
};

static struct judgement judge(const struct value *row)
{
    if (!has_verdict(row))
        return (struct judgement){"none", row[FIELD_OUTCOME].text};
    if (!row_is_ok(row) || value_is(row[FIELD_COLD_START], "failed"))
        return (struct judgement){"bad", row_is_ok(row) ? "cannot start" : "fails"};
    if (!fits(row))
        return (struct judgement){"bad", "falls behind"};
    const bool needs_rsync = row_fell_back(row) || !value_is(row[FIELD_COLD_START], "ok");
    if (row_missed_polls(row))
        return (struct judgement){"weak",
                                  needs_rsync ? "needs rsync; some polls fail" : "some polls fail"};
    if (needs_rsync)
        return (struct judgement){"weak", "needs rsync"};
    /* Nothing forces the snapshots that a client takes at random. */
    if (value_number(row[FIELD_SNAPSHOT_FALLBACKS]) > 0 &&
        !value_is(row[FIELD_LIMIT], "snapshot-within"))
        return (struct judgement){"weak", "needs snapshots"};
    if (value_number(row[FIELD_HEADROOM_MIN]) < 0)
        return (struct judgement){"weak", "falls behind under some seeds"};
    return (struct judgement){row_delivers_less(row) ? "weak" : "good", "keeps up"};
}

void verdict_add_cell(struct buf *out, const struct value *row, const void *context)
{
    (void)context;
    buf_printf(out, "%s%s", judge(row).words, row_delivers_less(row) ? "; delivers less" : "");
}

static struct fields choose_labels(const struct rows *profiles)
{
    struct fields labels = labels_choose(profiles);
    /* One mix is named above the table, and its name is long. */
    labels.has[FIELD_CLIENT_MIX] &=
        !rows_have(profiles, FIELD_CLIENT) || rows_varying_axes(profiles).has[FIELD_CLIENT_MIX];
    return labels;
}

static void add_line(struct grid *grid, const struct fields *labels, const struct value *row)
{
    labels_add(grid, labels, row);
    buf_add_text(&grid->text, row != NULL && row_is_hypothetical(row) ? " (h)" : "");
    if (row != NULL)
        verdict_add_cell(grid_cell(grid, ALIGN_LEFT), row, NULL);
    else
        buf_add_text(grid_cell(grid, ALIGN_LEFT), "verdict");
    for (size_t i = 0; i < COUNT_OF(answers); i++) {
        struct buf *text = grid_cell(grid, answers[i].alignment);
        if (row != NULL && has_verdict(row))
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
    buf_printf(out, "<td class=\"%s\"><b><span>", judge(row).style);
    text_add_markup(out, row[FIELD_PROTOCOL].text);
    buf_add_text(out, ": </span>");
    verdict_add_cell(&text, row, NULL);
    text_add_markup(out, buf_text(&text));
    buf_printf(out, "</b>%s", row_is_hypothetical(row) ? " <i>hypothetical</i>" : "");
    for (size_t i = 0; has_verdict(row) && i < COUNT_OF(answers); i++) {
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

static void add_notes(struct buf *out, const struct rows *timelines)
{
    buf_add_text(out, "A protocol keeps up if every cycle fits, and no poll failed, fell back on "
                      "rsync or was forced to a snapshot.\n");
    buf_printf(out,
               "A cycle is a poll's transfer and signature checks. The longest must fit the poll "
               "interval%s; headroom is the share of that time left.\n",
               rows_have(timelines, FIELD_DEADLINE_S) ? " and the deadline" : "");
    buf_printf(out,
               "The scale at which it breaks is a linear extrapolation to the nearest limit, and "
               "was not run%s. It errs low where round trips take most of the time, and can err "
               "high from a scale below 1, where long lists send far fewer bytes.\n",
               rows_have(timelines, FIELD_SCALE) ? "" : "; this repository is scale 1");
    if (rows_any(timelines, row_lacks_checks))
        buf_add_text(out, "+ signature checks are left out, as the suite has no time for them; "
                          "--set client.verify-time gives one.\n");
    if (rows_have(timelines, FIELD_HEADROOM_MIN))
        buf_add_text(out, "Ranges are over the seeds. The rest of a verdict is one seed's: the "
                          "worst of --seed, or the first of --repeat.\n");
}

void verdict_add_html(struct buf *out, const struct analysis *analysis)
{
    const struct fields labels = choose_labels(&analysis->profiles);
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
    add_notes(&notes, &analysis->timelines);
    lines_add_html(out, &notes, SIZE_MAX);
    buf_add_text(out, "</div>\n");
}

void verdict_table(struct section *section, const struct analysis *analysis)
{
    const struct rows *timelines = &analysis->timelines;
    if (timelines->count == 0)
        return;
    struct fields labels = choose_labels(&analysis->profiles);
    /* A profile's protocols stand together. */
    SCOPED(groups_free) struct groups cases = rows_group(&analysis->profiles, &labels);
    labels.has[FIELD_PROTOCOL] = true;
    add_line(&section->grid, &labels, NULL);
    for (size_t i = 0; i < cases.count; i++) {
        for (size_t j = 0; j < cases.items[i].count; j++)
            add_line(&section->grid, &labels, cases.items[i].items[j]);
    }
    add_notes(&section->lines, timelines);
    buf_add_text(&section->lines,
                 rows_any(timelines, row_is_hypothetical) ? "(h) hypothetical.\n" : "");
    caveats_add_marks(&section->lines, timelines);
}
