#include "sim/report/analysis/pivot.h"

#include "base/map.h"
#include "sim/report/analysis/contrast.h"
#include "sim/report/analysis/means.h"

void fields_set_topic(struct fields *fields, enum field_topic topic, bool has)
{
    for (enum field field = 0; field < FIELD_COUNT; field++) {
        if (field_traits(field)->topic == topic)
            fields->has[field] = has;
    }
}

void rows_of_sheet(const struct sheet *records, struct rows *rows)
{
    for (size_t i = 0; i < records->rows.count; i++)
        ARRAY_PUSH(rows, records->rows.items[i]);
}

static void set_key(struct buf *key, const struct value *row, const struct fields *fields)
{
    buf_clear(key);
    for (enum field field = 0; field < FIELD_COUNT; field++) {
        if (!fields->has[field])
            continue;
        value_add_plain(key, row[field]);
        buf_add_byte(key, '\0');
    }
}

struct groups rows_group(const struct rows *rows, const struct fields *fields)
{
    struct groups groups = {0};
    SCOPED(map_free) struct map positions = {0};
    SCOPED(arena_free) struct arena arena = {0};
    SCOPED(buf_free) struct buf key = {0};
    for (size_t i = 0; i < rows->count; i++) {
        set_key(&key, rows->items[i], fields);
        const size_t *position = map_get(&positions, buf_span(&key));
        if (position == NULL) {
            position = arena_copy(&arena, &groups.count, 1, sizeof groups.count);
            map_put(&positions, span_of(arena_copy(&arena, key.data, key.len, 1), key.len),
                    position);
            ARRAY_PUSH(&groups, (struct rows){0});
        }
        /* Analysers cannot see that a known position has its group. */
        if (groups.items == NULL)
            __builtin_unreachable();
        ARRAY_PUSH(&groups.items[*position], rows->items[i]);
    }
    return groups;
}

struct rows rows_distinct(const struct rows *rows, const struct fields *fields)
{
    SCOPED(groups_free) struct groups groups = rows_group(rows, fields);
    struct rows firsts = {0};
    for (size_t i = 0; i < groups.count; i++)
        ARRAY_PUSH(&firsts, groups.items[i].items[0]);
    return firsts;
}

struct rows groups_flatten(const struct groups *groups)
{
    struct rows rows = {0};
    for (size_t i = 0; i < groups->count; i++) {
        for (size_t j = 0; j < groups->items[i].count; j++)
            ARRAY_PUSH(&rows, groups->items[i].items[j]);
    }
    return rows;
}

void groups_free(struct groups *groups)
{
    for (size_t i = 0; i < groups->count; i++)
        ARRAY_FREE(&groups->items[i]);
    ARRAY_FREE(groups);
}

struct values rows_values(const struct rows *rows, enum field field)
{
    struct fields only = {0};
    only.has[field] = true;
    SCOPED(groups_free) struct groups groups = rows_group(rows, &only);
    struct values values = {0};
    for (size_t i = 0; i < groups.count; i++) {
        const struct value value = rows_first(&groups.items[i], field);
        if (value.kind != VALUE_NULL)
            ARRAY_PUSH(&values, value);
    }
    return values;
}

struct value rows_first(const struct rows *rows, enum field field)
{
    for (size_t i = 0; i < rows->count; i++) {
        if (rows->items[i][field].kind != VALUE_NULL)
            return rows->items[i][field];
    }
    return (struct value){0};
}

bool rows_have(const struct rows *rows, enum field field)
{
    return rows_first(rows, field).kind != VALUE_NULL;
}

struct rows rows_having(const struct rows *rows, enum field field)
{
    struct rows chosen = {0};
    for (size_t i = 0; i < rows->count; i++) {
        if (rows->items[i][field].kind != VALUE_NULL)
            ARRAY_PUSH(&chosen, rows->items[i]);
    }
    return chosen;
}

struct fields rows_varying_axes(const struct rows *rows)
{
    struct fields varying = {0};
    for (enum field field = 0; field < FIELD_COUNT; field++) {
        if (record_column(field)->role != COLUMN_AXIS)
            continue;
        const struct value first = rows_first(rows, field);
        for (size_t i = 0; i < rows->count && !varying.has[field]; i++) {
            const struct value value = rows->items[i][field];
            const bool is_case = value.kind != VALUE_NULL || value.is_default;
            varying.has[field] = is_case && !value_equal(value, first);
        }
    }
    return varying;
}

static size_t count_cases(const struct rows *rows, const struct fields *fields)
{
    SCOPED(groups_free) struct groups groups = rows_group(rows, fields);
    return groups.count;
}

bool rows_settle(const struct rows *rows, const struct fields *known, const struct fields *others)
{
    struct fields both = *known;
    for (enum field field = 0; field < FIELD_COUNT; field++)
        both.has[field] |= others->has[field];
    return count_cases(rows, &both) == count_cases(rows, known);
}

/* Those of the axes `before` from which an axis may follow. */
static struct fields causes_of(enum field axis, struct fields before)
{
    /* `auto` becomes a shaper only where a cell ran, which may depend on the protocol. */
    before.has[FIELD_PROTOCOL] = axis == FIELD_SHAPER;
    const enum field_topic topic = field_traits(axis)->topic;
    if (topic != TOPIC_LINK && topic != TOPIC_TCP)
        return before;
    /* Unless it is given, the queue follows from the rate and the round trip. */
    if (axis == FIELD_QUEUE_BYTES)
        return before;
    /* To give one figure of a link is to fill in the others, so those do not stand for it. */
    const bool is_named = before.has[FIELD_LINK];
    fields_set_topic(&before, TOPIC_LINK, false);
    fields_set_topic(&before, TOPIC_TCP, false);
    before.has[FIELD_LINK] = is_named;
    return before;
}

struct fields rows_free_axes(const struct rows *rows)
{
    struct fields axes = rows_varying_axes(rows);
    struct fields before = {0};
    axes.has[FIELD_PROTOCOL] = false;
    for (enum field field = 0; field < FIELD_COUNT; field++) {
        if (!axes.has[field])
            continue;
        const struct fields causes = causes_of(field, before);
        struct fields own = {0};
        own.has[field] = before.has[field] = true;
        axes.has[field] = !rows_settle(rows, &causes, &own);
    }
    return axes;
}

const struct value *rows_find(const struct rows *rows, enum field field, struct value value)
{
    for (size_t i = 0; i < rows->count; i++) {
        if (value_equal(rows->items[i][field], value))
            return rows->items[i];
    }
    return NULL;
}

static int compare_sizes(const void *a, const void *b)
{
    const struct value *first = *(const struct value *const *)a;
    const struct value *second = *(const struct value *const *)b;
    const int order =
        ORDER_OF(value_number(first[FIELD_REPO_BYTES]), value_number(second[FIELD_REPO_BYTES]));
    if (order != 0)
        return order;
    if (first[FIELD_CELL].integer != second[FIELD_CELL].integer)
        return ORDER_OF(first[FIELD_CELL].integer, second[FIELD_CELL].integer);
    return ORDER_OF(value_number(first[FIELD_BREAKS_AT_SCALE]),
                    value_number(second[FIELD_BREAKS_AT_SCALE]));
}

void rows_sort_by_size(struct rows *rows)
{
    ARRAY_SORT(rows, compare_sizes);
}

bool row_is_ok(const struct value *row)
{
    return value_is(row[FIELD_OUTCOME], "ok");
}

bool rows_any(const struct rows *rows, row_test *test)
{
    for (size_t i = 0; i < rows->count; i++) {
        if (test(rows->items[i]))
            return true;
    }
    return false;
}

struct rows rows_select(const struct rows *rows, row_test *test)
{
    struct rows chosen = {0};
    for (size_t i = 0; i < rows->count; i++) {
        if (test(rows->items[i]))
            ARRAY_PUSH(&chosen, rows->items[i]);
    }
    return chosen;
}

bool row_is_counted(const struct value *row)
{
    return value_is(row[FIELD_WIRE_BASIS], "counted");
}

bool row_is_hypothetical(const struct value *row)
{
    return value_equal(row[FIELD_HYPOTHETICAL], value_flag(true));
}

bool row_has_usual_workload(const struct value *row)
{
    return value_is(row[FIELD_WORKLOAD], "measured");
}

bool row_fell_back(const struct value *row)
{
    return value_is(row[FIELD_FALLBACK], "rsync") || value_number(row[FIELD_FALLBACK_POLLS]) > 0;
}

bool row_missed_polls(const struct value *row)
{
    return value_number(row[FIELD_FAILED_POLLS]) > 0;
}

bool row_has_time_spread(const struct value *row)
{
    if (row[FIELD_TIME_P10_MS].kind != VALUE_NULL)
        return true;
    /* Without loss the interval says enough. */
    return row[FIELD_TIME_MIN_MS].kind != VALUE_NULL && row_is_mean(row) &&
           value_number(row[FIELD_LOSS]) > 0;
}

bool row_lacks_checks(const struct value *row)
{
    return row[FIELD_CYCLE_MS].kind != VALUE_NULL && row[FIELD_VERIFY_MS].kind == VALUE_NULL;
}

bool row_competes(const struct value *row)
{
    return row_is_ok(row) && !row_fell_back(row) && !row_missed_polls(row);
}

bool row_delivers_less(const struct value *row)
{
    return value_number(row[FIELD_UNREACHABLE_OBJECTS]) > 0;
}

const struct value *rows_least(const struct rows *rows, enum field measure)
{
    const struct value *best = NULL;
    for (size_t i = 0; i < rows->count; i++) {
        const struct value *row = rows->items[i];
        if (!row_competes(row) || row[measure].kind == VALUE_NULL)
            continue;
        const int by_reach = best == NULL ? -1 : row_delivers_less(row) - row_delivers_less(best);
        if (by_reach < 0 ||
            (by_reach == 0 && value_number(row[measure]) < value_number(best[measure])))
            best = row;
    }
    return best;
}

const struct value *rows_cheapest(const struct rows *rows, enum field measure)
{
    const struct value *best = rows_least(rows, measure);
    for (size_t i = 0; best != NULL && i < rows->count; i++) {
        const struct value *row = rows->items[i];
        if (row != best && row_competes(row) && row_delivers_less(row) == row_delivers_less(best) &&
            contrast_of(row, best, measure).is_within_noise)
            return NULL;
    }
    return best;
}

bool row_ties_with(const struct value *row, const struct value *best, enum field measure)
{
    return row != NULL && best != NULL && row_competes(row) &&
           row_delivers_less(row) == row_delivers_less(best) &&
           value_equal(row[measure], best[measure]);
}

struct value rows_suite_of_today(const struct rows *rows)
{
    const struct value *row = rows_find(rows, FIELD_SUITE, value_text(SUITE_ORIGINAL));
    if (row == NULL)
        row = rows_find(rows, FIELD_SUITE, value_text("rsa-2048"));
    return row != NULL ? row[FIELD_SUITE] : (struct value){0};
}

enum field rows_byte_measure(const struct rows *rows)
{
    const bool has_only_payload =
        !rows_have(rows, FIELD_WIRE_BYTES) && rows_have(rows, FIELD_PAYLOAD_BYTES);
    return has_only_payload ? FIELD_PAYLOAD_BYTES : FIELD_WIRE_BYTES;
}

const char *part_name(enum part part)
{
    static const char *const names[PART_COUNT] = {"manifests",     "CRLs",     "ROAs",
                                                  "other objects", "metadata", "HTTP+TLS"};
    return names[part];
}

double row_part(const struct value *row, enum part part)
{
    static const enum field fields[PART_COUNT] = {[PART_MANIFEST] = FIELD_PAYLOAD_MANIFEST,
                                                  [PART_CRL] = FIELD_PAYLOAD_CRL,
                                                  [PART_ROA] = FIELD_PAYLOAD_ROA,
                                                  [PART_METADATA] = FIELD_PAYLOAD_METADATA};
    if (part == PART_OTHER)
        return value_number(row[FIELD_PAYLOAD_CERTIFICATE]) +
               value_number(row[FIELD_PAYLOAD_OTHER]);
    if (part == PART_TRANSPORT)
        return value_number(row[FIELD_WIRE_BYTES]) - value_number(row[FIELD_PAYLOAD_BYTES]);
    return value_number(row[fields[part]]);
}
