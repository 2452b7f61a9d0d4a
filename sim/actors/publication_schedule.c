#include "sim/actors/publication_schedule.h"

#include "base/utc.h"
#include "corpus/catalogue/uri.h"
#include "corpus/history/discovery.h"

struct timed_step {
    struct shown_history shown;
    int64_t due_s; /* on the engine's clock; no later than that of any step after it */
};

struct publication_schedule {
    struct schedule_setup setup;
    struct timer timer;
    int64_t next_weighing_s;
    int64_t next_relay_poll_s;
    struct server_storage most_stored;
    int64_t start_date_s;
    int64_t intervals_s[TRANSPORT_COUNT];
    struct publication_counts counts;
    const struct step *counted;
    size_t step_count;
    struct timed_step steps[];
};

static int64_t lag_of(const struct publication_schedule *schedule, const struct protocol *protocol)
{
    return protocol->upstream != NULL ? schedule->setup.timeline->cell->relay_lag_s : 0;
}

/* What is shown now, after a lag. It lowers `next_s` to when that may next change. */
static const struct step *step_shown(const struct publication_schedule *schedule,
                                     enum transport transport, int64_t lag_s, int64_t now_s,
                                     int64_t *next_s)
{
    const int64_t warm_up_s = schedule->setup.workload->warm_up_s;
    const int64_t interval_s = schedule->intervals_s[transport];
    const int64_t published_s =
        MAX_OF(warm_up_s + now_s - lag_s, 0) / interval_s * interval_s - warm_up_s;
    *next_s = MIN_OF(*next_s, published_s + interval_s + lag_s);
    size_t low = 0;
    for (size_t high = schedule->step_count - 1; low < high;) {
        const size_t middle = high - (high - low) / 2;
        if (schedule->steps[middle].due_s <= published_s)
            low = middle;
        else
            high = middle - 1;
    }
    return schedule->steps[low].shown.over[transport];
}

/* Whether a reset falls due now. One at the very start takes effect a second later. */
static bool resets(const struct events *events, int64_t now_s, int64_t *next_s)
{
    bool is_due = false;
    for (const struct event_at *event = events->items; event < events->items + events->count;
         event++) {
        const int64_t due_s =
            event->kind == EVENT_RRDP_RESET ? MAX_OF(event->start_s, 1) : INT64_MIN;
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
    most->largest_snapshot_bytes =
        MAX_OF(most->largest_snapshot_bytes, stored.largest_snapshot_bytes);
    schedule->next_weighing_s = now_s + WEIGHED_EVERY_S;
}

static void count_up_to(struct publication_schedule *schedule, const struct step *step)
{
    const struct locations *hosts =
        &publishers_usual(schedule->setup.publishers)->setup.corpus->hosts;
    struct file_changes changes = {0};
    if (schedule->counted != NULL)
        step_changes_between(schedule->counted, step, "", &changes);
    schedule->counted = step;
    const char *host = NULL;
    for (size_t i = 0; i < changes.count; i++) {
        const char *uri = file_change_uri(&changes.items[i]);
        if (host == NULL || !span_starts_with(span_of_text(uri), span_of_text(host))) {
            host = hosts->items[location_of(hosts, uri)].prefix;
            schedule->counts.deltas++;
        }
        schedule->counts.objects += changes.items[i].after != NULL;
        schedule->counts.manifests +=
            changes.items[i].after != NULL && object_type_of(uri) == OBJECT_MANIFEST;
    }
    ARRAY_FREE(&changes);
}

/* Does what is due at a time, which is negative in the warm-up, and gives the next such time. */
static bool publish_at(struct publication_schedule *schedule, int64_t now_s, int64_t *next_s,
                       struct error *err)
{
    const struct schedule_setup *setup = &schedule->setup;
    struct published *usual = publishers_usual(setup->publishers);
    const struct protocol *protocol = usual->setup.protocol;
    const int64_t date_s = schedule->start_date_s + now_s;
    const int64_t lag_s = lag_of(schedule, protocol);
    /* The servers' own clock, by which faults are drawn, moves at least once a minute. */
    *next_s = now_s - (now_s % MINUTE_S + MINUTE_S) % MINUTE_S + MINUTE_S;
    const struct step *step = step_shown(schedule, protocol->transport, lag_s, now_s, next_s);
    const struct step *fallback_step =
        protocol->fallback != NULL
            ? step_shown(schedule, protocol_find(protocol->fallback)->transport, 0, now_s, next_s)
            : step;
    if (resets(&setup->timeline->events, now_s, next_s)) {
        published_restart(usual);
        relay_restart(setup->relay);
    }
    const bool relay_polls = now_s > 0 && now_s >= schedule->next_relay_poll_s;
    if (relay_polls || now_s == 0)
        schedule->next_relay_poll_s = now_s + MAX_OF(lag_s, workload_tick_s(setup->workload));
    if (!publishers_show(setup->publishers, step, fallback_step, date_s, err) ||
        !relay_follow(setup->relay, step, date_s, relay_polls, err))
        return false;
    if (now_s < 0)
        return true;
    const struct step *in_deltas = step_shown(schedule, TRANSPORT_HTTP, 0, now_s, next_s);
    if (now_s >= schedule->next_weighing_s || *next_s > setup->timeline->duration_s)
        weigh_storage(schedule, now_s);
    if (*next_s <= setup->timeline->duration_s)
        timer_set(setup->engine, &schedule->timer, (double)(*next_s - now_s) * NS_PER_S);
    count_up_to(schedule, in_deltas);
    return true;
}

static bool publish(struct timer *timer, struct error *err)
{
    struct publication_schedule *schedule = OWNER_OF(timer, struct publication_schedule, timer);
    return publish_at(schedule, schedule->setup.engine->now_ns / NS_PER_S, &(int64_t){0}, err);
}

static void time_steps(struct publication_schedule *schedule)
{
    const int64_t earliest_s = 1 - schedule->setup.workload->warm_up_s;
    struct shown_history shown = schedule->setup.history;
    /* The times of a real history need not rise. */
    int64_t due_s = INT64_MAX;
    for (size_t depth = schedule->step_count; depth > 0; depth--) {
        due_s = MIN_OF(due_s, MAX_OF(shown.over[0]->time_s - schedule->start_date_s, earliest_s));
        schedule->steps[depth - 1] = (struct timed_step){shown, due_s};
        for (enum transport transport = 0; transport < TRANSPORT_COUNT; transport++)
            shown.over[transport] = shown.over[transport]->parent;
    }
}

struct publication_schedule *publication_schedule_new(const struct schedule_setup *setup,
                                                      struct error *err)
{
    const size_t count = (size_t)setup->history.over[0]->depth + 1;
    struct publication_schedule *schedule =
        xmalloc(sizeof *schedule + count * sizeof *schedule->steps);
    *schedule = (struct publication_schedule){
        .setup = *setup,
        .timer = {.rank = RANK_PUBLICATION, .fire = publish},
        .start_date_s =
            publishers_usual(setup->publishers)->step->time_s + setup->workload->warm_up_s,
        .step_count = count};
    for (enum transport transport = 0; transport < TRANSPORT_COUNT; transport++)
        schedule->intervals_s[transport] = workload_common_interval_s(setup->workload, transport);
    time_steps(schedule);
    for (int64_t now_s = -setup->workload->warm_up_s; now_s <= 0;) {
        if (!publish_at(schedule, now_s, &now_s, err)) {
            publication_schedule_free(schedule);
            return NULL;
        }
    }
    relay_catch_up(setup->relay);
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

struct publication_counts publication_schedule_counts(const struct publication_schedule *schedule)
{
    return schedule->counts;
}
