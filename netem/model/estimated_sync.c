#include "netem/model/estimated_sync.h"

#include "base/encoding.h"
#include "base/rng.h"
#include "base/text.h"
#include "base/utc.h"
#include "netem/model/http_cost.h"
#include "netem/model/reception.h"

enum { FIRST_METERED = 64, METERED_EVERY = 32 };

/* Hashes and entity tags are random to HPACK, so any will do. */
static bool meter_request(const struct estimate *estimate, int64_t now_s, struct http_meter *meter,
                          const struct estimated_request *get, struct exchange *exchange,
                          struct error *err)
{
    const struct request_list *requests = estimate->requests;
    const struct transfer_options *options = &estimate->trace->options;
    struct resource resource = {.size = get->plain_bytes,
                                .media_type = get->media_type,
                                .is_immutable = get->is_immutable,
                                .modified_s = get->modified_s};
    struct rng rng = rng_for((uint64_t)now_s, "stand-in", (uint64_t)(get - requests->items), 0);
    rng_fill(&rng, resource.id.bytes, DIGEST_BYTES);
    const enum coding coding =
        options->compression == COMPRESSION_STANDARD ? CODING_GZIP : CODING_ZSTD;
    const bool is_streamed =
        options->compression != COMPRESSION_NONE && get->plain_bytes > SMALL_BODY_BYTES;
    const struct encoded_body body = {
        .stream = NULL,
        .coding = is_streamed || get->sent_bytes < get->plain_bytes ? coding : CODING_IDENTITY,
        .has_length = !is_streamed,
        .length = get->sent_bytes};
    struct response response;
    site_describe(now_s, get->status, &resource, &body, &response);

    struct buf url = {0};
    struct validators held;
    buf_add_text(&url, get->url);
    if (get->is_by_hash)
        base64url_encode(&url, digest_span(&resource.id));
    text_copy(held.etag, sizeof held.etag, span_of_text(response_header(&response, "etag")));
    text_copy(held.last_modified, sizeof held.last_modified,
              span_of_text(utc_http(get->modified_s).text));
    const struct request request = {.url = buf_text(&url),
                                    .conditions = get->is_conditional ? &held : NULL};
    const struct site_request headers = http_request_headers(&request, options);
    const bool ok =
        buf_check(&url, err) && http_meter_exchange(meter, request.url, &headers, &response,
                                                    get->sent_bytes, exchange, err);
    buf_free(&url);
    return ok;
}

/* Numbers the requests wave by wave, as they would be sent, and gives the widest wave. */
static bool find_order(const struct request_list *requests, uint32_t *ids, uint32_t *order,
                       uint32_t *widest)
{
    const struct estimated_request *gets = requests->items;
    const uint32_t count = (uint32_t)requests->count;
    uint32_t deepest = 0;
    for (uint32_t i = 0; i < count; i++)
        deepest = MAX_OF(deepest, gets[i].depth);
    uint32_t *starts = calloc((size_t)deepest + 2, sizeof *starts);
    if (starts == NULL)
        return false;
    for (uint32_t i = 0; i < count; i++)
        starts[gets[i].depth + 1]++;
    for (uint32_t depth = 0; depth <= deepest; depth++) {
        *widest = MAX_OF(*widest, starts[depth + 1]);
        starts[depth + 1] += starts[depth];
    }
    for (uint32_t i = 0; i < count; i++) {
        ids[i] = ++starts[gets[i].depth];
        order[ids[i] - 1] = i;
    }
    free(starts);
    return true;
}

static bool cost_requests(const struct estimate *estimate, int64_t now_s, struct error *err)
{
    const struct request_list *requests = estimate->requests;
    struct ledger *ledger = requests->ledger;
    struct trace *trace = estimate->trace;
    const struct transfer_options *options = &trace->options;
    const size_t count = requests->count;
    struct http_meter *meter = http_meter_new(options, requests->ledger);
    uint32_t *ids = calloc(2 * count + 1, sizeof *ids);
    uint32_t widest = 0;
    bool ok = (meter != NULL && ids != NULL && ARRAY_RESERVE(&trace->exchanges, count) &&
               find_order(requests, ids, ids + count, &widest)) ||
              fail_memory(err);
    const size_t connections =
        options->version == HTTP_2 ? 1 : MIN_OF(widest, options->concurrency);
    trace->origin_count = 1;
    for (size_t i = 0, by_hash = 0; ok && i < count; i++) {
        const struct estimated_request *get = &requests->items[ids[count + i]];
        struct exchange *exchange = &trace->exchanges.items[trace->exchanges.count++];
        *exchange = (struct exchange){.cause_id = get->cause > 0 ? ids[get->cause - 1] : 0};
        ledger->requests++;
        ledger->not_found += get->status == 404;
        ledger->round_trips =
            MAX_OF(ledger->round_trips, (uint64_t)HANDSHAKE_ROUND_TRIPS + get->depth + 1);
        if (options->closes_connections || i < connections)
            http_meter_connect(meter);
        by_hash = get->is_by_hash && get->status == 200 ? by_hash + 1 : 0;
        if (by_hash > FIRST_METERED && by_hash % METERED_EVERY != 0)
            http_meter_repeat(meter, get->sent_bytes, exchange);
        else
            ok = meter_request(estimate, now_s, meter, get, exchange, err);
    }
    free(ids);
    http_meter_free(meter);
    return ok;
}

bool estimate_sync(struct estimator *estimator, const struct estimate_request *request,
                   struct trace *trace, struct sync_result *result, struct error *err)
{
    struct request_list requests = {.ledger = &result->ledger};
    const struct estimate estimate = {.first_source = request->first_source,
                                      .source_count = request->source_count,
                                      .from = request->from,
                                      .rules = request->rules,
                                      .result = result,
                                      .trace = trace,
                                      .requests = &requests};
    const bool ok = estimator->ops->sync(estimator, &estimate, err) &&
                    (requests.count == 0 || cost_requests(&estimate, request->now_s, err));
    request_list_free(&requests);
    return ok;
}
