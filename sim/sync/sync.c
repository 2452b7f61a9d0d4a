#include "sim/sync/sync.h"

#include "base/clock.h"
#include "netem/model/http_cost.h"
#include "protocols/rsync/rsync.h"

struct sync *sync_new(const struct protocol *protocol, const struct sync_request *request)
{
    const struct protocol_settings *settings = client_settings(request->client, protocol);
    struct sync *sync = xcalloc(1, sizeof *sync + request->source_count * sizeof *sync->scopes);
    sync->references = 1;
    sync->rules = request->client->profile.rules;
    sync->rules.own_snapshot_cause = request->own_snapshot_cause;
    sync->rules.compression = settings->transfer.compression;
    sync->trace.options = settings->transfer;
    sync->trace.lists_objects = settings->timeout_s > 0 || settings->min_rate_bps > 0 ||
                                request->client->profile.fetch_deadline_s > 0;
    sync->scope_count = request->source_count;
    for (size_t i = 0; i < sync->scope_count; i++) {
        sync->scopes[i].from = request->sources[i];
        sync->scopes[i].after = cache_share(cache_share(request->sources[i].cache));
    }
    return sync;
}

static struct sync *new_unserved(const struct protocol *protocol,
                                 const struct sync_request *request)
{
    struct sync *sync = sync_new(protocol, request);
    sync->trace.lists_objects = false;
    for (size_t i = 0; i < sync->scope_count; i++)
        sync->scopes[i].ending = SYNC_GAVE_UP;
    return sync;
}

/* It ends after its round trips and a wait. */
static void end_unserved(struct sync *sync, const struct link *link, int64_t wait_s)
{
    const struct ledger *ledger = &sync->result.ledger;
    const double rtt_ms = link != NULL ? link->rtt_ms : 0;
    const struct pace_point end = {(int64_t)((double)ledger->round_trips * rtt_ms * NS_PER_MS) +
                                       wait_s * NS_PER_S,
                                   (double)traffic_wire_bytes(&ledger->down)};
    ARRAY_PUSH(&sync->pace.points, end);
}

struct sync *sync_new_refused(const struct published *published, const struct sync_request *request,
                              bool is_full)
{
    struct sync *sync = new_unserved(published->setup.protocol, request);
    struct ledger *ledger = &sync->result.ledger;
    /* An rsync daemon greets a client before it turns it away; a closed port only resets. */
    if (is_full)
        rsync_charge_refusal(&published->setup.corpus->modules.items[request->sources[0].index],
                             ledger);
    else
        ledger->round_trips = 1;
    end_unserved(sync, request->link, 0);
    return sync;
}

struct sync *sync_new_unanswered(const struct published *published,
                                 const struct sync_request *request, int64_t wait_s)
{
    struct sync *sync = new_unserved(published->setup.protocol, request);
    struct ledger *ledger = &sync->result.ledger;
    ledger->connections = ledger->round_trips = 1;
    end_unserved(sync, request->link, wait_s);
    return sync;
}

struct sync *sync_new_unmodified(const struct published *published,
                                 const struct sync_request *request, struct error *err)
{
    const struct protocol *protocol = published->setup.protocol;
    struct sync *sync = new_unserved(protocol, request);
    SCOPED(buf_free) struct buf url = {0};
    protocol->add_url(&url, published->setup.corpus,
                      published_location(published, request->sources[0].index));
    const struct lone_get get = {.url = buf_text(&url), .is_held = true, .connects = true};
    if (!http_charge_get(&get, &sync->trace.options, &sync->result.ledger, err)) {
        sync_release(sync);
        return NULL;
    }
    end_unserved(sync, request->link, 0);
    return sync;
}

struct sync *sync_share(struct sync *sync)
{
    sync->references++;
    return sync;
}

void sync_release(struct sync *sync)
{
    if (sync == NULL || --sync->references > 0)
        return;
    for (struct sync_scope *scope = sync->scopes; scope < sync->scopes + sync->scope_count;
         scope++) {
        cache_release(scope->from.cache);
        cache_release(scope->after);
        cache_release(scope->last_kept);
        ARRAY_FREE(&scope->last_arrived);
    }
    trace_free(&sync->trace);
    pace_free(&sync->pace);
    free(sync);
}

void measured_add(struct measured *total, const struct measured *next)
{
    struct measurement *sum = &total->median;
    const struct measurement *more = &next->median;
    if (more->time_ns == 0)
        return;
    total->shortest_ns += next->shortest_ns;
    total->longest_ns += next->longest_ns;
    total->mean_ns += next->mean_ns;
    total->variance_ns2 += next->variance_ns2;
    sum->time_ns += more->time_ns;
    sum->is_cpu_limited |= more->is_cpu_limited;
    sum->shaper = more->shaper;
    sum->least_rtt_us = MAX_OF(sum->least_rtt_us, more->least_rtt_us);
    sum->network.retransmissions += more->network.retransmissions;
    for (size_t i = 0; i < COUNT_OF(sum->network.packets); i++) {
        sum->network.packets[i] += more->network.packets[i];
        sum->network.ip_bytes[i] += more->network.ip_bytes[i];
    }
}

void sync_open_stores(const struct sync *sync, const struct published *published,
                      struct store_set *stores)
{
    const size_t first = sync->scopes[0].from.index;
    store_set_open_range(stores, published->setup.protocol, published->setup.corpus, first,
                         sync->scopes[sync->scope_count - 1].from.index + 1 - first);
    stores->rules = sync->rules;
    for (size_t i = 0; i < stores->count; i++)
        stores->endings[i] = SYNC_LEFT_OUT;
    for (const struct sync_scope *scope = sync->scopes; scope < sync->scopes + sync->scope_count;
         scope++) {
        stores->items[scope->from.index - first] = store_share(cache_store(scope->from.cache));
        stores->endings[scope->from.index - first] = SYNC_SUCCEEDED;
        stores->counts_obsolete |= published->setup.is_timeline && scope->from.cache != NULL;
    }
}

void sync_take_stores(struct sync *sync, const struct published *published,
                      const struct store_set *stores)
{
    for (struct sync_scope *scope = sync->scopes; scope < sync->scopes + sync->scope_count;
         scope++) {
        struct store *store = stores->items[scope->from.index - stores->first];
        scope->ending = stores->endings[scope->from.index - stores->first];
        if (scope->ending != SYNC_SUCCEEDED && store == cache_store(scope->from.cache))
            continue;
        cache_release(scope->after);
        scope->after = cache_new(store_share(store), published_position(published));
    }
}
