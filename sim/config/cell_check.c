#include "sim/config/cell_check.h"

#include "base/utc.h"
#include "sim/config/axes.h"
#include "sim/config/clients.h"
#include "sim/config/event.h"

enum { MOST_EMULATED_POLLS = 200 };

static bool check_events(const struct cell *cell, struct error *err)
{
    const struct value text = cell->of[OPTION_EVENT];
    const struct value duration = cell->of[OPTION_DURATION];
    struct events events = {0};
    if (text.kind != VALUE_NULL && !events_parse(span_of_text(text.text), &events, err))
        return fail_in(err, "'%s'", text.text);
    for (size_t i = 0; i < events.count; i++) {
        if (duration.kind != VALUE_NULL && (uint64_t)events.items[i].start_s > duration.integer)
            return fail(err, "'%s': it starts after the timeline's end", text.text);
    }
    return cell->settings->states.count < 2 || events_first(&events, EVENT_MIGRATION) == NULL ||
           fail(err, "a real history cannot take a wave of migration; use --migration");
}

static bool check_emulated_timeline(const struct cell *cell, const struct clients *clients,
                                    struct error *err)
{
    double polls = 0;
    for (size_t i = 0; i < clients->count; i++) {
        const double poll_s = (double)clients->items[i].poll_s;
        polls += value_number(cell->of[OPTION_DURATION]) / poll_s *
                 MIN_OF(value_number(cell->of[OPTION_CLIENTS]), MAX_OF(poll_s / MINUTE_S, 1));
    }
    if (cell->of[OPTION_SERVER_RATE].kind != VALUE_NULL ||
        cell->of[OPTION_RSYNC_SLOTS].kind != VALUE_NULL)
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
        if (clients->items[i].http.compression == COMPRESSION_DICTIONARY)
            return fail(err, "'sizes': dictionary compression needs real bytes");
    }
    return true;
}

bool cell_check(const struct cell *cell, struct error *err)
{
    const struct settings *settings = cell->settings;
    struct link link;
    if (cell_link(cell, &link) && link.jitter_ms > link.rtt_ms / 2)
        return fail(err, "%s is more than the one-way delay, which is half of --rtt",
                    quantity_format(QUANTITY_DURATION, link.jitter_ms).text) ||
               settings_blame(settings, OPTION_JITTER, err);
    if (!check_events(cell, err))
        return settings_blame(settings, OPTION_EVENT, err);
    struct fault fault;
    if (!cell_fault(cell, &fault, err) ||
        (fault.kind != FAULT_NONE && cell_is_estimated(cell) &&
         !fail(err, "a fault needs real bytes, which --fidelity sizes lacks")))
        return settings_blame(settings, OPTION_FAULT, err);
    if (cell_is_ideal(cell) && !cell_is_estimated(cell) && !axes_are_timeline(cell->of))
        return true;
    struct clients clients;
    if (!cell_clients(cell, &clients, err))
        return settings_blame(
            settings,
            cell->of[OPTION_CLIENT_MIX].kind != VALUE_NULL ? OPTION_CLIENT_MIX : OPTION_SET, err);
    if (cell_is_estimated(cell) && !check_estimate(cell, &clients, err))
        return settings_blame(settings, OPTION_FIDELITY, err);
    return !cell_is_emulated(cell) || !axes_are_timeline(cell->of) ||
           check_emulated_timeline(cell, &clients, err) ||
           settings_blame(settings, OPTION_MODE, err);
}
