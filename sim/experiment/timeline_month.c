/* Whether a timeline tells what a month costs, and what in it recurs. */
#include "sim/experiment/timeline_run.h"

/* A share of polls below this is noise. */
#define FEW_POLLS 0.01

/* A dead host's first event is how it always is. */
static size_t count_lasting_events(const struct server_conditions *server)
{
    return server->is_dead ? 1 : 0;
}

void timeline_forget_events(struct timeline_run *run)
{
    run->settings.events.count = 0;
    for (size_t i = 0; i < run->conditions.count; i++)
        run->conditions.items[i].events.count = count_lasting_events(&run->conditions.items[i]);
}

/* It is -1 if none begins within the timeline. */
static int64_t last_event_end_s(const struct timeline_run *run)
{
    int64_t end_s = -1;
    for (size_t i = 0; i < run->conditions.count; i++) {
        const struct server_conditions *server = &run->conditions.items[i];
        for (size_t j = count_lasting_events(server); j < server->events.count; j++) {
            const struct event_at *event = &server->events.items[j];
            if (event->start_s <= run->settings.duration_s)
                end_s = MAX_OF(end_s, event->start_s + event->span_s);
        }
    }
    return end_s;
}

/* The longest that a client may take to learn that an event is over. */
static int64_t longest_wait_s(const struct timeline_run *run)
{
    int64_t wait_s = 0;
    for (size_t i = 0; i < run->parts.count; i++) {
        const struct protocol_run *protocol = &run->protocols[i];
        for (size_t j = 0; j < protocol->actors.clients.count; j++) {
            const struct client_kind *client = &protocol->actors.clients.items[j];
            wait_s = MAX_OF(wait_s, client_settings(client, protocol->cell->protocol)->poll_s);
            wait_s = MAX_OF(wait_s, client->profile.most_poll_s);
            wait_s = MAX_OF(wait_s, client->profile.most_backoff_s);
        }
    }
    return wait_s + run->timeline->cell->relay_lag_s;
}

/*
 * A client that cannot take a snapshot stays on RRDP only until it next needs one. So their number
 * there falls for as long as anything sends them to a snapshot. Even if all leave at once, their
 * first polls cost what no later one does.
 */
static bool is_leaving(const struct protocol_run *protocol, const struct client_kind *client)
{
    const struct timeline_run *run = protocol->run;
    const struct totals *own = &protocol->kinds[client->index].totals;
    const struct totals *polled = run->kind_count > 1 ? own : &run->totals;
    const uint64_t cap_bytes = client->profile.rules.most_file_bytes;
    const uint64_t snapshot_bytes =
        publication_schedule_storage(protocol->schedule).largest_snapshot_bytes;
    const bool is_over_cap = cap_bytes > 0 && snapshot_bytes > cap_bytes;
    if (!protocol->cell->protocol->has_sessions || !(is_over_cap || own->is_trial_barred))
        return false;
    return polled->barred_polls > 0 || client->profile.snapshot_within_s > 0 ||
           protocol->cell->cold_starts > 0;
}

static bool are_any_leaving(const struct timeline_run *run)
{
    for (size_t i = 0; i < run->parts.count; i++) {
        const struct clients *clients = &run->protocols[i].actors.clients;
        for (size_t j = 0; j < clients->count; j++) {
            if (is_leaving(&run->protocols[i], &clients->items[j]))
                return true;
        }
    }
    return false;
}

/* A real history's reset cannot be taken out of it, to see what recurs. */
static bool has_real_reset(const struct timeline_run *run)
{
    const struct published *published = publishers_usual(run->protocols->actors.publishers);
    bool has_sessions = false;
    for (size_t i = 0; i < run->parts.count; i++)
        has_sessions |= run->protocols[i].cell->protocol->has_sessions;
    bool has_reset = published->step->session_changes != run->first_step->session_changes;
    for (const struct step *at = published->step; at->depth > run->first_step->depth;
         at = at->parent)
        has_reset |= at->delta != NULL && at->delta->starts_session;
    return has_sessions && has_reset;
}

/* Why the time after the timeline would be unlike its calm twin; NULL if it would not. */
static const char *lasting_change(const struct timeline_run *run)
{
    if (run->settings.duration_s >= BILLED_MONTH_S)
        return NULL;
    if (events_first(&run->settings.events, EVENT_MIGRATION) != NULL)
        return "a migration changes the traffic for good; --duration 30d simulates its month";
    if (are_any_leaving(run))
        return "clients are still leaving RRDP, as a snapshot is beyond their limits; "
               "--duration 30d simulates the month";
    if (cell_has_real_history(run->timeline->cell) && run->settings.duration_s < HOUR_S)
        return "less than an hour of a real history is replayed, whose publishers work in bursts";
    if (has_real_reset(run))
        return "the history has a reset of a session, whose cost cannot be told from what recurs";
    return NULL;
}

bool timeline_needs_calm_twin(const struct timeline_run *run)
{
    return last_event_end_s(run) >= 0 && run->settings.duration_s != BILLED_MONTH_S &&
           lasting_change(run) == NULL;
}

static bool served_alike(const struct servers *a, const struct servers *b)
{
    for (size_t i = 0; i < a->count; i++) {
        if (a->accounts[i].in_all.bytes != b->accounts[i].in_all.bytes ||
            a->accounts[i].in_all.requests != b->accounts[i].in_all.requests)
            return false;
    }
    return true;
}

static double final_troubled_share(const struct totals *totals)
{
    return totals->final_polls > 0 ? totals->final_troubled_polls / totals->final_polls : 0;
}

static bool served_nothing(const struct servers *servers)
{
    for (size_t i = 0; i < servers->count; i++) {
        if (servers->accounts[i].in_all.bytes > 0)
            return false;
    }
    return true;
}

static bool has_recovered(const struct timeline_run *run)
{
    return last_event_end_s(run) + longest_wait_s(run) <= run->settings.duration_s &&
           final_troubled_share(&run->totals) <=
               final_troubled_share(&run->calm->totals) + FEW_POLLS;
}

/* The mean of its kinds' coverages, by their bytes; 0 if one of them never polls. */
static double coverage_of(const struct timeline_run *run)
{
    double bytes = 0;
    double due_bytes = 0;
    for (size_t i = 0; i < run->parts.count; i++) {
        for (size_t j = 0; j < run->protocols[i].actors.clients.count; j++) {
            const struct profile_run *kind = &run->protocols[i].kinds[j];
            const struct totals *polled = run->kind_count > 1 ? &kind->totals : &run->totals;
            const double coverage = population_coverage(kind->population);
            if (coverage == 0)
                return 0;
            bytes += polled->sums.wire_bytes;
            due_bytes += polled->sums.wire_bytes / coverage;
        }
    }
    return bytes > 0 ? bytes / due_bytes : 1;
}

const char *timeline_bill_basis(const struct timeline_run *run, struct bill_basis *basis)
{
    *basis = (struct bill_basis){.timeline = run->servers,
                                 .calm = run->servers,
                                 .limits = run->conditions.items,
                                 .covered_s = (double)run->settings.duration_s,
                                 .has_cdn = run->cdn.profile.edges > 0};
    const double coverage = coverage_of(run->calm != NULL ? run->calm : run);
    if (coverage == 0)
        return "some clients never poll within the timeline; give a longer --duration";
    if (run->settings.duration_s < BILLED_MONTH_S)
        basis->covered_s *= coverage;
    /* Servers that are out from first to last are billed as dead ones are. */
    if (served_nothing(run->servers))
        return NULL;
    if (run->calm == NULL)
        return lasting_change(run);
    if (served_alike(run->servers, run->calm->servers))
        return NULL;
    if (run->settings.duration_s < BILLED_MONTH_S && !has_recovered(run))
        return "the timeline ends before clients have got over an event; give a longer --duration";
    basis->calm = run->calm->servers;
    return NULL;
}
