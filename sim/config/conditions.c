#include "sim/config/conditions.h"

#include <math.h>

#include "sim/config/shape_file.h"

/* The client's own rate stays the most that any path can carry. */
static void take_link(struct server_conditions *server, const struct host_fate *fate)
{
    struct link *link = &server->link;
    if (fate->link != NULL) {
        const uint64_t client_bps = link->rate_bps;
        *link = link_preset(fate->link);
        link->rate_bps = MIN_OF(link->rate_bps, client_bps);
    }
    if (fate->rtt_ms > 0)
        link->rtt_ms = fate->rtt_ms;
    link->jitter_ms = fmin(link->jitter_ms, link->rtt_ms / 2);
    link->queue_bytes = link_usual_queue_bytes(link);
    server->has_own_link = true;
}

static void take_fate(struct server_conditions *server, const struct timeline_settings *timeline,
                      const struct host_fate *fate)
{
    const struct cell *cell = timeline->cell;
    /* Real sockets have one link for all hosts. */
    if ((fate->link != NULL || fate->rtt_ms > 0) && !cell_names_link(cell) &&
        !cell_uses_sockets(cell))
        take_link(server, fate);
    if (fate->rate_bps > 0 && !cell->has.server_rate_bps)
        server->rate_bps = (double)fate->rate_bps;
    if (fate->rsync_slots > 0 && !cell->has.rsync_slots)
        server->rsync_slots = fate->rsync_slots;
    server->is_dead = fate->death != DEATH_NONE;
    const struct event_at death = {.kind = fate->death == DEATH_HANGS ? EVENT_HANG : EVENT_OUTAGE,
                                   .span_s = timeline->duration_s};
    if (server->is_dead)
        ARRAY_PUSH(&server->events, death);
    for (size_t i = 0; i < fate->outages.count; i++)
        ARRAY_PUSH(&server->events, fate->outages.items[i]);
}

struct conditions conditions_of(const struct timeline_settings *timeline,
                                const struct locations *hosts)
{
    const struct cell *cell = timeline->cell;
    struct conditions conditions = {0};
    struct server_conditions usual = {
        .rate_bps = cell->has.server_rate_bps ? (double)cell->server_rate_bps : INFINITY,
        .rsync_slots = cell->has.rsync_slots ? (double)cell->rsync_slots : INFINITY};
    cell_link(cell, &usual.link);
    for (size_t i = 0; i <= hosts->count; i++) {
        const bool is_relay = i == hosts->count;
        const struct host_setup *setup =
            is_relay ? NULL : shape_host_setup(cell->shape, hosts->items[i].name);
        struct server_conditions server = usual;
        if (setup != NULL)
            take_fate(&server, timeline, &setup->fate);
        for (size_t j = 0; j < timeline->events.count; j++) {
            const struct event_at *event = &timeline->events.items[j];
            if ((event->kind == EVENT_RELAY_OUTAGE) == is_relay && event_strikes(event, i))
                ARRAY_PUSH(&server.events, *event);
        }
        ARRAY_PUSH(&conditions, server);
    }
    return conditions;
}

void conditions_free(struct conditions *conditions)
{
    for (size_t i = 0; i < conditions->count; i++)
        ARRAY_FREE(&conditions->items[i].events);
    ARRAY_FREE(conditions);
}

const struct event_at *conditions_event(const struct server_conditions *server, unsigned kinds,
                                        int64_t time_s)
{
    if (server->is_dead)
        return server->events.items;
    const struct event_at *found = NULL;
    for (size_t i = 0; i < server->events.count; i++) {
        const struct event_at *event = &server->events.items[i];
        if ((kinds & EVENTS_OF(event->kind)) != 0 && time_s >= event->start_s &&
            time_s < event->start_s + event->span_s && (found == NULL || found->kind == EVENT_HANG))
            found = event;
    }
    return found;
}

enum cause conditions_outage(const struct server_conditions *server, enum protocol_family family,
                             unsigned kinds, int64_t time_s)
{
    static const enum event_kind own_kinds[PROTOCOL_FAMILY_COUNT] = {
        [FAMILY_RSYNC] = EVENT_RSYNC_OUTAGE,
        [FAMILY_RRDP] = EVENT_RRDP_OUTAGE,
        [FAMILY_ERIK] = EVENT_RELAY_OUTAGE};
    static const enum cause causes[EVENT_KIND_COUNT] = {[EVENT_OUTAGE] = CAUSE_OUTAGE,
                                                        [EVENT_RRDP_OUTAGE] = CAUSE_RRDP_OUTAGE,
                                                        [EVENT_RSYNC_OUTAGE] = CAUSE_RSYNC_OUTAGE,
                                                        [EVENT_RELAY_OUTAGE] = CAUSE_RELAY_OUTAGE,
                                                        [EVENT_HANG] = CAUSE_HANG};
    const struct event_at *event = conditions_event(
        server, kinds & (EVENTS_OF_WHOLE_HOST | EVENTS_OF(own_kinds[family])), time_s);
    return event != NULL ? causes[event->kind] : CAUSE_NONE;
}

int64_t conditions_out_for_s(const struct server_conditions *server, unsigned kinds, int64_t time_s)
{
    int64_t since_s = time_s;
    while (since_s > 0) {
        const struct event_at *event = conditions_event(server, kinds, since_s - 1);
        if (event == NULL)
            break;
        since_s = event->start_s;
    }
    return time_s - since_s;
}

double cell_fewest_slots(const struct cell *cell)
{
    if (cell->has.rsync_slots)
        return (double)cell->rsync_slots;
    double fewest = INFINITY;
    for (size_t i = 0; cell->shape != NULL && i < cell->shape->host_count; i++) {
        const struct host_setup *setup = shape_host_setup(
            cell->shape, cell->has.only_host ? cell->only_host : cell->shape->hosts[i]->host);
        if (setup != NULL && setup->fate.rsync_slots > 0)
            fewest = fmin(fewest, setup->fate.rsync_slots);
    }
    return fewest;
}

static bool any_host(const struct cell *cell, bool (*has)(const struct host_fate *fate))
{
    for (size_t i = 0; cell->shape != NULL && i < cell->shape->host_count; i++) {
        const struct host_setup *setup = shape_host_setup(cell->shape, cell->shape->hosts[i]->host);
        if (setup != NULL && has(&setup->fate))
            return true;
    }
    return false;
}

static bool has_rate(const struct host_fate *fate)
{
    return fate->rate_bps > 0;
}

static bool has_limits(const struct host_fate *fate)
{
    return has_rate(fate) || fate->rsync_slots > 0 || fate->death != DEATH_NONE;
}

static bool has_outages(const struct host_fate *fate)
{
    return fate->outages.count > 0;
}

bool cell_shape_has_rates(const struct cell *cell)
{
    return any_host(cell, has_rate);
}

bool cell_shape_has_limits(const struct cell *cell)
{
    return any_host(cell, has_limits);
}

bool cell_shape_has_outages(const struct cell *cell)
{
    return any_host(cell, has_outages);
}
