/* For each validator and protocol, the smallest suite under which it no longer keeps up. */
#include "sim/report/sections/sections.h"

#include "sim/record/grade.h"
#include "sim/report/text/labels.h"
#include "sim/report/text/phrase.h"

/* What goes wrong, as the end of a sentence; NULL if nothing does. */
static const char *trouble_of(const struct value *row)
{
    static const char *const troubles[GRADE_COUNT] = {
        [GRADE_GOES_STALE] = "goes stale",
        [GRADE_NEEDS_RSYNC] = "falls back to rsync",
        [GRADE_SOME_POLLS_FAIL] = "fails some polls",
        [GRADE_NEEDS_RSYNC_AND_POLLS_FAIL] = "fails some polls",
        [GRADE_FALLS_BEHIND] = "falls behind",
        [GRADE_CANNOT_START] = "cannot start from an empty cache",
        [GRADE_FAILS] = "fails",
    };
    const enum grade grade = row_grade(row);
    if (grade != GRADE_FAILS && value_is(row[FIELD_COLD_START], "fallback"))
        return "needs rsync to start from an empty cache";
    return troubles[grade];
}

static void add_subject(struct buf *out, const struct value *row, struct fields others)
{
    SCOPED(buf_free) struct buf rest = {0};
    others.has[FIELD_CLIENT] = others.has[FIELD_CLIENT_MIX] = others.has[FIELD_PROTOCOL] = false;
    phrase_case(&rest, row, &others);
    const bool is_named =
        row[FIELD_CLIENT].kind == VALUE_TEXT && !value_is(row[FIELD_CLIENT], CLIENT_IDEAL);
    phrase_with_names(out, is_named ? row[FIELD_CLIENT] : value_text("a client"));
    buf_printf(out, " over %s", row[FIELD_PROTOCOL].text);
    if (rest.len > 0)
        buf_printf(out, " (%s)", buf_text(&rest));
}

static void add_break(struct buf *out, const struct value *row, const struct fields *others)
{
    const struct value reason =
        row[row[FIELD_COLD_START_REASON].kind == VALUE_TEXT ? FIELD_COLD_START_REASON
                                                            : FIELD_REASON];
    buf_printf(out, "Under %s, ", row_suite_words(row).text);
    add_subject(out, row, *others);
    buf_printf(out, " %s%s", trouble_of(row), reason.kind == VALUE_TEXT ? ": " : "");
    phrase_with_names(out, reason);
    buf_add_text(out, ".\n");
}

void first_breaks_list(struct section *section, const struct analysis *analysis)
{
    struct fields others = labels_choose(&analysis->profiles);
    others.has[FIELD_SUITE] = others.has[FIELD_KEY_BYTES] = others.has[FIELD_SIGNATURE_BYTES] =
        false;
    others.has[FIELD_PROTOCOL] = true;
    SCOPED(groups_free) struct groups cases = rows_group(&analysis->profiles, &others);
    SCOPED_MEMORY struct rows firsts = {0};
    for (size_t i = 0; i < cases.count; i++) {
        struct rows *suites = &cases.items[i];
        size_t first = 0;
        rows_sort_by_size(suites);
        while (first < suites->count && trouble_of(suites->items[first]) == NULL)
            first++;
        if (first < suites->count)
            ARRAY_PUSH(&firsts, suites->items[first]);
    }
    rows_sort_by_size(&firsts);
    for (size_t i = 0; i < firsts.count; i++)
        add_break(&section->lines, firsts.items[i], &others);
    if (firsts.count == 0 && rows_have(&analysis->profiles, FIELD_COLD_START))
        buf_add_text(&section->lines, "Nothing breaks at this size.\n");
}
