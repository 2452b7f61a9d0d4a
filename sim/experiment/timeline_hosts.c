/* What a timeline's servers held, published and sent: in all, and for each host and transport. */
#include "sim/experiment/timeline_run.h"

#include <math.h>

#include "sim/config/shape_file.h"
#include "sim/input/rpkiviews_stretch.h"
#include "sim/record/names.h"

/* The protocol of the mix that is of this family; or else the one that falls back on it. */
static const struct protocol_run *run_of_family(const struct timeline_run *run,
                                                enum protocol_family family)
{
    const struct protocol_run *found = run->protocols;
    for (size_t i = 0; i < run->parts.count; i++) {
        const struct protocol *protocol = run->protocols[i].cell->protocol;
        if (protocol->family == family)
            return &run->protocols[i];
        if (protocol->fallback != NULL)
            found = &run->protocols[i];
    }
    return found;
}

/* For `count` hosts from `first` on. */
static void record_published(const struct timeline_run *run, size_t first, size_t count,
                             struct record *record)
{
    const struct publication_counts counts =
        publication_schedule_counts(run->protocols->schedule, first, count);
    record->of[FIELD_PUBLISHED_OBJECTS] = value_integer(counts.objects);
    record->of[FIELD_PUBLISHED_MANIFESTS] = value_integer(counts.manifests);
    record->of[FIELD_PUBLISHED_DELTAS] = value_integer(counts.deltas);
    record->of[FIELD_PUBLISHED_DELTA_BYTES] = value_integer(counts.delta_bytes);
    if (run->timeline->cell->settings->states.archive.deltas > 0)
        record->of[FIELD_MISSING_DELTAS] = value_integer(counts.missing_deltas);
}

static void record_held(const struct timeline_run *run, enum protocol_family family, size_t first,
                        size_t count, struct record *row)
{
    const struct protocol_run *protocol = run_of_family(run, family);
    const struct published *published = publishers_usual(protocol->actors.publishers);
    struct inventory held = {0};
    for (size_t i = 0; i < published->source_count; i++) {
        const size_t host = published_host(published, i);
        if (host >= first && host < first + count)
            inventory_merge(&held, &published->journals.items[i].inventory);
    }
    row->of[FIELD_REPO_OBJECTS] = value_integer(held.objects);
    row->of[FIELD_REPO_BYTES] = value_integer(held.bytes);
    if (family != FAMILY_RSYNC)
        row->of[FIELD_SNAPSHOT_BYTES] = value_integer(
            publication_schedule_counts(protocol->schedule, first, count).largest_snapshot_bytes);
}

static struct value whole_connections(struct load peak)
{
    return value_integer((uint64_t)ceil(round_significant(peak.connections, 8)));
}

/* A part of a client that was refused must not read as none. */
static struct value whole_refusals(double refusals)
{
    return value_integer((uint64_t)ceil(round_significant(refusals, 12)));
}

/* Fills in all of a server's row but its bill. */
static void describe_server(const struct timeline_run *run, size_t server, enum transport transport,
                            struct record *row)
{
    static const char *const names[PROTOCOL_FAMILY_COUNT] = {
        [FAMILY_RSYNC] = "rsync", [FAMILY_RRDP] = "rrdp", [FAMILY_ERIK] = "erik"};
    const struct locations *hosts = &run->timeline->corpus->hosts;
    const struct server_account *account = &run->servers->accounts[server];
    enum protocol_family family = transport == TRANSPORT_HTTP ? FAMILY_RRDP : FAMILY_RSYNC;
    if (server == servers_relay(run->servers)) {
        family = FAMILY_ERIK;
        row->of[FIELD_HOST] = value_text(REPOSITORY_RELAY);
        record_held(run, family, 0, hosts->count, row);
        record_published(run, 0, hosts->count, row);
    } else {
        row->of[FIELD_HOST] = value_text(hosts->items[server].name);
        const struct host_setup *setup =
            shape_host_setup(run->protocols[0].cell->shape, hosts->items[server].name);
        row->of[FIELD_STANDS_FOR] = value_text(setup != NULL ? setup->cas.stands_for : NULL);
        record_held(run, family, server, 1, row);
        record_published(run, server, 1, row);
        poll_record_stand_ins(
            row, stand_in_count_of(run->timeline->corpus, hosts->items[server].prefix));
    }
    row->of[FIELD_TRANSPORT] = value_text(names[family]);
    row->of[FIELD_SERVER_PEAK_CONNECTIONS] =
        whole_connections(account->connections[transport].meter.peak);
    const struct server_conditions *conditions = &run->conditions.items[server];
    const bool has_edges = run->cdn.profile.edges > 0 && transport == TRANSPORT_HTTP;
    row->of[FIELD_ROUND_TRIP_MS] =
        value_real(has_edges ? run->link.rtt_ms : conditions->link.rtt_ms);
    row->of[FIELD_DEAD] = value_flag(conditions->is_dead);
    row->of[FIELD_SERVER_REFUSALS] = whole_refusals(account->refusals[transport]);
    if (transport == TRANSPORT_RSYNC)
        row->of[FIELD_SERVER_SLOT_REFUSALS] = whole_refusals(account->slot_refusals);
}

/* A server that answered nothing may still have turned clients away, or kept them waiting. */
static bool was_approached(const struct server_account *account, enum transport transport)
{
    return account->refusals[transport] > 0 ||
           account->connections[transport].meter.peak.connections > 0;
}

/* A NULL host is all of them. */
static void withhold_if_lacking(const struct stretch *stretch, const char *host,
                                struct record *record)
{
    if (stretch_lost_share(stretch, host) > 0)
        record->of[FIELD_NO_MONTH_REASON] = value_text(
            "the archive lacks deltas of the time replayed; --host skips a gap within one host's "
            "deltas, and --now and --duration can avoid any");
}

/* `before` and `after` are running totals, as for bill_record. */
static void add_row(const struct timeline_run *run, size_t server, enum transport transport,
                    struct billed_usage before, struct billed_usage after, struct billed_rates p95,
                    const struct stretch *stretch, struct timeline_result *result)
{
    if (after.timeline.bytes == before.timeline.bytes && after.month.bytes == before.month.bytes &&
        !was_approached(&run->servers->accounts[server], transport))
        return;
    struct record row = result->record;
    describe_server(run, server, transport, &row);
    const bool is_relay = server == servers_relay(run->servers);
    withhold_if_lacking(stretch, is_relay ? NULL : row.of[FIELD_HOST].text, &row);
    bill_record(&row, before, after, p95);
    child_rows_add(&result->children, TABLE_HOSTS, row.of);
}

/* Each count is null unless some host is so. */
static void record_fates(const struct timeline_run *run, struct record *record)
{
    const struct servers *servers = run->servers;
    uint64_t own_links = 0;
    uint64_t dead = 0;
    for (size_t i = 0; i < servers->count; i++) {
        const struct server_account *account = &servers->accounts[i];
        const double by_edges = run->cdn.profile.edges > 0 ? account->over_http.requests : 0;
        own_links += run->conditions.items[i].has_own_link && account->in_all.requests > by_edges;
        dead += run->conditions.items[i].is_dead;
    }
    if (own_links > 0)
        record->of[FIELD_OWN_LINK_HOSTS] = value_integer(own_links);
    if (dead > 0)
        record->of[FIELD_DEAD_HOSTS] = value_integer(dead);
}

void timeline_record_hosts(const struct timeline_run *run, struct timeline_result *result)
{
    const struct servers *servers = run->servers;
    struct record *record = &result->record;
    struct bill_basis basis;
    struct billed_usage sum = {0};
    const struct cell *cell = run->timeline->cell;
    SCOPED(stretch_free)
    struct stretch stretch = stretch_of(
        &cell->settings->states, cell->only_host, run->timeline->corpus->baseline->time_s,
        cell->duration_s > 0 ? cell->warm_up_s + cell->duration_s : 0);
    record->of[FIELD_NO_MONTH_REASON] = value_text(timeline_bill_basis(run, &basis));
    for (size_t i = 0; i < servers->count; i++) {
        const struct billed_usage with_http = bill_add_server(sum, &basis, i, true);
        const struct billed_usage with_all = bill_add_server(sum, &basis, i, false);
        const struct billed_rates p95 = bill_p95(&basis, i, 1);
        add_row(run, i, TRANSPORT_HTTP, sum, with_http, p95, &stretch, result);
        add_row(run, i, TRANSPORT_RSYNC, with_http, with_all, p95, &stretch, result);
        sum = with_all;
    }
    const struct load peak = servers_peak(servers);
    record->of[FIELD_SERVER_PEAK_BPS] = value_integer((uint64_t)llround(peak.bytes_per_s * 8));
    record->of[FIELD_SERVER_PEAK_REQUESTS] = value_real(round_significant(peak.requests_per_s, 4));
    record->of[FIELD_SERVER_PEAK_CONNECTIONS] = whole_connections(peak);
    record_fates(run, record);
    record_published(run, 0, run->timeline->corpus->hosts.count, record);
    withhold_if_lacking(&stretch, NULL, record);
    bill_record(record, (struct billed_usage){0}, sum, bill_p95(&basis, 0, servers->count));
}
