#include "sim/report/output/page.h"

#include "base/text.h"
#include "sim/report/sections/headline.h"
#include "sim/report/sections/sections.h"
#include "sim/report/text/caveats.h"
#include "sim/report/text/phrase.h"

/* These keep it to one page. The sections below it have the rest. */
enum { MOST_BILLS = 12, MOST_BREAKS = 4, MOST_KNOBS = 5 };

static void keep_lines(struct buf *lines, size_t most)
{
    struct span rest = buf_span(lines);
    for (size_t i = 0; i < most; i++)
        (void)span_take_until(&rest, '\n');
    lines->len -= rest.len;
    if (rest.len > 0)
        buf_add_text(lines, "Others break too; the table of verdicts has every case.\n");
}

static void add_section(struct buf *out, const struct analysis *analysis, enum section_id id,
                        size_t most)
{
    SCOPED(section_free) struct section section = section_make(id, analysis);
    const size_t rows = grid_row_count(&section.grid);
    if (rows == 0)
        keep_lines(&section.lines, most);
    if (rows > 1 + most) {
        grid_keep_rows(&section.grid, 1 + most);
        buf_printf(&section.intro, " These are the first %zu lines of %zu.", most, rows - 1);
    }
    if (!section_is_empty(&section)) {
        buf_printf(out, "<h2>%s</h2>\n", section.title);
        section_add_markup(out, MARKUP_HTML, &section);
    }
}

/* The knobs' chart would repeat their table. That of the cost comes before that of the egress. */
static void add_chart(struct buf *out, const struct charts *charts)
{
    for (size_t i = 0; i < charts->count; i++) {
        const struct span name = span_of_text(charts->items[i].name);
        if (span_starts_with(name, SPAN("monthly-cost")) ||
            span_starts_with(name, SPAN("egress"))) {
            buf_add(out, buf_span(&charts->items[i].svg));
            return;
        }
    }
}

static void add_headline(struct buf *out, const struct analysis *analysis)
{
    SCOPED(headline_free) struct headline headline = headline_of(analysis);
    if (headline.sentence.len == 0)
        return;
    buf_add_text(out, "<header><p><b>");
    text_add_markup(out, buf_text(&headline.sentence));
    buf_add_text(out, "</b></p>\n<p>");
    text_add_markup(out, buf_text(&headline.details));
    buf_add_text(out, "</p></header>\n");
}

void page_add_summary(struct buf *out, const struct analysis *analysis, const struct charts *charts)
{
    SCOPED(buf_free) struct buf lines = {0};
    add_headline(out, analysis);
    buf_add_text(out, "<section id=\"summary\"><div>\n");
    add_section(out, analysis, SECTION_BILL, MOST_BILLS);
    add_section(out, analysis, SECTION_FIRST_BREAKS, MOST_BREAKS);
    add_section(out, analysis, SECTION_CHOICES, 1 + MOST_KNOBS);
    buf_add_text(out, "</div><div>\n");
    add_chart(out, charts);
    buf_add_text(out, "<h2>Assumptions</h2>\n<div class=\"notes\">");
    phrase_repository(&lines, &analysis->samples);
    buf_add_byte(&lines, '\n');
    phrase_clients(&lines, &analysis->timelines);
    buf_add_byte(&lines, '\n');
    caveats_add_basis(&lines, &analysis->timelines);
    lines_add_html(out, &lines, SIZE_MAX);
    buf_add_text(out, "</div></div></section>\n<input type=\"checkbox\" id=\"all\"> "
                      "<label for=\"all\">Print what follows too</label>\n");
}
