#include "sim/actors/publication_schedule.h"

#include "base/utc.h"
#include "corpus/catalogue/uri.h"
#include "protocols/rrdp/xml.h"

struct timed_step {
    const struct step *step;
    int64_t due_s; /* on the engine's clock; no later than that of any step after it */
};

/* A history, by depth, and the interval at which its steps are shown. */
struct timed_history {
    ARRAY_MEMBERS(struct timed_step);
    int64_t interval_s;
};

struct host_tally {
    struct publication_counts counts;
    bool is_reset; /* in the instant in hand */
};

struct publication_schedule {
    struct schedule_setup setup;
    struct timer timer;
    int64_t next_weighing_s;
    struct server_storage most_stored;
    int64_t start_date_s;
    int64_t first_s; /* the servers start at this time, with all that CAs did until then */
    ARRAY(struct host_tally) hosts;
    ARRAY(uint64_t) session_deltas; /* by repository; from which its next serial follows */
    const struct step *counted;
    struct timed_history over[TRANSPORT_COUNT];
    struct timed_history relayed;
};

/* What is shown now, after a lag. It lowers `next_s` to when that may next change. */
static const struct step *step_shown(const struct publication_schedule *schedule,
                                     const struct timed_history *history, int64_t lag_s,
                                     int64_t now_s, int64_t *next_s)
{
    const int64_t warm_up_s = schedule->setup.workload->warm_up_s;
    const int64_t interval_s = history->interval_s;
    /* Analysers cannot see that every transport has its interval. */
    if (interval_s <= 0)
        __builtin_unreachable();
    const struct timeline_settings *timeline = schedule->setup.timeline;
    int64_t published_s =
        MAX_OF(warm_up_s + now_s - lag_s, 0) / interval_s * interval_s - warm_up_s;
    *next_s = MIN_OF(*next_s, published_s + interval_s + lag_s);
    /* No interval may cut the last batch off a real history. */
    if (now_s == timeline->duration_s && cell_has_real_history(timeline->cell))
        published_s = now_s - lag_s;
    size_t low = 0;
    for (size_t high = history->count - 1; low < high;) {
        const size_t middle = high - (high - low) / 2;
        if (history->items[middle].due_s <= published_s)
            low = middle;
        else
            high = middle - 1;
    }
    return history->items[low].step;
}

/* Whether a host's reset falls due now. One at the very start takes effect a second later. */
static bool resets(const struct publication_schedule *schedule, size_t host, int64_t now_s,
                   int64_t *next_s)
{
    const struct events *events = &schedule->setup.timeline->events;
    /* What came before the first instant is in no delta. */
    bool is_due = now_s == schedule->first_s && now_s > -schedule->setup.workload->warm_up_s;
    for (const struct event_at *event = events->items; event < events->items + events->count;
         event++) {
        const int64_t due_s =
            event->kind == EVENT_RRDP_RESET ? MAX_OF(event->start_s, 1) : INT64_MIN;
        is_due |= due_s == now_s && event_strikes(event, host);
        *next_s = due_s > now_s ? MIN_OF(*next_s, due_s) : *next_s;
    }
    return is_due;
}

/* Weighing takes the time of the whole tree, so it is done only now and then. */
static void weigh_storage(struct publication_schedule *schedule, int64_t now_s)
{
    enum { WEIGHED_EVERY_S = 600 };
    const struct published *usual = publishers_usual(schedule->setup.publishers);
    struct server_storage *most = &schedule->most_stored;
    uint64_t bytes = 0;
    uint64_t tree_bytes = 0;
    for (size_t i = 0; i < usual->source_count; i++) {
        const struct server_storage stored =
            estimator_storage(usual->estimator, i, schedule->start_date_s + now_s);
        uint64_t *of_host =
            &schedule->hosts.items[published_host(usual, i)].counts.largest_snapshot_bytes;
        *of_host = MAX_OF(*of_host, stored.largest_snapshot_bytes);
        bytes += stored.bytes;
        tree_bytes += stored.tree_bytes;
        most->largest_rrdp_file_bytes =
            MAX_OF(most->largest_rrdp_file_bytes, stored.largest_rrdp_file_bytes);
        most->largest_snapshot_bytes =
            MAX_OF(most->largest_snapshot_bytes, stored.largest_snapshot_bytes);
    }
    most->bytes = MAX_OF(most->bytes, bytes);
    most->tree_bytes = MAX_OF(most->tree_bytes, tree_bytes);
    schedule->next_weighing_s = now_s + WEIGHED_EVERY_S;
}

static void count_objects(struct publication_counts *counts, const struct file_changes *changes)
{
    for (size_t i = 0; i < changes->count; i++) {
        const struct file *file = changes->items[i].after;
        counts->objects += file != NULL;
        counts->manifests += file != NULL && object_type_of(file->uri) == OBJECT_MANIFEST;
    }
}

static void count_delta(struct publication_counts *counts, const struct file_changes *changes,
                        const struct step *step, uint64_t session_deltas)
{
    /* A session's first delta has serial 2, and its name is a UUID. */
    struct rrdp_header header = {
        .kind = RRDP_DELTA,
        .position = {"00000000-0000-0000-0000-000000000000", 1 + session_deltas}};
    counts->deltas++;
    if (step->delta != NULL)
        counts->missing_deltas += step->delta->missing;
    counts->delta_bytes += rrdp_lay_out_delta(&header, changes, step);
}

static const struct locations *repositories_of(const struct publication_schedule *schedule)
{
    return &publishers_usual(schedule->setup.publishers)->setup.corpus->repositories;
}

/* The deltas of the warm-up only move the serials on. */
static void count_up_to(struct publication_schedule *schedule, const struct step *step,
                        bool is_warm_up)
{
    const struct locations *repositories = repositories_of(schedule);
    SCOPED_MEMORY struct file_changes changes = {0};
    for (size_t i = 0; i < repositories->count; i++) {
        const struct location *repository = &repositories->items[i];
        struct publication_counts *counts = &schedule->hosts.items[repository->host].counts;
        location_changes_between(repository, schedule->counted, step, &changes);
        if (changes.count > 0 && step_starts_session(step, repository))
            schedule->session_deltas.items[i] = 0;
        schedule->session_deltas.items[i] += changes.count > 0;
        if (is_warm_up || changes.count == 0)
            continue;
        count_objects(counts, &changes);
        if (!location_is_rsync_only(repository))
            count_delta(counts, &changes, step, schedule->session_deltas.items[i]);
    }
    schedule->counted = step;
}

/* What is shown from one time on, which is negative in the warm-up. */
struct instant {
    const struct step *at_hosts; /* as a relay finds them */
    const struct step *usual;
    const struct step *fallback;
    const struct step *in_deltas;
    int64_t next_s;
};

static struct instant instant_at(const struct publication_schedule *schedule, int64_t now_s)
{
    const struct schedule_setup *setup = &schedule->setup;
    const struct protocol *protocol = publishers_usual(setup->publishers)->setup.protocol;
    /* The servers' own clock, by which faults are drawn, moves at least once a minute. */
    struct instant at = {.next_s = now_s - (now_s % MINUTE_S + MINUTE_S) % MINUTE_S + MINUTE_S};
    if (now_s < setup->timeline->duration_s)
        at.next_s = MIN_OF(at.next_s, setup->timeline->duration_s);
    at.usual = at.at_hosts =
        step_shown(schedule, &schedule->over[protocol->transport], setup->lag_s, now_s, &at.next_s);
    if (protocol->upstream != NULL)
        at.usual = step_shown(schedule, &schedule->relayed, setup->lag_s, now_s, &at.next_s);
    at.fallback = at.usual;
    if (protocol->fallback != NULL)
        at.fallback =
            step_shown(schedule, &schedule->over[protocol_find(protocol->fallback)->transport], 0,
                       now_s, &at.next_s);
    /* Counting adds no instant to the warm-up. */
    at.in_deltas = step_shown(schedule, &schedule->over[TRANSPORT_HTTP], 0, now_s,
                              now_s < 0 ? &(int64_t){0} : &at.next_s);
    return at;
}

/* Does what is due at a time, and gives the next such time. */
static bool publish_at(struct publication_schedule *schedule, int64_t now_s, int64_t *next_s,
                       struct error *err)
{
    const struct schedule_setup *setup = &schedule->setup;
    const int64_t date_s = schedule->start_date_s + now_s;
    const int64_t end_s = setup->timeline->duration_s;
    const struct instant instant = instant_at(schedule, now_s);
    const struct step *in_deltas = instant.in_deltas;
    *next_s = instant.next_s;
    for (size_t i = 0; i < schedule->hosts.count; i++) {
        schedule->hosts.items[i].is_reset = resets(schedule, i, now_s, next_s);
        if (schedule->hosts.items[i].is_reset)
            publishers_restart(setup->publishers, i, date_s);
    }
    if (!publishers_show(setup->publishers, instant.usual, instant.fallback, date_s, err))
        return false;
    const bool starts_sessions = in_deltas->session_changes != schedule->counted->session_changes;
    SCOPED_MEMORY struct steps stops = {0};
    steps_of_deltas(schedule->counted, in_deltas, &stops);
    for (size_t i = 0; i < stops.count; i++)
        count_up_to(schedule, stops.items[i], now_s <= 0);
    for (size_t i = 0; i < schedule->session_deltas.count; i++) {
        const size_t host = repositories_of(schedule)->items[i].host;
        if (starts_sessions || schedule->hosts.items[host].is_reset)
            schedule->session_deltas.items[i] = 0;
    }
    if (now_s < 0)
        return true;
    if (now_s >= schedule->next_weighing_s || *next_s > end_s)
        weigh_storage(schedule, now_s);
    if (*next_s <= end_s)
        timer_set(setup->engine, &schedule->timer, (double)(*next_s - now_s) * NS_PER_S);
    return true;
}

static bool publish(struct timer *timer, struct error *err)
{
    struct publication_schedule *schedule = OWNER_OF(timer, struct publication_schedule, timer);
    return publish_at(schedule, schedule->setup.engine->now_ns / NS_PER_S, &(int64_t){0}, err);
}

static struct timed_history time_steps(const struct publication_schedule *schedule,
                                       const struct step *last, enum transport transport)
{
    const struct workload *workload = schedule->setup.workload;
    struct timed_history history = {.interval_s = workload_common_interval_s(workload, transport)};
    while (history.count <= last->depth)
        ARRAY_PUSH(&history, (struct timed_step){0});
    /* The times of a real history need not rise. */
    int64_t due_s = INT64_MAX;
    for (const struct step *step = last; step != NULL; step = step->parent) {
        due_s =
            MIN_OF(due_s, MAX_OF(step->time_s - schedule->start_date_s, 1 - workload->warm_up_s));
        history.items[step->depth] = (struct timed_step){step, due_s};
    }
    return history;
}

static bool warm_up(struct publication_schedule *schedule, struct error *err)
{
    const struct schedule_setup *setup = &schedule->setup;
    const struct warm_up_observer *observer = &setup->observer;
    const int64_t needed_s = MAX_OF(setup->workload->listed_s, observer->lead_s) + setup->lag_s;
    schedule->first_s = -MIN_OF(needed_s, setup->workload->warm_up_s);
    for (int64_t now_s = schedule->first_s, next_s; now_s <= 0; now_s = next_s) {
        if (!publish_at(schedule, now_s, &next_s, err))
            return false;
        if (next_s > -observer->lead_s &&
            !observer->on_shown(observer->context, MIN_OF(next_s * NS_PER_S, 1), err))
            return false;
    }
    return true;
}

struct publication_schedule *publication_schedule_new(const struct schedule_setup *setup,
                                                      struct error *err)
{
    struct publication_schedule *schedule = xmalloc(sizeof *schedule);
    *schedule = (struct publication_schedule){
        .setup = *setup,
        .timer = {.rank = RANK_PUBLICATION, .fire = publish},
        .start_date_s =
            publishers_usual(setup->publishers)->step->time_s + setup->workload->warm_up_s};
    for (enum transport transport = 0; transport < TRANSPORT_COUNT; transport++)
        schedule->over[transport] = time_steps(schedule, setup->history.over[transport], transport);
    schedule->relayed = time_steps(schedule, setup->history.relayed, TRANSPORT_HTTP);
    const struct corpus *corpus = publishers_usual(setup->publishers)->setup.corpus;
    schedule->counted = corpus->baseline;
    while (schedule->hosts.count < corpus->hosts.count)
        ARRAY_PUSH(&schedule->hosts, (struct host_tally){0});
    while (schedule->session_deltas.count < corpus->repositories.count)
        ARRAY_PUSH(&schedule->session_deltas, 0);
    if (warm_up(schedule, err))
        return schedule;
    publication_schedule_free(schedule);
    return NULL;
}

void publication_schedule_free(struct publication_schedule *schedule)
{
    if (schedule == NULL)
        return;
    timer_cancel(schedule->setup.engine, &schedule->timer);
    for (enum transport transport = 0; transport < TRANSPORT_COUNT; transport++)
        ARRAY_FREE(&schedule->over[transport]);
    ARRAY_FREE(&schedule->relayed);
    ARRAY_FREE(&schedule->hosts);
    ARRAY_FREE(&schedule->session_deltas);
    free(schedule);
}

bool publication_schedule_relay(const struct publication_schedule *schedule, struct relay *relay,
                                struct error *err)
{
    const struct schedule_setup *setup = &schedule->setup;
    const int64_t end_s = setup->timeline->duration_s;
    const int64_t interval_s =
        MAX_OF(setup->timeline->cell->relay_lag_s, workload_relay_poll_s(setup->workload));
    int64_t poll_s = interval_s;
    for (int64_t now_s = schedule->first_s; now_s <= end_s;) {
        struct instant instant = instant_at(schedule, now_s);
        for (size_t i = 0; i < schedule->hosts.count; i++) {
            if (resets(schedule, i, now_s, &instant.next_s))
                relay_restart(relay, i);
        }
        if (!relay_follow(relay, instant.at_hosts, schedule->start_date_s + now_s, err))
            return false;
        if (now_s == 0)
            relay_catch_up(relay);
        /* Its last poll brings the rest of the window, as its first brought only the start. */
        if (now_s > 0 && now_s >= MIN_OF(poll_s, end_s)) {
            poll_s = now_s + interval_s;
            if (!relay_poll(relay, setup->conditions, MAX_OF(now_s - setup->lag_s, 0), err))
                return false;
        }
        now_s = instant.next_s;
    }
    return true;
}

struct server_storage publication_schedule_storage(const struct publication_schedule *schedule)
{
    return schedule->most_stored;
}

struct publication_counts publication_schedule_counts(const struct publication_schedule *schedule,
                                                      size_t first, size_t count)
{
    struct publication_counts sum = {0};
    for (size_t i = first; i < first + count; i++) {
        const struct publication_counts *own = &schedule->hosts.items[i].counts;
        sum.objects += own->objects;
        sum.manifests += own->manifests;
        sum.deltas += own->deltas;
        sum.missing_deltas += own->missing_deltas;
        sum.delta_bytes += own->delta_bytes;
        sum.largest_snapshot_bytes =
            MAX_OF(sum.largest_snapshot_bytes, own->largest_snapshot_bytes);
    }
    return sum;
}
