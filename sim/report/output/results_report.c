#include "sim/report/output/results_report.h"

#include "sim/report/charts/chart.h"
#include "sim/report/charts/palette.h"
#include "sim/report/output/page.h"
#include "sim/report/sections/method.h"
#include "sim/report/sections/sections.h"
#include "sim/report/text/caveats.h"
#include "sim/results/report_files.h"

static void add_tables(struct report_files *files, const struct analysis *analysis,
                       const char *release)
{
    SCOPED(buf_free) struct buf text = {0};
    for (enum section_id id = 0; id < REPORT_SECTION_COUNT; id++) {
        SCOPED(section_free) struct section section = section_make(id, analysis);
        if (!section_is_empty(&section)) {
            const size_t end = section.lines.len;
            method_add_release_warning(&section.lines, release);
            buf_add_text(&section.lines, section.lines.len > end ? "\n" : "");
            section_add_markup(&text, MARKUP_MARKDOWN, &section);
        }
        report_files_add(files, RESULTS_TABLES "/", section.name, ".md", &text);
        /* In a paper, a table stands without the report around it. */
        caveats_add_basis(&section.lines, &analysis->rows);
        if (grid_row_count(&section.grid) > 0)
            section_add_markup(&text, MARKUP_LATEX, &section);
        report_files_add(files, RESULTS_TABLES "/", section.name, ".tex", &text);
    }
    bill_add_repositories_csv(&text, analysis);
    report_files_add(files, "", "repositories", ".csv", &text);
}

static void add_charts(struct report_files *files, struct charts *charts)
{
    for (size_t i = 0; i < charts->count; i++) {
        struct chart *chart = &charts->items[i];
        struct buf print = {0};
        palette_add_print_form(&print, buf_span(&chart->svg));
        report_files_add(files, RESULTS_CHARTS "/", chart->name, ".svg", &chart->svg);
        report_files_add(files, RESULTS_CHARTS "/", chart->name, "-print.svg", &print);
        report_files_add(files, RESULTS_CHARTS "/", chart->name, ".csv", &chart->csv);
    }
}

bool results_report_write(const struct results *results, const char *folder, bool has_details,
                          struct error *err)
{
    SCOPED(analysis_free) struct analysis analysis = {0};
    SCOPED(report_files_free) struct report_files files = {0};
    SCOPED(charts_free) struct charts charts = {.has_details = has_details};
    SCOPED(buf_free) struct buf text = {0};
    analysis_open(&analysis, &results->records);
    charts_draw(&analysis, &results->series, &charts);
    page_add(&text, &analysis, &charts, results);
    report_files_add(&files, "", "report", ".html", &text);
    add_charts(&files, &charts);
    add_tables(&files, &analysis, results->release);
    if (analysis.rows.count > 0) {
        method_add(&text, &analysis, results->release);
        buf_add_byte(&text, '\n');
        report_files_add(&files, "", "method", ".txt", &text);
    }
    return report_files_write(&files, folder, err);
}
