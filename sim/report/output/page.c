#include "sim/report/output/page.h"

#include "base/text.h"
#include "sim/report/output/comparison.h"
#include "sim/report/sections/method.h"
#include "sim/report/sections/sections.h"
#include "sim/report/sections/verdict.h"

enum { CHARTS_UNFOLDED = 8 };

static void add_warnings(struct buf *out, const struct results *results)
{
    SCOPED(buf_free) struct buf warning = {0};
    if (results->shard.count > 1)
        buf_printf(&warning, "This is only shard %s of %s. rpkisim report merges them. ",
                   format_count(results->shard.index).text,
                   format_count(results->shard.count).text);
    method_add_release_warning(&warning, results->release);
    if (warning.len > 0) {
        buf_add_text(out, "<p class=\"warning\">");
        text_add_markup(out, buf_text(&warning));
        buf_add_text(out, "</p>\n");
    }
}

static void add_setting(struct buf *out, const struct analysis *analysis)
{
    SCOPED(buf_free) struct buf lines = {0};
    comparison_add_setting(&lines, analysis);
    buf_add_text(out, "<div class=\"notes\">");
    lines_add_html(out, &lines, SIZE_MAX);
    buf_add_text(out, "</div>\n");
}

/* These stand open, before the charts. The others are folded, after them. */
static bool is_answer(enum section_id id, const struct analysis *analysis)
{
    if (analysis->searches.count > 0)
        return id == SECTION_PATH || id == SECTION_KNOBS || id == SECTION_FAILURES;
    if (id == SECTION_CAPS || id == SECTION_YEARS || id == SECTION_SNAPSHOTS)
        return true;
    if (analysis->is_plan)
        return id == SECTION_KNOBS || id == SECTION_FAILURES;
    /* A timeline's summary has the best knobs already. */
    if (id == SECTION_KNOBS || id == SECTION_CHOICES)
        return analysis->timelines.count == 0;
    return section_is_external(id) || id == SECTION_LARGEST_FIT || id == SECTION_FINDINGS ||
           id == SECTION_BYTE_CROSSINGS || id == SECTION_TIME_CROSSINGS || id == SECTION_LIMITS ||
           id == SECTION_FAILURES;
}

static void add_sections(struct buf *out, const struct analysis *analysis, bool are_answers)
{
    for (enum section_id id = 0; id < REPORT_SECTION_COUNT; id++) {
        if (is_answer(id, analysis) != are_answers)
            continue;
        SCOPED(section_free) struct section section = section_make(id, analysis);
        if (section_is_empty(&section))
            continue;
        buf_printf(out, are_answers ? "<h2>%s</h2>\n" : "<details><summary>%s</summary>\n",
                   section.title);
        if (id == SECTION_VERDICT)
            verdict_add_html(out, analysis);
        else
            section_add_markup(out, MARKUP_HTML, &section);
        buf_add_text(out, are_answers ? "" : "</details>\n");
    }
}

static void add_charts(struct buf *out, const struct charts *charts)
{
    if (charts->count == 0)
        return;
    buf_add_text(out, "<h2>Charts</h2>\n<p>The folder has each chart's data as .csv, and its "
                      "print version as -print.svg.</p>\n<div class=\"charts\">\n");
    for (size_t i = 0; i < charts->count; i++) {
        if (i == CHARTS_UNFOLDED)
            buf_printf(out, "</div><details><summary>%zu more</summary><div class=\"charts\">\n",
                       charts->count - i);
        buf_add_text(out, "<figure>");
        buf_add(out, buf_span(&charts->items[i].svg));
        buf_printf(out, "<figcaption>charts/%s.svg</figcaption></figure>\n", charts->items[i].name);
    }
    buf_printf(out, "</div>%s\n", charts->count > CHARTS_UNFOLDED ? "</details>" : "");
    if (charts->left_out > 0)
        buf_printf(out, "<p>%zu charts of other cases are left out. %s</p>\n", charts->left_out,
                   charts->has_details ? "Run fewer cases to see them."
                                       : "The option --details draws more.");
}

static void add_method(struct buf *out, const struct analysis *analysis,
                       const struct results *results)
{
    SCOPED(buf_free) struct buf text = {0};
    method_add(&text, analysis, results->release);
    buf_add_text(out, "<h2>Method</h2>\n<blockquote><p>");
    text_add_markup(out, buf_text(&text));
    buf_add_text(out,
                 "</p></blockquote>\n<p>That paragraph is method.txt, to paste into a paper. ");
    if (!analysis->is_external)
        buf_add_text(out, "Two things are estimates in any report: how a compressed body of many "
                          "objects divides among their types, and where between two points curves "
                          "cross. ");
    buf_add_text(out, "The libraries were ");
    text_add_markup(out, results->libraries);
    buf_add_text(out, ". This config, with its seed, repeats the experiment:</p>\n<pre>");
    text_add_markup(out, results->config);
    buf_add_text(out, "</pre>\n");
}

static void add_title(struct buf *out, const char *element, const struct results *results)
{
    buf_printf(out, "<%s>", element);
    SCOPED(buf_free) struct buf title = {0};
    text_add_printable(
        &title,
        span_of_text(results->title != NULL ? results->title : "What syncing the RPKI costs"));
    text_add_markup(out, buf_text(&title));
    buf_printf(out, "</%s>\n", element);
}

void page_add(struct buf *out, const struct analysis *analysis, const struct charts *charts,
              const struct results *results)
{
    buf_add_text(out, page_head);
    add_title(out, "title", results);
    add_title(out, "h1", results);
    add_warnings(out, results);
    if (analysis->rows.count > 0) {
        if (analysis->timelines.count > 0 && analysis->searches.count == 0 && !analysis->is_plan)
            page_add_summary(out, analysis, charts);
        else
            add_setting(out, analysis);
        buf_add_text(out, "<main>\n");
        add_sections(out, analysis, true);
        add_charts(out, charts);
        buf_add_text(out, analysis->is_external ? "" : "<h2>Tables</h2>\n");
        add_sections(out, analysis, false);
        page_add_records(out, &analysis->records);
        add_method(out, analysis, results);
        buf_add_text(out, "</main>\n");
    }
    buf_add_text(out, "</html>\n");
}
