#include "sim/actors/cdn.h"

#include <math.h>

#include "base/clock.h"
#include "base/rng.h"

struct cdn cdn_of(const struct cdn_profile *profile)
{
    return (struct cdn){
        .profile = *profile,
        .cache = {.edges = profile->edges, .max_object_bytes = profile->max_object_bytes}};
}

void cdn_free(struct cdn *cdn)
{
    edge_cache_free(&cdn->cache);
    ARRAY_FREE(&cdn->seen_depths);
    ARRAY_FREE(&cdn->waits);
}

void cdn_find_edges(const struct cdn *cdn, const struct cdn_clients *clients,
                    struct edge_visit *visit)
{
    const uint64_t size = MAX_OF(clients->class_size, 1U);
    const uint64_t count = MIN_OF((uint64_t)fmax(round(clients->count), 1), size);
    /* A part of a class is other members each time, as those that start cold are. */
    struct rng shift = rng_for(clients->class_id, "members", (uint64_t)clients->poll_ns, 0);
    const uint64_t first = count < size ? rng_below(&shift, size) : 0;
    visit->edges = (struct edge_set){0};
    for (uint64_t i = 0, found = 0; i < count && found < cdn->profile.edges; i++) {
        struct rng rng = rng_for(clients->class_id, "edge", (first + i) % size, 0);
        const uint32_t edge = (uint32_t)rng_below(&rng, cdn->profile.edges);
        found += edge_set_add(&visit->edges, edge);
        visit->own_edge = i == 0 ? edge : visit->own_edge;
    }
}

void cdn_check_sizes(struct cdn *cdn, const struct sync *sync)
{
    const struct largest_response *largest = &sync->trace.largest;
    if (largest->bytes > cdn->oversized.bytes &&
        edge_cache_is_too_large(&cdn->cache, &(struct cache_note){.body_bytes = largest->bytes}))
        cdn->oversized = *largest;
}

/*
 * A sync's trace is replayed until its source changes, and that of a large cold start for longer
 * still. So what a source's changes replace is told apart by the source's version, not by its tag.
 */
static struct cache_note current_note(const struct published *published, const struct sync *sync,
                                      size_t index, bool is_entry)
{
    struct cache_note note = sync->trace.cache_notes.items[index];
    /* In a mix, a nonstandard variant's files would have URLs of their own. */
    if (published->setup.protocol->is_nonstandard)
        note.variant = ~note.variant;
    const struct sync_source *source = &sync->scopes[sync->trace.exchanges.items[index].scope].from;
    if (is_entry || (source->cache == NULL && note.max_age_s <= SITE_MUTABLE_MAX_AGE_S))
        note.version = published->sources[source->index].version;
    return note;
}

struct cdn_passage cdn_serve(struct cdn *cdn, const struct edge_visit *visit,
                             const struct published *published, const struct sync *sync)
{
    const struct trace *trace = &sync->trace;
    struct cdn_load *load = &cdn->load;
    ARRAY_RESERVE(&cdn->seen_depths, sync->scope_count);
    ARRAY_RESERVE(&cdn->waits, trace->exchanges.count + 1);
    uint32_t *depths = cdn->seen_depths.items;
    uint32_t *waits = cdn->waits.items;
    for (size_t i = 0; i < sync->scope_count; i++)
        depths[i] = UINT32_MAX;
    uint32_t longest_chain = waits[0] = 0;
    double misses = 0;
    double missed_bytes = 0;
    for (size_t i = 0; i < trace->exchanges.count; i++) {
        const struct exchange *exchange = &trace->exchanges.items[i];
        /* A scope starts with its notification or index. */
        const bool is_entry = depths[exchange->scope] == UINT32_MAX;
        const struct cache_note note = current_note(published, sync, i, is_entry);
        const struct edge_answer answer = edge_cache_request(&cdn->cache, visit, &note);
        load->missed_requests += fmin(answer.origin_requests, visit->clients);
        load->origin_requests += answer.origin_requests;
        load->origin_bytes += answer.origin_bytes;
        missed_bytes += answer.origin_bytes;
        misses += answer.asked_origin;
        waits[i + 1] = waits[exchange->prerequisite_id] + answer.asked_origin;
        longest_chain = MAX_OF(longest_chain, waits[i + 1]);
        if (is_entry) {
            depths[exchange->scope] = answer.depth;
            load->delay_s +=
                visit->clients * (double)(visit->now_ns - answer.fetched_ns) / NS_PER_S;
        }
    }
    /* Misses wait side by side, as far as the client has requests in flight. */
    const double wait_s = fmax(longest_chain, misses / trace->options.concurrency) *
                          cdn->profile.origin_rtt_ms / 1000;
    load->requests += visit->clients * (double)trace->exchanges.count;
    load->scopes += visit->clients * (double)sync->scope_count;
    load->delay_s += visit->clients * (double)sync->scope_count * wait_s;
    return (struct cdn_passage){
        .wait_ns = llround(wait_s * NS_PER_S), .missed_bytes = missed_bytes, .seen_depths = depths};
}

void cdn_bypass(struct cdn *cdn, const struct ledger *ledger, double clients)
{
    cdn->load.origin_requests += clients * (double)ledger->requests;
    cdn->load.origin_bytes += clients * (double)traffic_wire_bytes(&ledger->down);
}
