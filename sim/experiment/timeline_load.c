#include "sim/experiment/timeline_load.h"

#include <math.h>

#include "sim/experiment/timeline_run.h"

void load_figures_add(struct load_figures *figures, const struct ended_poll *poll, double speed)
{
    const struct poll_result *result = poll->result;
    figures->polls++;
    figures->failed_polls += result->failed;
    figures->refusals += result->refusals;
    figures->requests += result->ledger.requests;
    figures->snapshot_fallbacks += result->detours.snapshot_fallbacks;
    figures->down.payload += result->ledger.down.payload;
    figures->down.http += result->ledger.down.http;
    figures->down.tls += result->ledger.down.tls;
    const double end_s = (double)poll->start_ns / NS_PER_S + result->transfer_ms / 1000;
    figures->length_s = fmax(figures->length_s, end_s / speed);
    if (!result->failed)
        ARRAY_PUSH(&figures->times_ms, result->transfer_ms / speed);
}

static bool check_hosts(const struct corpus *corpus, const struct protocol *protocol,
                        struct error *err)
{
    if (corpus->hosts.count > 1)
        return fail(err,
                    "this repository has %zu hosts, and a load tries one server; choose one, as in "
                    "--host %s",
                    corpus->hosts.count, corpus->hosts.items[0].name);
    for (size_t i = 0; protocol_is_http(protocol) && i < corpus->repositories.count; i++) {
        if (location_is_rsync_only(&corpus->repositories.items[i]))
            return fail(err, "some of this repository is published by rsync alone, so it needs an "
                             "rsync URL");
    }
    return true;
}

static bool check_events(const struct server_conditions *server, struct error *err)
{
    for (size_t i = 0; i < server->events.count; i++) {
        const enum event_kind kind = server->events.items[i].kind;
        if (kind != EVENT_RRDP_RESET && kind != EVENT_MIGRATION)
            return fail(err, "the timeline has the event %s, but load cannot stop your server",
                        event_kind_name(kind));
    }
    return true;
}

static struct timeline_run *new_run(const struct timeline *timeline, struct load_figures *figures)
{
    struct timeline_run *run = xcalloc(1, sizeof *run);
    run->timeline = timeline;
    run->load = figures;
    run->engine.slowdown = cell_speed(timeline->cell);
    return run;
}

static bool run_for_real(const struct timeline_run *model, const struct load_setup *setup,
                         struct load_result *result, struct error *err)
{
    const struct timeline *timeline = model->timeline;
    const struct cell_actors *actors = &model->protocols->actors;
    const double speed = cell_speed(timeline->cell);
    const double length_s = (double)model->settings.duration_s / speed;
    struct generator *generator =
        generator_new(&(struct generator_setup){.target = setup->target,
                                                .folder = setup->folder,
                                                .model = actors->publishers,
                                                .start_date_s = timeline->corpus->baseline->time_s +
                                                                actors->workload.warm_up_s,
                                                .speed = speed},
                      err);
    if (generator == NULL)
        return false;
    struct timeline_run *run = new_run(timeline, &result->real);
    run->live = generator_server(generator);
    bool ok = timeline_open(run, err);
    if (ok) {
        setup->on_start(length_s);
        ok = generator_run(generator, &run->engine, &result->generator, err);
    }
    generator_free(generator);
    timeline_free(run);
    result->real.refusals = result->generator.refusals;
    result->real.length_s = fmax(result->real.length_s, length_s);
    result->model.length_s = fmax(result->model.length_s, length_s);
    return ok;
}

bool timeline_run_load(const struct timeline *timeline, const struct load_setup *setup,
                       struct load_result *result, struct error *err)
{
    struct cell cell = *timeline->cell;
    struct timeline of_each = *timeline;
    cell_set(&cell, OPTION_CLIENT_CLASSES, value_integer(cell.clients));
    of_each.cell = &cell;
    if (!check_hosts(timeline->corpus, cell.protocol, err))
        return false;
    struct timeline_run *model = new_run(&of_each, &result->model);
    const bool ok = timeline_open(model, err) && check_events(model->conditions.items, err) &&
                    engine_run(&model->engine, err) && run_for_real(model, setup, result, err);
    timeline_free(model);
    if (!setup->target->has_tls)
        result->model.down.tls = 0;
    return ok;
}

void load_result_free(struct load_result *result)
{
    ARRAY_FREE(&result->real.times_ms);
    ARRAY_FREE(&result->model.times_ms);
}
