#include "sim/experiment/verdict.h"

#include <math.h>

static void note_strain(struct verdict *verdict, double strain, const char *limit)
{
    if (strain <= verdict->strain)
        return;
    verdict->strain = strain;
    verdict->strained = limit;
}

void verdict_add_cold_start(struct verdict *verdict, const struct client *client,
                            const struct cycle *cycle, double duration_ms)
{
    enum cold_start outcome = cycle->fell_back ? COLD_START_FALLBACK : COLD_START_OK;
    outcome = cycle->poll.outcome.failed ? COLD_START_FAILED : outcome;
    if (outcome > verdict->cold_start)
        verdict->cold_start_reason = cycle->poll.outcome.reason;
    verdict->cold_start = MAX_OF(verdict->cold_start, outcome);
    verdict->cold_start_ms = fmax(verdict->cold_start_ms, duration_ms);
    note_strain(verdict, cycle->strain, limit_name(LIMIT_TIMEOUT));
    const double cap = client->profile.of[CLIENT_MAX_OBJECT_BYTES];
    if (cap > 0 && cycle->poll.contents.published.largest != NULL)
        verdict->object_strain =
            fmax(verdict->object_strain, cycle->poll.contents.published.largest->size / cap);
}

void verdict_add_cycle(struct verdict *verdict, const struct client *client,
                       const struct cycle *cycle, double duration_ms)
{
    const bool has_deadline =
        verdict->deadline_s > 0 && verdict->deadline_s < (double)client->poll_s;
    const double used =
        duration_ms / 1000 / (has_deadline ? verdict->deadline_s : (double)client->poll_s);
    verdict->cycle_ms = fmax(verdict->cycle_ms, duration_ms);
    verdict->used = fmax(verdict->used, used);
    note_strain(verdict, used, has_deadline ? "deadline" : "poll");
    note_strain(verdict, cycle->strain, limit_name(LIMIT_TIMEOUT));
}

void verdict_add_rrdp_file(struct verdict *verdict, const struct client *client, uint64_t bytes)
{
    if (client->rules.most_file_bytes > 0)
        note_strain(verdict, (double)bytes / (double)client->rules.most_file_bytes,
                    limit_name(LIMIT_MAX_RRDP_FILE));
}

static void record_break(const struct verdict *verdict, struct record *record)
{
    const bool is_scaled = record->of[FIELD_SCALE].kind != VALUE_NULL;
    const double scale = is_scaled ? record->of[FIELD_SCALE].real : 1;
    const char *limit = verdict->strained;
    double breaks_at = limit != NULL ? scale / verdict->strain : INFINITY;
    /* The objects of a measured shape stop growing at scale 1. */
    const double object_breaks_at =
        verdict->object_strain > 0 ? fmin(scale, 1) / verdict->object_strain : INFINITY;
    if (object_breaks_at < breaks_at && (!is_scaled || object_breaks_at < 1)) {
        breaks_at = object_breaks_at;
        limit = limit_name(LIMIT_MAX_OBJECT);
    }
    if (limit == NULL)
        return;
    record->of[FIELD_BREAKS_AT_SCALE] = value_real(round_significant(breaks_at, 2));
    record->of[FIELD_BREAKS_BY] = value_text(limit);
}

void verdict_record(const struct verdict *verdict, struct record *record)
{
    static const char *const outcomes[] = {"ok", "fallback", "failed"};
    record->of[FIELD_COLD_START] = value_text(outcomes[verdict->cold_start]);
    record->of[FIELD_COLD_START_REASON] = value_text(
        verdict->cold_start != COLD_START_OK ? verdict->cold_start_reason.message : NULL);
    record->of[FIELD_COLD_START_MS] = value_real(round(verdict->cold_start_ms));
    record->of[FIELD_CYCLE_MS] = value_real(round(verdict->cycle_ms));
    record->of[FIELD_FITS] =
        value_flag(verdict->used <= 1 && value_is(record->of[FIELD_OUTCOME], "ok"));
    record->of[FIELD_HEADROOM] = value_real(round((1 - verdict->used) * 1e4) / 1e4);
    record_break(verdict, record);
}
