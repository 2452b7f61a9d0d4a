#include "sim/report/output/results_report.h"

#include <fnmatch.h>
#include <unistd.h>

#include "base/fs.h"
#include "base/text.h"
#include "sim/report/charts/chart.h"
#include "sim/report/charts/palette.h"
#include "sim/report/output/page.h"
#include "sim/report/sections/bill.h"
#include "sim/report/sections/sections.h"
#include "sim/report/text/caveats.h"

struct report_file {
    struct buf name; /* within the folder */
    struct buf content;
};

struct report_files {
    ARRAY_MEMBERS(struct report_file);
};

/* Takes `content` over. An empty one makes no file. */
static void add_file(struct report_files *files, const char *subfolder, const char *name,
                     const char *suffix, struct buf *content)
{
    if (content->len == 0)
        return;
    struct report_file file = {.content = *content};
    buf_printf(&file.name, "%s%s%s", subfolder, name, suffix);
    ARRAY_PUSH(files, file);
    *content = (struct buf){0};
}

static void add_tables(struct report_files *files, const struct analysis *analysis,
                       const char *release)
{
    struct buf text = {0};
    for (enum section_id id = 0; id < REPORT_SECTION_COUNT; id++) {
        struct section section = section_make(id, analysis);
        if (!section_is_empty(&section)) {
            const size_t end = section.lines.len;
            method_add_release_warning(&section.lines, release);
            buf_add_text(&section.lines, section.lines.len > end ? "\n" : "");
            section_add_markup(&text, MARKUP_MARKDOWN, &section);
        }
        add_file(files, RESULTS_TABLES "/", section.name, ".md", &text);
        /* In a paper, a table stands without the report around it. */
        caveats_add_basis(&section.lines, &analysis->rows);
        if (grid_row_count(&section.grid) > 0)
            section_add_markup(&text, MARKUP_LATEX, &section);
        add_file(files, RESULTS_TABLES "/", section.name, ".tex", &text);
        section_free(&section);
    }
    bill_add_repositories_csv(&text, analysis);
    add_file(files, "", "repositories", ".csv", &text);
    buf_free(&text);
}

static void add_charts(struct report_files *files, struct charts *charts)
{
    for (size_t i = 0; i < charts->count; i++) {
        struct chart *chart = &charts->items[i];
        struct buf print = {0};
        palette_add_print_form(&print, buf_span(&chart->svg));
        add_file(files, RESULTS_CHARTS "/", chart->name, ".svg", &chart->svg);
        add_file(files, RESULTS_CHARTS "/", chart->name, "-print.svg", &print);
        add_file(files, RESULTS_CHARTS "/", chart->name, ".csv", &chart->csv);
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
    struct charts charts = {0};
    struct buf text = {0};
    charts_draw(analysis, &results->series, &charts);
    page_add(&text, analysis, &charts, &provenance);
    add_file(files, "", "report", ".html", &text);
    add_charts(files, &charts);
    add_tables(files, analysis, results->release);
    if (analysis->rows.count > 0) {
        method_add(&text, analysis, &provenance);
        buf_add_byte(&text, '\n');
        add_file(files, "", "method", ".txt", &text);
    }
    charts_free(&charts);
    buf_free(&text);
}

static bool write_files(struct report_files *files, const char *folder, struct arena *paths,
                        struct error *err)
{
    struct buf list = {0};
    for (size_t i = 0; i < files->count; i++)
        buf_printf(&list, "%s\n", buf_text(&files->items[i].name));
    /* The list first, so that an interruption leaves no file that it lacks. */
    const bool is_listed =
        fs_write(arena_printf(paths, "%s/" RESULTS_REPORT_LIST, folder), buf_span(&list), err);
    buf_free(&list);
    if (!is_listed)
        return false;
    for (size_t i = 0; i < files->count; i++) {
        struct report_file *file = &files->items[i];
        const char *path = arena_printf(paths, "%s/%s", folder, buf_text(&file->name));
        if (!fs_write(path, buf_span(&file->content), err))
            return false;
    }
    return true;
}

bool results_report_write(const struct results *results, const char *folder, struct error *err)
{
    struct analysis analysis;
    struct report_files files = {0};
    struct arena paths = {0};
    analysis_open(&analysis, &results->records);
    make_files(&files, results, &analysis);
    const bool ok = write_files(&files, folder, &paths, err);
    for (size_t i = 0; i < files.count; i++) {
        buf_free(&files.items[i].name);
        buf_free(&files.items[i].content);
    }
    ARRAY_FREE(&files);
    arena_free(&paths);
    analysis_free(&analysis);
    return ok;
}

/* Whatever a list says, only names that a report could have are removed. */
static bool is_own_name(const char *name)
{
    return strcmp(name, "repositories.csv") == 0 || strcmp(name, "method.txt") == 0 ||
           fnmatch(RESULTS_CHARTS "/[a-z]*", name, FNM_PATHNAME) == 0 ||
           fnmatch(RESULTS_TABLES "/[a-z]*", name, FNM_PATHNAME) == 0;
}

/* Release 0.1.0 kept no list, and named its charts NN-KIND.svg. */
static bool remove_numbered_chart(void *context, const struct fs_entry *entry, struct error *err)
{
    (void)context;
    return fnmatch("[0-9][0-9]*-*[a-z].svg", entry->relative, FNM_PATHNAME) != 0 ||
           fs_remove_tree(entry->path, err);
}

static bool remove_listed(const char *folder, struct buf *list, struct arena *paths,
                          struct error *err)
{
    const char *list_path = arena_printf(paths, "%s/" RESULTS_REPORT_LIST, folder);
    if (access(list_path, F_OK) == 0 && !fs_read(list_path, sink_into(list), err))
        return false;
    for (struct span rest = buf_span(list); rest.len > 0;) {
        const char *name = arena_text(paths, text_trim(span_take_until(&rest, '\n')));
        if (is_own_name(name) && !fs_remove_tree(arena_printf(paths, "%s/%s", folder, name), err))
            return false;
    }
    const char *charts = arena_printf(paths, "%s/" RESULTS_CHARTS, folder);
    if (access(charts, F_OK) == 0 && !fs_walk(charts, remove_numbered_chart, NULL, err))
        return false;
    return fs_remove_tree(list_path, err);
}

bool results_report_remove(const char *folder, struct error *err)
{
    struct arena paths = {0};
    struct buf list = {0};
    const bool ok = remove_listed(folder, &list, &paths, err);
    buf_free(&list);
    arena_free(&paths);
    return ok;
}
