#include "sim/report/output/comparison.h"

#include "sim/report/sections/external_client.h"
#include "sim/report/sections/headline.h"
#include "sim/report/sections/sections.h"
#include "sim/report/text/caveats.h"
#include "sim/report/text/phrase.h"

enum { MOST_LINES = 20, MOST_PART_ROWS = 16, MOST_REPOSITORY_ROWS = 20 };

void comparison_add_setting(struct buf *lines, const struct analysis *analysis)
{
    if (analysis->is_external) {
        external_add_setting(lines, &analysis->samples);
    } else {
        phrase_repository(lines, &analysis->samples);
        phrase_clients(lines, &analysis->rows);
        buf_add_byte(lines, '\n');
    }
    caveats_add_basis(lines, &analysis->rows);
}

/* These only say again what other sections do. */
static bool is_repetition(enum section_id id, const struct analysis *analysis)
{
    if (id == SECTION_FIRST_BREAKS)
        return analysis->knobs.count == 0;
    return id == SECTION_FINDINGS || id == SECTION_CHOICES || id == SECTION_TIMELINE;
}

void comparison_add_headline(struct buf *out, const struct analysis *analysis)
{
    SCOPED(headline_free) struct headline headline = headline_of(analysis);
    lines_add_plain(out, &headline.sentence, "", SIZE_MAX);
    lines_add_plain(out, &headline.details, "", SIZE_MAX);
    buf_add_text(out, headline.sentence.len > 0 ? "\n" : "");
}

static bool is_too_long(enum section_id id, const struct section *section)
{
    const size_t rows = grid_row_count(&section->grid);
    return ((id == SECTION_PARTS || id == SECTION_FLOOR) && rows > 1 + MOST_PART_ROWS) ||
           (id == SECTION_REPOSITORIES && rows > 1 + MOST_REPOSITORY_ROWS);
}

static void add_plain(struct buf *out, const struct analysis *analysis)
{
    SCOPED(buf_free) struct buf setting = {0};
    comparison_add_headline(out, analysis);
    comparison_add_setting(&setting, analysis);
    lines_add_plain(out, &setting, "", SIZE_MAX);
    for (enum section_id id = 0; id < REPORT_SECTION_COUNT; id++) {
        if (is_repetition(id, analysis))
            continue;
        SCOPED(section_free) struct section section = section_make(id, analysis);
        if (section_is_empty(&section))
            continue;
        buf_add_byte(out, '\n');
        if (is_too_long(id, &section))
            buf_printf(out,
                       "%s: this table is too long for a terminal. The report of --out has it.\n",
                       section.title);
        else
            section_add_plain(out, &section, MOST_LINES);
    }
}

static void add_latex(struct buf *out, const struct analysis *analysis)
{
    SCOPED(section_free)
    struct section setting = {.title = "These tables need the booktabs package"};
    comparison_add_setting(&setting.lines, analysis);
    section_add_markup(out, MARKUP_LATEX, &setting);
    for (enum section_id id = 0; id < REPORT_SECTION_COUNT; id++) {
        SCOPED(section_free) struct section section = section_make(id, analysis);
        if (!section_is_empty(&section)) {
            buf_add_byte(out, '\n');
            section_add_markup(out, MARKUP_LATEX, &section);
        }
    }
}

void comparison_add(struct buf *out, const struct sheet *records, bool is_latex)
{
    SCOPED(analysis_free) struct analysis analysis = {0};
    analysis_open(&analysis, records);
    if (analysis.rows.count == 0)
        return;
    if (is_latex)
        add_latex(out, &analysis);
    else
        add_plain(out, &analysis);
}
