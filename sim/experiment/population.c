#include "sim/experiment/population.h"

#include <math.h>

#include "base/rng.h"
#include "sim/experiment/venue.h"
#include "sim/workload/publication.h"

/* Against a server with limits clients differ, and are followed one by one up to so many. */
enum { MOST_COHORTS = 20000 };

/* Clients of one kind that poll together. */
struct cohort {
    const struct client *client;
    double weight;
    double spread_s;
    double next_s;
    struct caches caches;
};

struct run {
    const struct timeline *timeline;
    struct venue venue;
    struct link link;
    struct events events;
    struct servers servers;
    int64_t duration_s;
    ARRAY(const struct step *) steps; /* by tick: the last that has happened */
    ARRAY(struct cohort) cohorts;
    ARRAY(struct cohort *) due;
    struct rng rng;
    struct totals totals;
    struct verdict *verdict;
    struct emulated emulated;
    bool is_cpu_limited;
    const char *lacks_emulation; /* why, or NULL */
    struct server_storage most_held;
    /* Of the poll in hand */
    const struct circumstances *circumstances;
    bool ran_out_of_memory;
};

static double axis(const struct run *run, enum option_id id)
{
    return value_number(run->timeline->cell->of[id]);
}

static int64_t start_s(const struct run *run)
{
    return run->timeline->corpus->baseline->time_s;
}

static bool has_limits(const struct run *run)
{
    return run->servers.rate_bps > 0 || run->servers.rsync_slots > 0;
}

static bool find_steps(struct run *run)
{
    const struct step *last = run->timeline->last_step;
    const size_t ticks = (size_t)(run->duration_s / TICK_S) + 1;
    if (!ARRAY_RESERVE(&run->steps, ticks))
        return false;
    run->steps.count = ticks;
    for (size_t tick = ticks; tick > 0; tick--) {
        while (last->parent != NULL &&
               (tick == 1 || last->time_s > start_s(run) + (int64_t)(tick - 1) * TICK_S))
            last = last->parent;
        run->steps.items[tick - 1] = last;
    }
    return true;
}

/* What clients of a protocol are shown at a time. */
static const struct step *step_shown(const struct run *run, const struct protocol *protocol,
                                     int64_t time_s)
{
    const double *of = run->venue.publisher.of;
    const int64_t interval_s = (int64_t)
        of[protocol_is_http(protocol) ? PUBLISHER_DELTA_INTERVAL_S : PUBLISHER_RSYNC_INTERVAL_S];
    /* A relay learns of a change from RRDP. */
    if ((protocol->covers == COVERS_ALL_HOSTS))
        time_s = MAX_OF(time_s - (int64_t)axis(run, OPTION_RELAY_LAG), 0);
    return run->steps.items[(time_s - time_s % MAX_OF(interval_s, 1)) / TICK_S];
}

static bool add_cohorts(struct run *run, const struct client *client, const struct caches *start,
                        struct error *err)
{
    const double clients = run->totals.clients * client->share;
    const double most =
        has_limits(run) ? MOST_COHORTS * client->share : (double)client->poll_s / TICK_S;
    const size_t count = (size_t)fmax(fmin(round(clients), ceil(most)), 1);
    const double apart_s = (double)client->poll_s / (double)count;
    /* One by one, the kinds of client must not all poll in the same instants. */
    const double shift_s =
        has_limits(run) ? apart_s * (double)client->index / (double)run->venue.clients.count : 0;
    for (size_t i = 0; i < count; i++) {
        const double weight = clients / (double)count;
        const struct cohort cohort = {.client = client,
                                      .weight = weight,
                                      .spread_s = weight >= 2 ? apart_s : 0,
                                      .next_s = apart_s * (double)(i + 1) - shift_s};
        if (!ARRAY_PUSH(&run->cohorts, cohort))
            return fail_memory(err);
        if (!caches_clone(&run->cohorts.items[run->cohorts.count - 1].caches, start, err))
            return false;
    }
    return true;
}

static struct sync_result contents_of(const struct run *run, const struct sync_result *cold)
{
    const struct journals *journals = &run->venue.provider.journals;
    struct sync_result contents = {.contents.unreachable_objects =
                                       cold->contents.unreachable_objects,
                                   .contents.unreachable_bytes = cold->contents.unreachable_bytes};
    for (size_t i = 0; i < journals->locations->count; i++)
        inventory_merge(&contents.contents.published, &journals->items[i].inventory);
    return contents;
}

static void note_delays(void *context, size_t source, uint32_t old_depth, uint32_t new_depth,
                        double after_ms)
{
    struct run *run = context;
    const struct provider *provider = &run->venue.provider;
    const double arrived_s = (double)start_s(run) + run->circumstances->start_s + after_ms / 1000;
    const size_t end = (provider->protocol->covers == COVERS_ALL_HOSTS)
                           ? provider->journals.locations->count
                           : source + 1;
    for (size_t i = source; i < end; i++) {
        const struct journal *journal = &provider->journals.items[i];
        for (size_t j = journal->marks.count;
             j > 0 && journal->marks.items[j - 1].depth > old_depth; j--) {
            const struct journal_mark *mark = &journal->marks.items[j - 1];
            run->ran_out_of_memory |=
                mark->depth <= new_depth &&
                !totals_add_delay(&run->totals, arrived_s - (double)mark->time_s,
                                  run->circumstances->weight * mark->count);
        }
    }
}

static struct cycle_setup setup_for(struct run *run, const struct circumstances *around,
                                    bool is_cold)
{
    struct venue *venue = &run->venue;
    return (struct cycle_setup){.circumstances = *around,
                                .provider = &venue->provider,
                                .now_s = start_s(run) + (int64_t)around->start_s,
                                .fallback = &venue->fallback,
                                .fallback_step = step_shown(run, venue->fallback.protocol,
                                                            venue->provider.now_s - start_s(run)),
                                .on_fresh = is_cold ? NULL : note_delays,
                                .context = run};
}

static bool run_cycle(struct run *run, const struct circumstances *around, struct caches *caches,
                      bool is_cold, struct cycle *cycle, struct error *err)
{
    const struct cycle_setup setup = setup_for(run, around, is_cold);
    run->circumstances = around;
    return episode_run(&setup, EPISODE_OF_MANY, caches, cycle, err) &&
           (!run->ran_out_of_memory || fail_memory(err));
}

/* Gives how long it took. A cold poll starts from nothing, and leaves the cohort's caches alone. */
static bool poll_once(struct run *run, struct cohort *cohort, double weight, bool is_cold,
                      double *duration_ms, struct error *err)
{
    const struct circumstances around = {
        .client = cohort->client,
        .link = &run->link,
        .servers = &run->servers,
        .start_s = cohort->next_s,
        .weight = weight,
        .spread_s = cohort->spread_s,
        .is_rrdp_down = events_under_way(&run->events, EVENT_RRDP_OUTAGE, (int64_t)cohort->next_s),
        .fault = run->venue.fault};
    const bool is_emulated = cell_is_emulated(run->timeline->cell);
    struct caches before = {0};
    struct caches fresh = {0};
    struct cycle cycle = {0};
    bool ok = (!is_cold || caches_empty(&fresh, &run->venue.provider, err)) &&
              (!is_emulated || caches_clone(&before, is_cold ? &fresh : &cohort->caches, err)) &&
              run_cycle(run, &around, is_cold ? &fresh : &cohort->caches, is_cold, &cycle, err);
    if (is_emulated && run->lacks_emulation == NULL)
        run->lacks_emulation = venue_cannot_emulate(&run->venue, &cycle);
    if (ok && is_emulated && run->lacks_emulation == NULL) {
        const uint64_t round_trips = cycle.poll.ledger.round_trips;
        const struct cycle_setup setup = setup_for(run, &around, is_cold);
        ok = venue_emulate(run->timeline->cell, &setup, &before, &cycle, &run->emulated, err);
        cycle.poll.ledger.round_trips = round_trips;
        run->is_cpu_limited |= run->emulated.measurement.is_cpu_limited;
    }
    const struct inventory published = contents_of(run, &cycle.poll).contents.published;
    *duration_ms = cycle_duration_ms(&cycle, cohort->client, &published);
    totals_add(&run->totals, &cycle, cohort->client, *duration_ms, weight);
    if (is_cold)
        verdict_add_cold_start(run->verdict, cohort->client, &cycle, *duration_ms);
    if (!is_cold || axis(run, OPTION_COLD_STARTS) == 1)
        verdict_add_cycle(run->verdict, cohort->client, &cycle, *duration_ms);
    caches_free(&before);
    caches_free(&fresh);
    return ok;
}

static bool poll_cohort(struct run *run, struct cohort *cohort, struct error *err)
{
    double cold = axis(run, OPTION_COLD_STARTS);
    double duration_ms = 0;
    /* Part of a client cannot hold a slot. */
    if (has_limits(run))
        cold = rng_fraction(&run->rng) < cold;
    const bool ok =
        (cold == 0 || poll_once(run, cohort, cohort->weight * cold, true, &duration_ms, err)) &&
        (cold == 1 ||
         poll_once(run, cohort, cohort->weight * (1 - cold), false, &duration_ms, err));
    cohort->next_s += fmax((double)cohort->client->poll_s, duration_ms / 1000);
    return ok;
}

static int compare_due(const void *left, const void *right)
{
    const struct cohort *a = *(struct cohort *const *)left;
    const struct cohort *b = *(struct cohort *const *)right;
    return a->next_s != b->next_s ? ORDER_OF(a->next_s, b->next_s) : ORDER_OF(a, b);
}

static bool poll_until(struct run *run, double end_s, struct error *err)
{
    const double rounding_s = 1e-6;
    bool ok = true;
    do {
        run->due.count = 0;
        for (struct cohort *cohort = run->cohorts.items;
             ok && cohort < run->cohorts.items + run->cohorts.count; cohort++) {
            if (cohort->next_s < end_s - rounding_s &&
                cohort->next_s <= (double)run->duration_s + rounding_s)
                ok = ARRAY_PUSH(&run->due, cohort) || fail_memory(err);
        }
        ARRAY_SORT(&run->due, compare_due);
        for (size_t i = 0; ok && i < run->due.count; i++)
            ok = poll_cohort(run, run->due.items[i], err);
    } while (ok && run->due.count > 0);
    return ok;
}

static bool run_tick(struct run *run, int64_t time_s, struct error *err)
{
    enum { WEIGHED_EVERY_S = 600 };
    struct venue *venue = &run->venue;
    struct provider *provider = &venue->provider;
    const int64_t relay_poll_s = MAX_OF((int64_t)axis(run, OPTION_RELAY_LAG) / TICK_S, 1) * TICK_S;
    /* One that falls on the start takes effect at the first tick after it. */
    if (time_s > 0 && events_start_within(&run->events, EVENT_RRDP_RESET,
                                          time_s > TICK_S ? time_s - TICK_S : -1, time_s)) {
        provider_restart(provider);
        provider_restart(&venue->upstream.provider);
    }
    const bool ok = provider_publish(provider, step_shown(run, provider->protocol, time_s),
                                     start_s(run) + time_s, err) &&
                    upstream_follow(&venue->upstream, provider->step, provider->now_s,
                                    time_s > 0 && time_s % relay_poll_s == 0, err) &&
                    poll_until(run, (double)(time_s + TICK_S), err);
    totals_end_minute(&run->totals, time_s);
    if (ok && (time_s % WEIGHED_EVERY_S == 0 || time_s + TICK_S > run->duration_s)) {
        const struct server_storage held = estimator_storage(provider->estimator);
        run->most_held.bytes = MAX_OF(run->most_held.bytes, held.bytes);
        run->most_held.largest_rrdp_file_bytes =
            MAX_OF(run->most_held.largest_rrdp_file_bytes, held.largest_rrdp_file_bytes);
    }
    return ok;
}

/* Each kind of client tries a cold start, alone with the servers, which counts only for the
 * verdict. */
static bool try_cold_starts(struct run *run, struct sync_result *cold, struct error *err)
{
    bool ok = true;
    for (size_t i = 0; ok && i < run->venue.clients.count; i++) {
        struct link link = run->link;
        if (run->servers.rate_bps > 0)
            link.rate_bps = MIN_OF(link.rate_bps, (uint64_t)run->servers.rate_bps);
        const struct circumstances around = {.client = &run->venue.clients.items[i], .link = &link};
        struct caches caches = {0};
        struct cycle cycle = {0};
        ok = caches_empty(&caches, &run->venue.provider, err) &&
             run_cycle(run, &around, &caches, true, &cycle, err);
        verdict_add_cold_start(
            run->verdict, around.client, &cycle,
            cycle_duration_ms(&cycle, around.client, &cycle.poll.contents.published));
        *cold = cycle.poll;
        caches_free(&caches);
    }
    return ok;
}

static bool open_run(struct run *run, struct error *err)
{
    const struct timeline *timeline = run->timeline;
    const struct value event = timeline->cell->of[OPTION_EVENT];
    struct caches start = {0};
    cell_link(timeline->cell, &run->link);
    run->servers = (struct servers){.rate_bps = axis(run, OPTION_SERVER_RATE),
                                    .rsync_slots = (uint64_t)axis(run, OPTION_RSYNC_SLOTS)};
    run->totals.clients = axis(run, OPTION_CLIENTS);
    run->totals.delay_spread_s = timeline->cell->settings->states.count > 1 ? 0 : TICK_S;
    run->duration_s = (int64_t)axis(run, OPTION_DURATION);
    bool ok =
        venue_open(&run->venue, timeline->cell, timeline->corpus, timeline->bodies, false, err) &&
        events_parse(span_of_text(event.kind == VALUE_TEXT ? event.text : ""), &run->events, err);
    /* A real history lasts until every client has polled after its last step. */
    for (size_t i = 0; ok && axis(run, OPTION_DURATION) == 0 && i < run->venue.clients.count; i++) {
        const int64_t span_s = MAX_OF(timeline->last_step->time_s - start_s(run), 0) + TICK_S +
                               (int64_t)axis(run, OPTION_RELAY_LAG);
        run->duration_s = MAX_OF(run->duration_s, span_s + run->venue.clients.items[i].poll_s);
    }
    ok = ok &&
         (run->duration_s <= MOST_DURATION_S ||
          fail(err, "--from: the history is longer than a timeline can be; give --duration")) &&
         (find_steps(run) || fail_memory(err)) &&
         servers_open(&run->servers, timeline->corpus->hosts.count, run->duration_s, err) &&
         caches_at_baseline(&start, &run->venue.provider, timeline->start, err);
    for (size_t i = 0; ok && i < run->venue.clients.count; i++)
        ok = add_cohorts(run, &run->venue.clients.items[i], &start, err);
    caches_free(&start);
    return ok;
}

static void record_run(struct run *run, const struct sync_result *cold,
                       struct timeline_result *result)
{
    struct record *record = &result->record;
    const struct clients *clients = &run->venue.clients;
    const struct sync_result contents = contents_of(run, cold);
    const struct load peak = servers_peak(&run->servers);
    *record = poll_record_start(run->timeline->cell, clients, &run->link);
    record->of[FIELD_DURATION_S] = value_integer((uint64_t)run->duration_s);
    if (run->lacks_emulation != NULL || run->totals.all.polls == 0) {
        poll_record_unsupported(record, run->lacks_emulation != NULL
                                            ? run->lacks_emulation
                                            : "no client polls within --duration");
        return;
    }
    totals_record(&run->totals, clients->items, &contents, record, &result->reason);
    record->of[FIELD_CACHE_GROWTH_BYTES] = value_real((double)contents.contents.published.bytes -
                                                      (double)cold->contents.published.bytes);
    record->of[FIELD_SERVER_EGRESS_BYTES] =
        value_integer((uint64_t)llround(run->servers.egress_bytes));
    record->of[FIELD_SERVER_PEAK_BPS] = value_integer((uint64_t)llround(peak.bytes * 8));
    record->of[FIELD_SERVER_PEAK_REQUESTS] = value_real(round_significant(peak.requests, 4));
    record->of[FIELD_SERVER_PEAK_CONNECTIONS] = value_integer((uint64_t)ceil(peak.connection_s));
    record->of[FIELD_SERVER_STORAGE_BYTES] = value_integer(run->most_held.bytes);
    upstream_record(&run->venue.upstream, record);
    for (size_t i = 0; i < clients->count; i++)
        verdict_add_rrdp_file(run->verdict, &clients->items[i],
                              run->most_held.largest_rrdp_file_bytes);
    verdict_record(run->verdict, record);
    run->emulated.measurement.is_cpu_limited = run->is_cpu_limited;
    if (cell_is_emulated(run->timeline->cell))
        poll_record_emulated(record, &run->emulated, run->venue.provider.protocol,
                             record->of[FIELD_ROUND_TRIPS].integer, true);
    result->series = run->totals.series;
    run->totals.series = (struct buf){0};
    record->series = buf_span(&result->series);
}

bool timeline_run(const struct timeline *timeline, struct timeline_result *result,
                  struct error *err)
{
    struct run run = {.timeline = timeline,
                      .rng = rng_for(timeline->corpus->seed, "cold starts", 0, 0),
                      .verdict = &result->verdict};
    struct sync_result cold = {0};
    result->verdict = (struct verdict){.deadline_s = axis(&run, OPTION_DEADLINE)};
    bool ok = open_run(&run, err) && try_cold_starts(&run, &cold, err);
    for (int64_t time_s = 0; ok && time_s <= run.duration_s; time_s += TICK_S)
        ok = run_tick(&run, time_s, err);
    ok = ok && buf_check(&run.totals.series, err);
    if (ok)
        record_run(&run, &cold, result);
    for (size_t i = 0; i < run.cohorts.count; i++)
        caches_free(&run.cohorts.items[i].caches);
    ARRAY_FREE(&run.cohorts);
    ARRAY_FREE(&run.due);
    ARRAY_FREE(&run.steps);
    totals_free(&run.totals);
    servers_free(&run.servers);
    venue_free(&run.venue);
    return ok;
}

void timeline_result_free(struct timeline_result *result)
{
    buf_free(&result->series);
}
