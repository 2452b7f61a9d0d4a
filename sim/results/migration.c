#include "sim/results/migration.h"

#include "corpus/crypto/suite.h"

void migrate_words(struct value *record)
{
    if (!value_is(record[FIELD_EE_SUITE], "null"))
        return;
    record[FIELD_EE_SUITE] = value_text(SUITE_NULL);
    if (value_is(record[FIELD_KNOB], "ee-suite=null"))
        record[FIELD_KNOB] = value_text("ee-suite=" SUITE_NULL);
}

static const struct {
    const char *field;
    enum table table;
} nests[] = {
    {"by_repository", TABLE_HOSTS}, {"by_profile", TABLE_PROFILES}, {"by_seed", TABLE_SEEDS}};

static bool add_rows(const json_t *parts, enum table table, struct child_rows *rows,
                     struct error *err)
{
    if (json_array_size(parts) == 0)
        return fail(err, "it is not a list");
    for (size_t i = 0; i < json_array_size(parts); i++) {
        struct value row[FIELD_COUNT] = {0};
        const json_t *part = json_array_get(parts, i);
        if (!table_read_json(part, table, row, err))
            return false;
        /* A host had one row, for all of its transports. */
        if (table == TABLE_HOSTS)
            row[FIELD_HOST] = value_text(json_string_value(json_object_get(part, "repository")));
        if (!table_check_row(table, row, err))
            return false;
        child_rows_add(rows, table, row);
    }
    return true;
}

bool migrate_record(const json_t *record, struct child_rows *rows, struct error *err)
{
    for (size_t i = 0; i < COUNT_OF(nests); i++) {
        const json_t *text = json_object_get(record, nests[i].field);
        if (text == NULL || json_is_null(text))
            continue;
        json_t *parts = json_loads(json_string_value(text), 0, NULL);
        const bool ok = add_rows(parts, nests[i].table, rows, err);
        json_decref(parts);
        if (!ok)
            return fail_in(err, "%s is damaged", nests[i].field);
    }
    return true;
}
