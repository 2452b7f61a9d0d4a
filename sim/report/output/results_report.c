#include "sim/report/output/results_report.h"

#include "sim/report/charts/chart.h"
#include "sim/report/charts/palette.h"
#include "sim/report/output/page.h"
#include "sim/report/sections/bill.h"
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

static void make_files(struct report_files *files, const struct results *results,
                       const struct analysis *analysis)
{
    const struct provenance provenance = {.release = results->release,
                                          .libraries = results->libraries,
                                          .config = results->config,
                                          .shard = results->shard.index,
                                          .shards = results->shard.count};
    SCOPED(charts_free) struct charts charts = {0};
    SCOPED(buf_free) struct buf text = {0};
    charts_draw(analysis, &results->series, &charts);
    page_add(&text, analysis, &charts, &provenance);
    report_files_add(files, "", "report", ".html", &text);
    add_charts(files, &charts);
    add_tables(files, analysis, results->release);
    if (analysis->rows.count > 0) {
        method_add(&text, analysis, &provenance);
        buf_add_byte(&text, '\n');
        report_files_add(files, "", "method", ".txt", &text);
    }
}

bool results_report_write(const struct results *results, const char *folder, struct error *err)
{
    struct analysis analysis;
    struct report_files files = {0};
    analysis_open(&analysis, &results->records);
    make_files(&files, results, &analysis);
    const bool ok = report_files_write(&files, folder, err);
    report_files_free(&files);
    analysis_free(&analysis);
    return ok;
}
