/* The main tables: one line for each case, with the protocols beside one another. */
#include "sim/report/sections/sections.h"

#include "sim/report/text/caveats.h"
#include "sim/report/text/format.h"
#include "sim/report/text/labels.h"
#include "sim/report/text/phrase.h"

struct protocol_table {
    struct grid *grid;
    enum field measure;
    bool is_bytes;
    struct values protocols;
    struct groups cases;
    bool needs_differ; /* between the protocols of some case */
    bool has_winner;
    bool has_noise; /* that left some case without a winner */
};

static void add_figure(const struct protocol_table *table, const struct value *row,
                       const struct value *cheapest)
{
    struct buf *text = grid_cell(table->grid, ALIGN_RIGHT);
    if (row == NULL || !row_is_ok(row)) {
        buf_printf(text, "%s ", row == NULL ? "-" : row[FIELD_OUTCOME].text);
        return;
    }
    if (!table->is_bytes && value_equal(row[FIELD_CPU_LIMITED], value_flag(true)))
        buf_add_byte(text, '~');
    phrase_figure(text, row, table->measure);
    if (!table->is_bytes)
        phrase_time_spread(text, row);
    buf_add_text(text, phrase_mark(row));
    if (row_delivers_less(row))
        buf_add_byte(text, '!');
    else if (row_ties_with(row, cheapest, table->measure))
        grid_mark_best(table->grid);
    else if (row_competes(row))
        buf_add_byte(text, ' ');
}

static void add_value(const struct protocol_table *table, const struct value *row, enum field field,
                      enum alignment alignment)
{
    format_add_readable(grid_cell(table->grid, alignment), record_column(field),
                        row != NULL ? row[field] : (struct value){0});
}

static void add_line(struct protocol_table *table, const struct rows *rows)
{
    const struct value *least = rows_least(rows, table->measure);
    const struct value *cheapest = rows_cheapest(rows, table->measure);
    table->has_noise |= least != cheapest;
    table->has_winner |= cheapest != NULL && rows->count > 1;
    if (table->is_bytes && !table->needs_differ)
        add_value(table, least != NULL ? least : rows->items[0], FIELD_NEEDED_BYTES, ALIGN_RIGHT);
    for (size_t i = 0; i < table->protocols.count; i++) {
        const struct value *row = rows_find(rows, FIELD_PROTOCOL, table->protocols.items[i]);
        add_figure(table, row, rows->count > 1 ? cheapest : NULL);
        if (table->is_bytes)
            add_value(table, row, FIELD_REQUESTS, ALIGN_RIGHT_CLOSE);
        if (table->needs_differ)
            add_value(table, row, FIELD_NEEDED_BYTES, ALIGN_RIGHT_CLOSE);
    }
    grid_end_row(table->grid);
}

static void add_headings(const struct protocol_table *table)
{
    if (table->is_bytes && !table->needs_differ)
        buf_add_text(grid_cell(table->grid, ALIGN_RIGHT), "needed");
    for (size_t i = 0; i < table->protocols.count; i++) {
        buf_printf(grid_cell(table->grid, ALIGN_RIGHT), "%s ", table->protocols.items[i].text);
        if (table->is_bytes)
            buf_add_text(grid_cell(table->grid, ALIGN_RIGHT_CLOSE), "req");
        if (table->needs_differ)
            buf_add_text(grid_cell(table->grid, ALIGN_RIGHT_CLOSE), "needed");
    }
    grid_end_row(table->grid);
}

/* As far as the table would show it. */
static bool needs_differ(const struct rows *rows)
{
    struct short_text first = {""};
    for (size_t i = 0; i < rows->count; i++) {
        const struct value needed = rows->items[i][FIELD_NEEDED_BYTES];
        const struct short_text own = quantity_format(QUANTITY_SIZE, value_number(needed));
        if (!row_is_ok(rows->items[i]) || needed.kind == VALUE_NULL)
            continue;
        if (first.text[0] != '\0' && strcmp(first.text, own.text) != 0)
            return true;
        first = own;
    }
    return false;
}

static void fill(struct section *section, const struct analysis *analysis, const struct view *view)
{
    struct protocol_table table = {.grid = &section->grid,
                                   .measure = view->measure,
                                   .is_bytes = view->measure != FIELD_TIME_MS};
    struct fields labels = labels_of_axes(view->axes);
    labels.has[FIELD_SCENARIO] = analysis->timelines.count < analysis->rows.count;
    struct fields grouping = labels;
    grouping.has[FIELD_CHURN] = grouping.has[FIELD_STEP] = true;
    table.protocols = rows_values(&analysis->rows, FIELD_PROTOCOL);
    table.cases = rows_group(&analysis->rows, &grouping);
    for (size_t i = 0; table.is_bytes && i < table.cases.count; i++)
        table.needs_differ |= needs_differ(&table.cases.items[i]);
    labels_add(table.grid, &labels, NULL);
    add_headings(&table);
    for (size_t i = 0; i < table.cases.count; i++) {
        const struct rows *rows = &table.cases.items[i];
        /* Beside a timeline, a sync without a link has no time. */
        if (!rows_have(rows, table.measure) && rows_any(rows, row_is_ok))
            continue;
        labels_add(table.grid, &labels, rows->items[0]);
        add_line(&table, rows);
    }
    if (table.has_winner || table.has_noise)
        buf_printf(&section->lines, "* %s%s.%s", table.is_bytes ? "fewest bytes" : "fastest",
                   table.has_noise ? "; none is marked where the lead is within noise" : "",
                   table.is_bytes ? " " : "\n");
    groups_free(&table.cases);
    ARRAY_FREE(&table.protocols);
}

static void add_shortfall(struct buf *out, const struct rows *rows)
{
    const struct value *shortest = NULL;
    for (size_t i = 0; i < rows->count; i++) {
        const struct value *row = rows->items[i];
        if (row_delivers_less(row) &&
            (shortest == NULL || value_number(row[FIELD_UNREACHABLE_BYTES]) >
                                     value_number(shortest[FIELD_UNREACHABLE_BYTES])))
            shortest = row;
    }
    if (shortest != NULL)
        buf_printf(
            out, "! delivers less: no current manifest lists %s of the files (%s).\n",
            format_count(shortest[FIELD_UNREACHABLE_OBJECTS].integer).text,
            quantity_format(QUANTITY_SIZE, value_number(shortest[FIELD_UNREACHABLE_BYTES])).text);
}

void side_by_side_bytes(struct section *section, const struct analysis *analysis)
{
    phrase_bytes_counted(&section->intro, &analysis->rows);
    fill(section, analysis, &analysis->views[0]);
    buf_add_text(&section->lines, "needed: the objects that the client lacked. req: requests.\n");
    caveats_add_marks(&section->lines, &analysis->rows);
    add_shortfall(&section->lines, &analysis->rows);
}

void side_by_side_time(struct section *section, const struct analysis *analysis)
{
    if (analysis->view_count < 2)
        return;
    phrase_time_taken(&section->intro, &analysis->rows);
    fill(section, analysis, &analysis->views[1]);
}
