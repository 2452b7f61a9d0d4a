#include "sim/actors/publication_schedule.h"

#include "base/utc.h"

struct timed_step {
    const struct step *step;
    int64_t due_s; /* from the start; no later than that of any step after it */
};

struct publication_schedule {
    struct schedule_setup setup;
    struct timer timer;
    int64_t next_weighing_s;
    int64_t next_relay_poll_s;
    struct server_storage most_stored;
    size_t step_count;
    struct timed_step steps[];
};

static int64_t interval_of(const struct publication_schedule *schedule,
                           const struct protocol *protocol)
{
    const struct publisher_profile *profile = schedule->setup.profile;
    return MAX_OF(
        protocol_is_http(protocol) ? profile->delta_interval_s : profile->rsync_interval_s, 1);
}

static int64_t lag_of(const struct publication_schedule *schedule, const struct protocol *protocol)
{
    return protocol->upstream != NULL ? schedule->setup.timeline->relay_lag_s : 0;
}

/* What clients of a protocol are shown now. It lowers `next_s` to when that may next change. */
static const struct step *step_shown(const struct publication_schedule *schedule,
                                     const struct protocol *protocol, int64_t now_s,
                                     int64_t *next_s)
{
    const int64_t interval_s = interval_of(schedule, protocol);
    const int64_t lag_s = lag_of(schedule, protocol);
    const int64_t published_s = MAX_OF(now_s - lag_s, 0) / interval_s * interval_s;
    *next_s = MIN_OF(*next_s, published_s + interval_s + lag_s);
    size_t low = 0;
    for (size_t high = schedule->step_count - 1; low < high;) {
        const size_t middle = high - (high - low) / 2;
        if (schedule->steps[middle].due_s <= published_s)
            low = middle;
        else
            high = middle - 1;
    }
    return schedule->steps[low].step;
}

/* Whether a reset falls due now. One at the very start takes effect a second later. */
static bool resets(const struct events *events, int64_t now_s, int64_t *next_s)
{
    bool is_due = false;
    for (const struct event_at *event = events->items; event < events->items + events->count;
         event++) {
        const int64_t due_s = event->kind == EVENT_RRDP_RESET ? MAX_OF(event->start_s, 1) : -1;
        is_due |= due_s == now_s;
        *next_s = due_s > now_s ? MIN_OF(*next_s, due_s) : *next_s;
    }
    return is_due;
}

/* Weighing takes the time of the whole tree, so it is done only now and then. */
static void weigh_storage(struct publication_schedule *schedule, int64_t now_s)
{
    enum { WEIGHED_EVERY_S = 600 };
    const struct server_storage stored =
        estimator_storage(publishers_usual(schedule->setup.publishers)->estimator);
    struct server_storage *most = &schedule->most_stored;
    most->bytes = MAX_OF(most->bytes, stored.bytes);
    most->largest_rrdp_file_bytes =
        MAX_OF(most->largest_rrdp_file_bytes, stored.largest_rrdp_file_bytes);
    schedule->next_weighing_s = now_s + WEIGHED_EVERY_S;
}

static bool publish(struct timer *timer, struct error *err)
{
    struct publication_schedule *schedule = OWNER_OF(timer, struct publication_schedule, timer);
    const struct schedule_setup *setup = &schedule->setup;
    struct published *usual = publishers_usual(setup->publishers);
    const struct protocol *protocol = usual->setup.protocol;
    const int64_t now_s = setup->engine->now_ns / NS_PER_S;
    const int64_t date_s = schedule->steps[0].step->time_s + now_s;
    /* The servers' own clock, by which faults are drawn, moves at least once a minute. */
    int64_t next_s = now_s - now_s % MINUTE_S + MINUTE_S;
    const struct step *step = step_shown(schedule, protocol, now_s, &next_s);
    const struct step *fallback_step =
        protocol->fallback != NULL
            ? step_shown(schedule, protocol_find(protocol->fallback), now_s, &next_s)
            : step;
    if (resets(&setup->timeline->events, now_s, &next_s)) {
        published_restart(usual);
        relay_restart(setup->relay);
    }
    const bool relay_polls = now_s > 0 && now_s >= schedule->next_relay_poll_s;
    if (relay_polls || now_s == 0)
        schedule->next_relay_poll_s =
            now_s + MAX_OF(lag_of(schedule, protocol), publisher_tick_s(setup->profile));
    if (!publishers_show(setup->publishers, step, fallback_step, date_s, err) ||
        !relay_follow(setup->relay, step, date_s, relay_polls, err))
        return false;
    if (now_s >= schedule->next_weighing_s || next_s > setup->timeline->duration_s)
        weigh_storage(schedule, now_s);
    if (next_s <= setup->timeline->duration_s)
        timer_set(setup->engine, timer, (double)(next_s - now_s) * NS_PER_S);
    return true;
}

struct publication_schedule *publication_schedule_new(const struct schedule_setup *setup,
                                                      struct error *err)
{
    const size_t count = (size_t)setup->last_step->depth + 1;
    struct publication_schedule *schedule =
        malloc(sizeof *schedule + count * sizeof *schedule->steps);
    if (schedule == NULL) {
        error_set(err, "out of memory");
        return NULL;
    }
    *schedule = (struct publication_schedule){
        .setup = *setup, .timer = {.rank = RANK_PUBLICATION, .fire = publish}, .step_count = count};
    /* The times of a real history need not rise. */
    const int64_t start_s = publishers_usual(setup->publishers)->step->time_s;
    int64_t due_s = INT64_MAX;
    for (const struct step *step = setup->last_step; step != NULL; step = step->parent) {
        due_s = MIN_OF(due_s, MAX_OF(step->time_s - start_s, 1));
        schedule->steps[step->depth] = (struct timed_step){step, due_s};
    }
    timer_set(setup->engine, &schedule->timer, 0);
    return schedule;
}

void publication_schedule_free(struct publication_schedule *schedule)
{
    if (schedule != NULL)
        timer_cancel(schedule->setup.engine, &schedule->timer);
    free(schedule);
}

struct server_storage publication_schedule_storage(const struct publication_schedule *schedule)
{
    return schedule->most_stored;
}
