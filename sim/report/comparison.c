#include "sim/report/comparison.h"

#include "sim/report/caveats.h"
#include "sim/report/external_client.h"
#include "sim/report/findings.h"
#include "sim/report/format.h"
#include "sim/report/labels.h"
#include "sim/report/load_table.h"
#include "sim/report/phrase.h"
#include "sim/report/verdict_table.h"

enum {
    MOST_BREAKDOWN_ROWS = 16,
    MOST_FAILURES_SHOWN = 5,
    MOST_LIMITS_SHOWN = 20,
    MOST_CROSSINGS_SHOWN = 20
};

struct comparison {
    struct buf *out;
    struct rows rows;
    struct rows timelines;
    struct values protocols;
};

/* The axes that tell one line of a table from another; the scenario's label holds its number. */
static struct fields label_fields(struct fields axes)
{
    axes.has[FIELD_SUITE] = axes.has[FIELD_SCENARIO] = true;
    axes.has[FIELD_CHURN] = axes.has[FIELD_STEP] = axes.has[FIELD_PROTOCOL] = false;
    return axes;
}

static void add_figure(struct grid *grid, const struct value *row, enum field measure,
                       const struct value *cheapest)
{
    struct buf *text = grid_cell(grid, ALIGN_RIGHT);
    if (row == NULL || !row_is_ok(row)) {
        buf_printf(text, "%s ", row == NULL ? "-" : row[FIELD_OUTCOME].text);
        return;
    }
    const bool is_time = measure == FIELD_TIME_MS;
    if (is_time && row[FIELD_CPU_LIMITED].kind == VALUE_FLAG && row[FIELD_CPU_LIMITED].flag)
        buf_add_byte(text, '~');
    format_add_readable(text, record_column(measure), row[measure]);
    if (is_time && row_has_time_range(row))
        buf_printf(
            text, " (%.0f%%)",
            100 * (value_number(row[FIELD_TIME_MAX_MS]) - value_number(row[FIELD_TIME_MIN_MS])) /
                value_number(row[measure]));
    const bool wins = row_ties_with(row, cheapest, measure);
    buf_add_text(text, phrase_mark(row));
    if (row_delivers_less(row))
        buf_add_byte(text, '!');
    else if (row_competes(row))
        buf_add_byte(text, wins ? '*' : ' ');
}

static void add_line(const struct comparison *comparison, struct grid *grid,
                     const struct rows *group, enum field measure)
{
    const bool is_bytes = record_column(measure)->quantity == QUANTITY_SIZE;
    const struct value *cheapest = group->count > 1 ? rows_cheapest(group, measure) : NULL;
    if (is_bytes) {
        const struct value *fullest = cheapest != NULL ? cheapest : group->items[0];
        format_add_readable(grid_cell(grid, ALIGN_RIGHT), record_column(FIELD_NEEDED_BYTES),
                            fullest[FIELD_NEEDED_BYTES]);
    }
    for (size_t i = 0; i < comparison->protocols.count; i++) {
        const struct value *row = rows_find(group, FIELD_PROTOCOL, comparison->protocols.items[i]);
        add_figure(grid, row, measure, cheapest);
        if (is_bytes)
            format_add_readable(grid_cell(grid, ALIGN_RIGHT_CLOSE), record_column(FIELD_REQUESTS),
                                row != NULL ? row[FIELD_REQUESTS] : (struct value){0});
    }
    grid_end_row(grid);
}

static void add_side_by_side(const struct comparison *comparison, const struct fields *labels,
                             enum field measure)
{
    const bool is_bytes = record_column(measure)->quantity == QUANTITY_SIZE;
    struct fields grouping = *labels;
    struct groups groups = {0};
    struct grid grid = {0};
    grouping.has[FIELD_CHURN] = grouping.has[FIELD_STEP] = true;
    comparison->out->failed |= !rows_group(&comparison->rows, &grouping, &groups);

    labels_add(&grid, labels, NULL);
    if (is_bytes)
        buf_add_text(grid_cell(&grid, ALIGN_RIGHT), "needed");
    for (size_t i = 0; i < comparison->protocols.count; i++) {
        buf_printf(grid_cell(&grid, ALIGN_RIGHT), "%s ", comparison->protocols.items[i].text);
        if (is_bytes)
            buf_add_text(grid_cell(&grid, ALIGN_RIGHT_CLOSE), "req");
    }
    grid_end_row(&grid);
    for (size_t i = 0; i < groups.count && groups.items[i].count > 0; i++) {
        /* Beside a timeline, a sync without a link has no time. */
        if (rows_first(&groups.items[i], measure).kind == VALUE_NULL &&
            rows_any(&groups.items[i], row_is_ok))
            continue;
        labels_add(&grid, labels, groups.items[i].items[0]);
        add_line(comparison, &grid, &groups.items[i], measure);
    }
    buf_add_byte(comparison->out, '\n');
    grid_finish_fitted(&grid, comparison->out);
    groups_free(&groups);
}

static void add_paragraph(struct buf *out, struct buf *text)
{
    out->failed |= text->failed;
    paragraph_add(out, buf_text(text), 0);
    buf_free(text);
}

/* Each of up to `most` lines as a paragraph, after `bullet`. Frees `lines`. */
static void add_lines(struct buf *out, struct buf *lines, const char *bullet, size_t most)
{
    struct buf line = {0};
    size_t count = 0;
    for (struct span rest = buf_span(lines); rest.len > 0;) {
        buf_clear(&line);
        buf_add(&line, span_take_until(&rest, '\n'));
        if (count++ >= most)
            continue;
        buf_add_text(out, bullet);
        paragraph_add(out, buf_text(&line), strlen(bullet));
    }
    if (count > most)
        buf_printf(out, "And %zu more; --format csv gives every reason.\n", count - most);
    out->failed |= lines->failed || line.failed;
    buf_free(&line);
    buf_free(lines);
}

static void add_limits(struct buf *out, const struct rows *rows)
{
    struct buf lines = {0};
    caveats_add_limits(&lines, rows);
    buf_add_text(out, lines.len > 0 ? "\nLimits broken:\n" : "");
    add_lines(out, &lines, "- ", MOST_LIMITS_SHOWN);
}

static void add_verdict(const struct comparison *comparison)
{
    const struct rows *timelines = &comparison->timelines;
    struct buf *out = comparison->out;
    struct grid grid = {0};
    struct buf lines = {0};
    buf_add_text(out, "\nThe verdict:\n\n");
    verdict_table_fill(&grid, timelines);
    grid_finish_fitted(&grid, out);
    buf_add_byte(out, '\n');
    verdict_table_add_notes(&lines, timelines);
    buf_add_text(&lines, rows_any(timelines, row_is_hypothetical) ? "(h) hypothetical.\n" : "");
    caveats_add_marks(&lines, timelines);
    add_lines(out, &lines, "", SIZE_MAX);
    add_limits(out, &comparison->rows);
    buf_add_byte(out, '\n');
}

static bool row_has_step(const struct value *row)
{
    return row[FIELD_STEP_TIME].kind != VALUE_NULL;
}

/* A suite or a migration can change what a step holds, so each different count gets its line. */
static void add_steps(struct buf *out, const struct rows *rows)
{
    static const struct {
        enum field field;
        const char *heading;
    } columns[] = {{FIELD_STEP, "replay"},
                   {FIELD_STEP_TIME, "time"},
                   {FIELD_OBJECTS_ADDED, "added"},
                   {FIELD_OBJECTS_REPLACED, "replaced"},
                   {FIELD_OBJECTS_WITHDRAWN, "withdrawn"}};
    struct fields shown = {0};
    struct rows steps = {0};
    struct groups groups = {0};
    struct grid grid = {0};
    for (size_t i = 0; i < COUNT_OF(columns); i++)
        shown.has[columns[i].field] = true;
    const bool ok = rows_select(rows, row_has_step, &steps) && rows_group(&steps, &shown, &groups);
    out->failed |= !ok;
    for (size_t line = 0; ok && line <= groups.count; line++) {
        for (size_t i = 0; i < COUNT_OF(columns); i++) {
            const enum field field = columns[i].field;
            struct buf *text =
                grid_cell(&grid, field == FIELD_STEP_TIME ? ALIGN_LEFT : ALIGN_RIGHT);
            if (line == 0)
                buf_add_text(text, columns[i].heading);
            else
                format_add_readable(text, record_column(field),
                                    groups.items[line - 1].items[0][field]);
        }
        grid_end_row(&grid);
    }
    buf_add_text(out, "\nThe objects that each step changed:\n\n");
    grid_finish(&grid, out);
    buf_add_byte(out, '\n');
    groups_free(&groups);
    ARRAY_FREE(&steps);
}

static void add_loads(struct buf *out, const struct rows *rows)
{
    for (enum load_table table = 0; table < LOAD_TABLE_COUNT; table++) {
        struct grid grid = {0};
        struct buf text = {0};
        if (!load_table_fill(&grid, table, rows))
            continue;
        buf_printf(&text, "%s. %s", load_table_title(table), load_table_note(table));
        buf_add_byte(out, '\n');
        add_paragraph(out, &text);
        buf_add_byte(out, '\n');
        grid_finish_fitted(&grid, out);
    }
}

static void add_notes(const struct comparison *comparison)
{
    const struct rows *rows = &comparison->rows;
    const struct value *shortest = NULL;
    struct buf lines = {0};
    buf_printf(comparison->out, "\n%sneeded: the objects that the client lacked. req: requests.\n",
               comparison->protocols.count > 1 ? "* fewest bytes. " : "");
    for (size_t i = 0; i < rows->count; i++) {
        const struct value *row = rows->items[i];
        if (row_delivers_less(row) &&
            (shortest == NULL || value_number(row[FIELD_UNREACHABLE_BYTES]) >
                                     value_number(shortest[FIELD_UNREACHABLE_BYTES])))
            shortest = row;
    }
    caveats_add_marks(&lines, rows);
    add_lines(comparison->out, &lines, "", SIZE_MAX);
    caveats_add_failures(&lines, rows);
    add_lines(comparison->out, &lines, "", MOST_FAILURES_SHOWN);
    if (shortest != NULL)
        buf_printf(
            comparison->out, "! delivers less: no current manifest lists %s of the files (%s).\n",
            format_count(shortest[FIELD_UNREACHABLE_OBJECTS].integer).text,
            quantity_format(QUANTITY_SIZE, value_number(shortest[FIELD_UNREACHABLE_BYTES])).text);
    if (comparison->timelines.count == 0)
        add_limits(comparison->out, rows);
}

/* The rows of one-roa, if there are any, since that is where the answer surprises. */
static bool choose_breakdown_rows(const struct rows *all, struct rows *chosen)
{
    const struct value one_roa = value_text("one-roa");
    const bool has_one_roa = rows_find(all, FIELD_SCENARIO, one_roa) != NULL;
    for (size_t i = 0; i < all->count; i++) {
        const struct value *row = all->items[i];
        if (row_is_ok(row) && row[FIELD_PAYLOAD_METADATA].kind != VALUE_NULL &&
            (!has_one_roa || value_equal(row[FIELD_SCENARIO], one_roa)) && !ARRAY_PUSH(chosen, row))
            return false;
    }
    return true;
}

static void add_breakdown(struct buf *out, const struct rows *rows)
{
    struct fields varying;
    out->failed |= !rows_free_axes(rows, &varying);
    struct fields labels = label_fields(varying);
    labels.has[FIELD_PROTOCOL] = true;
    labels.has[FIELD_SUITE] = varying.has[FIELD_SUITE];
    labels.has[FIELD_SCENARIO] =
        varying.has[FIELD_SCENARIO] || varying.has[FIELD_CHURN] || varying.has[FIELD_STEP];
    buf_add_text(out, "\nWhere the bytes go");
    if (!labels.has[FIELD_SCENARIO]) {
        buf_add_text(out, " in ");
        phrase_scenario(out, rows->items[0]);
    }
    buf_add_text(out, ":\n\n");

    struct grid grid = {0};
    for (size_t line = 0; line <= rows->count; line++) {
        const struct value *row = line > 0 ? rows->items[line - 1] : NULL;
        labels_add(&grid, &labels, row);
        for (enum part part = 0; part < PART_COUNT; part++) {
            const struct short_text size =
                quantity_format(QUANTITY_SIZE, row ? row_part(row, part) : 0);
            buf_add_text(grid_cell(&grid, ALIGN_RIGHT), row != NULL ? size.text : part_name(part));
        }
        grid_end_row(&grid);
    }
    grid_finish_fitted(&grid, out);
}

static void add_crossings(struct buf *out, const struct view *view)
{
    struct buf lines = {0};
    findings_add_crossings(&lines, view, MOST_CROSSINGS_SHOWN);
    buf_add_text(out, lines.len > 0 ? "\nCrossings:\n" : "");
    add_lines(out, &lines, "- ", SIZE_MAX);
}

static void add_view(const struct comparison *comparison, const struct view *view)
{
    const bool is_time = view->measure == FIELD_TIME_MS;
    struct fields labels = label_fields(view->axes);
    struct buf text = {0};
    labels.has[FIELD_SCENARIO] = comparison->timelines.count < comparison->rows.count;
    buf_add_text(comparison->out, is_time ? "\n" : "");
    (is_time ? phrase_time_taken : phrase_bytes_counted)(&text, &comparison->rows);
    add_paragraph(comparison->out, &text);
    add_side_by_side(comparison, &labels, view->measure);
    if (!is_time)
        add_notes(comparison);
    add_crossings(comparison->out, view);
}

static void add_external_client(struct buf *out, const struct rows *rows)
{
    struct buf lines = {0};
    struct grid grid = {0};
    external_add_setting(&lines, rows);
    caveats_add_basis(&lines, rows);
    add_lines(out, &lines, "", SIZE_MAX);
    buf_add_byte(out, '\n');
    external_table_fill(&grid, rows);
    grid_finish_fitted(&grid, out);
    buf_add_text(
        out, "\nreq: requests. conn: connections. memory: the peak of its largest process.\n\n");
    external_add_outcomes(&lines, rows);
    add_lines(out, &lines, "- ", MOST_LIMITS_SHOWN);
    external_add_habits(&lines, rows);
    add_lines(out, &lines, "- ", SIZE_MAX);
}

void comparison_add(struct buf *out, const struct sheet *records)
{
    struct comparison comparison = {.out = out};
    struct view views[2];
    struct rows chosen = {0};
    const struct rows *rows = &comparison.rows;
    const size_t view_count = views_open(records, views);
    if (view_count == 0 || !rows_of_sheet(records, &comparison.rows) ||
        !rows_values(rows, FIELD_PROTOCOL, &comparison.protocols) ||
        !rows_select(rows, row_is_timeline, &comparison.timelines) ||
        !choose_breakdown_rows(rows, &chosen)) {
        out->failed = true;
    } else if (rows_any(rows, row_is_external)) {
        add_external_client(out, rows);
    } else if (rows->count > 0) {
        struct buf text = {0};
        phrase_repository(&text, rows);
        phrase_clients(&text, rows);
        buf_add_byte(&text, '\n');
        caveats_add_basis(&text, rows);
        add_lines(out, &text, "", SIZE_MAX);
        if (rows_any(rows, row_has_step))
            add_steps(out, rows);
        if (comparison.timelines.count > 0)
            add_verdict(&comparison);
        for (size_t i = 0; i < view_count; i++)
            add_view(&comparison, &views[i]);
        add_loads(out, rows);
        if (view_count == 1 && chosen.count > 0 && chosen.count <= MOST_BREAKDOWN_ROWS)
            add_breakdown(out, &chosen);
    }
    views_free(views);
    ARRAY_FREE(&chosen);
    ARRAY_FREE(&comparison.timelines);
    ARRAY_FREE(&comparison.rows);
    ARRAY_FREE(&comparison.protocols);
}
