#include "sim/experiment/verdict.h"

#include <math.h>

#include "sim/record/grade.h"

static const char *const cold_start_names[] = {
    [COLD_START_OK] = "ok", [COLD_START_FALLBACK] = "fallback", [COLD_START_FAILED] = "failed"};

static void note_utilisation(struct verdict *verdict, double utilisation, const char *limit)
{
    if (utilisation <= verdict->utilisation)
        return;
    verdict->utilisation = utilisation;
    verdict->nearest_limit = limit;
}

static void note_object_utilisation(struct verdict *verdict, double utilisation, enum cause limit)
{
    if (utilisation <= verdict->object_utilisation)
        return;
    verdict->object_utilisation = utilisation;
    verdict->object_limit = limit;
}

void verdict_add_cold_start(struct verdict *verdict, const struct client_kind *client,
                            const struct poll_result *poll)
{
    enum cold_start outcome = poll->fell_back ? COLD_START_FALLBACK : COLD_START_OK;
    outcome = poll->failed ? COLD_START_FAILED : outcome;
    if (outcome > verdict->cold_start)
        verdict->cold_start_reason = poll->reason;
    verdict->cold_start = MAX_OF(verdict->cold_start, outcome);
    verdict->cold_start_ms = fmax(verdict->cold_start_ms, poll->cycle_ms);
    note_utilisation(verdict, poll->timeout_share, cause_name(CAUSE_TIMEOUT));
    const struct client_profile *profile = &client->profile;
    const struct inventory *published = &poll->contents.published;
    const uint64_t cap_bytes = client->least_object_cap_bytes;
    if (cap_bytes > 0 && published->largest != NULL)
        note_object_utilisation(verdict, published->largest->size / (double)cap_bytes,
                                CAUSE_MAX_OBJECT);
    if (profile->max_manifest_entries > 0)
        note_object_utilisation(
            verdict, (double)published->most_entries / (double)profile->max_manifest_entries,
            CAUSE_MAX_MANIFEST_ENTRIES);
}

void verdict_add_cycle(struct verdict *verdict, const struct poll_result *poll,
                       struct poll_limits limits)
{
    const bool has_deadline = limits.deadline_s > 0 && limits.deadline_s < limits.poll_s;
    const double used =
        poll->cycle_ms / 1000 / (double)(has_deadline ? limits.deadline_s : limits.poll_s);
    verdict->cycle_ms = fmax(verdict->cycle_ms, poll->cycle_ms);
    verdict->cycle_utilisation = fmax(verdict->cycle_utilisation, used);
    note_utilisation(verdict, used, has_deadline ? "deadline" : "poll");
    note_utilisation(verdict, poll->timeout_share, cause_name(CAUSE_TIMEOUT));
}

void verdict_add_rrdp_file(struct verdict *verdict, const struct client_kind *client,
                           uint64_t bytes)
{
    const uint64_t cap = client->profile.rules.most_file_bytes;
    if (cap > 0)
        note_utilisation(verdict, (double)bytes / (double)cap, cause_name(CAUSE_MAX_RRDP_FILE));
}

static void record_break(const struct verdict *verdict, struct record *record)
{
    const bool is_scaled = record->of[FIELD_SCALE].kind != VALUE_NULL;
    const double scale = is_scaled ? record->of[FIELD_SCALE].real : 1;
    const char *limit = verdict->nearest_limit;
    double breaks_at = limit != NULL ? scale / verdict->utilisation : INFINITY;
    /* The objects of a measured shape stop growing at scale 1. */
    const double full = is_scaled ? 1 / fmax(value_number(record->of[FIELD_GROWTH_FACTOR]), 1) : 1;
    const double object_breaks_at = verdict->object_utilisation > 0
                                        ? fmin(scale, full) / verdict->object_utilisation
                                        : INFINITY;
    if (object_breaks_at < breaks_at && (!is_scaled || object_breaks_at < full)) {
        breaks_at = object_breaks_at;
        limit = cause_name(verdict->object_limit);
    }
    if (limit == NULL)
        return;
    record->of[FIELD_BREAKS_AT_SCALE] = value_real(round_significant(breaks_at, 2));
    record->of[FIELD_BREAKS_BY] = value_text(limit);
}

void verdict_record(const struct verdict *verdict, struct record *record, struct error *reason)
{
    *reason = verdict->cold_start_reason;
    record->of[FIELD_COLD_START] = value_text(cold_start_names[verdict->cold_start]);
    record->of[FIELD_COLD_START_REASON] =
        value_text(verdict->cold_start != COLD_START_OK ? reason->message : NULL);
    record->of[FIELD_COLD_START_MS] = value_real(round(verdict->cold_start_ms));
    record->of[FIELD_CYCLE_MS] = value_real(round(verdict->cycle_ms));
    record->of[FIELD_FITS] =
        value_flag(verdict->cycle_utilisation <= 1 && value_is(record->of[FIELD_OUTCOME], "ok"));
    record->of[FIELD_HEADROOM] = value_real(round((1 - verdict->cycle_utilisation) * 1e4) / 1e4);
    record_break(verdict, record);
    record->of[FIELD_VERDICT] = value_text(grade_words(row_grade(record->of)));
}

static enum cold_start cold_start_of(const struct value *row)
{
    enum cold_start outcome = COLD_START_FAILED;
    while (outcome > COLD_START_OK && !value_is(row[FIELD_COLD_START], cold_start_names[outcome]))
        outcome--;
    return outcome;
}

static bool is_less(struct value a, struct value b)
{
    return a.kind != VALUE_NULL && (b.kind == VALUE_NULL || value_number(a) < value_number(b));
}

void verdict_take_worse(struct value *row, const struct value *other)
{
    if (row_grade(row) == GRADE_NONE || row_grade(other) == GRADE_NONE)
        return;
    if (row_grade(other) > row_grade(row))
        row[FIELD_VERDICT] = other[FIELD_VERDICT];
    if (cold_start_of(other) > cold_start_of(row)) {
        row[FIELD_COLD_START] = other[FIELD_COLD_START];
        row[FIELD_COLD_START_REASON] = other[FIELD_COLD_START_REASON];
    }
    if (is_less(row[FIELD_COLD_START_MS], other[FIELD_COLD_START_MS]))
        row[FIELD_COLD_START_MS] = other[FIELD_COLD_START_MS];
    if (is_less(row[FIELD_CYCLE_MS], other[FIELD_CYCLE_MS]))
        row[FIELD_CYCLE_MS] = other[FIELD_CYCLE_MS];
    row[FIELD_FITS].flag &= other[FIELD_FITS].flag;
    if (is_less(other[FIELD_HEADROOM], row[FIELD_HEADROOM]))
        row[FIELD_HEADROOM] = other[FIELD_HEADROOM];
    if (is_less(other[FIELD_BREAKS_AT_SCALE], row[FIELD_BREAKS_AT_SCALE])) {
        row[FIELD_BREAKS_AT_SCALE] = other[FIELD_BREAKS_AT_SCALE];
        row[FIELD_BREAKS_BY] = other[FIELD_BREAKS_BY];
    }
}
