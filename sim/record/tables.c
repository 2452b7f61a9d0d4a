#include "sim/record/tables.h"

#include "base/text.h"

enum { MOST_NAMED = 5 };

/* Each list ends early at FIELD_SCHEMA, which is 0. */
static const struct {
    const char *name;
    const char *row_name;
    enum field_table member;
    const char *source;
    enum field keys[MOST_NAMED];
    enum field required[MOST_NAMED];
} tables[TABLE_COUNT] = {
    [TABLE_CELLS] = {"cells", "cell", IN_CELLS,
                     .required = {FIELD_CELL, FIELD_SUITE, FIELD_SCENARIO, FIELD_PROTOCOL,
                                  FIELD_OUTCOME}},
    [TABLE_HOSTS] = {"hosts", "host", IN_HOSTS, "a timeline (--duration)",
                     .keys = {FIELD_HOST, FIELD_TRANSPORT}, .required = {FIELD_HOST}},
    [TABLE_PROFILES] = {"profiles", "profile", IN_PROFILES,
                        "a timeline with --client-mix or --protocol-mix",
                        .keys = {FIELD_PROTOCOL, FIELD_CLIENT},
                        .required = {FIELD_CLIENT, FIELD_PROTOCOL, FIELD_OUTCOME}},
    [TABLE_SEEDS] = {"seeds", "seed", IN_SEEDS, "a simulated timeline with --repeat",
                     .keys = {FIELD_SEED}, .required = {FIELD_SEED}},
    [TABLE_POLLS] = {"polls", "poll", IN_POLLS, .source = "a timeline (--duration)"},
    [TABLE_REQUESTS] = {"requests", "request", IN_REQUESTS, .source = "a client under measure"},
    [TABLE_MONTHS] = {"months", "month", IN_MONTHS, "a plan over years (--growth) with RRDP",
                      .keys = {FIELD_CLIENT, FIELD_MONTH},
                      .required = {FIELD_CLIENT, FIELD_MONTH, FIELD_SNAPSHOT_BYTES}}};

const char *table_name(enum table table)
{
    return tables[table].name;
}

const char *table_row_name(size_t table)
{
    return table < TABLE_COUNT ? tables[table].row_name : NULL;
}

const char *table_source(enum table table)
{
    return tables[table].source;
}

static struct field_list list_of(const enum field named[MOST_NAMED])
{
    struct field_list fields = {0};
    for (; fields.count < MOST_NAMED && named[fields.count] != FIELD_SCHEMA; fields.count++)
        fields.items[fields.count] = named[fields.count];
    return fields;
}

struct field_list table_keys(enum table table)
{
    return list_of(tables[table].keys);
}

struct field_list table_fields(enum table table)
{
    struct field_list fields = table_keys(table);
    bool is_key[FIELD_COUNT] = {false};
    for (size_t i = 0; i < fields.count; i++)
        is_key[fields.items[i]] = true;
    for (enum field field = 0; field < FIELD_COUNT; field++) {
        if (!is_key[field] && field_is_in(field, tables[table].member))
            fields.items[fields.count++] = field;
    }
    return fields;
}

bool table_read_json(const json_t *object, enum table table, struct value *row, struct error *err)
{
    const struct field_list fields = table_fields(table);
    if (!json_is_object(object))
        return fail(err, "not a record");
    for (size_t i = 0; i < fields.count; i++) {
        const struct column *column = record_column(fields.items[i]);
        const json_t *json = json_object_get(object, column->name);
        if (!value_of_json(json, column->kind, &row[fields.items[i]]))
            return fail(err, "%s has the wrong type", column->name);
    }
    return true;
}

bool table_check_row(enum table table, const struct value *row, struct error *err)
{
    const struct field_list required = list_of(tables[table].required);
    for (size_t i = 0; i < required.count; i++) {
        if (row[required.items[i]].kind == VALUE_NULL)
            return fail(err, "%s is missing", record_column(required.items[i])->name);
    }
    return true;
}

static const char *keep_printable(struct arena *arena, struct span text)
{
    if (text_is_printable(text))
        return arena_text(arena, text);
    struct buf mended = {0};
    text_add_printable(&mended, text);
    const char *kept = arena_text(arena, buf_span(&mended));
    buf_free(&mended);
    return kept;
}

void child_rows_set(struct child_rows *rows, enum table table, size_t index,
                    const struct value *row)
{
    const struct field_list fields = table_fields(table);
    for (size_t i = 0; i < fields.count; i++) {
        struct value value = row[fields.items[i]];
        if (value.kind == VALUE_TEXT)
            value.text = keep_printable(&rows->text, span_of_text(value.text));
        rows->values[table].items[index * fields.count + i] = value;
    }
}

void child_rows_add(struct child_rows *rows, enum table table, const struct value *row)
{
    for (size_t left = table_fields(table).count; left > 0; left--)
        ARRAY_PUSH(&rows->values[table], (struct value){0});
    child_rows_set(rows, table, rows->count[table]++, row);
}

void child_rows_get(const struct child_rows *rows, enum table table, size_t index,
                    struct value *row)
{
    const struct field_list fields = table_fields(table);
    for (size_t i = 0; i < fields.count; i++)
        row[fields.items[i]] = rows->values[table].items[index * fields.count + i];
}

void child_rows_free(struct child_rows *rows)
{
    for (enum table table = 0; table < TABLE_COUNT; table++)
        ARRAY_FREE(&rows->values[table]);
    arena_free(&rows->text);
    *rows = (struct child_rows){0};
}

struct rows_of_cell {
    uint64_t cell;
    struct child_rows rows;
};

const struct child_rows *child_set_find(const struct child_set *set, uint64_t cell)
{
    static const struct child_rows none;
    if (set == NULL)
        return &none;
    const struct rows_of_cell *found = map_get(&set->by_cell, span_of(&cell, sizeof cell));
    return found != NULL ? &found->rows : &none;
}

struct child_rows *child_set_open(struct child_set *set, uint64_t cell)
{
    struct rows_of_cell *found = map_get(&set->by_cell, span_of(&cell, sizeof cell));
    if (found == NULL) {
        found = xcalloc(1, sizeof *found);
        found->cell = cell;
        map_put(&set->by_cell, span_of(&found->cell, sizeof found->cell), found);
        ARRAY_PUSH(&set->cells, found);
    }
    return &found->rows;
}

void child_set_add(struct child_set *set, uint64_t cell, const struct child_rows *rows,
                   enum table table)
{
    struct value row[FIELD_COUNT] = {0};
    for (size_t i = 0; i < rows->count[table]; i++) {
        child_rows_get(rows, table, i, row);
        child_rows_add(child_set_open(set, cell), table, row);
    }
}

void child_set_free(struct child_set *set)
{
    for (size_t i = 0; i < set->cells.count; i++) {
        child_rows_free(&set->cells.items[i]->rows);
        free(set->cells.items[i]);
    }
    ARRAY_FREE(&set->cells);
    map_free(&set->by_cell);
}
