#include "sim/record/nested_rows.h"

/* In each of these lists, the first field names the part. */
/* clang-format off */
static const enum field of_profile[] = {
    FIELD_CLIENT, FIELD_PROTOCOL, FIELD_OUTCOME, FIELD_REASON, FIELD_LIMIT, FIELD_FALLBACK,
    FIELD_HYPOTHETICAL, FIELD_UNREACHABLE_OBJECTS, FIELD_VERIFY_MS, FIELD_REQUESTS,
    FIELD_WIRE_BYTES, FIELD_TIME_MS, FIELD_POLLS, FIELD_SNAPSHOT_FALLBACKS, FIELD_FALLBACK_POLLS,
    FIELD_FAILED_POLLS, FIELD_COLD_START, FIELD_COLD_START_REASON, FIELD_COLD_START_MS,
    FIELD_CYCLE_MS, FIELD_FITS, FIELD_HEADROOM, FIELD_BREAKS_AT_SCALE, FIELD_BREAKS_BY};
static const enum field of_repository[] = {
    FIELD_REPOSITORY, FIELD_SERVER_EGRESS_BYTES, FIELD_SERVER_REQUESTS, FIELD_SERVER_P95_BPS,
    FIELD_MONTHLY_EGRESS_BYTES, FIELD_MONTHLY_REQUESTS, FIELD_MONTHLY_COST};
static const enum field of_seed[] = {
    FIELD_SEED, FIELD_NEEDED_BYTES, FIELD_REQUESTS, FIELD_WIRE_BYTES, FIELD_TIME_MS, FIELD_POLLS,
    FIELD_UPSTREAM_BYTES, FIELD_UPSTREAM_REQUESTS, FIELD_OBSOLETE_BYTES, FIELD_SNAPSHOT_FALLBACKS,
    FIELD_FALLBACK_POLLS, FIELD_FINAL_FALLBACK_SHARE, FIELD_FAILED_POLLS, FIELD_DELAY_MEDIAN_S,
    FIELD_DELAY_P95_S, FIELD_CACHE_GROWTH_BYTES, FIELD_SERVER_EGRESS_BYTES, FIELD_SERVER_PEAK_BPS,
    FIELD_SERVER_PEAK_REQUESTS, FIELD_SERVER_PEAK_CONNECTIONS, FIELD_SERVER_STORAGE_BYTES,
    FIELD_SERVER_REQUESTS, FIELD_SERVER_P95_BPS, FIELD_MONTHLY_EGRESS_BYTES,
    FIELD_MONTHLY_REQUESTS, FIELD_MONTHLY_COST, FIELD_LARGEST_SNAPSHOT_BYTES, FIELD_ORIGIN_BYTES,
    FIELD_ORIGIN_REQUESTS, FIELD_CDN_HIT_RATIO, FIELD_CDN_DELAY_S};
/* clang-format on */

static const struct {
    const enum field *fields;
    size_t count;
} nests[] = {{of_profile, COUNT_OF(of_profile)},
             {of_repository, COUNT_OF(of_repository)},
             {of_seed, COUNT_OF(of_seed)}};

_Static_assert(FIELD_BY_SEED - FIELD_BY_PROFILE + 1 == COUNT_OF(nests), "each nest has its list");

void nested_rows_add(struct buf *text, enum field nest, const struct value *row)
{
    const enum field *fields = nests[nest - FIELD_BY_PROFILE].fields;
    const bool is_first = text->len == 0;
    text->len -= !is_first; /* the closing bracket */
    buf_add_text(text, is_first ? "[" : ",");
    for (size_t i = 0; i < nests[nest - FIELD_BY_PROFILE].count; i++) {
        buf_printf(text, "%c\"%s\":", i == 0 ? '{' : ',', record_column(fields[i])->name);
        value_add_json(text, row[fields[i]]);
    }
    buf_add_text(text, "}]");
}

static bool read_part(const json_t *object, enum field nest, const struct value *whole,
                      struct record *own)
{
    const enum field *fields = nests[nest - FIELD_BY_PROFILE].fields;
    memcpy(own->of, whole, sizeof own->of);
    /* What the seeds gave is of the whole, so no part keeps it. */
    own->of[nest] = own->of[FIELD_BY_SEED] = own->of[fields[0]] = (struct value){0};
    /* The ranges over seeds are of the whole mix. */
    for (enum field field = FIELD_HEADROOM_MIN;
         nest == FIELD_BY_PROFILE && field <= FIELD_BREAKS_AT_SCALE_MAX; field++)
        own->of[field] = (struct value){0};
    bool ok = true;
    for (size_t i = 0; ok && i < nests[nest - FIELD_BY_PROFILE].count; i++) {
        const struct column *column = record_column(fields[i]);
        const json_t *json = json_object_get(object, column->name);
        ok = json == NULL || value_of_json(json, column->kind, &own->of[fields[i]]);
    }
    return ok && own->of[fields[0]].kind != VALUE_NULL &&
           own->of[FIELD_OUTCOME].kind == VALUE_TEXT && own->of[FIELD_PROTOCOL].kind == VALUE_TEXT;
}

/* It only checks the parts if `sheet` is NULL. */
static bool read_parts(struct sheet *sheet, enum field nest, const struct value *row,
                       struct error *err)
{
    const char *name = record_column(nest)->name;
    json_t *parts = json_loads(row[nest].text, 0, NULL);
    bool ok = json_array_size(parts) > 0 || fail(err, "%s is damaged", name);
    for (size_t i = 0; ok && i < json_array_size(parts); i++) {
        struct record own;
        ok = (read_part(json_array_get(parts, i), nest, row, &own) ||
              fail(err, "%s is damaged", name));
        if (ok && sheet != NULL)
            sheet_add_row(sheet, own.of);
    }
    json_decref(parts);
    return ok;
}

bool nested_rows_expand(struct sheet *sheet, enum field nest, const struct value *row,
                        struct error *err)
{
    if (row[nest].kind == VALUE_TEXT)
        return read_parts(sheet, nest, row, err);
    sheet_add_row(sheet, row);
    return true;
}

bool nested_rows_check(const struct value *row, struct error *err)
{
    bool ok = true;
    for (enum field nest = FIELD_BY_PROFILE; ok && nest <= FIELD_BY_SEED; nest++)
        ok = row[nest].kind != VALUE_TEXT || read_parts(NULL, nest, row, err);
    return ok;
}
