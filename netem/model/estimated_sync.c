#include "netem/model/estimated_sync.h"

#include "base/rng.h"
#include "base/text.h"
#include "corpus/history/discovery.h"
#include "netem/model/edge_cache.h"
#include "netem/model/simulate.h"

/* Fetches by hash have headers of nearly one length, so of many only some are encoded. */
enum { FIRST_METERED = 64, METERED_EVERY = 32 };

struct costing {
    struct trace *trace;
    struct cache_note note; /* of the last exchange whose headers were made */
    int64_t now_s;
    uint64_t fetches_by_hash;
    bool follows_fetch_by_hash;
};

static struct encoded_body body_of(const struct estimated_response *estimated,
                                   const struct transfer_options *options)
{
    const uint64_t size = estimated->resource.size;
    const enum compression compression =
        transfer_may_compress(options, size) ? options->compression : COMPRESSION_NONE;
    const bool is_streamed = compression != COMPRESSION_NONE && size > SMALL_BODY_BYTES;
    const bool is_coded =
        compression != COMPRESSION_NONE && (is_streamed || estimated->sent_bytes < size);
    enum coding coding = compression == COMPRESSION_STANDARD ? CODING_GZIP : CODING_ZSTD;
    if (estimated->is_against_dictionary)
        coding = CODING_DCZ;
    return (struct encoded_body){.coding = is_coded ? coding : CODING_IDENTITY,
                                 .has_length = !is_streamed,
                                 .length = is_coded ? estimated->sent_bytes : size};
}

/* The response's own ETag and date stand in for those that the client holds. */
static bool meter_headers(struct costing *costing, struct http_meter *meter,
                          const struct request *asked, const struct estimated_response *estimated,
                          struct exchange *exchange, struct error *err)
{
    const struct transfer_options *options = &costing->trace->options;
    const struct encoded_body body = body_of(estimated, options);
    struct response response;
    struct http_conditions held;
    site_describe(costing->now_s, estimated->status == 404 ? 304 : estimated->status,
                  &estimated->resource, &body, &response);
    response_conditions(&response, &held);
    if (estimated->status == 404)
        site_describe(costing->now_s, 404, &estimated->resource, &body, &response);
    const struct request request = {.url = estimated->url,
                                    .conditions = asked->conditions != NULL ? &held : NULL,
                                    .dictionary = asked->dictionary};
    const struct site_request headers = http_request_headers(&request, options);
    if (options->passes_cdn)
        costing->note = cache_note_of(request.url, &headers, &response);
    return http_meter_exchange(meter, request.url, &headers, &response, estimated->sent_bytes,
                               exchange, err);
}

/* Fetches by hash differ only in their URL and size, as far as a cache can tell. */
static void note_for_caches(const struct costing *costing, const struct reception *reception,
                            const struct estimated_response *response,
                            const struct http_meter *meter)
{
    struct cache_note note = costing->note;
    note.url_hash = rng_entity(span_of_text(response->url));
    note.version = reception->request->hash != NULL ? 0 : note.version;
    note.head_bytes = http_meter_head_bytes(meter);
    note.body_bytes = response->sent_bytes;
    /* A client may stop before a body's end. */
    trace_note(costing->trace, reception->request->id, response->url, note,
               transfer_may_compress(&costing->trace->options, response->resource.size)
                   ? response->resource.size
                   : response->sent_bytes);
}

static bool answer(void *context, struct reception *reception, struct http_meter *meter,
                   struct exchange *exchange, struct error *err)
{
    struct costing *costing = context;
    struct estimated_client *client = (struct estimated_client *)reception->sync;
    struct estimated_response response = {0};
    if (!client->respond(client, reception->request, &response, err))
        return false;
    if (response.status == 404)
        response.resource.size = response.sent_bytes = strlen(SITE_NOT_FOUND_PAGE);
    const struct transfer_options *options = &costing->trace->options;
    if (options->compression != COMPRESSION_DICTIONARY)
        response.resource.dictionary_match = NULL;
    reception->status = response.status;
    reception->sent_bytes = response.sent_bytes;
    reception->decoded_bytes = response.resource.size;
    if (costing->trace->lists_objects)
        costing->trace->objects.items[reception->request->id - 1] = response.object;

    const bool is_by_hash = reception->request->hash != NULL && response.status == 200;
    /* A cache tells requests apart by their dictionaries. */
    const bool has_own_variant = options->passes_cdn && response.resource.dictionary_match != NULL;
    const bool repeats =
        is_by_hash && !has_own_variant && ++costing->fetches_by_hash > FIRST_METERED &&
        costing->fetches_by_hash % METERED_EVERY != 0 && costing->follows_fetch_by_hash;
    costing->follows_fetch_by_hash = is_by_hash;
    if (repeats)
        http_meter_repeat(meter, response.sent_bytes, exchange);
    else if (!meter_headers(costing, meter, reception->request, &response, exchange, err))
        return false;
    if (options->passes_cdn)
        note_for_caches(costing, reception, &response, meter);
    return true;
}

static void finish_client(struct http_sync *sync, struct sync_result *result)
{
    struct error reason;
    result->detours.refused_object |= sync->refused_object;
    if (sync->snapshot_cause != CAUSE_NONE) {
        result->detours.snapshot_fallbacks++;
        result->detours.snapshot_cause = sync->snapshot_cause;
    }
    if (!http_sync_finish(sync, NULL, &reason) && !result->outcome.failed)
        result->outcome = (struct sync_outcome){.failed = true, .gave_up = true, .reason = reason};
}

static bool estimate_over_http(const struct estimate *estimate,
                               const struct estimate_request *request, struct error *err)
{
    const struct estimator *estimator = estimate->estimator;
    SCOPED_MEMORY ARRAY(struct http_sync *) syncs = {0};
    SCOPED_MEMORY struct http_sync **by_source = xcalloc(request->source_count, sizeof *by_source);
    for (size_t i = 0; i < request->source_count; i++) {
        if (request->from[i].is_left_out)
            continue;
        struct estimated_client *client =
            estimator->ops->client_new(estimate, request->first_source + i, &request->from[i]);
        by_source[i] = &client->sync;
        ARRAY_PUSH(&syncs, &client->sync);
    }
    for (size_t i = 0; i < request->source_count; i++) {
        const uint32_t parent = estimator->setup.parents[request->first_source + i];
        if (by_source[i] != NULL && parent != NO_LOCATION && parent >= request->first_source &&
            parent - request->first_source < request->source_count)
            by_source[i]->after = by_source[parent - request->first_source];
    }
    struct costing costing = {.trace = estimate->trace, .now_s = request->now_s};
    const bool ok =
        simulate_responses((struct responder){.answer = answer, .context = &costing},
                           (struct sync_set){.items = syncs.items, .count = syncs.count},
                           &estimate->result->ledger, estimate->trace, err);
    for (size_t i = 0; i < syncs.count; i++)
        finish_client(syncs.items[i], estimate->result);
    return ok;
}

bool estimate_sync(struct estimator *estimator, const struct estimate_request *request,
                   struct trace *trace, struct sync_result *result, struct error *err)
{
    const struct journals *journals = estimator->setup.journals;
    bool is_cold = estimator->ops->is_slow_when_cold && estimator->setup.is_timeline;
    for (size_t i = 0; i < request->source_count; i++)
        is_cold &= request->from[i].is_empty && request->from[i].kept.count == 0;
    struct cold_sync cold = {.first_source = request->first_source,
                             .source_count = request->source_count,
                             .rules = *request->rules,
                             .trace = *trace};
    const struct cold_sync *known =
        is_cold ? cold_syncs_find(&estimator->cold_syncs, journals, &cold) : NULL;
    if (known != NULL) {
        *result = known->result;
        trace_copy(trace, &known->trace);
        return true;
    }
    for (size_t i = 0; i < request->source_count; i++) {
        if (!request->from[i].is_left_out)
            inventory_merge(&result->contents.published,
                            &journals->items[request->first_source + i].inventory);
    }
    const struct estimate estimate = {
        .estimator = estimator, .rules = request->rules, .trace = trace, .result = result};
    const bool ok = estimator->ops->sync != NULL
                        ? estimator->ops->sync(&estimate, request->first_source, request->from, err)
                        : estimate_over_http(&estimate, request, err);
    if (!ok)
        return false;
    cold.trace = *trace;
    cold.result = *result;
    if (is_cold)
        cold_syncs_keep(&estimator->cold_syncs, journals, &cold);
    return true;
}
