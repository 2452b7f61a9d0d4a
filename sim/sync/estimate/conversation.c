#include "sim/sync/estimate/conversation.h"

#include "base/encoding.h"
#include "base/rng.h"
#include "base/text.h"
#include "base/utc.h"
#include "netem/model/http_cost.h"
#include "netem/model/reception.h"

enum { FIRST_METERED = 64, METERED_EVERY = 32 };

uint32_t conversation_add(struct conversation *conversation, struct asking asking,
                          const uint64_t *object_bytes, struct error *err)
{
    static const uint64_t no_objects[OBJECT_TYPE_COUNT];
    struct ledger *ledger = conversation->ledger;
    asking.depth = asking.cause > 0 ? conversation->askings.items[asking.cause - 1].depth + 1 : 0;
    if (asking.status == 404)
        asking.plain_bytes = asking.sent_bytes = strlen(SITE_NOT_FOUND_PAGE);
    if (asking.url == NULL || !ARRAY_PUSH(&conversation->askings, asking))
        return fail_memory(err);
    ledger_charge_body(ledger, asking.sent_bytes, asking.plain_bytes,
                       object_bytes != NULL ? object_bytes : no_objects);
    ledger->requests++;
    ledger->not_found += asking.status == 404;
    ledger->round_trips =
        MAX_OF(ledger->round_trips, (uint64_t)HANDSHAKE_ROUND_TRIPS + asking.depth + 1);
    return (uint32_t)conversation->askings.count;
}

/* Hashes and entity tags are random to HPACK, so any will do. */
static bool meter_asking(const struct conversation *conversation, struct http_meter *meter,
                         const struct asking *asking, struct exchange *exchange, struct error *err)
{
    const struct transfer_options *options = &conversation->trace->options;
    struct resource resource = {.size = asking->plain_bytes,
                                .media_type = asking->media_type,
                                .is_immutable = asking->is_immutable,
                                .modified_s = asking->modified_s};
    struct rng rng = rng_for((uint64_t)conversation->now_s, "stand-in",
                             (uint64_t)(asking - conversation->askings.items), 0);
    rng_fill(&rng, resource.id.bytes, DIGEST_BYTES);
    const enum coding coding =
        options->compression == COMPRESSION_STANDARD ? CODING_GZIP : CODING_ZSTD;
    const bool is_streamed =
        options->compression != COMPRESSION_NONE && asking->plain_bytes > SMALL_BODY_BYTES;
    const struct encoded_body body = {
        .stream = NULL,
        .coding =
            is_streamed || asking->sent_bytes < asking->plain_bytes ? coding : CODING_IDENTITY,
        .has_length = !is_streamed,
        .length = asking->sent_bytes};
    struct response response;
    site_describe(conversation->now_s, asking->status, &resource, &body, &response);

    struct buf url = {0};
    struct validators held;
    buf_add_text(&url, asking->url);
    if (asking->is_by_hash)
        base64url_encode(&url, digest_span(&resource.id));
    text_copy(held.etag, sizeof held.etag, span_of_text(response_header(&response, "etag")));
    text_copy(held.last_modified, sizeof held.last_modified,
              span_of_text(utc_http(asking->modified_s).text));
    const struct request request = {.url = buf_text(&url),
                                    .conditions = asking->is_conditional ? &held : NULL};
    const struct site_request headers = http_request_headers(&request, options);
    const bool ok =
        buf_check(&url, err) && http_meter_exchange(meter, request.url, &headers, &response,
                                                    asking->sent_bytes, exchange, err);
    buf_free(&url);
    return ok;
}

/* Numbers the requests wave by wave, as they would be sent, and gives the widest wave. */
static bool find_order(const struct conversation *conversation, uint32_t *ids, uint32_t *order,
                       uint32_t *widest)
{
    const struct asking *askings = conversation->askings.items;
    const uint32_t count = (uint32_t)conversation->askings.count;
    uint32_t deepest = 0;
    for (uint32_t i = 0; i < count; i++)
        deepest = MAX_OF(deepest, askings[i].depth);
    uint32_t *starts = calloc((size_t)deepest + 2, sizeof *starts);
    if (starts == NULL)
        return false;
    for (uint32_t i = 0; i < count; i++)
        starts[askings[i].depth + 1]++;
    for (uint32_t depth = 0; depth <= deepest; depth++) {
        *widest = MAX_OF(*widest, starts[depth + 1]);
        starts[depth + 1] += starts[depth];
    }
    for (uint32_t i = 0; i < count; i++) {
        ids[i] = ++starts[askings[i].depth];
        order[ids[i] - 1] = i;
    }
    free(starts);
    return true;
}

bool conversation_finish(struct conversation *conversation, struct error *err)
{
    struct trace *trace = conversation->trace;
    const struct transfer_options *options = &trace->options;
    const size_t count = conversation->askings.count;
    struct http_meter *meter = http_meter_new(options, conversation->ledger);
    uint32_t *ids = calloc(2 * count + 1, sizeof *ids);
    uint32_t widest = 0;
    bool ok = (meter != NULL && ids != NULL && ARRAY_RESERVE(&trace->exchanges, count) &&
               find_order(conversation, ids, ids + count, &widest)) ||
              fail_memory(err);
    const size_t connections =
        options->version == HTTP_2 ? 1 : MIN_OF(widest, options->concurrency);
    trace->origin_count = 1;
    for (size_t i = 0, by_hash = 0; ok && i < count; i++) {
        const struct asking *asking = &conversation->askings.items[ids[count + i]];
        struct exchange *exchange = &trace->exchanges.items[trace->exchanges.count++];
        *exchange = (struct exchange){.cause_id = asking->cause > 0 ? ids[asking->cause - 1] : 0};
        if (options->closes_connections || i < connections)
            http_meter_connect(meter);
        by_hash = asking->is_by_hash && asking->status == 200 ? by_hash + 1 : 0;
        if (by_hash > FIRST_METERED && by_hash % METERED_EVERY != 0)
            http_meter_repeat(meter, asking->sent_bytes, exchange);
        else
            ok = meter_asking(conversation, meter, asking, exchange, err);
    }
    free(ids);
    http_meter_free(meter);
    return ok;
}

void conversation_free(struct conversation *conversation)
{
    ARRAY_FREE(&conversation->askings);
    arena_free(&conversation->urls);
}
