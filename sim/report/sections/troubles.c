/* The limits that were broken, and the syncs that failed. */
#include "sim/report/sections/sections.h"

#include "base/text.h"
#include "sim/report/text/phrase.h"

/* Describes the first of the rows that pass `test`, for each combination that they have of `by`. */
static void add_distinct(struct buf *out, const struct rows *rows, row_test *test,
                         const struct fields *by,
                         void (*describe)(struct buf *, const struct value *))
{
    SCOPED_MEMORY struct rows chosen = rows_select(rows, test);
    SCOPED_MEMORY struct rows firsts = rows_distinct(&chosen, by);
    for (size_t i = 0; i < firsts.count; i++) {
        describe(out, firsts.items[i]);
        buf_add_text(out, ".\n");
    }
}

static bool has_limit(const struct value *row)
{
    return row[FIELD_LIMIT].kind != VALUE_NULL;
}

/* A snapshot that a client takes at random is its habit, and breaks nothing. */
static bool has_broken_limit(const struct value *row)
{
    return has_limit(row) && !value_is(row[FIELD_LIMIT], "snapshot-within");
}

static void describe_limit(struct buf *out, const struct value *row)
{
    buf_printf(out, "%s (%s): ", row[FIELD_LIMIT].text, row[FIELD_PROTOCOL].text);
    phrase_with_names(out, row[FIELD_REASON]);
}

/* The row's own reason may be the same one, after the name of the suite. */
static bool has_cold_start_news(const struct value *row)
{
    return row[FIELD_COLD_START_REASON].kind == VALUE_TEXT &&
           (row[FIELD_REASON].kind != VALUE_TEXT ||
            !text_ends_with(row[FIELD_REASON].text, row[FIELD_COLD_START_REASON].text));
}

static void describe_cold_start(struct buf *out, const struct value *row)
{
    buf_printf(out, "cold start (%s): under %s, ", row[FIELD_PROTOCOL].text,
               row_suite_words(row).text);
    phrase_with_names(out, row[FIELD_COLD_START_REASON]);
}

static bool has_cdn_finding(const struct value *row)
{
    return row[FIELD_CDN_FINDING].kind == VALUE_TEXT;
}

static void describe_cdn_finding(struct buf *out, const struct value *row)
{
    buf_printf(out, "cdn.max-object (%s): under %s, %s", row[FIELD_PROTOCOL].text,
               row_suite_words(row).text, row[FIELD_CDN_FINDING].text);
}

/* Each distinct limit that was broken, by name, and each distinct reason for a poor cold start. */
void troubles_limits(struct section *section, const struct analysis *analysis)
{
    struct buf *out = &section->lines;
    const struct rows *rows = &analysis->rows;
    static const struct fields by_limit = {
        .has = {[FIELD_PROTOCOL] = true, [FIELD_REASON] = true, [FIELD_LIMIT] = true}};
    static const struct fields by_cold_start = {
        .has = {[FIELD_SUITE] = true, [FIELD_PROTOCOL] = true, [FIELD_COLD_START_REASON] = true}};
    static const struct fields by_cdn = {
        .has = {[FIELD_SUITE] = true, [FIELD_PROTOCOL] = true, [FIELD_CDN] = true}};
    add_distinct(out, rows, has_broken_limit, &by_limit, describe_limit);
    add_distinct(out, rows, has_cold_start_news, &by_cold_start, describe_cold_start);
    add_distinct(out, &analysis->records, has_cdn_finding, &by_cdn, describe_cdn_finding);
}

static bool is_other_failure(const struct value *row)
{
    return !row_is_ok(row) && !has_limit(row);
}

static void describe_failure(struct buf *out, const struct value *row)
{
    buf_printf(out, "%s, ", row[FIELD_PROTOCOL].text);
    phrase_scenario(out, row);
    buf_printf(out, ", %s: ", row[FIELD_OUTCOME].text);
    phrase_with_names(out, row[FIELD_REASON]);
}

/* Each distinct reason, other than a limit, for which a row failed or is unsupported. */
void troubles_failures(struct section *section, const struct analysis *analysis)
{
    static const struct fields by = {.has = {[FIELD_SCENARIO] = true,
                                             [FIELD_CHURN] = true,
                                             [FIELD_STEP] = true,
                                             [FIELD_PROTOCOL] = true,
                                             [FIELD_OUTCOME] = true,
                                             [FIELD_REASON] = true}};
    add_distinct(&section->lines, &analysis->records, is_other_failure, &by, describe_failure);
}
