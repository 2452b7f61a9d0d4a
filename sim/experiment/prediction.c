#include "sim/experiment/prediction.h"

#include <inttypes.h>
#include <math.h>
#include <stdio.h>

#include "base/statistics.h"
#include "base/utc.h"

/* TLS libraries and headers differ by less than this, even in a poll that brings nothing. */
static const double most_byte_ratio = 1.25;

enum { MOST_NAMED_POLLS = 12 };

static const char *course_with(bool has_failed, bool fell_back, uint64_t snapshots,
                               const struct protocol *protocol)
{
    if (has_failed)
        return "behind";
    if (fell_back)
        return protocol->fallback;
    if (!protocol->has_sessions)
        return protocol->name;
    return snapshots > 0 ? "snapshot" : "deltas";
}

const char *poll_course(const struct outside_poll *poll, const struct protocol *protocol)
{
    return course_with(poll->outcome == TRIAL_FAILED, poll->fell_back, poll->snapshot_fallbacks,
                       protocol);
}

static const char *model_course(const struct poll_result *model, const struct protocol *protocol)
{
    return course_with(model->failed, model->fell_back, model->detours.snapshot_fallbacks,
                       protocol);
}

struct short_text poll_time(const struct scripted_poll *poll)
{
    const int64_t start_s = poll->start_ns / NS_PER_S;
    struct short_text time;
    (void)snprintf(time.text, sizeof time.text, "%d:%02d:%02d", (int)(start_s / HOUR_S),
                   (int)(start_s / MINUTE_S % 60), (int)(start_s % MINUTE_S));
    return time;
}

static uint64_t model_bytes_of(const struct poll_result *model)
{
    return ledger_wire_bytes(&model->ledger) + ledger_wire_bytes(&model->anchors);
}

void prediction_set_costs(struct value *row, const struct poll_result *model)
{
    row[FIELD_MODEL_WIRE_BYTES] = value_integer(model_bytes_of(model));
    row[FIELD_MODEL_REQUESTS] = value_integer(model->ledger.requests + model->anchors.requests);
}

/* How a poll departs from its model; NULL if it does not. */
static const char *find_parting(const struct protocol *protocol, const struct poll_result *model,
                                const struct outside_poll *poll, struct arena *text)
{
    const uint64_t bytes = poll->counts.wire_down + poll->counts.wire_up;
    const uint64_t model_bytes = model_bytes_of(model);
    const uint64_t snapshots = poll->snapshot_fallbacks;
    if (outside_poll_is_wrong(poll) && !model->failed)
        return "it failed, and the profile does not";
    if (strcmp(poll_course(poll, protocol), model_course(model, protocol)) != 0)
        return arena_printf(text, "its course was %s, and the profile's is %s",
                            poll_course(poll, protocol), model_course(model, protocol));
    /* The model counts a snapshot that a fault refused, and the servers do not. */
    if (protocol->has_sessions && poll->faults == 0 &&
        snapshots != model->detours.snapshot_fallbacks)
        return arena_printf(text, "its snapshots were %" PRIu64 ", and the profile's are %" PRIu64,
                            snapshots, model->detours.snapshot_fallbacks);
    if ((double)MAX_OF(bytes, model_bytes) > most_byte_ratio * (double)MIN_OF(bytes, model_bytes))
        return arena_printf(text, "it cost %s, and the profile %s",
                            quantity_format(QUANTITY_SIZE, (double)bytes).text,
                            quantity_format(QUANTITY_SIZE, (double)model_bytes).text);
    return NULL;
}

/* So many snapshots at random are likely enough: their mean number, and three deviations more. */
static double plausible_draws(const struct measure_setup *setup)
{
    const double weeks = (double)setup->client->profile.snapshot_within_s / (7 * DAY_S);
    const size_t syncs =
        setup->script->polls.count * publishers_usual(setup->script->publishers)->known_count;
    const double mean = (double)syncs * exp2(-weeks);
    return weeks > 0 ? ceil(mean + 3 * sqrt(mean)) : 0;
}

/* A client that draws a snapshot forgets its session, and so asks without a condition. */
static bool may_have_drawn(const struct prediction *prediction, const struct poll_result *model,
                           const struct outside_poll *poll)
{
    return poll->snapshot_fallbacks == model->detours.snapshot_fallbacks + 1 &&
           poll->counts.unconditional_requests > 0 && poll->faults == 0 &&
           !outside_poll_is_wrong(poll) &&
           (double)prediction->random_snapshots < plausible_draws(prediction->setup);
}

/* Why the two cannot be compared in a poll; NULL if they can. */
static const char *find_excuse(struct prediction *prediction, const struct poll_result *model,
                               const struct outside_poll *poll)
{
    if (model->went_by_clock)
        return "the profile went by a timer";
    if (!protocol_is_http(prediction->setup->cell->protocol) &&
        poll->faults != model->detours.faults)
        return "a real daemon draws its own faults";
    if (!may_have_drawn(prediction, model, poll))
        return NULL;
    prediction->random_snapshots++;
    return "it may have taken a snapshot at random";
}

void prediction_add(struct prediction *prediction, const struct scripted_poll *scripted,
                    const struct outside_poll *poll, struct value *row, struct arena *text)
{
    const struct protocol *protocol = prediction->setup->cell->protocol;
    const struct poll_result *model = &scripted->model;
    prediction_set_costs(row, model);
    row[FIELD_MODEL_COURSE] = value_text(model_course(model, protocol));
    const char *excuse = find_excuse(prediction, model, poll);
    if (excuse != NULL) {
        row[FIELD_AGREEMENT] = value_text("left out");
        if (++prediction->left_out_count <= MOST_NAMED_POLLS)
            buf_printf(&prediction->left_out, "%s%s (%s)",
                       prediction->left_out_count > 1 ? ", " : "", poll_time(scripted).text,
                       excuse);
        return;
    }
    prediction->bytes += poll->counts.wire_down + poll->counts.wire_up;
    prediction->model_bytes += model_bytes_of(model);
    const char *parting = find_parting(protocol, model, poll, text);
    row[FIELD_AGREEMENT] = value_text(parting != NULL ? "parts" : "agrees");
    if (parting != NULL && prediction->parts_at == NULL) {
        prediction->parts_at = scripted;
        prediction->parting =
            arena_printf(text, "in the poll at %s, %s", poll_time(scripted).text, parting);
    }
}

/* The habits of a profile that need real time to pass; NULL if it has none. */
static const char *list_unexercised(const struct measure_setup *setup, struct arena *text)
{
    const struct client_profile *profile = &setup->client->profile;
    const bool has_sessions = setup->cell->protocol->has_sessions;
    const struct {
        bool has;
        const char *words;
    } habits[] = {
        {has_sessions && profile->snapshot_within_s > 0, "snapshots at random (snapshot-within)"},
        {has_sessions && profile->snapshot_every_s > 0, "snapshots by a timer (snapshot-every)"},
        {has_sessions && profile->falls_back && profile->fallback_after_s > 0,
         "the wait before it falls back (fallback-after)"},
        {has_sessions && profile->most_poll_s > 0, "intervals that adapt (max-poll)"},
        {profile->most_backoff_s > 0, "backing off after a failure (max-backoff)"}};
    SCOPED(buf_free) struct buf list = {0};
    for (size_t i = 0; i < COUNT_OF(habits); i++) {
        if (habits[i].has)
            buf_printf(&list, "%s%s", list.len > 0 ? ", " : "", habits[i].words);
    }
    return list.len > 0 ? arena_text(text, buf_span(&list)) : NULL;
}

void prediction_record(struct prediction *prediction, struct record *record, struct arena *text)
{
    struct buf *left_out = &prediction->left_out;
    if (prediction->parts_at != NULL) {
        record->of[FIELD_PARTS_AT_S] =
            value_real(round((double)prediction->parts_at->start_ns / NS_PER_MS) / 1000);
        record->of[FIELD_PARTING] = value_text(prediction->parting);
    }
    if (prediction->left_out_count > MOST_NAMED_POLLS)
        buf_printf(left_out, " and %zu more", prediction->left_out_count - MOST_NAMED_POLLS);
    if (left_out->len > 0)
        record->of[FIELD_LEFT_OUT] = value_text(arena_text(text, buf_span(left_out)));
    if (prediction->model_bytes > 0)
        record->of[FIELD_MODEL_RATIO] = value_real(
            round_significant((double)prediction->bytes / (double)prediction->model_bytes, 5));
    record->of[FIELD_UNEXERCISED] = value_text(list_unexercised(prediction->setup, text));
    buf_free(left_out);
}
