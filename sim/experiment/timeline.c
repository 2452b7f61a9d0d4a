#include "sim/experiment/timeline.h"

#include <math.h>

#include "base/utc.h"
#include "sim/actors/publication_schedule.h"
#include "sim/experiment/cell_actors.h"
#include "sim/experiment/series_log.h"
#include "sim/record/profile_rows.h"

struct profile_run {
    struct timeline_run *run;
    struct population *population;
    struct totals totals; /* kept only in a mix */
};

struct timeline_run {
    const struct timeline *timeline;
    struct timeline_settings settings;
    struct cell_actors actors;
    struct link link;
    struct engine engine;
    struct servers *servers;
    struct cdn cdn; /* without edges if there is none */
    struct publication_schedule *schedule;
    struct profile_run kinds[MOST_CLIENT_KINDS];
    struct totals totals;
    struct series_log series;
    uint64_t first_repo_bytes;
    ARRAY(size_t) waits_s; /* by host: what a step shows was issued within so long before it */
};

static struct cdn *cdn_or_null(struct timeline_run *run)
{
    return run->cdn.profile.edges > 0 ? &run->cdn : NULL;
}

static struct poll_limits limits_of(const struct timeline_run *run, const struct client *client)
{
    return (struct poll_limits){client_settings(client, cell_protocol(run->timeline->cell))->poll_s,
                                run->settings.deadline_s};
}

static bool take_poll(void *context, const struct ended_poll *poll, struct error *err)
{
    struct profile_run *kind = context;
    struct timeline_run *run = kind->run;
    totals_add(&run->totals, poll, limits_of(run, poll->client));
    if (run->actors.clients.count > 1)
        totals_add(&kind->totals, poll, limits_of(run, poll->client));
    return series_log_add(&run->series, poll) || fail_memory(err);
}

static bool take_delay(void *context, size_t host, double delay_s, double objects,
                       struct error *err)
{
    const struct profile_run *kind = context;
    return delays_add(&kind->run->totals.delays, delay_s, kind->run->waits_s.items[host],
                      objects) ||
           fail_memory(err);
}

/* A real history lasts until every client has polled after its last step. */
static bool settle_duration(struct timeline_run *run, struct error *err)
{
    const struct timeline *timeline = run->timeline;
    const int64_t span_s =
        MAX_OF(timeline->history.over[0]->time_s - timeline->corpus->baseline->time_s -
                   run->actors.workload.warm_up_s,
               0) +
        MINUTE_S + run->settings.relay_lag_s;
    int64_t needed_s = 0;
    for (size_t i = 0; i < run->actors.clients.count; i++)
        needed_s = MAX_OF(needed_s, span_s + limits_of(run, &run->actors.clients.items[i]).poll_s);
    if (run->settings.duration_s == 0)
        run->settings.duration_s = needed_s;
    return run->settings.duration_s <= MOST_DURATION_S ||
           fail(err, "--from: the history is longer than a timeline can be; give --duration");
}

/*
 * Each kind of client first tries a cold start alone with the servers, which only the verdict sees.
 */
static bool try_cold_start(struct timeline_run *run, const struct client *client, struct error *err)
{
    struct poll_setup setup = cell_actors_poll(&run->actors, &run->link);
    struct caches caches = {0};
    struct poll_result result;
    setup.client = client;
    setup.cdn = cdn_or_null(run);
    setup.fault = (struct fault){0};
    const bool ok = poll_alone(&setup, 0, run->settings.server_rate_bps, &caches, &result, err);
    caches_free(&caches);
    if (ok) {
        totals_add_trial(&run->totals, client, &result);
        totals_add_trial(&run->kinds[client->index].totals, client, &result);
    }
    return ok;
}

static bool add_kind(struct timeline_run *run, const struct client *client,
                     const struct caches *start, struct error *err)
{
    struct profile_run *kind = &run->kinds[client->index];
    struct population_setup setup = {.poll = cell_actors_poll(&run->actors, &run->link),
                                     .model = run->actors.model,
                                     .timeline = &run->settings,
                                     .start = start,
                                     .start_date_s =
                                         publishers_usual(run->actors.publishers)->now_s,
                                     .kind_count = run->actors.clients.count,
                                     .observer = {take_poll, take_delay, kind}};
    setup.poll.client = client;
    setup.poll.backend = cell_backend(run->timeline->cell);
    setup.poll.events = &run->settings.events;
    setup.poll.servers = run->servers;
    setup.poll.cdn = cdn_or_null(run);
    kind->run = run;
    return try_cold_start(run, client, err) &&
           (kind->population = population_new(&setup, err)) != NULL;
}

/* A real step is one moment. A generated one holds what CAs did during a tick, or a host's batch.
 */
static bool find_waits(struct timeline_run *run, struct error *err)
{
    const struct workload *workload = &run->actors.workload;
    const enum transport transport = cell_protocol(run->timeline->cell)->transport;
    bool ok = true;
    for (size_t i = 0; ok && i < workload->hosts.count; i++) {
        const int64_t wait_s = batching_holds_back(workload, i, transport)
                                   ? workload_interval_s(workload, i, transport)
                                   : workload_tick_s(workload);
        ok = ARRAY_PUSH(&run->waits_s,
                        run->timeline->cell->settings->states.count > 1 ? 0 : (size_t)wait_s);
    }
    return ok || fail_memory(err);
}

/* Publishes the warm-up, and gives the caches of a client that is in sync at its end. */
static bool warm_up(struct timeline_run *run, struct caches *start, struct error *err)
{
    const struct timeline *timeline = run->timeline;
    struct publishers *publishers = run->actors.publishers;
    const struct schedule_setup schedule = {.engine = &run->engine,
                                            .publishers = publishers,
                                            .relay = run->actors.relay,
                                            .workload = &run->actors.workload,
                                            .timeline = &run->settings,
                                            .history = timeline->history};
    struct client follower;
    struct caches followed = {0};
    struct poll_result result;
    const struct poll_setup setup = {
        .client = &follower, .publishers = publishers, .backend = run->actors.model};
    bool ok = client_ideal(&follower, COMPRESSION_NONE, err) &&
              caches_in_sync(&followed, publishers, timeline->start, err) &&
              (run->schedule = publication_schedule_new(&schedule, err)) != NULL;
    follower.index = MOST_CLIENT_KINDS; /* so that the memo keeps its syncs apart */
    ok = ok &&
         (timeline->start == NULL || run->actors.workload.warm_up_s == 0 ||
          poll_alone(&setup, 0, INFINITY, &followed, &result, err)) &&
         caches_in_sync(start, publishers, &followed, err);
    caches_free(&followed);
    run->first_repo_bytes = publishers_usual(publishers)->inventory.bytes;
    return ok;
}

static bool open_run(struct timeline_run *run, struct error *err)
{
    const struct timeline *timeline = run->timeline;
    struct caches start = {0};
    struct cdn_profile cdn;
    cell_link(timeline->cell, &run->link);
    if (!cell_cdn(timeline->cell, &cdn, err))
        return false;
    run->cdn = cdn_of(&cdn);
    bool ok =
        cell_timeline(timeline->cell, &run->settings, err) &&
        cell_actors_open(&run->actors, timeline->cell, timeline->corpus, timeline->bodies, err) &&
        settle_duration(run, err) && find_waits(run, err) &&
        (run->servers =
             servers_new(&run->engine, timeline->corpus->hosts.count, run->settings.server_rate_bps,
                         run->settings.rsync_slots, err)) != NULL &&
        warm_up(run, &start, err);
    for (size_t i = 0; ok && i < run->actors.clients.count; i++)
        ok = add_kind(run, &run->actors.clients.items[i], &start, err);
    caches_free(&start);
    return ok;
}

static void record_servers(const struct timeline_run *run, struct record *record)
{
    const struct load peak = servers_peak(run->servers);
    const uint64_t repo_bytes = publishers_usual(run->actors.publishers)->inventory.bytes;
    record->of[FIELD_CACHE_GROWTH_BYTES] =
        value_real((double)repo_bytes - (double)run->first_repo_bytes);
    record->of[FIELD_SERVER_EGRESS_BYTES] =
        value_integer((uint64_t)llround(run->totals.egress_bytes));
    record->of[FIELD_SERVER_PEAK_BPS] = value_integer((uint64_t)llround(peak.bytes_per_s * 8));
    record->of[FIELD_SERVER_PEAK_REQUESTS] = value_real(round_significant(peak.requests_per_s, 4));
    record->of[FIELD_SERVER_PEAK_CONNECTIONS] =
        value_integer((uint64_t)ceil(round_significant(peak.connections, 8)));
    record->of[FIELD_SERVER_STORAGE_BYTES] =
        value_integer(publication_schedule_storage(run->schedule).bytes);
    const uint64_t snapshot_bytes =
        publication_schedule_storage(run->schedule).largest_snapshot_bytes;
    if (snapshot_bytes > 0)
        record->of[FIELD_LARGEST_SNAPSHOT_BYTES] = value_integer(snapshot_bytes);
    const struct publication_counts counts = publication_schedule_counts(run->schedule);
    record->of[FIELD_WARMED_UP_S] = value_integer((uint64_t)run->actors.workload.warm_up_s);
    record->of[FIELD_PUBLISHED_OBJECTS] = value_integer(counts.objects);
    record->of[FIELD_PUBLISHED_MANIFESTS] = value_integer(counts.manifests);
    record->of[FIELD_PUBLISHED_DELTAS] = value_integer(counts.deltas);
    poll_record_relay(record, run->actors.relay);
}

/* Without a CDN, the servers are the origin. The record borrows `finding`. */
static void record_origin(const struct timeline_run *run, struct record *record,
                          struct error *finding)
{
    const struct cdn *cdn = &run->cdn;
    const struct cdn_load *load = &cdn->load;
    const bool has_cdn = cdn->profile.edges > 0;
    record->of[FIELD_ORIGIN_BYTES] =
        value_integer((uint64_t)llround(has_cdn ? load->origin_bytes : run->totals.egress_bytes));
    record->of[FIELD_ORIGIN_REQUESTS] = value_integer(
        (uint64_t)llround(has_cdn ? load->origin_requests : run->totals.sums.requests));
    if (load->requests > 0) {
        record->of[FIELD_CDN_HIT_RATIO] =
            value_real(round_significant(1 - load->missed_requests / load->requests, 6));
        record->of[FIELD_CDN_DELAY_S] =
            value_real(round_significant(load->delay_s / load->scopes, 3));
    }
    if (cdn->oversized.bytes == 0)
        return;
    error_set(finding,
              "%s has %s, which is over the CDN's max-object of %s, so every request for it goes "
              "to the origin",
              cdn->oversized.url, quantity_format(QUANTITY_SIZE, (double)cdn->oversized.bytes).text,
              quantity_format(QUANTITY_SIZE, (double)cdn->profile.max_object_bytes).text);
    record->of[FIELD_CDN_FINDING] = value_text(finding->message);
}

/* The record of some of the cell's kinds of client, which start from `first`. */
static void record_clients(const struct timeline_run *run, struct totals *totals, size_t first,
                           size_t count, struct record *record, struct reasons *reasons)
{
    const struct client *clients = run->actors.clients.items + first;
    double share = 0;
    for (size_t i = 0; i < count; i++) {
        share += clients[i].share;
        verdict_add_rrdp_file(&totals->verdict, &clients[i],
                              publication_schedule_storage(run->schedule).largest_rrdp_file_bytes);
    }
    *record = poll_record_start(run->timeline->cell, &run->actors.clients, &run->link);
    record->of[FIELD_DURATION_S] = value_integer((uint64_t)run->settings.duration_s);
    const char *unsupported = totals->sums.polls == 0 ? "no client polls within --duration" : NULL;
    for (size_t i = first; i < first + count; i++) {
        const char *lack = population_lacks_emulation(run->kinds[i].population);
        unsupported = lack != NULL ? lack : unsupported;
    }
    if (unsupported != NULL)
        poll_record_unsupported(record, unsupported);
    else
        totals_record(totals, (double)run->settings.clients * share, clients,
                      &publishers_usual(run->actors.publishers)->inventory, record, reasons);
}

static bool record_run(struct timeline_run *run, struct timeline_result *result, struct error *err)
{
    const struct clients *clients = &run->actors.clients;
    struct record *record = &result->record;
    record_clients(run, &run->totals, 0, clients->count, record, &result->reasons);
    if (record->of[FIELD_POLLS].kind == VALUE_NULL)
        return true;
    record_servers(run, record);
    if (record->of[FIELD_CDN].kind != VALUE_NULL)
        record_origin(run, record, &result->cdn_finding);
    for (size_t i = 0; clients->count > 1 && i < clients->count; i++) {
        struct record own;
        struct reasons reasons;
        record_clients(run, &run->kinds[i].totals, i, 1, &own, &reasons);
        own.of[FIELD_CLIENT] = value_text(clients->items[i].name);
        own.of[FIELD_HYPOTHETICAL] =
            value_flag(poll_is_hypothetical(run->timeline->cell, &clients->items[i]));
        profile_rows_add(&result->by_profile, own.of);
    }
    record->of[FIELD_BY_PROFILE] =
        value_text(clients->count > 1 ? buf_text(&result->by_profile) : NULL);
    series_log_write(&run->series, &result->series);
    record->series = buf_span(&result->series);
    return buf_check(&result->series, err) && buf_check(&result->by_profile, err);
}

bool timeline_run(const struct timeline *timeline, struct timeline_result *result,
                  struct error *err)
{
    struct timeline_run run = {.timeline = timeline};
    const bool ok =
        open_run(&run, err) && engine_run(&run.engine, err) && record_run(&run, result, err);
    for (size_t i = 0; i < MOST_CLIENT_KINDS; i++)
        population_free(run.kinds[i].population);
    publication_schedule_free(run.schedule);
    servers_free(run.servers);
    cdn_free(&run.cdn);
    engine_free(&run.engine);
    ARRAY_FREE(&run.totals.delays);
    ARRAY_FREE(&run.series);
    ARRAY_FREE(&run.waits_s);
    cell_actors_free(&run.actors);
    return ok;
}

void timeline_result_free(struct timeline_result *result)
{
    buf_free(&result->series);
    buf_free(&result->by_profile);
}
