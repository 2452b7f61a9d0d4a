#include "sim/tools/served_timeline.h"

#include "base/utc.h"
#include "corpus/catalogue/uri.h"
#include "corpus/format/web.h"

static bool ignore_showing(void *context, int64_t until_ns, struct error *err)
{
    (void)context, (void)until_ns, (void)err;
    return true;
}

/* The schedule runs on sizes alone and without clients, only to say what is shown when. */
static bool run_model(struct served_timeline *timeline, const struct workload *workload,
                      struct shown_history history, struct error *err)
{
    const struct published_setup sizes = {.protocol = protocol_find("rrdp"),
                                          .corpus = timeline->origin->corpus,
                                          .is_estimated = true,
                                          .is_timeline = true,
                                          .retentions = workload->retentions.items,
                                          .parameters = cell_parameters(timeline->settings.cell)};
    timeline->model = publishers_new(&sizes, err);
    if (timeline->model == NULL)
        return false;
    SCOPED(engine_free) struct engine engine = {0};
    const struct schedule_setup setup = {.engine = &engine,
                                         .publishers = timeline->model,
                                         .workload = workload,
                                         .timeline = &timeline->settings,
                                         .conditions = timeline->conditions.items,
                                         .history = history,
                                         .observer = {.on_shown = ignore_showing}};
    struct publication_schedule *schedule = publication_schedule_new(&setup, err);
    const bool ok = schedule != NULL && engine_run(&engine, err);
    publication_schedule_free(schedule);
    return ok;
}

static bool publish(struct served_timeline *timeline, struct error *err)
{
    timeline->hosts_reset = 0;
    for (; timeline->played < timeline->model->shown.count; timeline->played++) {
        const struct showing *showing = &timeline->model->shown.items[timeline->played];
        if (showing->date_s > timeline->start_date_s + timeline->now_s)
            break;
        if (showing->step == NULL) {
            origin_restart(timeline->origin, showing->restarted_host);
            timeline->hosts_reset += timeline->now_s > 0;
            continue;
        }
        timeline->offer->step = showing->fallback_step;
        if (!origin_publish(timeline->origin, showing->step, showing->date_s, err))
            return false;
    }
    return true;
}

static enum fault_kind fault_at(const struct served_timeline *timeline, size_t server,
                                enum protocol_family family)
{
    const enum cause outage =
        conditions_outage(&timeline->conditions.items[server], family, EVENTS_ALL, timeline->now_s);
    if (outage == CAUSE_NONE)
        return FAULT_NONE;
    return outage == CAUSE_HANG ? FAULT_STALL : FAULT_UNAVAILABLE;
}

static void add_outage(struct served_timeline *timeline, struct span path, enum fault_kind kind)
{
    if (kind != FAULT_NONE)
        ARRAY_PUSH(&timeline->outages,
                   ((struct site_outage){arena_text(&timeline->paths, path), kind}));
}

/* All hosts share one port, so a host is told by its paths. */
static void find_web_outages(struct served_timeline *timeline)
{
    const struct corpus *corpus = timeline->origin->corpus;
    SCOPED(buf_free) struct buf text = {0};
    for (size_t i = 0; i < corpus->repositories.count; i++) {
        const struct location *repository = &corpus->repositories.items[i];
        if (location_is_rsync_only(repository))
            continue;
        buf_clear(&text);
        protocol_find("rrdp")->add_url(&text, corpus, repository);
        add_outage(timeline, uri_folder(buf_text(&text) + strlen(corpus->base_url)),
                   fault_at(timeline, repository->host, FAMILY_RRDP));
    }
    for (size_t i = 0; i < corpus->trust_anchors.count; i++) {
        buf_clear(&text);
        web_add_anchor_path(&text, corpus, i);
        add_outage(timeline, buf_span(&text),
                   fault_at(timeline, web_anchor_host(corpus, i)->host, FAMILY_RRDP));
    }
}

static void find_outages(struct served_timeline *timeline)
{
    const size_t hosts = timeline->origin->corpus->hosts.count;
    const enum fault_kind of_relay = fault_at(timeline, hosts, FAMILY_ERIK);
    timeline->outages.count = 0;
    arena_free(&timeline->paths);
    add_outage(timeline, SPAN("/.well-known/"), of_relay);
    find_web_outages(timeline);
    timeline->servers_out = of_relay != FAULT_NONE;
    for (size_t i = 0; i < hosts; i++) {
        timeline->offer->outages[i] = fault_at(timeline, i, FAMILY_RSYNC);
        timeline->servers_out += timeline->offer->outages[i] != FAULT_NONE ||
                                 fault_at(timeline, i, FAMILY_RRDP) != FAULT_NONE;
    }
}

bool served_timeline_open(struct served_timeline *timeline, const struct cell *cell,
                          const struct workload *workload, struct shown_history history,
                          struct error *err)
{
    const struct corpus *corpus = timeline->origin->corpus;
    struct timeline_settings *settings = &timeline->settings;
    if (!cell_timeline(cell, settings, err) || !timeline_find_hosts(settings, &corpus->hosts, err))
        return false;
    if (!timeline_settle_duration(settings, history.over[0], workload->warm_up_s, err))
        return false;
    timeline->conditions = conditions_of(settings, &corpus->hosts);
    timeline->start_date_s = corpus->baseline->time_s + workload->warm_up_s;
    timeline->origin->site.injector.outages = &timeline->outages;
    find_outages(timeline);
    return run_model(timeline, workload, history, err) && publish(timeline, err);
}

bool served_timeline_advance(struct served_timeline *timeline, bool *has_moved, struct error *err)
{
    *has_moved = timeline->now_s < timeline->settings.duration_s;
    if (!*has_moved)
        return true;
    timeline->now_s = MIN_OF(timeline->now_s + MINUTE_S, timeline->settings.duration_s);
    find_outages(timeline);
    return publish(timeline, err);
}

void served_timeline_free(struct served_timeline *timeline)
{
    publishers_free(timeline->model);
    conditions_free(&timeline->conditions);
    ARRAY_FREE(&timeline->outages);
    arena_free(&timeline->paths);
}
