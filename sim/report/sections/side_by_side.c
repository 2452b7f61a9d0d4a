/* The main tables: one line for each case, with the protocols beside one another. */
#include "sim/report/sections/sections.h"

#include <math.h>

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

/* The fields that name a line. */
static struct fields labels_for(const struct analysis *analysis, const struct view *view)
{
    struct fields labels = labels_of_axes(view->axes);
    labels.has[FIELD_SCENARIO] = analysis->timelines.count < analysis->rows.count;
    return labels;
}

static struct groups cases_of(const struct rows *rows, struct fields labels)
{
    labels.has[FIELD_CHURN] = labels.has[FIELD_STEP] = true;
    return rows_group(rows, &labels);
}

static void fill(struct section *section, const struct analysis *analysis, const struct view *view)
{
    struct protocol_table table = {.grid = &section->grid,
                                   .measure = view->measure,
                                   .is_bytes = view->measure != FIELD_TIME_MS};
    const struct fields labels = labels_for(analysis, view);
    table.protocols = rows_values(&analysis->rows, FIELD_PROTOCOL);
    table.cases = cases_of(&analysis->rows, labels);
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
        buf_printf(&section->lines, "* marks the %s%s.%s",
                   table.is_bytes ? "fewest bytes" : "fastest",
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
            out, "! means that it delivers less: no current manifest lists %s of the files (%s).\n",
            format_count(shortest[FIELD_UNREACHABLE_OBJECTS].integer).text,
            quantity_format(QUANTITY_SIZE, value_number(shortest[FIELD_UNREACHABLE_BYTES])).text);
}

void side_by_side_bytes(struct section *section, const struct analysis *analysis)
{
    phrase_bytes_counted(&section->intro, &analysis->rows);
    fill(section, analysis, &analysis->views[0]);
    buf_add_text(&section->lines, "\"needed\" is the size of the objects that the client lacked, "
                                  "and \"req\" is the number of requests.\n");
    caveats_add_marks(&section->lines, &analysis->rows);
    add_shortfall(&section->lines, &analysis->rows);
}

static bool has_floor(const struct value *row)
{
    return row_is_ok(row) && value_number(row[FIELD_FLOOR_BYTES]) > 0;
}

/* Protocols differ in it where their polls do. */
static void add_floors(struct buf *out, const struct rows *rows)
{
    double least = INFINITY;
    double most = 0;
    for (size_t i = 0; i < rows->count; i++) {
        if (!has_floor(rows->items[i]))
            continue;
        least = fmin(least, value_number(rows->items[i][FIELD_FLOOR_BYTES]));
        most = fmax(most, value_number(rows->items[i][FIELD_FLOOR_BYTES]));
    }
    phrase_range(out, quantity_format(QUANTITY_SIZE, least), quantity_format(QUANTITY_SIZE, most));
}

static void add_floor_ratio(struct buf *out, const struct value *row)
{
    if (row == NULL || !row_is_ok(row)) {
        buf_add_text(out, row == NULL ? "-" : row[FIELD_OUTCOME].text);
        return;
    }
    phrase_floor_ratio(out, row);
    buf_add_text(out, phrase_mark(row));
}

void side_by_side_floor(struct section *section, const struct analysis *analysis)
{
    if (!rows_any(&analysis->rows, has_floor))
        return;
    struct grid *grid = &section->grid;
    const struct fields labels = labels_for(analysis, &analysis->views[0]);
    SCOPED_MEMORY struct values protocols = rows_values(&analysis->rows, FIELD_PROTOCOL);
    SCOPED(groups_free) struct groups cases = cases_of(&analysis->rows, labels);
    buf_add_text(
        &section->intro,
        "The floor is the keys and signatures that the client lacked, which no encoding can "
        "shrink. Each protocol's bytes are given as a multiple of it.");
    labels_add(grid, &labels, NULL);
    buf_add_text(grid_cell(grid, ALIGN_RIGHT), "floor");
    for (size_t i = 0; i < protocols.count; i++)
        buf_add_text(grid_cell(grid, ALIGN_RIGHT), protocols.items[i].text);
    grid_end_row(grid);
    for (const struct rows *rows = cases.items; rows < cases.items + cases.count; rows++) {
        if (!rows_any(rows, has_floor))
            continue;
        labels_add(grid, &labels, rows->items[0]);
        add_floors(grid_cell(grid, ALIGN_RIGHT), rows);
        for (size_t i = 0; i < protocols.count; i++)
            add_floor_ratio(grid_cell(grid, ALIGN_RIGHT),
                            rows_find(rows, FIELD_PROTOCOL, protocols.items[i]));
        grid_end_row(grid);
    }
    caveats_add_marks(&section->lines, &analysis->rows);
}

void side_by_side_time(struct section *section, const struct analysis *analysis)
{
    if (analysis->view_count < 2)
        return;
    phrase_time_taken(&section->intro, &analysis->rows);
    fill(section, analysis, &analysis->views[1]);
    caveats_add_marks(&section->lines, &analysis->rows);
}
