#include "sim/report/text/caveats.h"

#include "sim/report/analysis/means.h"
#include "sim/report/text/phrase.h"

void caveats_add_marks(struct buf *out, const struct rows *rows)
{
    if (rows_any(rows, row_fell_back))
        buf_add_text(out, MARK_FALLBACK
                     " means that it fell back to rsync, whose cost it includes; it never "
                     "counts as cheapest or fastest.\n");
    if (rows_any(rows, row_missed_polls))
        buf_add_text(out, MARK_MISSED_POLLS
                     " means that some polls failed; it never counts as cheapest or "
                     "fastest.\n");
}

static void add_sampling(struct buf *out, const struct rows *rows)
{
    uint64_t least = UINT64_MAX;
    uint64_t most = 0;
    bool has_seeds = false;
    for (size_t i = 0; i < rows->count; i++) {
        const struct value *row = rows->items[i];
        if (!row_is_mean(row))
            continue;
        least = MIN_OF(least, row_sample_count(row));
        most = MAX_OF(most, row_sample_count(row));
        has_seeds |= row[FIELD_SEED].kind == VALUE_NULL;
    }
    if (most == 0)
        return;
    buf_add_text(out, has_seeds ? "Figures are means of " : "Times are means of ");
    phrase_range(out, format_count(least), format_count(most));
    buf_printf(out, " %s, with their 95%% confidence intervals.\n",
               has_seeds ? "seeds" : "repeats");
}

static void add_stand_ins(struct buf *out, const struct rows *rows)
{
    for (size_t i = 0; i < rows->count; i++) {
        const struct value *row = rows->items[i];
        if (row[FIELD_STAND_IN_EFFECT].kind == VALUE_NULL)
            continue;
        buf_printf(out, "%s Stand-ins: %s files. CAs certified but never seen: %s.\n",
                   row[FIELD_STAND_IN_EFFECT].text,
                   format_count((uint64_t)value_number(row[FIELD_STAND_IN_OBJECTS])).text,
                   format_count((uint64_t)value_number(row[FIELD_SILENT_CAS])).text);
        return;
    }
}

void caveats_add_nonstandard(struct buf *out, const struct rows *rows)
{
    if (rows_find(rows, FIELD_NONSTANDARD, value_flag(true)) != NULL)
        buf_add_text(out, "Some of this is nonstandard: it goes beyond the RFCs, or beyond "
                          "revision 07 of Erik's draft.\n");
}

void caveats_add_basis(struct buf *out, const struct rows *rows)
{
    add_sampling(out, rows);
    if (rows_find(rows, FIELD_FIDELITY, value_text("sizes")) != NULL)
        buf_printf(out, "%s estimates, made from the sizes of files alone.\n",
                   rows_varying_axes(rows).has[FIELD_FIDELITY] ? "Figures of fidelity sizes are"
                                                               : "These figures are");
    add_stand_ins(out, rows);
    if (rows_have(rows, FIELD_DEAD_HOSTS))
        buf_add_text(out,
                     "A host of the shape is dead: trying it costs time, but fails no poll.\n");
    if (rows_any(rows, row_is_hypothetical))
        buf_add_text(out, "No validator shipped Erik or rrdp-patch in September 2026, so pairing "
                          "either with one is hypothetical.\n");
    caveats_add_nonstandard(out, rows);
}
