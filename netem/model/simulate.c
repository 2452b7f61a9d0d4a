#include "netem/model/simulate.h"

#include "base/stream_ahead.h"
#include "base/text.h"
#include "corpus/catalogue/uri.h"
#include "netem/model/edge_cache.h"
#include "netem/model/responses_ahead.h"

struct flight {
    struct http_sync *sync;
    struct request *request;
    size_t place; /* of its sync, in the origin's `scopes` */
    size_t server;
    size_t drops; /* of its server's connection, when it was sent */
};

/* Requests from `oldest` on are in flight. */
struct flights {
    ARRAY_MEMBERS(struct flight);
    size_t oldest;
};

struct simulated_server {
    struct http_meter *meter;
    size_t connections; /* open */
    size_t in_flight;
    size_t drops;
};

struct simulated_origin {
    struct site *site; /* NULL if the responder answers */
    struct responder responder;
    struct ledger *ledger;
    struct trace *trace;
    size_t first_exchange; /* in the trace */
    struct sync_set syncs;
    ARRAY(uint32_t) scopes; /* those of the syncs that are on this origin */
    struct buf is_idle;     /* by place in `scopes`: it had no request, and nothing has changed */
    struct simulated_server servers[2]; /* its own, and a second relay */
    struct flights waiting;             /* answered in order */
    struct flights stalled;             /* given up in order, once nothing else moves */
    struct responses_ahead *ahead;      /* NULL until it is worth a thread */
    size_t ahead_end;                   /* of the waiting flights that it has been given */
};

static size_t in_flight(const struct simulated_origin *origin)
{
    return origin->servers[0].in_flight + origin->servers[1].in_flight;
}

/*
 * Near a client's limit on a file it goes byte by byte, so that where the client stops depends on
 * the limit and not on how the body was cut into chunks.
 */
static bool feed(struct reception *reception, struct span chunk)
{
    enum { MOST_DEFLATE_EXPANSION = 1032 };
    const uint64_t limit = reception->sync->setup.rules.most_file_bytes;
    if (limit == 0)
        return reception_body(reception, chunk);
    while (chunk.len > 0) {
        const uint64_t room = limit - MIN_OF(limit, reception->decoded_bytes);
        if (!reception_body(reception,
                            span_take(&chunk, MAX_OF(room / MOST_DEFLATE_EXPANSION, 1U))))
            return false;
    }
    return true;
}

/* `failure` is set if a fault broke the body off. */
static bool deliver(struct reception *reception, const struct response *response,
                    const char **failure, struct error *err)
{
    struct response_head head = {.status = response->status,
                                 .length = response->body.has_length ? response->body.length : 0,
                                 .is_dictionary =
                                     *response_header(response, "use-as-dictionary") != '\0'};
    text_copy(head.conditions.etag, sizeof head.conditions.etag,
              span_of_text(response_header(response, "etag")));
    text_copy(head.conditions.last_modified, sizeof head.conditions.last_modified,
              span_of_text(response_header(response, "last-modified")));
    reception_head(reception, &head, span_of_text(response_header(response, "content-encoding")));
    struct stream *body = response->body.stream;
    struct span chunk = {0};
    if (reception->is_stopped)
        return true;
    while (body != NULL && body->next(body, &chunk, err)) {
        if (chunk.len == 0 || !feed(reception, chunk))
            return true;
    }
    if (response->fault == FAULT_CUT)
        *failure = "the body broke off";
    return body == NULL || response->fault == FAULT_CUT || response->fault == FAULT_DROP;
}

/* Gives the next run of requests by hash to the other thread, if it is long enough to be worth it.
 */
static void start_batch(struct simulated_origin *origin, size_t first)
{
    enum { LEAST_BATCH = 16 };
    struct request *requests[RESPONSES_AHEAD_BATCH];
    const struct flights *waiting = &origin->waiting;
    /* Half of the window, so that the other half can be read meanwhile. */
    const size_t most = MIN_OF(origin->trace->options.concurrency / 2, COUNT_OF(requests));
    size_t count = 0;
    for (; count < most && first + count < waiting->count; count++) {
        requests[count] = waiting->items[first + count].request;
        if (requests[count]->hash == NULL)
            break;
    }
    if (count >= LEAST_BATCH && origin->ahead == NULL)
        origin->ahead = responses_ahead_new(origin->site, &origin->trace->options);
    if (count >= LEAST_BATCH && origin->ahead != NULL) {
        responses_ahead_start(origin->ahead, requests, count);
        origin->ahead_end = first + count;
    }
}

/* Whether the other thread has answered the flight just taken. If not, that thread is idle. */
static bool is_answered_ahead(struct simulated_origin *origin)
{
    /* Under faults, a response depends on what became of those before it. */
    if (origin->site->corpus->threads < 2 || origin->site->injector.fault.kind != FAULT_NONE)
        return false;
    /* The first round may only start the batch that the second collects. */
    for (int round = 0; round < 2; round++) {
        if (origin->ahead != NULL && responses_ahead_has_next(origin->ahead))
            return true;
        if (origin->ahead != NULL)
            responses_ahead_collect(origin->ahead);
        start_batch(origin, MAX_OF(origin->ahead_end, origin->waiting.oldest - 1));
    }
    return origin->ahead != NULL && responses_ahead_has_next(origin->ahead);
}

static bool ask_site(struct simulated_origin *origin, const struct flight *flight,
                     struct site_request *headers, struct response *response, struct error *err)
{
    /* Under HTTP/2, a dropped connection takes all that were sent over it. */
    if (flight->drops < origin->servers[flight->server].drops) {
        *response = (struct response){.fault = FAULT_DROP};
        return true;
    }
    headers->host = flight->server > 0 ? origin->site->injector.spared_host : NULL;
    if (is_answered_ahead(origin))
        return responses_ahead_take(origin->ahead, response, err);
    if (!site_respond(origin->site, headers, response, err))
        return false;
    if (response->body.stream != NULL && origin->site->corpus->threads > 1 &&
        (!response->body.has_length || response->body.length > SMALL_BODY_BYTES))
        response->body.stream = stream_ahead(response->body.stream);
    return true;
}

static bool answer(struct simulated_origin *origin, const struct flight *flight,
                   struct reception *reception, const char **failure, struct error *err)
{
    const struct transfer_options *options = &origin->trace->options;
    struct simulated_server *server = &origin->servers[flight->server];
    struct exchange *exchange = &origin->trace->exchanges.items[flight->request->id - 1];
    if (options->closes_connections)
        http_meter_connect(server->meter);
    if (origin->site == NULL)
        return origin->responder.answer(origin->responder.context, reception, server->meter,
                                        exchange, err);
    struct site_request headers = http_request_headers(flight->request, options);
    struct response response;
    if (!ask_site(origin, flight, &headers, &response, err))
        return false;
    const bool is_dropped = response.fault == FAULT_DROP;
    const bool multiplexes = transfer_multiplexes(options);
    exchange->is_stalled = response.fault == FAULT_STALL;
    exchange->ends_connection =
        flight->drops == server->drops &&
        (is_dropped || (!multiplexes && (exchange->is_stalled || response.fault == FAULT_CUT)));
    server->connections -= exchange->ends_connection && server->connections > 0;
    server->drops += exchange->ends_connection && multiplexes;
    if (is_dropped)
        *failure = "the connection was dropped";
    const bool is_answered = !exchange->is_stalled && !(is_dropped && response.body.stream == NULL);
    const bool ok =
        (!is_answered || deliver(reception, &response, failure, err)) &&
        http_meter_exchange(server->meter, flight->request->url, &headers,
                            is_answered ? &response : NULL, reception->sent_bytes, exchange, err);
    if (ok && is_answered && options->passes_cdn) {
        struct cache_note note = cache_note_of(flight->request->url, &headers, &response);
        note.head_bytes = http_meter_head_bytes(server->meter);
        note.body_bytes = reception->sent_bytes;
        trace_note(origin->trace, flight->request->id, flight->request->url, note,
                   reception->decoded_bytes);
    }
    if (origin->trace->lists_objects && flight->request->hash != NULL && response.status == 200 &&
        response.fault == FAULT_NONE)
        origin->trace->objects.items[flight->request->id - 1] =
            corpus_find(origin->site->corpus, flight->request->hash);
    stream_close(response.body.stream);
    return ok;
}

static void send_request(struct simulated_origin *origin, size_t place, struct request *request)
{
    const uint32_t scope = origin->scopes.items[place];
    struct trace *trace = origin->trace;
    struct http_sync *sync = origin->syncs.items[scope];
    const bool is_to_second =
        sync->asked_second_relay && !uri_same_origin(request->url, sync->setup.url);
    struct simulated_server *server = &origin->servers[is_to_second];
    const struct exchange exchange = {.prerequisite_id = request->prerequisite.request_id,
                                      .scope = scope,
                                      .starts_origin =
                                          trace->exchanges.count == origin->first_exchange,
                                      .is_to_second_server = is_to_second};
    if (server->meter == NULL)
        server->meter = http_meter_new(&trace->options, origin->ledger);
    ARRAY_PUSH(&trace->exchanges, exchange);
    if (trace->lists_objects)
        ARRAY_PUSH(&trace->objects, NULL);
    if (trace->options.passes_cdn)
        ARRAY_PUSH(&trace->cache_notes, (struct cache_note){0});
    ARRAY_PUSH(&origin->waiting, ((struct flight){.sync = sync,
                                                  .request = request,
                                                  .place = place,
                                                  .server = is_to_second,
                                                  .drops = server->drops}));
    request->id = (uint32_t)trace->exchanges.count;
    server->in_flight++;
    if (!trace->options.closes_connections &&
        server->connections < (trace->options.version == HTTP_2 ? 1 : server->in_flight)) {
        server->connections++;
        http_meter_connect(server->meter);
    }
}

/* A sync may have more to ask once it has had a response, and others once it has ended. */
static void wake(struct simulated_origin *origin, size_t place)
{
    const struct http_sync *sync = origin->syncs.items[origin->scopes.items[place]];
    origin->is_idle.data[place] = false;
    if (sync->is_over || sync->failed)
        memset(origin->is_idle.data, false, origin->is_idle.len);
}

/* The first scope that has a request goes first, while the window has room. */
static void send_requests(struct simulated_origin *origin)
{
    uint8_t *const is_idle = origin->is_idle.data;
    for (size_t i = 0; in_flight(origin) < origin->trace->options.concurrency;) {
        const uint8_t *awake = memchr(is_idle + i, false, origin->scopes.count - i);
        if (awake == NULL)
            break;
        i = (size_t)(awake - is_idle);
        struct http_sync *sync = origin->syncs.items[origin->scopes.items[i]];
        const bool had_failed = sync->failed;
        struct request *request = http_sync_next(sync);
        if (sync->failed && !had_failed)
            wake(origin, i);
        if (request == NULL)
            is_idle[i++] = true;
        else
            send_request(origin, i, request);
    }
}

/* Forgets the flights that have ended, once they are most, so that the queue stays short. */
static void drop_ended(struct simulated_origin *origin)
{
    enum { LEAST_ENDED = 1024 };
    struct flights *queue = &origin->waiting;
    const size_t ended = queue->oldest;
    if (ended < LEAST_ENDED || ended < queue->count / 2)
        return;
    queue->count -= ended;
    queue->oldest = 0;
    memmove(queue->items, queue->items + ended, queue->count * sizeof *queue->items);
    origin->ahead_end -= MIN_OF(origin->ahead_end, ended);
}

static bool run_origin(struct simulated_origin *origin, struct error *err)
{
    origin->first_exchange = origin->trace->exchanges.count;
    buf_add_repeated(&origin->is_idle, false, origin->scopes.count);
    send_requests(origin);
    bool ok = true;
    /* After an error, the requests in flight must still be ended. */
    while (in_flight(origin) > 0) {
        drop_ended(origin);
        const bool gives_up = origin->waiting.oldest == origin->waiting.count;
        struct flights *queue = gives_up ? &origin->stalled : &origin->waiting;
        const struct flight flight = queue->items[queue->oldest++];
        struct reception reception = {.sync = flight.sync, .request = flight.request};
        const char *failure = gives_up ? STALL_FAILURE : NULL;
        if (ok && !gives_up)
            ok = answer(origin, &flight, &reception, &failure, err);
        if (ok && !gives_up && origin->trace->exchanges.items[flight.request->id - 1].is_stalled) {
            ARRAY_PUSH(&origin->stalled, flight);
            continue;
        }
        /* The requests that the other thread is reading are about to be ended. */
        if (!ok && origin->ahead != NULL)
            responses_ahead_collect(origin->ahead);
        origin->servers[flight.server].in_flight--;
        reception_end(&reception, ok ? failure : err->message, origin->ledger);
        wake(origin, flight.place);
        if (ok)
            send_requests(origin);
    }
    return ok;
}

/* Runs the syncs of each origin in turn. `setup` has what all origins have in common. */
static bool run_origins(const struct simulated_origin *setup, struct error *err)
{
    const struct sync_set syncs = setup->syncs;
    bool ok = true;
    for (size_t first = 0; ok && first < syncs.count; first++) {
        struct simulated_origin origin = *setup;
        bool is_new = true;
        for (uint32_t i = 0; is_new && i < syncs.count; i++) {
            if (!uri_same_origin(syncs.items[i]->setup.url, syncs.items[first]->setup.url))
                continue;
            is_new = i >= first;
            ARRAY_PUSH(&origin.scopes, i);
        }
        if (is_new)
            ok = run_origin(&origin, err);
        responses_ahead_free(origin.ahead);
        http_meter_free(origin.servers[0].meter);
        http_meter_free(origin.servers[1].meter);
        ARRAY_FREE(&origin.waiting);
        ARRAY_FREE(&origin.stalled);
        ARRAY_FREE(&origin.scopes);
        buf_free(&origin.is_idle);
    }
    return ok;
}

bool simulate_http(struct site *site, struct sync_set syncs, struct ledger *ledger,
                   struct trace *trace, struct error *err)
{
    site->ignores_dictionaries = trace->options.compression != COMPRESSION_DICTIONARY;
    site->way = trace->options;
    return run_origins(
        &(struct simulated_origin){.site = site, .syncs = syncs, .ledger = ledger, .trace = trace},
        err);
}

bool simulate_responses(struct responder responder, struct sync_set syncs, struct ledger *ledger,
                        struct trace *trace, struct error *err)
{
    return run_origins(
        &(struct simulated_origin){
            .responder = responder, .syncs = syncs, .ledger = ledger, .trace = trace},
        err);
}
