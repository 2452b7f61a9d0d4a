/* What a sync's bytes are made of, and what each step of a replay changed. */
#include "sim/report/sections/sections.h"

#include "sim/report/text/figure_table.h"
#include "sim/report/text/labels.h"
#include "sim/report/text/phrase.h"

/* A suite or a migration can change what a step holds. These are the axes that did. */
static struct fields axes_changing_steps(const struct rows *steps, const struct fields *shown)
{
    struct fields axes = rows_free_axes(steps);
    axes.has[FIELD_STEP] = true;
    for (enum field axis = 0; axis < FIELD_COUNT; axis++) {
        if (!axes.has[axis] || axis == FIELD_STEP)
            continue;
        axes.has[axis] = false;
        axes.has[axis] = !rows_settle(steps, &axes, shown);
    }
    axes.has[FIELD_STEP] = false;
    return axes;
}

void breakdown_of_steps(struct section *section, const struct analysis *analysis)
{
    static const struct figure_column columns[] = {{"replay", FIELD_STEP, NULL},
                                                   {"time", FIELD_STEP_TIME, NULL},
                                                   {"added", FIELD_OBJECTS_ADDED, NULL},
                                                   {"replaced", FIELD_OBJECTS_REPLACED, NULL},
                                                   {"withdrawn", FIELD_OBJECTS_WITHDRAWN, NULL},
                                                   {0}};
    struct fields shown = {0};
    for (size_t i = 0; columns[i].heading != NULL; i++)
        shown.has[columns[i].field] = true;
    SCOPED_MEMORY struct rows steps = rows_having(&analysis->rows, FIELD_STEP_TIME);
    const struct fields labels = axes_changing_steps(&steps, &shown);
    for (enum field field = 0; field < FIELD_COUNT; field++)
        shown.has[field] |= labels.has[field];
    SCOPED_MEMORY struct rows firsts = rows_distinct(&steps, &shown);
    figure_table_fill(&section->grid, &firsts, &labels, columns, NULL);
}

/* The rows of one-roa, if there are any, since that is where the answer surprises. */
static struct rows choose_rows(const struct rows *all)
{
    struct rows chosen = {0};
    const struct value one_roa = value_text("one-roa");
    const bool has_one_roa = rows_find(all, FIELD_SCENARIO, one_roa) != NULL;
    for (size_t i = 0; i < all->count; i++) {
        const struct value *row = all->items[i];
        if (row_is_ok(row) && row[FIELD_PAYLOAD_METADATA].kind != VALUE_NULL &&
            (!has_one_roa || value_equal(row[FIELD_SCENARIO], one_roa)))
            ARRAY_PUSH(&chosen, row);
    }
    return chosen;
}

void breakdown_of_bytes(struct section *section, const struct analysis *analysis)
{
    SCOPED_MEMORY struct rows rows = choose_rows(&analysis->rows);
    if (rows.count == 0)
        return;
    const struct fields varying = rows_free_axes(&rows);
    struct fields labels = labels_of_axes(varying);
    labels.has[FIELD_PROTOCOL] = true;
    labels.has[FIELD_SUITE] = varying.has[FIELD_SUITE];
    labels.has[FIELD_SCENARIO] =
        varying.has[FIELD_SCENARIO] || varying.has[FIELD_CHURN] || varying.has[FIELD_STEP];
    if (!labels.has[FIELD_SCENARIO])
        buf_printf(&section->intro, "%s %s:", section->title, phrase_occasion(rows.items[0]));
    for (size_t line = 0; line <= rows.count; line++) {
        const struct value *row = line > 0 ? rows.items[line - 1] : NULL;
        labels_add(&section->grid, &labels, row);
        for (enum part part = 0; part < PART_COUNT; part++) {
            const struct short_text size =
                quantity_format(QUANTITY_SIZE, row != NULL ? row_part(row, part) : 0);
            buf_add_text(grid_cell(&section->grid, ALIGN_RIGHT),
                         row != NULL ? size.text : part_name(part));
        }
        grid_end_row(&section->grid);
    }
}
