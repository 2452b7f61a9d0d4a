/* Section 12.2 of draft-ietf-sidrops-rpki-ccr-11: equal payloads may come from other manifests. */
#include "sim/tools/compare/changes.h"

#include "corpus/format/ccr.h"
#include "corpus/format/payload_text.h"
#include "sim/report/text/format.h"

enum { STATE, RESULT, IN_BOTH, ONLY_OLD, ONLY_NEW, COLUMN_COUNT };

static const struct column columns[COLUMN_COUNT] = {
    [STATE] = {"state", COLUMN_AXIS, VALUE_TEXT, QUANTITY_COUNT},
    [RESULT] = {"result", COLUMN_HEADLINE, VALUE_TEXT, QUANTITY_COUNT},
    [IN_BOTH] = {"in_both", COLUMN_HEADLINE, VALUE_INTEGER, QUANTITY_COUNT},
    [ONLY_OLD] = {"only_old", COLUMN_HEADLINE, VALUE_INTEGER, QUANTITY_COUNT},
    [ONLY_NEW] = {"only_new", COLUMN_HEADLINE, VALUE_INTEGER, QUANTITY_COUNT}};

static bool holds_payloads(enum ccr_aspect aspect)
{
    return aspect != CCR_MANIFESTS && aspect != CCR_TRUST_ANCHORS;
}

static void note_examples(struct buf *notes, const struct ccr sides[2],
                          const struct ccr_difference *difference)
{
    for (size_t side = 0; side < 2; side++) {
        if (difference->only_in[side] > 0)
            buf_printf(
                notes, "the first ROA payload that only the %s one has is %s\n",
                side == 0 ? "old" : "new",
                payload_describe(&sides[side].prefixes.items[difference->first_only_in[side]])
                    .text);
    }
}

static void compare_state(const struct ccr sides[2], enum ccr_aspect aspect,
                          struct differences *changes)
{
    const struct ccr_state *before = &sides[0].states[aspect];
    const struct ccr_state *after = &sides[1].states[aspect];
    struct value row[COLUMN_COUNT] = {[STATE] = value_text(ccr_aspect_name(aspect))};
    if (!before->is_present || !after->is_present) {
        row[RESULT] = value_text(before->is_present ? "only in the old" : "only in the new");
        if (before->is_present != after->is_present)
            sheet_add_row(&changes->sheet, row);
        return;
    }
    const struct ccr_difference difference = ccr_differ(&sides[0], &sides[1], aspect);
    const bool differs = difference.only_in[0] + difference.only_in[1] > 0;
    row[RESULT] = value_text(
        digest_equal(&before->hash, &after->hash) ? "same" : "same members, another hash");
    row[IN_BOTH] = value_integer(difference.in_both);
    row[ONLY_OLD] = value_integer(difference.only_in[0]);
    row[ONLY_NEW] = value_integer(difference.only_in[1]);
    if (differs)
        row[RESULT] = value_text("differs");
    if (differs && holds_payloads(aspect) && !changes->has_regressed) {
        changes->has_regressed = true;
        error_set(&changes->regression, "the %s differ", ccr_aspect_name(aspect));
    }
    if (aspect == CCR_ROA_PAYLOADS)
        note_examples(&changes->notes, sides, &difference);
    sheet_add_row(&changes->sheet, row);
}

bool compare_ccrs(const char *old_path, const char *new_path, struct differences *changes,
                  struct error *err)
{
    struct ccr sides[2] = {0};
    const bool ok = ccr_read(old_path, &sides[0], err) && ccr_read(new_path, &sides[1], err);
    bool shares_a_state = false;
    changes->sheet = (struct sheet){.columns = columns, .column_count = COLUMN_COUNT};
    ccr_sort(&sides[0]);
    ccr_sort(&sides[1]);
    for (enum ccr_aspect aspect = 0; ok && aspect < CCR_ASPECT_COUNT; aspect++) {
        compare_state(sides, aspect, changes);
        shares_a_state |= sides[0].states[aspect].is_present && sides[1].states[aspect].is_present;
    }
    format_add_rows(&changes->table, &changes->sheet);
    ccr_free(&sides[0]);
    ccr_free(&sides[1]);
    return ok && (shares_a_state || fail(err, "the two CCRs have no state in common"));
}
