/* The record of a timeline that has run. */
#include "sim/experiment/timeline_run.h"

#include <math.h>

/* Erik's clients all use one relay, so each kind of server counts once. A variant has its own. */
static void record_storage(const struct timeline_run *run, struct record *record)
{
    uint64_t stored_bytes[PROTOCOL_FAMILY_COUNT] = {0};
    uint64_t variant_bytes = 0;
    uint64_t snapshot_bytes = 0;
    for (size_t i = 0; i < run->parts.count; i++) {
        const struct protocol_run *protocol = &run->protocols[i];
        const struct server_storage storage = publication_schedule_storage(protocol->schedule);
        uint64_t *stored = &stored_bytes[protocol->cell->protocol->family];
        stored_bytes[FAMILY_RSYNC] = MAX_OF(stored_bytes[FAMILY_RSYNC], storage.tree_bytes);
        if (protocol->cell->protocol->is_nonstandard)
            variant_bytes += storage.bytes;
        else
            *stored = MAX_OF(*stored, storage.bytes);
        snapshot_bytes = MAX_OF(snapshot_bytes, storage.largest_snapshot_bytes);
    }
    if (run->relay_cost->is_known)
        poll_record_relay(record, &run->relay_cost->ledger);
    record->of[FIELD_SERVER_STORAGE_BYTES] =
        value_integer(stored_bytes[FAMILY_RSYNC] + stored_bytes[FAMILY_RRDP] +
                      stored_bytes[FAMILY_ERIK] + variant_bytes);
    if (snapshot_bytes > 0)
        record->of[FIELD_LARGEST_SNAPSHOT_BYTES] = value_integer(snapshot_bytes);
}

static void record_repository(const struct timeline_run *run, struct record *record)
{
    const struct protocol_run *first = run->protocols;
    const uint64_t repo_bytes = publishers_usual(first->actors.publishers)->inventory.bytes;
    record->of[FIELD_CACHE_GROWTH_BYTES] =
        value_real((double)repo_bytes - (double)run->first_repo_bytes);
    record->of[FIELD_WARMED_UP_S] = value_integer((uint64_t)first->actors.workload.listed_s);
    record_storage(run, record);
}

/* Without a CDN, the servers are the origin. The record borrows `finding`. */
static void record_origin(const struct timeline_run *run, struct record *record,
                          struct error *finding)
{
    const struct cdn *cdn = &run->cdn;
    const struct cdn_load *load = &cdn->load;
    const bool has_cdn = cdn->profile.edges > 0;
    record->of[FIELD_ORIGIN_BYTES] = has_cdn ? value_integer((uint64_t)llround(load->origin_bytes))
                                             : record->of[FIELD_SERVER_EGRESS_BYTES];
    record->of[FIELD_ORIGIN_REQUESTS] =
        has_cdn ? value_integer((uint64_t)llround(load->origin_requests))
                : record->of[FIELD_SERVER_REQUESTS];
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

/* The record of the clients that `totals` is of, who are `share` of all. */
static void record_clients(const struct protocol_run *protocol, const struct client_kind *client,
                           const struct totals *totals, double share, const char *unsupported,
                           struct record *record, struct reasons *reasons)
{
    const struct timeline_run *run = protocol->run;
    *record = poll_record_start(protocol->cell, &protocol->actors.clients, &run->link);
    record->of[FIELD_DURATION_S] = value_integer((uint64_t)run->settings.duration_s);
    if (unsupported == NULL && totals->sums.polls == 0)
        unsupported = "no client polls within --duration";
    if (unsupported != NULL)
        poll_record_unsupported(record, unsupported);
    else
        totals_record(totals, (double)run->timeline->cell->clients * share, client,
                      &publishers_usual(protocol->actors.publishers)->inventory, record, reasons);
    poll_record_stand_ins(record, stand_in_count_of(run->timeline->corpus, NULL));
}

/* Adds each profile's row, and gives why any of them could not be emulated. */
static const char *record_profiles(struct protocol_run *protocol, struct child_rows *children)
{
    struct timeline_run *run = protocol->run;
    const uint64_t file_bytes =
        publication_schedule_storage(protocol->schedule).largest_rrdp_file_bytes;
    const char *unsupported = NULL;
    for (size_t i = 0; i < protocol->actors.clients.count; i++) {
        const struct client_kind *client = &protocol->actors.clients.items[i];
        struct profile_run *kind = &protocol->kinds[i];
        const char *lack = population_lacks_emulation(kind->population);
        struct record own;
        struct reasons reasons;
        unsupported = lack != NULL ? lack : unsupported;
        verdict_add_rrdp_file(&run->totals.verdict, client, file_bytes);
        verdict_add_rrdp_file(&kind->totals.verdict, client, file_bytes);
        if (run->kind_count == 1)
            continue;
        record_clients(protocol, client, &kind->totals, client->share, lack, &own, &reasons);
        own.of[FIELD_CLIENT] = value_text(client->name);
        own.of[FIELD_HYPOTHETICAL] = value_flag(poll_is_hypothetical(protocol->cell, client));
        child_rows_add(children, TABLE_PROFILES, own.of);
    }
    return unsupported;
}

/* A mix has the caveats of all of its protocols. */
static void record_mix(const struct timeline_run *run, struct record *record)
{
    record->of[FIELD_PROTOCOL] = value_text(PROTOCOL_MIXED);
    for (size_t i = 0; i < run->parts.count; i++) {
        const struct protocol_run *protocol = &run->protocols[i];
        const struct record own =
            poll_record_start(protocol->cell, &protocol->actors.clients, &run->link);
        record->of[FIELD_HYPOTHETICAL].flag |= own.of[FIELD_HYPOTHETICAL].flag;
        record->of[FIELD_NONSTANDARD].flag |= own.of[FIELD_NONSTANDARD].flag;
        if (value_is(record->of[FIELD_PAYLOAD_BASIS], "counted"))
            record->of[FIELD_PAYLOAD_BASIS] = own.of[FIELD_PAYLOAD_BASIS];
    }
}

void timeline_record(struct timeline_run *run, struct timeline_result *result)
{
    struct record *record = &result->record;
    /* The record names the fallback of this one. */
    const struct protocol_run *leading = run->protocols;
    const char *unsupported = NULL;
    for (size_t i = 0; i < run->parts.count; i++) {
        const char *lack = record_profiles(&run->protocols[i], &result->children);
        unsupported = lack != NULL ? lack : unsupported;
        if (run->protocols[i].cell->protocol->fallback != NULL)
            leading = &run->protocols[i];
    }
    record_clients(leading, leading->actors.clients.items, &run->totals, 1, unsupported, record,
                   &result->reasons);
    if (run->timeline->cell->has.protocol_mix)
        record_mix(run, record);
    if (record->of[FIELD_POLLS].kind == VALUE_NULL) {
        child_rows_free(&result->children);
        return;
    }
    record_repository(run, record);
    timeline_record_hosts(run, result);
    timeline_record_logged(run, record);
    poll_log_record(&run->polls, &result->children);
    if (record->of[FIELD_CDN].kind != VALUE_NULL)
        record_origin(run, record, &result->cdn_finding);
    series_log_write(&run->series, &run->servers->load, &result->series);
    record->series = buf_span(&result->series);
}

static struct poll_result sum_polls(const struct timeline_run *run)
{
    const struct totals *totals = &run->totals;
    return (struct poll_result){
        .ledger = ledger_sum_scaled(&totals->ledger, 1),
        .anchors = ledger_sum_scaled(&totals->anchors, 1),
        .contents.published = publishers_usual(run->script.publishers)->inventory,
        .contents.needed = {.objects = (uint64_t)totals->needed_objects,
                            .bytes = (uint64_t)totals->needed_bytes,
                            .signatures = (uint64_t)totals->signatures},
        .floor_bytes = (uint64_t)totals->floor_bytes,
        .detours.snapshot_fallbacks = (uint64_t)totals->sums.snapshot_fallbacks,
        .transfer_ms = totals->transfer_ms / fmax(totals->sums.polls, 1)};
}

bool timeline_measure(const struct timeline_run *run, const struct timeline_run *ideal,
                      struct timeline_result *result, struct error *err)
{
    const struct cell *cell = run->timeline->cell;
    const struct clients *clients = &run->protocols->actors.clients;
    const struct poll_result sums[] = {sum_polls(ideal), sum_polls(run)};
    const struct measure_setup setup = {.cell = cell,
                                        .script = &run->script,
                                        .client = clients->items,
                                        .link = cell_names_link(cell) ? &run->link : NULL,
                                        .ideal = &sums[0],
                                        .model = &sums[1]};
    result->record = poll_record_start(cell, clients, setup.link);
    result->record.of[FIELD_DURATION_S] = value_integer((uint64_t)run->settings.duration_s);
    if (run->totals.sums.polls > 0)
        return measure_cell(&setup, &result->record, &result->measured, err);
    poll_record_unsupported(&result->record, "no client polls within --duration");
    return true;
}
