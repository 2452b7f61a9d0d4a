#include "sim/config/cell_check.h"

#include "sim/config/clients.h"
#include "sim/config/conditions.h"
#include "sim/config/protocol_mix.h"
#include "sim/config/workload.h"

/* Each poll of an outside client takes a second or more, and its result is kept. */
enum { MOST_EMULATED_POLLS = 200, MOST_EXTERNAL_POLLS = 20000 };

/* Other repositories' hosts are known only once they are made or read. */
static bool check_host(const struct cell *cell, struct span name, struct error *err)
{
    if (name.len == 0 || !cell->has.shape || !cell->shape->scales)
        return true;
    SCOPED(buf_free) struct buf text = {0};
    buf_add(&text, name);
    return shape_need_host(cell->shape, buf_text(&text), err) != NULL;
}

static bool check_events(const struct cell *cell, const struct timeline_settings *timeline,
                         struct error *err)
{
    const struct events *events = &timeline->events;
    for (size_t i = 0; i < events->count; i++) {
        if (timeline->duration_s > 0 && events->items[i].start_s > timeline->duration_s)
            return fail(err, "'%s': it starts after the timeline's end", cell->event);
        if (!check_host(cell, events->items[i].host_name, err))
            return false;
    }
    if (cell_has_real_history(cell) && events_first(events, EVENT_MIGRATION) != NULL)
        return fail(err, "a real history cannot take a migration event; use --migration");
    return true;
}

static bool check_emulated_timeline(const struct cell *cell,
                                    const struct timeline_settings *timeline,
                                    const struct clients *clients, struct error *err)
{
    double polls = 0;
    for (size_t i = 0; i < clients->count; i++) {
        const int64_t poll_s = client_settings(&clients->items[i], cell->protocol)->poll_s;
        polls += (double)timeline->duration_s / (double)poll_s *
                 (double)MIN_OF(cell->clients, timeline_emulated_classes(timeline, poll_s));
    }
    if (cell->has.server_rate_bps || cell->has.rsync_slots)
        return fail(err, "'emu': --server-rate and --rsync-slots are only simulated");
    if (cell_shape_has_limits(cell))
        return fail(err, "'emu': a shape's server-rate, rsync-slots and dead are only simulated");
    return polls <= MOST_EMULATED_POLLS ||
           fail(err, "'emu': a timeline of %.0f polls is past the limit of %d; shorten --duration",
                polls, MOST_EMULATED_POLLS);
}

static bool check_external_polls(const struct cell *cell, const struct client_kind *client,
                                 struct error *err)
{
    const int64_t polls = cell->duration_s / client_settings(client, cell->protocol)->poll_s;
    return polls <= MOST_EXTERNAL_POLLS ||
           fail(err, "%s polls are past the limit of %s; shorten it, or lengthen --poll",
                format_count((uint64_t)polls).text, format_count(MOST_EXTERNAL_POLLS).text);
}

static bool check_cdn(const struct cell *cell, struct error *err)
{
    struct cdn_profile cdn;
    if (!cell_cdn(cell, &cdn, err))
        return false;
    if (cdn.edges > 0 && cell_is_emulated(cell))
        return fail(err, "a CDN is only simulated, so it does not go with --mode emu");
    if (cdn.edges > 0 && cell->has.server_rate_bps)
        return fail(
            err,
            "neither a CDN nor its origin has a limit on its rate here; leave out --server-rate");
    if (cdn.edges > 0 && cell_is_timeline(cell) && cell_shape_has_rates(cell))
        return fail(err, "neither a CDN nor its origin has a limit on its rate here; leave "
                         "server-rate out of the shape");
    return true;
}

/* The option that is at fault when a cell's clients cannot be set up. */
static enum option_id option_of_clients(const struct cell *cell)
{
    if (cell->has.client_mix)
        return OPTION_CLIENT_MIX;
    return cell->has.client && profile_is_path(span_of_text(cell->client)) ? OPTION_CLIENT
                                                                           : OPTION_SET;
}

static bool check_part(const struct cell *cell, struct error *err)
{
    const struct settings *settings = cell->settings;
    struct link link;
    if (cell_link(cell, &link) && link.jitter_ms > link.rtt_ms / 2)
        return fail(err, "%s is more than the one-way delay, which is half of --rtt",
                    quantity_format(QUANTITY_DURATION, link.jitter_ms).text) ||
               settings_blame(settings, OPTION_JITTER_MS, err);
    if (cell_is_emulated(cell) && link.tcp_window_bytes > USUAL_TCP_WINDOW_BYTES)
        return fail(err, "in emulation it is at most 32MiB, which is libcurl's window") ||
               settings_blame(settings, OPTION_TCP_WINDOW_BYTES, err);
    struct timeline_settings timeline;
    if (!cell_check_events(cell, err) || !cell_timeline(cell, &timeline, err))
        return false;
    struct fault fault;
    if (!cell_fault(cell, &fault, err))
        return settings_blame(settings, OPTION_FAULT, err);
    if (fault.kind != FAULT_NONE && cell_is_estimated(cell))
        return fail(err, "a fault needs real bytes, which --fidelity sizes lacks") ||
               settings_blame(settings, OPTION_FAULT, err);
    if (cell_is_ideal(cell) && !cell_is_estimated(cell) && !cell_is_timeline(cell))
        return true;
    if (!check_cdn(cell, err))
        return settings_blame(settings, OPTION_CDN, err);
    struct clients clients;
    if (!cell_clients(cell, &clients, err))
        return settings_blame(settings, option_of_clients(cell), err);
    if (cell_is_timeline(cell) && !workload_check(cell, err))
        return false;
    if (cell->is_external && !check_external_polls(cell, clients.items, err))
        return settings_blame(settings, OPTION_DURATION_S, err);
    if (cell_is_estimated(cell) && cell_is_emulated(cell))
        return fail(err, "'sizes': --mode emu sends real bytes") ||
               settings_blame(settings, OPTION_FIDELITY, err);
    if (cell_is_emulated(cell) && cell_is_timeline(cell) &&
        !check_emulated_timeline(cell, &timeline, &clients, err))
        return settings_blame(settings, OPTION_MODE, err);
    return true;
}

bool cell_check_events(const struct cell *cell, struct error *err)
{
    struct timeline_settings timeline;
    return (cell_timeline(cell, &timeline, err) && check_events(cell, &timeline, err)) ||
           settings_blame(cell->settings, OPTION_EVENT, err);
}

bool cell_check(const struct cell *cell, struct error *err)
{
    struct protocol_parts parts;
    if (!cell_protocol_parts(cell, &parts, err))
        return settings_blame(cell->settings, OPTION_PROTOCOL_MIX, err);
    if (cell->has.protocol_mix && cell_is_emulated(cell))
        return fail(err,
                    "a mix of protocols is only simulated, so it does not go with --mode emu") ||
               settings_blame(cell->settings, OPTION_PROTOCOL_MIX, err);
    for (size_t i = 0; i < parts.count; i++) {
        if (!check_part(&parts.items[i].cell, err))
            return false;
    }
    return true;
}
