#include "sim/config/cell_check.h"

#include <math.h>

#include "sim/config/axes.h"
#include "sim/config/clients.h"
#include "sim/config/protocol_mix.h"
#include "sim/config/timeline_settings.h"
#include "sim/config/workload.h"

enum { MOST_EMULATED_POLLS = 200 };

static bool check_events(const struct cell *cell, const struct timeline_settings *timeline,
                         struct error *err)
{
    const struct events *events = &timeline->events;
    for (size_t i = 0; i < events->count; i++) {
        if (timeline->duration_s > 0 && events->items[i].start_s > timeline->duration_s)
            return fail(err, "'%s': it starts after the timeline's end",
                        cell->of[OPTION_EVENT].text);
    }
    return cell->settings->states.count < 2 || events_first(events, EVENT_MIGRATION) == NULL ||
           fail(err, "a real history cannot take a migration event; use --migration");
}

static bool check_emulated_timeline(const struct cell *cell,
                                    const struct timeline_settings *timeline,
                                    const struct clients *clients, struct error *err)
{
    double polls = 0;
    for (size_t i = 0; i < clients->count; i++) {
        const int64_t poll_s = client_settings(&clients->items[i], cell_protocol(cell))->poll_s;
        polls += (double)timeline->duration_s / (double)poll_s *
                 (double)MIN_OF(timeline->clients, timeline_emulated_classes(timeline, poll_s));
    }
    if (isfinite(timeline->server_rate_bps) || isfinite(timeline->rsync_slots))
        return fail(err, "'emu': --server-rate and --rsync-slots are only simulated");
    return polls <= MOST_EMULATED_POLLS ||
           fail(err, "'emu': a timeline of %.0f polls is past the limit of %d; shorten --duration",
                polls, MOST_EMULATED_POLLS);
}

static bool check_estimate(const struct cell *cell, const struct clients *clients,
                           struct error *err)
{
    if (cell_is_emulated(cell))
        return fail(err, "'sizes': --mode emu sends real bytes");
    for (size_t i = 0; i < clients->count; i++) {
        if (clients->items[i].by_family[FAMILY_RRDP].transfer.compression == COMPRESSION_DICTIONARY)
            return fail(err, "'sizes': dictionary compression needs real bytes");
    }
    return true;
}

static bool check_cdn(const struct cell *cell, struct error *err)
{
    struct cdn_profile cdn;
    if (!cell_cdn(cell, &cdn, err))
        return false;
    if (cdn.edges > 0 && cell_is_emulated(cell))
        return fail(err, "a CDN is only simulated, so it does not go with --mode emu");
    return cdn.edges == 0 || cell->of[OPTION_SERVER_RATE].kind == VALUE_NULL ||
           fail(err, "neither a CDN nor its origin has a limit on its rate here; leave out "
                     "--server-rate");
}

/* The option that is at fault when a cell's clients cannot be set up. */
static enum option_id option_of_clients(const struct cell *cell)
{
    if (cell->of[OPTION_CLIENT_MIX].kind != VALUE_NULL)
        return OPTION_CLIENT_MIX;
    return profile_is_path(span_of_text(cell->of[OPTION_CLIENT].text)) ? OPTION_CLIENT : OPTION_SET;
}

static bool check_part(const struct cell *cell, struct error *err)
{
    const struct settings *settings = cell->settings;
    struct link link;
    if (cell_link(cell, &link) && link.jitter_ms > link.rtt_ms / 2)
        return fail(err, "%s is more than the one-way delay, which is half of --rtt",
                    quantity_format(QUANTITY_DURATION, link.jitter_ms).text) ||
               settings_blame(settings, OPTION_JITTER, err);
    if (cell_is_emulated(cell) && link.tcp_window_bytes > USUAL_TCP_WINDOW_BYTES)
        return fail(err, "in emulation it is at most 32MiB, which is libcurl's window") ||
               settings_blame(settings, OPTION_TCP_WINDOW, err);
    struct timeline_settings timeline;
    if (!cell_timeline(cell, &timeline, err) || !check_events(cell, &timeline, err))
        return settings_blame(settings, OPTION_EVENT, err);
    struct fault fault;
    if (!cell_fault(cell, &fault, err) ||
        (fault.kind != FAULT_NONE && cell_is_estimated(cell) &&
         !fail(err, "a fault needs real bytes, which --fidelity sizes lacks")))
        return settings_blame(settings, OPTION_FAULT, err);
    if (cell_is_ideal(cell) && !cell_is_estimated(cell) && !axes_are_timeline(cell->of))
        return true;
    if (!check_cdn(cell, err))
        return settings_blame(settings, OPTION_CDN, err);
    struct clients clients;
    if (!cell_clients(cell, &clients, err))
        return settings_blame(settings, option_of_clients(cell), err);
    if (axes_are_timeline(cell->of) && !workload_check(cell, err))
        return false;
    if (cell_is_estimated(cell) && !check_estimate(cell, &clients, err))
        return settings_blame(settings, OPTION_FIDELITY, err);
    return !cell_is_emulated(cell) || !axes_are_timeline(cell->of) ||
           check_emulated_timeline(cell, &timeline, &clients, err) ||
           settings_blame(settings, OPTION_MODE, err);
}

bool cell_check(const struct cell *cell, struct error *err)
{
    struct protocol_parts parts;
    if (!cell_protocol_parts(cell, &parts, err) ||
        (!axes_have_one_protocol(cell->of) && cell_is_emulated(cell) &&
         !fail(err, "a mix of protocols is only simulated, so it does not go with --mode emu")))
        return settings_blame(cell->settings, OPTION_PROTOCOL_MIX, err);
    bool ok = true;
    for (size_t i = 0; ok && i < parts.count; i++)
        ok = check_part(&parts.items[i].cell, err);
    return ok;
}
