#include "sim/report/text/labels.h"

#include "sim/report/text/format.h"
#include "sim/report/text/phrase.h"

void labels_add(struct grid *grid, const struct fields *labels, const struct value *row)
{
    for (enum field field = 0; field < FIELD_COUNT; field++) {
        const struct column *column = record_column(field);
        if (!labels->has[field])
            continue;
        struct buf *text = grid_cell(grid, column->kind == VALUE_TEXT ? ALIGN_LEFT : ALIGN_RIGHT);
        if (row == NULL)
            buf_add_text(text, field_heading(field));
        else if (field == FIELD_SCENARIO)
            phrase_scenario(text, row);
        else if (field == FIELD_PROTOCOL)
            phrase_protocol(text, row);
        else
            format_add_readable(text, column, row[field]);
        /* A table of knobs has no column of protocols to carry the marks. */
        if (row != NULL && field == FIELD_KNOB && !labels->has[FIELD_PROTOCOL])
            buf_printf(text, "%s%s", phrase_mark(row), row_is_hypothetical(row) ? " (h)" : "");
    }
    grid->label_count = grid->next_column;
}

struct fields labels_of_axes(struct fields axes)
{
    axes.has[FIELD_SUITE] = axes.has[FIELD_SCENARIO] = true;
    axes.has[FIELD_CHURN] = axes.has[FIELD_STEP] = axes.has[FIELD_PROTOCOL] = false;
    return axes;
}

struct fields labels_choose(const struct rows *rows)
{
    struct fields labels = rows_free_axes(rows);
    labels.has[FIELD_SUITE] = true;
    if (rows_any(rows, row_is_timeline)) {
        labels.has[FIELD_CLIENT_MIX] |= rows_have(rows, FIELD_CLIENT_MIX);
        labels.has[FIELD_CLIENT] |= rows_have(rows, FIELD_CLIENT);
    }
    /* The scenario's label holds its number. */
    labels.has[FIELD_SCENARIO] |= labels.has[FIELD_CHURN] || labels.has[FIELD_STEP];
    labels.has[FIELD_CHURN] = labels.has[FIELD_STEP] = false;
    return labels;
}
