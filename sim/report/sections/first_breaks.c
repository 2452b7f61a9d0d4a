/* For each validator and protocol, the smallest suite under which it no longer keeps up. */
#include "sim/report/sections/sections.h"

#include "sim/report/text/labels.h"
#include "sim/report/text/phrase.h"

/* What goes wrong, as the end of a sentence; NULL if nothing does. */
static const char *trouble_of(const struct value *row)
{
    if (row[FIELD_COLD_START].kind == VALUE_NULL)
        return NULL;
    if (!row_is_ok(row))
        return "fails";
    if (!value_is(row[FIELD_COLD_START], "ok"))
        return value_is(row[FIELD_COLD_START], "failed")
                   ? "cannot start from an empty cache"
                   : "needs rsync to start from an empty cache";
    if (!value_equal(row[FIELD_FITS], value_flag(true)))
        return "falls behind";
    if (row_missed_polls(row))
        return "fails some polls";
    return row_fell_back(row) ? "falls back to rsync" : NULL;
}

static void add_subject(struct buf *out, const struct value *row, struct fields others)
{
    SCOPED(buf_free) struct buf rest = {0};
    others.has[FIELD_CLIENT] = others.has[FIELD_CLIENT_MIX] = others.has[FIELD_PROTOCOL] = false;
    phrase_case(&rest, row, &others);
    const bool is_named =
        row[FIELD_CLIENT].kind == VALUE_TEXT && !value_is(row[FIELD_CLIENT], CLIENT_IDEAL);
    buf_printf(out, "%s over %s", is_named ? row[FIELD_CLIENT].text : "a client",
               row[FIELD_PROTOCOL].text);
    if (rest.len > 0)
        buf_printf(out, " (%s)", buf_text(&rest));
}

static void add_break(struct buf *out, const struct value *row, const struct fields *others)
{
    const struct value reason =
        row[row[FIELD_COLD_START_REASON].kind == VALUE_TEXT ? FIELD_COLD_START_REASON
                                                            : FIELD_REASON];
    buf_printf(out, "Under %s, ", row[FIELD_SUITE].text);
    add_subject(out, row, *others);
    buf_printf(out, " %s%s", trouble_of(row), reason.kind == VALUE_TEXT ? ": " : "");
    value_add_plain(out, reason);
    buf_add_text(out, ".\n");
}

static void add_nearest_limit(struct buf *out, const struct rows *rows, const struct fields *others)
{
    const struct value *nearest = NULL;
    for (size_t i = 0; i < rows->count; i++) {
        const struct value *row = rows->items[i];
        if (row[FIELD_BREAKS_AT_SCALE].kind != VALUE_NULL &&
            row[FIELD_BREAKS_BY].kind == VALUE_TEXT &&
            (nearest == NULL ||
             row[FIELD_BREAKS_AT_SCALE].real < nearest[FIELD_BREAKS_AT_SCALE].real))
            nearest = row;
    }
    if (nearest == NULL)
        return;
    buf_printf(out, "Nothing breaks. The first limit to be met would be '%s', by ",
               nearest[FIELD_BREAKS_BY].text);
    add_subject(out, nearest, *others);
    const double scale = nearest[FIELD_SCALE].kind != VALUE_NULL ? nearest[FIELD_SCALE].real : 1;
    buf_printf(out, " under %s, at %s times this size or more. That is an extrapolation.\n",
               nearest[FIELD_SUITE].text,
               format_real(round_significant(nearest[FIELD_BREAKS_AT_SCALE].real / scale, 2)).text);
}

void first_breaks_list(struct section *section, const struct analysis *analysis)
{
    struct fields others = labels_choose(&analysis->profiles);
    others.has[FIELD_SUITE] = false;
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
    if (firsts.count == 0)
        add_nearest_limit(&section->lines, &analysis->profiles, &others);
}
