#include "sim/tools/compare/pairing.h"

#include "base/map.h"

bool field_defines_case(enum field field)
{
    return record_column(field)->role == COLUMN_AXIS && field != FIELD_SEED &&
           field != FIELD_REPEAT && field != FIELD_KNOB;
}

bool runs_share_value(const struct rows runs[SIDE_COUNT], enum field field)
{
    SCOPED_MEMORY struct values values = rows_values(&runs[OLD], field);
    for (size_t i = 0; i < values.count; i++) {
        if (values.items[i].kind != VALUE_NULL &&
            rows_find(&runs[NEW], field, values.items[i]) != NULL)
            return true;
    }
    return false;
}

/* The protocol is taken first, as it decides which of the other axes apply. */
static struct fields telling_axes(const struct rows *rows)
{
    struct fields axes = {0};
    size_t case_count = 1;
    for (size_t i = 0; i <= FIELD_COUNT; i++) {
        const enum field field = i == 0 ? FIELD_PROTOCOL : (enum field)(i - 1);
        if (!field_defines_case(field) || axes.has[field] || !rows_have(rows, field))
            continue;
        axes.has[field] = true;
        SCOPED(groups_free) struct groups cases = rows_group(rows, &axes);
        axes.has[field] = cases.count > case_count;
        case_count = cases.count;
    }
    return axes;
}

static struct span key_of(const struct value *const *row)
{
    return span_of((const void *)row, sizeof *row);
}

/* A case is known by its first row. */
struct case_index {
    struct map of[SIDE_COUNT];
};

static const struct rows *case_of(const struct case_index *index, enum side side,
                                  const struct value *const *row)
{
    return map_get(&index->of[side], key_of(row));
}

/* The group has its old cases first. Several on each side could be paired in more than one way. */
static void pair_group(struct pairing *pairing, const struct case_index *index,
                       const struct rows *group)
{
    size_t old_count = 0;
    while (old_count < group->count && case_of(index, OLD, &group->items[old_count]) != NULL)
        old_count++;
    const size_t new_count = group->count - old_count;
    if (MIN_OF(old_count, new_count) != 1) {
        for (size_t i = 0; i < group->count; i++)
            ARRAY_PUSH(&pairing->unmatched[i < old_count ? OLD : NEW], group->items[i]);
        return;
    }
    for (size_t i = 0; i < old_count; i++) {
        for (size_t j = old_count; j < group->count; j++)
            ARRAY_PUSH(&pairing->pairs,
                       ((struct case_pair){{case_of(index, OLD, &group->items[i]),
                                            case_of(index, NEW, &group->items[j])}}));
    }
}

static void pair_unmatched(struct pairing *pairing, const struct case_index *index,
                           const struct fields *key)
{
    SCOPED_MEMORY struct rows both =
        groups_flatten(&(struct groups){.items = pairing->unmatched, .count = SIDE_COUNT});
    SCOPED(groups_free) struct groups groups = rows_group(&both, key);
    pairing->unmatched[OLD].count = pairing->unmatched[NEW].count = 0;
    for (size_t i = 0; i < groups.count; i++)
        pair_group(pairing, index, &groups.items[i]);
}

/* In the order of the new run's cells. */
static int compare_pairs(const void *a, const void *b)
{
    const struct case_pair *first = a;
    const struct case_pair *second = b;
    const enum side side = first->of[NEW] != second->of[NEW] ? NEW : OLD;
    return ORDER_OF(first->of[side], second->of[side]);
}

void pairing_open(struct pairing *pairing, const struct rows runs[SIDE_COUNT])
{
    struct case_index index = {0};
    struct fields key = {0};
    *pairing = (struct pairing){0};
    for (enum side side = OLD; side < SIDE_COUNT; side++) {
        pairing->telling[side] = telling_axes(&runs[side]);
        pairing->cases[side] = rows_group(&runs[side], &pairing->telling[side]);
        for (size_t i = 0; i < pairing->cases[side].count; i++) {
            const struct rows *seeds = &pairing->cases[side].items[i];
            map_put(&index.of[side], key_of(&seeds->items[0]), seeds);
            ARRAY_PUSH(&pairing->unmatched[side], seeds->items[0]);
        }
    }
    for (enum field field = 0; field < FIELD_COUNT; field++)
        key.has[field] = pairing->telling[OLD].has[field] || pairing->telling[NEW].has[field];
    pair_unmatched(pairing, &index, &key);
    for (enum field field = 0; field < FIELD_COUNT; field++)
        key.has[field] = key.has[field] && runs_share_value(runs, field) &&
                         rows_have(&pairing->unmatched[OLD], field) &&
                         rows_have(&pairing->unmatched[NEW], field);
    pair_unmatched(pairing, &index, &key);
    ARRAY_SORT(&pairing->pairs, compare_pairs);
    map_free(&index.of[OLD]);
    map_free(&index.of[NEW]);
}

void pairing_free(struct pairing *pairing)
{
    for (enum side side = OLD; side < SIDE_COUNT; side++) {
        groups_free(&pairing->cases[side]);
        ARRAY_FREE(&pairing->unmatched[side]);
    }
    ARRAY_FREE(&pairing->pairs);
}
