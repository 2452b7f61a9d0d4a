/*
 * The cold starts that only the verdict sees. Each costs as much as a real one, so they are tried
 * at few moments: at the start, when the repository is largest, and when a file passes a cap.
 */
#include "sim/experiment/timeline_run.h"

#include "base/utc.h"

/* Less growth than this is not worth a second trial. */
#define NOTABLE_GROWTH 0.01

static double step_growth_bytes(const struct step *step)
{
    double bytes = 0;
    for (size_t i = 0; i < step->change_count; i++) {
        const struct file_change *change = &step->changes[i];
        bytes += change->after != NULL ? change->after->size : 0;
        bytes -= change->before != NULL ? change->before->size : 0;
    }
    return bytes;
}

/* Of the steps yet to be shown, the one after which the repository is largest; NULL if it hardly
 * grows. */
static const struct step *find_peak(const struct protocol_run *protocol)
{
    const struct timeline *timeline = protocol->run->timeline;
    const struct published *now = publishers_usual(protocol->actors.publishers);
    const int64_t end_s = timeline->corpus->baseline->time_s + protocol->actors.workload.warm_up_s +
                          protocol->run->settings.duration_s;
    const struct step *step = has_relay(protocol)
                                  ? timeline->history.relayed
                                  : timeline->history.over[protocol->cell->protocol->transport];
    while (step->depth > now->step->depth && step->time_s > end_s)
        step = step->parent;
    const struct step *peak = step;
    double below_peak_bytes = 0;
    for (; step->depth > now->step->depth; step = step->parent) {
        below_peak_bytes += step_growth_bytes(step);
        if (below_peak_bytes < 0) {
            peak = step->parent;
            below_peak_bytes = 0;
        }
    }
    return below_peak_bytes > NOTABLE_GROWTH * (double)now->inventory.bytes ? peak : NULL;
}

/* It is alone with the servers, and meets no fault and no event. */
static bool try_cold_start(struct protocol_run *protocol, const struct client_kind *client,
                           struct error *err)
{
    struct timeline_run *run = protocol->run;
    struct poll_setup setup = timeline_poll_setup(protocol, client);
    struct caches caches = {0};
    struct poll_result result;
    setup.fault = (struct fault){0};
    setup.ignores_floor = true;
    const bool ok = poll_alone(&setup, 0, run->conditions.items, &caches, &result, err);
    caches_free(&caches);
    if (ok) {
        totals_add_trial(&run->totals, client, &result);
        totals_add_trial(&protocol->kinds[client->index].totals, client, &result);
    }
    return ok;
}

/* For every kind of client, or else for those whose cap a snapshot has just passed. */
static bool try_cold_starts(struct protocol_run *protocol, bool tries_all, struct error *err)
{
    const uint64_t before_bytes = protocol->trials.snapshot_bytes;
    const uint64_t now_bytes =
        publication_schedule_storage(protocol->schedule).largest_snapshot_bytes;
    protocol->trials.snapshot_bytes = now_bytes;
    for (size_t i = 0; i < protocol->actors.clients.count; i++) {
        const struct client_kind *client = &protocol->actors.clients.items[i];
        const uint64_t cap_bytes = client->profile.rules.most_file_bytes;
        const bool has_passed_cap =
            cap_bytes > 0 && before_bytes <= cap_bytes && now_bytes > cap_bytes;
        if ((tries_all || has_passed_cap) && !try_cold_start(protocol, client, err))
            return false;
    }
    return true;
}

static void look_again(struct protocol_run *protocol)
{
    struct engine *engine = &protocol->run->engine;
    const int64_t left_s = protocol->run->settings.duration_s - engine->now_ns / NS_PER_S;
    if (left_s > 0)
        timer_set(engine, &protocol->trials.timer, (double)MIN_OF(left_s, MINUTE_S) * NS_PER_S);
}

static bool look(struct timer *timer, struct error *err)
{
    struct protocol_run *protocol = OWNER_OF(timer, struct protocol_run, trials.timer);
    const struct timeline_run *run = protocol->run;
    const struct step *peak = protocol->trials.peak;
    const bool is_last = run->engine.now_ns >= run->settings.duration_s * NS_PER_S;
    const bool is_at_peak =
        peak != NULL &&
        (is_last || publishers_usual(protocol->actors.publishers)->step->depth >= peak->depth);
    if (is_at_peak)
        protocol->trials.peak = NULL;
    look_again(protocol);
    return try_cold_starts(protocol, is_at_peak, err);
}

bool timeline_start_trials(struct protocol_run *protocol, struct error *err)
{
    protocol->trials = (struct cold_trials){.timer = {.rank = RANK_USUAL, .fire = look},
                                            .peak = find_peak(protocol)};
    look_again(protocol);
    return try_cold_starts(protocol, true, err);
}
