/* Along --signature-bytes or --key-bytes, the largest size that every client's limits let pass. */
#include "sim/report/sections/sections.h"

#include "sim/report/text/phrase.h"

struct size_axis {
    enum field field;
    const char *noun;
};

/* Why a limit kept its client from syncing by its own protocol; null if none did. */
static struct value obstacle_of(const struct value *row)
{
    if (row[FIELD_COLD_START_REASON].kind == VALUE_TEXT)
        return row[FIELD_COLD_START_REASON];
    const bool is_troubled = !row_is_ok(row) || row_fell_back(row) || row_missed_polls(row);
    if (is_troubled && row[FIELD_LIMIT].kind == VALUE_TEXT)
        return row[FIELD_REASON];
    return (struct value){0};
}

/* The smallest size that meets an obstacle; NULL if none does. */
static const struct value *first_misfit(const struct rows *rows, enum field axis)
{
    const struct value *first = NULL;
    for (size_t i = 0; i < rows->count; i++) {
        const struct value *row = rows->items[i];
        if (obstacle_of(row).kind == VALUE_NULL)
            continue;
        if (first == NULL || row[axis].integer < first[axis].integer)
            first = row;
    }
    return first;
}

/* 0 if there is none. */
static uint64_t largest_below(const struct rows *rows, enum field axis, uint64_t bound)
{
    uint64_t largest = 0;
    for (size_t i = 0; i < rows->count; i++) {
        if (rows->items[i][axis].integer < bound)
            largest = MAX_OF(largest, rows->items[i][axis].integer);
    }
    return largest;
}

static void add_sentence(struct buf *out, const struct rows *rows, struct size_axis axis,
                         const struct fields *context)
{
    const struct value *misfit = first_misfit(rows, axis.field);
    const uint64_t too_large = misfit != NULL ? misfit[axis.field].integer : UINT64_MAX;
    const uint64_t fitting = largest_below(rows, axis.field, too_large);
    buf_printf(out, "The largest %s that fits every validator's limits (", axis.noun);
    phrase_case(out, rows->items[0], context);
    if (misfit == NULL) {
        buf_printf(out, ") is at least %s B, the largest tried.\n", format_count(fitting).text);
        return;
    }
    if (fitting > 0)
        buf_printf(out, ") is at least %s B and under %s B.", format_count(fitting).text,
                   format_count(too_large).text);
    else
        buf_printf(out, ") is under %s B, the smallest tried.", format_count(too_large).text);
    buf_add_text(out, " The first limit met: ");
    phrase_with_names(out, obstacle_of(misfit));
    buf_add_text(out, ".\n");
}

/* A row that could not run, or that failed by no limit, says nothing of its size. */
static bool is_evidence(const struct value *row)
{
    return row_is_ok(row) || obstacle_of(row).kind != VALUE_NULL;
}

static bool may_have_limits(const struct value *row)
{
    return obstacle_of(row).kind != VALUE_NULL || row[FIELD_SET].kind != VALUE_NULL ||
           (row[FIELD_CLIENT].kind != VALUE_NULL && !value_is(row[FIELD_CLIENT], CLIENT_IDEAL));
}

static void add_sentences(struct buf *out, const struct rows *all, struct size_axis axis)
{
    SCOPED_MEMORY struct rows sized = rows_having(all, axis.field);
    SCOPED_MEMORY struct rows rows = rows_select(&sized, is_evidence);
    struct fields context = rows_free_axes(&rows);
    if (!context.has[axis.field] || !rows_any(&rows, may_have_limits))
        return;
    /* A size must fit every client, whatever it is asked to sync. */
    context.has[axis.field] = context.has[FIELD_CLIENT] = context.has[FIELD_CLIENT_MIX] = false;
    context.has[FIELD_SCENARIO] = context.has[FIELD_CHURN] = context.has[FIELD_STEP] = false;
    context.has[FIELD_SUITE] = context.has[FIELD_PROTOCOL] = true;
    SCOPED(groups_free) struct groups cases = rows_group(&rows, &context);
    for (size_t i = 0; i < cases.count; i++)
        add_sentence(out, &cases.items[i], axis, &context);
}

void largest_fit_list(struct section *section, const struct analysis *analysis)
{
    SCOPED_MEMORY struct rows rows = {0};
    for (size_t i = 0; i < analysis->rows.count; i++) {
        if (!row_is_timeline(analysis->rows.items[i]))
            ARRAY_PUSH(&rows, analysis->rows.items[i]);
    }
    for (size_t i = 0; i < analysis->profiles.count; i++)
        ARRAY_PUSH(&rows, analysis->profiles.items[i]);
    add_sentences(&section->lines, &rows, (struct size_axis){FIELD_SIGNATURE_BYTES, "signature"});
    add_sentences(&section->lines, &rows, (struct size_axis){FIELD_KEY_BYTES, "key"});
}
