/* The largest snapshot of each case, and whether each validator can start from it. */
#include "sim/report/sections/sections.h"

#include "sim/report/analysis/caps.h"
#include "sim/report/text/labels.h"
#include "sim/report/text/phrase.h"

static const char *start_of(const struct value *row)
{
    if (row == NULL)
        return "-";
    if (value_is(row[FIELD_COLD_START], "ok"))
        return "starts";
    return value_is(row[FIELD_COLD_START], "failed") ? "cannot start" : "needs rsync";
}

/* A start may also fail by another limit, such as a timeout. */
static void add_other_causes(struct buf *out, const struct rows *rows, const struct caps *caps)
{
    for (size_t i = 0; i < rows->count; i++) {
        const struct value *row = rows->items[i];
        if (row[FIELD_COLD_START_REASON].kind != VALUE_TEXT || row_broken_cap_bytes(row) > 0)
            continue;
        buf_add_text(out, "Under ");
        phrase_case(out, row, &caps->axes);
        buf_add_text(out, ", ");
        phrase_with_names(out, row[FIELD_COLD_START_REASON]);
        buf_add_text(out, ".\n");
    }
}

void snapshots_table(struct section *section, const struct analysis *analysis)
{
    SCOPED(caps_free) struct caps caps = caps_find(analysis);
    SCOPED_MEMORY struct rows all = groups_flatten(&caps.cases);
    SCOPED_MEMORY struct values clients = rows_values(&all, FIELD_CLIENT);
    struct grid *grid = &section->grid;
    if (caps.broken.count == 0)
        return;
    buf_add_text(&section->intro, "The size is that of the largest RRDP snapshot, uncompressed. "
                                  "Each validator begins with an empty cache.");
    labels_add(grid, &caps.axes, NULL);
    buf_add_text(grid_cell(grid, ALIGN_RIGHT), "snapshot");
    for (size_t i = 0; i < clients.count; i++)
        phrase_with_names(grid_cell(grid, ALIGN_LEFT), clients.items[i]);
    grid_end_row(grid);
    for (size_t i = 0; i < caps.cases.count; i++) {
        const struct rows *rows = &caps.cases.items[i];
        labels_add(grid, &caps.axes, rows->items[0]);
        phrase_figure(grid_cell(grid, ALIGN_RIGHT), rows->items[0], FIELD_LARGEST_SNAPSHOT_BYTES);
        for (size_t j = 0; j < clients.count; j++)
            buf_add_text(grid_cell(grid, ALIGN_LEFT),
                         start_of(rows_find(rows, FIELD_CLIENT, clients.items[j])));
        grid_end_row(grid);
    }
    for (size_t i = 0; i < caps.broken.count; i++) {
        phrase_with_names(&section->lines, caps.broken.items[i][FIELD_CLIENT]);
        buf_add_text(&section->lines, " refuses a snapshot of more than ");
        phrase_amount(&section->lines, caps.broken.items[i], FIELD_CAP_BYTES);
        buf_add_text(&section->lines, ".\n");
    }
    add_other_causes(&section->lines, &all, &caps);
}
