#include "protocols/estimate/recording.h"

struct recorded_exchange {
    struct request request; /* first, as a transport hands only that back */
    struct estimated_response response;
    uint32_t waits_for; /* the number of the exchange whose end led to it, from 1; or 0 */
};

struct player {
    struct estimated_client client;
    struct recording *recording;
    size_t sent;
    size_t ended; /* estimated responses end in the order of their requests */
};

/* A transport asks only whether a request has a hash or conditions, so these stand for any. */
static const struct digest any_hash;
static const struct http_conditions any_conditions;

static bool record(struct recording *recording, struct estimated_client *client,
                   struct request *request, struct error *err)
{
    struct recorded_exchange exchange = {.waits_for = request->prerequisite.request_id};
    request->id = (uint32_t)recording->exchanges.count + 1;
    if (!client->respond(client, request, &exchange.response, err))
        return false;
    exchange.request = *request;
    exchange.request.hash = request->hash != NULL ? &any_hash : NULL;
    exchange.request.conditions = request->conditions != NULL ? &any_conditions : NULL;
    exchange.response.url = arena_text(&recording->urls, span_of_text(exchange.response.url));
    exchange.request.url = exchange.response.url;
    if (exchange.response.resource.dictionary_match != NULL)
        exchange.response.resource.dictionary_match =
            arena_text(&recording->urls, span_of_text(exchange.response.resource.dictionary_match));
    ARRAY_PUSH(&recording->exchanges, exchange);
    return true;
}

bool recording_make(struct recording *recording, struct estimated_client *client)
{
    struct error err;
    arena_free(&recording->urls);
    recording->exchanges.count = 0;
    recording->setup = client->sync.setup;
    for (struct request *request; (request = http_sync_next(&client->sync)) != NULL;) {
        const bool ok = record(recording, client, request, &err);
        http_sync_end(&client->sync, request, ok ? NULL : err.message);
    }
    return http_sync_finish(&client->sync, NULL, &err);
}

static struct request *next_request(struct http_sync *sync)
{
    struct player *self = (struct player *)sync;
    struct recorded_exchange *exchanges = self->recording->exchanges.items;
    if (self->sent == self->recording->exchanges.count ||
        exchanges[self->sent].waits_for > self->ended)
        return NULL;
    struct recorded_exchange *next = &exchanges[self->sent++];
    next->request.prerequisite = (struct prerequisite){0};
    if (next->waits_for > 0) {
        const struct request *cause = &exchanges[next->waits_for - 1].request;
        next->request.prerequisite =
            (struct prerequisite){cause->id, cause->prerequisite.depth + 1};
    }
    return &next->request;
}

static bool respond(struct estimated_client *client, struct request *request,
                    struct estimated_response *response, struct error *err)
{
    (void)client, (void)err;
    *response = ((const struct recorded_exchange *)request)->response;
    return true;
}

static void take_end(struct http_sync *sync, struct request *request, const char *failure)
{
    (void)request;
    ((struct player *)sync)->ended++;
    if (failure == NULL)
        return;
    struct error reason;
    error_set(&reason, "%s", failure);
    http_sync_fail(sync, &reason);
}

static void player_free(struct http_sync *sync)
{
    free(sync);
}

struct estimated_client *recording_play(struct recording *recording)
{
    static const struct http_sync_ops ops = {
        .next_request = next_request, .take_end = take_end, .free = player_free};
    struct player *self = xmalloc(sizeof *self);
    *self = (struct player){
        .client = {.sync = {.ops = &ops, .setup = recording->setup}, .respond = respond},
        .recording = recording};
    return &self->client;
}

void recording_free(struct recording *recording)
{
    ARRAY_FREE(&recording->exchanges);
    arena_free(&recording->urls);
}
