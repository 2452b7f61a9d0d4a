#include "sim/record/profile_rows.h"

static const enum field own_fields[] = {FIELD_CLIENT,
                                        FIELD_OUTCOME,
                                        FIELD_REASON,
                                        FIELD_LIMIT,
                                        FIELD_FALLBACK,
                                        FIELD_HYPOTHETICAL,
                                        FIELD_UNREACHABLE_OBJECTS,
                                        FIELD_VERIFY_MS,
                                        FIELD_REQUESTS,
                                        FIELD_WIRE_BYTES,
                                        FIELD_TIME_MS,
                                        FIELD_POLLS,
                                        FIELD_SNAPSHOT_FALLBACKS,
                                        FIELD_FALLBACK_POLLS,
                                        FIELD_FAILED_POLLS,
                                        FIELD_COLD_START,
                                        FIELD_COLD_START_REASON,
                                        FIELD_COLD_START_MS,
                                        FIELD_CYCLE_MS,
                                        FIELD_FITS,
                                        FIELD_HEADROOM,
                                        FIELD_BREAKS_AT_SCALE,
                                        FIELD_BREAKS_BY};

void profile_rows_add(struct buf *text, const struct value *row)
{
    const bool is_first = text->len == 0;
    text->len -= !is_first; /* the closing bracket */
    buf_add_text(text, is_first ? "[" : ",");
    for (size_t i = 0; i < COUNT_OF(own_fields); i++) {
        buf_printf(text, "%c\"%s\":", i == 0 ? '{' : ',', record_column(own_fields[i])->name);
        value_add_json(text, row[own_fields[i]]);
    }
    buf_add_text(text, "}]");
}

static bool read_profile(const json_t *object, const struct value *mix, struct record *own)
{
    memcpy(own->of, mix, sizeof own->of);
    /* The ranges over seeds are of the whole mix. */
    for (enum field field = FIELD_HEADROOM_MIN; field <= FIELD_BREAKS_AT_SCALE_MAX; field++)
        own->of[field] = (struct value){0};
    bool ok = true;
    for (size_t i = 0; ok && i < COUNT_OF(own_fields); i++) {
        const struct column *column = record_column(own_fields[i]);
        ok = value_of_json(json_object_get(object, column->name), column->kind,
                           &own->of[own_fields[i]]);
    }
    return ok && own->of[FIELD_CLIENT].kind == VALUE_TEXT &&
           own->of[FIELD_OUTCOME].kind == VALUE_TEXT;
}

bool profile_rows_expand(struct sheet *sheet, const struct value *row, struct error *err)
{
    if (row[FIELD_BY_PROFILE].kind != VALUE_TEXT)
        return sheet_add_row(sheet, row, err);
    json_t *profiles = json_loads(row[FIELD_BY_PROFILE].text, 0, NULL);
    bool ok = json_array_size(profiles) > 0 || fail(err, "by_profile is damaged");
    for (size_t i = 0; ok && i < json_array_size(profiles); i++) {
        struct record own;
        ok = (read_profile(json_array_get(profiles, i), row, &own) ||
              fail(err, "by_profile is damaged")) &&
             sheet_add_row(sheet, own.of, err);
    }
    json_decref(profiles);
    return ok;
}
