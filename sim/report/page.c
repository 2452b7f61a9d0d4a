#include "sim/report/page.h"

#include "base/text.h"
#include "sim/report/caveats.h"
#include "sim/report/chart.h"
#include "sim/report/external_client.h"
#include "sim/report/findings.h"
#include "sim/report/format.h"
#include "sim/report/load_table.h"
#include "sim/report/phrase.h"
#include "sim/report/verdict_table.h"

enum { MOST_TABLE_ROWS = 5000, CROSSINGS_UNFOLDED = 8, REASONS_UNFOLDED = 12 };

/* clang-format off */
static const char head[] =
    "<!DOCTYPE html>\n<html lang=\"en\">\n<meta charset=\"utf-8\">\n"
    "<meta name=\"viewport\" content=\"width=device-width, initial-scale=1\">\n"
    "<meta http-equiv=\"Content-Security-Policy\" content=\"default-src 'none'; img-src data:; "
    "style-src 'unsafe-inline'; script-src 'unsafe-inline'\">\n"
    "<link rel=\"icon\" href=\"data:,\">\n<title>rpkisim report</title>\n<style>\n"
    "body { font: 16px/1.5 system-ui, sans-serif; color: #222; background: #fff; max-width: 94rem;"
    " margin: 0 auto; padding: 0 1rem 2rem; overflow-wrap: anywhere }\n"
    "h1 { font-size: 1.6rem; line-height: 1.2 } p, ul { max-width: 56rem } ul { padding-left: 1.2rem }\n"
    ".charts { display: grid; gap: 1rem; grid-template-columns: repeat(auto-fill, minmax(min(420px, 100%), 1fr)) }\n"
    "figure { margin: 0 } figure svg { width: 100%; height: auto; border: 1px solid #eee }\n"
    "figcaption { font-size: .8rem; color: #666 } summary { cursor: pointer }\n"
    ".table { overflow: auto; max-height: 80vh; border: 1px solid #ddd }\n"
    "table { border-collapse: collapse; font-size: .85rem; white-space: nowrap; min-width: 100% }\n"
    "td, th { padding: .2rem .6rem; text-align: left } td[data-n], .n { text-align: right }\n"
    "th { position: sticky; top: 0; background: #eee } tbody tr:nth-child(even) { background: #f7f7f7 }\n"
    "th button { font: inherit; border: 0; background: none; padding: 0; cursor: pointer; white-space: nowrap }\n"
    "th[aria-sort=ascending] button::after { content: ' \\25b2' }\n"
    "th[aria-sort=descending] button::after { content: ' \\25bc' }\n"
    ".wide { overflow-x: auto } .load { width: fit-content; max-width: 100% }\n"
    ".verdict { min-width: 0 } .verdict small { color: #555 } .verdict span { display: none }\n"
    ".verdict td, .verdict th { position: static; vertical-align: top; border: 2px solid #fff; padding: .35rem .7rem }\n"
    ".verdict tbody th { white-space: normal; overflow-wrap: normal; max-width: 16rem }\n"
    ".good { background: #e3f3ea } .weak { background: #fdf0cf } .bad { background: #fadcd6 }\n"
    "@media (max-width: 44rem) {\n"
    "  .verdict, .verdict tbody, .verdict tr, .verdict td, .verdict tbody th { display: block; white-space: normal; max-width: none }\n"
    "  .verdict thead, .verdict td:empty { display: none } .verdict span { display: inline }\n"
    "}\n"
    "pre { background: #f7f7f7; padding: .6rem; white-space: pre-wrap }\n"
    "</style>\n<h1>What syncing the RPKI costs</h1>\n";

static const char sorting_script[] =
    "<script>\n"
    "for (const heading of document.querySelectorAll('#records th')) heading.onclick = () => {\n"
    "  const sign = heading.getAttribute('aria-sort') === 'ascending' ? -1 : 1;\n"
    "  for (const other of heading.parentNode.cells) other.removeAttribute('aria-sort');\n"
    "  heading.setAttribute('aria-sort', sign > 0 ? 'ascending' : 'descending');\n"
    "  const body = document.querySelector('#records tbody');\n"
    "  const keyed = [...body.rows].map(row => {\n"
    "    const cell = row.cells[heading.cellIndex];\n"
    "    return {row, key: 'n' in cell.dataset ? Number(cell.dataset.n) : cell.textContent};\n"
    "  });\n"
    "  keyed.sort((a, b) => (a.key === '') - (b.key === '') || sign * ((a.key > b.key) - (a.key < b.key)));\n"
    "  body.append(...keyed.map(entry => entry.row));\n"
    "};\n</script>\n";
/* clang-format on */

/* Each line of `lines` in an element. Past `unfolded` of them, the rest are folded away. Frees
 * `lines`. */
static void add_list(struct buf *out, struct buf *lines, size_t unfolded)
{
    struct buf line = {0};
    size_t count = 0;
    out->failed |= lines->failed;
    for (struct span rest = buf_span(lines); rest.len > 0; count++) {
        buf_add_text(out, count == 0 ? "<ul>\n" : "");
        buf_add_text(
            out, count == unfolded ? "</ul>\n<details><summary>More of these</summary><ul>\n" : "");
        buf_clear(&line);
        buf_add(&line, span_take_until(&rest, '\n'));
        buf_add_text(out, "<li>");
        text_add_markup(out, buf_text(&line));
        buf_add_text(out, "</li>\n");
    }
    buf_printf(out, "%s%s", count > 0 ? "</ul>\n" : "", count > unfolded ? "</details>\n" : "");
    buf_free(&line);
    buf_free(lines);
}

static void add_reasons(struct buf *out, const struct rows *rows)
{
    struct buf lines = {0};
    caveats_add_limits(&lines, rows);
    buf_add_text(out, lines.len > 0 ? "<h3>Limits broken</h3>\n" : "");
    add_list(out, &lines, REASONS_UNFOLDED);
    caveats_add_failures(&lines, rows);
    buf_add_text(out, lines.len > 0 ? "<h3>Failed or unsupported</h3>\n" : "");
    add_list(out, &lines, REASONS_UNFOLDED);
}

static void add_verdict(struct buf *out, const struct rows *rows)
{
    struct rows timelines = {0};
    struct buf text = {0};
    out->failed |= !rows_select(rows, row_is_timeline, &timelines);
    phrase_repository(&text, &timelines);
    phrase_clients(&text, &timelines);
    buf_add_text(out, "<h2>Verdict</h2>\n<p>");
    text_add_markup(out, buf_text(&text));
    buf_add_text(out, "</p>\n");
    buf_clear(&text);
    caveats_add_basis(&text, rows);
    add_list(out, &text, SIZE_MAX);
    verdict_table_add_html(out, &timelines);
    verdict_table_add_notes(&text, &timelines);
    add_list(out, &text, SIZE_MAX);
    add_reasons(out, rows);
    ARRAY_FREE(&timelines);
}

static void add_loads(struct buf *out, const struct rows *rows)
{
    for (enum load_table table = 0; table < LOAD_TABLE_COUNT; table++) {
        struct grid grid = {0};
        struct buf marks = {0};
        if (!load_table_fill(&grid, table, rows))
            continue;
        buf_printf(out, "<h2>%s</h2>\n<p>%s</p>\n<div class=\"table load\">",
                   load_table_title(table), load_table_note(table));
        grid_finish_html(&grid, out);
        buf_add_text(out, "</div>\n");
        if (table == LOAD_OF_CLIENTS)
            caveats_add_marks(&marks, rows);
        add_list(out, &marks, SIZE_MAX);
    }
}

static void add_findings(struct buf *out, const struct sheet *records, const struct rows *rows,
                         const struct view *views, size_t view_count)
{
    struct buf lines = {0};
    buf_add_text(out, "<h2>Findings</h2>\n");
    for (size_t i = 0; i < view_count; i++)
        findings_add_winners(&lines, &views[i]);
    for (size_t i = 0; i < view_count; i++)
        findings_add_growth(&lines, &views[i]);
    findings_add_caveats(&lines, records);
    /* A verdict has given these already. */
    const bool has_verdict = rows_any(rows, row_is_timeline);
    if (!has_verdict)
        caveats_add_basis(&lines, rows);
    add_list(out, &lines, SIZE_MAX);
    if (!has_verdict)
        add_reasons(out, rows);
    for (size_t i = 0; i < view_count; i++) {
        findings_add_crossings(&lines, &views[i], SIZE_MAX);
        if (lines.len > 0)
            buf_printf(out, "<h3>Where the curves of %s cross</h3>\n",
                       phrase_field(views[i].measure));
        add_list(out, &lines, CROSSINGS_UNFOLDED);
    }
}

static void add_external_client(struct buf *out, const struct rows *rows)
{
    struct buf lines = {0};
    struct grid grid = {0};
    buf_add_text(out, "<h2>Your client against the ideal one</h2>\n");
    external_add_setting(&lines, rows);
    caveats_add_basis(&lines, rows);
    add_list(out, &lines, SIZE_MAX);
    buf_add_text(out, "<div class=\"table load\">");
    external_table_fill(&grid, rows);
    grid_finish_html(&grid, out);
    buf_add_text(out, "</div>\n");
    external_add_outcomes(&lines, rows);
    add_list(out, &lines, REASONS_UNFOLDED);
    external_add_habits(&lines, rows);
    buf_add_text(out, lines.len > 0 ? "<h3>Why it cost more</h3>\n" : "");
    add_list(out, &lines, SIZE_MAX);
}

static void add_charts(struct buf *out, const struct charts *charts)
{
    buf_add_text(out, "<h2>Charts</h2>\n<div class=\"charts\">\n");
    for (size_t i = 0; i < charts->count; i++) {
        buf_add_text(out, "<figure>");
        buf_add(out, buf_span(&charts->items[i].svg));
        buf_printf(out, "<figcaption>charts/%s</figcaption></figure>\n",
                   charts->items[i].file_name);
    }
    buf_add_text(out, "</div>\n");
    if (charts->left_out > 0)
        buf_printf(out, "<p>%zu more charts are left out; run fewer axes to see them.</p>\n",
                   charts->left_out);
    out->failed |= charts->failed;
}

static void add_cell(struct buf *out, const struct column *column, struct value value)
{
    struct buf text = {0};
    format_add_readable(&text, column, value);
    if (value.kind == VALUE_INTEGER || value.kind == VALUE_REAL)
        buf_printf(out, "<td data-n=\"%s\">", format_real(value_number(value)).text);
    else
        buf_add_text(out, "<td>");
    text_add_markup(out, buf_text(&text));
    buf_free(&text);
}

/* The axes that vary, the measures that the report is about, and then the other results. */
static size_t choose_columns(const struct sheet *records, const struct rows *rows,
                             enum field columns[FIELD_COUNT])
{
    static const enum field leading[] = {FIELD_WIRE_BYTES, FIELD_TIME_MS, FIELD_REQUESTS};
    struct fields is_taken = rows_varying_axes(rows);
    size_t count = 0;
    is_taken.has[FIELD_SUITE] = is_taken.has[FIELD_SCENARIO] = is_taken.has[FIELD_PROTOCOL] = true;
    for (enum field field = 0; field < FIELD_COUNT; field++) {
        if (is_taken.has[field])
            columns[count++] = field;
    }
    for (size_t i = 0; i < COUNT_OF(leading) + FIELD_COUNT; i++) {
        const enum field field =
            i < COUNT_OF(leading) ? leading[i] : (enum field)(i - COUNT_OF(leading));
        const bool is_mark = (field == FIELD_FAILED_POLLS && rows_any(rows, row_missed_polls)) ||
                             (field == FIELD_HYPOTHETICAL && rows_any(rows, row_is_hypothetical));
        if (!is_taken.has[field] && (is_mark || (record_column(field)->role == COLUMN_HEADLINE &&
                                                 format_is_worth_reading(records, field))))
            columns[count++] = field;
        is_taken.has[field] = true;
    }
    return count;
}

static void add_table(struct buf *out, const struct sheet *records, const struct rows *rows)
{
    enum field columns[FIELD_COUNT];
    const size_t count = choose_columns(records, rows, columns);
    buf_add_text(out, "<h2>Records</h2>\n<p>Click a heading to sort by it. results.csv has every "
                      "field, in exact figures.</p>\n"
                      "<div class=\"table\"><table id=\"records\">\n<thead><tr>");
    for (size_t j = 0; j < count; j++) {
        const struct column *column = record_column(columns[j]);
        buf_printf(out, "<th%s><button>%s</button>",
                   column->kind == VALUE_TEXT ? "" : " class=\"n\"", column->name);
    }
    buf_add_text(out, "</thead>\n<tbody>\n");
    for (size_t i = 0; i < rows->count && i < MOST_TABLE_ROWS; i++) {
        buf_add_text(out, "<tr>");
        for (size_t j = 0; j < count; j++)
            add_cell(out, record_column(columns[j]), rows->items[i][columns[j]]);
        buf_add_byte(out, '\n');
    }
    buf_add_text(out, "</tbody></table></div>\n");
    if (rows->count > MOST_TABLE_ROWS)
        buf_printf(out, "<p>These are the first %d of %zu records.</p>\n", MOST_TABLE_ROWS,
                   rows->count);
}

static void add_method(struct buf *out, const struct rows *rows, const struct page_method *method)
{
    struct buf lines = {0};
    phrase_repository(&lines, rows);
    phrase_clients(&lines, rows);
    buf_add_text(&lines, rows_find(rows, FIELD_SIGN, value_text("real")) == NULL
                             ? " New keys and signatures are filler of the exact size.\n"
                             : "\n");
    phrase_bytes_counted(&lines, rows);
    if (rows_find(rows, FIELD_WIRE_BASIS, value_text("estimated")) == NULL)
        buf_add_text(&lines, " A sync is ok only if its cache then matched what was published.");
    buf_add_byte(&lines, '\n');
    if (rows_any(rows, row_is_timeline))
        buf_add_text(&lines, "A timeline's time is the mean of one poll. It is ok unless most of "
                             "its polls failed, or one went wrong by no limit.\n");
    if (rows_find(rows, FIELD_WIRE_BASIS, value_text("modelled")) != NULL)
        buf_add_text(&lines, "Counted in simulation: requests, HTTP bodies and headers, and "
                             "rsync's messages. Modelled: "
                             "HTTP frames, TLS, and rsync's greeting and frame headers.\n");
    if (rows_find(rows, FIELD_WIRE_BASIS, value_text("counted")) != NULL)
        buf_add_text(&lines, "Counted on real sockets: every byte, at the server's sockets. Its "
                             "times are measured.\n");
    if (rows_find(rows, FIELD_TIME_BASIS, value_text("modelled")) != NULL)
        buf_add_text(
            &lines, "Simulated times are modelled, packet by packet, on Linux's TCP with CUBIC.\n");
    if (!rows_any(rows, row_is_external))
        buf_add_text(
            &lines,
            "Estimated: how a compressed body of many objects divides among their types, and where "
            "between two points curves cross. Curves within 1% of each other do not count as "
            "crossing.\n");
    buf_printf(&lines, "Versions: rpkisim %s, with %s.\n", method->release, method->libraries);
    buf_add_text(out, "<h2>Method</h2>\n");
    add_list(out, &lines, SIZE_MAX);
    buf_add_text(out, "<p>This config, with its seed, repeats the experiment:</p>\n<pre>");
    text_add_markup(out, method->config);
    buf_add_text(out, "</pre>\n");
}

void page_add(struct buf *out, const struct sheet *records, const struct series_set *series,
              const struct page_method *method, struct charts *charts)
{
    struct view views[2];
    struct rows rows = {0};
    const size_t view_count = views_open(records, views);
    out->failed |= view_count == 0 || !rows_of_sheet(records, &rows);
    buf_add_text(out, head);
    if (method->shards > 1)
        buf_printf(
            out,
            "<p><strong>This is only shard %s of %s.</strong> rpkisim report merges them.</p>\n",
            format_count(method->shard).text, format_count(method->shards).text);
    if (rows_any(&rows, row_is_external)) {
        charts_draw_waterfalls(&rows, series, charts);
        add_external_client(out, &rows);
    } else if (rows.count > 0) {
        charts_draw(views, view_count, series, charts);
        if (rows_any(&rows, row_is_timeline))
            add_verdict(out, &rows);
        add_findings(out, records, &rows, views, view_count);
        add_loads(out, &rows);
    }
    if (rows.count > 0) {
        add_charts(out, charts);
        add_table(out, records, &rows);
        add_method(out, &rows, method);
    }
    buf_add_text(out, sorting_script);
    buf_add_text(out, "</html>\n");
    ARRAY_FREE(&rows);
    views_free(views);
}
