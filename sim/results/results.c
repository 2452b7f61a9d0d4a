#include "sim/results/results.h"

struct results results_new(void)
{
    struct sheet records = record_sheet();
    records.children = xcalloc(1, sizeof *records.children);
    return (struct results){.config = "",
                            .release = RPKISIM_VERSION,
                            .commit = "",
                            .libraries = "",
                            .input = "",
                            .shard = {1, 1},
                            .records = records};
}

void results_free(struct results *results)
{
    series_set_free(&results->series);
    map_free(&results->by_cell);
    child_set_free(results->records.children);
    free(results->records.children);
    sheet_free(&results->records);
}

const struct value *results_find_cell(const struct results *results, uint64_t cell)
{
    return map_get(&results->by_cell, span_of(&cell, sizeof cell));
}

bool results_has_cell(const struct results *results, uint64_t cell)
{
    return results_find_cell(results, cell) != NULL;
}

bool results_are_finished(const struct results *results)
{
    return results->records.rows.count == results->shard_cells;
}

bool results_are_of_this_release(const struct results *results)
{
    return strcmp(results->release, RPKISIM_VERSION) == 0;
}

void results_add(struct results *results, const struct value *record)
{
    if (results_has_cell(results, record[FIELD_CELL].integer))
        return;
    const struct value *kept = sheet_add_row(&results->records, record);
    map_put(&results->by_cell, span_of(&kept[FIELD_CELL].integer, sizeof(uint64_t)), kept);
}

void results_add_all(struct results *results, const struct results *other)
{
    for (size_t i = 0; i < other->records.rows.count; i++) {
        const struct value *row = other->records.rows.items[i];
        const uint64_t cell = row[FIELD_CELL].integer;
        if (results_has_cell(results, cell))
            continue;
        results_add(results, row);
        const struct child_rows *children = child_set_find(other->records.children, cell);
        for (enum table table = TABLE_HOSTS; table < TABLE_COUNT; table++)
            child_set_add(results->records.children, cell, children, table);
        series_set_add(&results->series, cell, series_set_find(&other->series, cell));
    }
}

static int compare_cells(const void *a, const void *b)
{
    return ORDER_OF((*(struct value *const *)a)[FIELD_CELL].integer,
                    (*(struct value *const *)b)[FIELD_CELL].integer);
}

void results_sort(struct results *results)
{
    ARRAY_SORT(&results->records.rows, compare_cells);
}

bool results_check_same(const struct results *a, const struct results *b, struct error *err)
{
    struct span rest_a = span_of_text(a->config);
    struct span rest_b = span_of_text(b->config);
    /* The first line gives the format's version, which is no part of the experiment. */
    span_take_until(&rest_a, '\n');
    span_take_until(&rest_b, '\n');
    while (rest_a.len > 0 || rest_b.len > 0) {
        const struct span line_a = span_take_until(&rest_a, '\n');
        const struct span line_b = span_take_until(&rest_b, '\n');
        if (!span_equal(line_a, line_b))
            return fail(err, "one has '%.*s' where the other has '%.*s'", SPAN_ARGS(line_a),
                        SPAN_ARGS(line_b));
    }
    /* A shard with no cells never reads its repository. */
    if (*a->input != '\0' && *b->input != '\0' && strcmp(a->input, b->input) != 0)
        return fail(
            err,
            "the repositories, profiles or workloads that they read under the same paths differ");
    if (a->shard.count != b->shard.count)
        return fail(err, "one is split into %s shards, and the other into %s",
                    format_count(a->shard.count).text, format_count(b->shard.count).text);
    return true;
}
