#include "netem/io/fetch.h"

#include <curl/curl.h>
#include <stdio.h>
#include <sys/queue.h>
#include <unistd.h>

#include "base/clock.h"
#include "base/text.h"
#include "corpus/catalogue/uri.h"
#include "netem/io/tls.h"
#include "netem/model/http_cost.h"

enum { SILENCE_LIMIT_S = 120, FALLBACK_CONNECTIONS = 8, MOST_REDIRECTS = 5 };

struct curl_transfer {
    LIST_ENTRY(curl_transfer) siblings;
    struct fetcher *fetcher;
    size_t origin;
    CURL *easy;
    struct curl_slist *headers;
    struct reception reception;
    struct response_head head;
    char coding[32];
    char failure[CURL_ERROR_SIZE];
    int64_t last_heard_ns;
    unsigned redirects;
};

/* For each sync. The first sync on an origin keeps the count for all of them. */
struct fetched_source {
    size_t origin;
    uint32_t in_flight;
    struct curl_slist *own_rule; /* if it must not share the connections of its origin */
};

struct fetcher {
    const struct fetch_setup *setup;
    struct sync_set syncs;
    struct fetched_source *sources;
    struct ledger *ledger;
    struct fetch_result *result;
    CURLM *multi;
    struct curl_slist *port_rule;
    struct curl_slist *address_rule;
    struct buf trusted_pem;
    LIST_HEAD(, curl_transfer) transfers;
    uint32_t last_id;
    uint32_t limit;
    int64_t start_ns;
    int64_t last_heard_ns;
};

static bool is_redirect(int status)
{
    return (status >= 301 && status <= 303) || status == 307 || status == 308;
}

/* A proxy's 203 is a 200, and what is gone is not found (RFC 9110, section 15). */
static int plain_status(long status)
{
    if (status == 203)
        return 200;
    return status == 410 ? 404 : (int)status;
}

/* The field is a list, and may be repeated. No client here asks for one coding within another. */
static void note_codings(struct curl_transfer *transfer, struct span list)
{
    while (list.len > 0) {
        const struct span name = text_trim(span_take_until(&list, ','));
        if (name.len > 0 && coding_named(name) != CODING_IDENTITY &&
            (transfer->coding[0] != '\0' ||
             !text_copy(transfer->coding, sizeof transfer->coding, name)))
            text_copy(transfer->coding, sizeof transfer->coding, SPAN("unknown"));
    }
}

static size_t on_header(char *data, size_t size, size_t count, void *context)
{
    struct curl_transfer *transfer = context;
    struct http_conditions *conditions = &transfer->head.conditions;
    struct span line = text_trim(span_of(data, size * count));
    transfer->last_heard_ns = transfer->fetcher->last_heard_ns = clock_ns(CLOCK_MONOTONIC);
    /* An interim response or a redirect has fields of its own, which say nothing of the next. */
    if (span_starts_with(line, SPAN("HTTP/"))) {
        transfer->head = (struct response_head){0};
        transfer->coding[0] = '\0';
    }
    if (line.len == 0 && transfer->reception.status == 0) {
        long status = 0;
        curl_easy_getinfo(transfer->easy, CURLINFO_RESPONSE_CODE, &status);
        transfer->head.status = plain_status(status);
        if (status >= 200 && !is_redirect(transfer->head.status))
            reception_head(&transfer->reception, &transfer->head, span_of_text(transfer->coding));
    }
    const struct span name = span_take_until(&line, ':');
    const struct span value = text_is_printable(text_trim(line)) ? text_trim(line) : SPAN("");
    if (text_equal_fold(name, SPAN("etag")))
        text_copy(conditions->etag, sizeof conditions->etag, value);
    else if (text_equal_fold(name, SPAN("last-modified")))
        text_copy(conditions->last_modified, sizeof conditions->last_modified, value);
    else if (text_equal_fold(name, SPAN("content-encoding")))
        note_codings(transfer, line);
    else if (text_equal_fold(name, SPAN("use-as-dictionary")))
        transfer->head.is_dictionary = true;
    return size * count;
}

static size_t on_body(char *data, size_t size, size_t count, void *context)
{
    struct curl_transfer *transfer = context;
    transfer->last_heard_ns = transfer->fetcher->last_heard_ns = clock_ns(CLOCK_MONOTONIC);
    return reception_body(&transfer->reception, span_of(data, size * count)) ? size * count : 0;
}

static int on_close(void *context, curl_socket_t fd)
{
    struct fetcher *fetcher = context;
    const struct socket_counts counts = socket_count(fd);
    fetcher->result->wire.sent_bytes += counts.sent_bytes;
    fetcher->result->wire.received_bytes += counts.received_bytes;
    fetcher->ledger->connections += counts.sent_bytes > 0;
    return close(fd);
}

/* A header with no value is left out. */
static void add_header(struct curl_slist **headers, const char *name, const char *value)
{
    if (*value == '\0')
        return;
    SCOPED(buf_free) struct buf line = {0};
    buf_printf(&line, "%s: %s", name, value);
    *headers = allocated(curl_slist_append(*headers, buf_text(&line)));
}

#define SET(option, value) (curl_easy_setopt(easy, CURLOPT_##option, value) == CURLE_OK)

static bool set_patience(const struct fetcher *fetcher, CURL *easy)
{
    const struct fetch_patience *patience = &fetcher->setup->patience;
    int64_t left_ms = 1000 * patience->timeout_s;
    if (left_ms > 0 && !patience->times_each_request)
        left_ms = MAX_OF(left_ms - (clock_ns(CLOCK_MONOTONIC) - fetcher->start_ns) / NS_PER_MS, 1);
    if (!SET(TIMEOUT_MS, (long)left_ms))
        return false;
    if (patience->min_rate_bps > 0)
        return SET(LOW_SPEED_LIMIT, (long)(patience->min_rate_bps / 8)) &&
               SET(LOW_SPEED_TIME, (long)patience->slow_s);
    return SET(LOW_SPEED_LIMIT, 1L) && SET(LOW_SPEED_TIME, (long)patience->silence_s);
}

static bool set_up_transfer(struct fetcher *fetcher, struct curl_transfer *transfer)
{
    const struct fetch_setup *setup = fetcher->setup;
    const struct transfer_options *options = &setup->options;
    const struct request *request = transfer->reception.request;
    const struct site_request headers = http_request_headers(request, options);
    struct curl_slist *own_rule = fetcher->sources[transfer->origin].own_rule;
    struct curl_blob trusted = {fetcher->trusted_pem.data, fetcher->trusted_pem.len,
                                CURL_BLOB_NOCOPY};
    CURL *easy = transfer->easy = allocated(curl_easy_init());
    /* Decoding is left to the reception, which counts the bytes on both sides of it. */
    add_header(&transfer->headers, "Accept-Encoding", headers.accept_encoding);
    add_header(&transfer->headers, "If-None-Match", headers.if_none_match);
    add_header(&transfer->headers, "If-Modified-Since", headers.if_modified_since);
    add_header(&transfer->headers, "Available-Dictionary", headers.available_dictionary.text);
    if (setup->connect_to != NULL && !setup->is_users_server && !SET(SSL_EC_CURVES, TLS_GROUP))
        return false;
    if (!set_patience(fetcher, easy) || !SET(INTERFACE, setup->source_address))
        return false;
    /* Each sync of a load would parse the system's whole bundle, but reads of its folder one file.
     */
    if (setup->is_users_server && curl_version_info(CURLVERSION_NOW)->capath != NULL &&
        !SET(CAINFO, NULL))
        return false;
    if (trusted.len > 0 && !(SET(CAINFO_BLOB, &trusted) && SET(CAINFO, NULL) && SET(CAPATH, NULL)))
        return false;
    return SET(URL, request->url) && SET(PRIVATE, transfer) && SET(HTTPHEADER, transfer->headers) &&
           SET(USERAGENT, setup->user_agent != NULL ? setup->user_agent : HTTP_USER_AGENT) &&
           SET(PROXY, "") && SET(NOSIGNAL, 1L) &&
           SET(CONNECT_TO, own_rule != NULL ? own_rule : fetcher->port_rule) &&
           SET(RESOLVE, fetcher->address_rule) && SET(ERRORBUFFER, transfer->failure) &&
           SET(HTTP_VERSION, (long)(options->version == HTTP_2 ? CURL_HTTP_VERSION_2TLS
                                                               : CURL_HTTP_VERSION_1_1)) &&
           SET(PIPEWAIT, (long)transfer_multiplexes(options)) && SET(SSL_SESSIONID_CACHE, 0L) &&
           SET(FORBID_REUSE, (long)options->closes_connections) &&
           SET(FRESH_CONNECT, (long)options->closes_connections) &&
           SET(HEADERFUNCTION, on_header) && SET(HEADERDATA, transfer) &&
           SET(WRITEFUNCTION, on_body) && SET(WRITEDATA, transfer) &&
           SET(CLOSESOCKETFUNCTION, on_close) && SET(CLOSESOCKETDATA, fetcher) &&
           curl_multi_add_handle(fetcher->multi, easy) == CURLM_OK;
}

static void end_transfer(struct fetcher *fetcher, struct curl_transfer *transfer,
                         const char *failure)
{
    LIST_REMOVE(transfer, siblings);
    fetcher->sources[transfer->origin].in_flight--;
    curl_multi_remove_handle(fetcher->multi, transfer->easy);
    reception_end(&transfer->reception, failure, fetcher->ledger);
    curl_easy_cleanup(transfer->easy);
    curl_slist_free_all(transfer->headers);
    free(transfer);
}

/* Gives the places of the syncs that have ended to those that wait. */
static void advance_queue(struct fetcher *fetcher)
{
    struct sync_queue *queue = fetcher->setup->queue;
    if (queue == NULL)
        return;
    bool has_room = fetcher->last_id == 0;
    for (size_t i = 0; i < queue->count; i++) {
        const struct http_sync *sync = fetcher->syncs.items[i];
        if (queue->items[i].state == QUEUED_RUNNING && (sync->is_over || sync->failed)) {
            queue->items[i].state = QUEUED_OVER;
            has_room = true;
        }
    }
    for (size_t i = 0; has_room && i < queue->count; i++)
        sync_queue_start(queue, i);
}

static void start_transfers(struct fetcher *fetcher)
{
    const struct sync_queue *queue = fetcher->setup->queue;
    advance_queue(fetcher);
    for (size_t i = 0; i < fetcher->syncs.count; i++) {
        struct http_sync *sync = fetcher->syncs.items[i];
        const size_t origin = fetcher->sources[i].origin;
        if (queue != NULL && queue->items[i].state != QUEUED_RUNNING)
            continue;
        for (struct request *request; fetcher->sources[origin].in_flight < fetcher->limit &&
                                      (request = http_sync_next(sync)) != NULL;) {
            request->id = ++fetcher->last_id;
            struct curl_transfer *transfer = xmalloc(sizeof *transfer);
            *transfer = (struct curl_transfer){.fetcher = fetcher,
                                               .origin = origin,
                                               .reception = {.sync = sync, .request = request},
                                               .last_heard_ns = clock_ns(CLOCK_MONOTONIC)};
            LIST_INSERT_HEAD(&fetcher->transfers, transfer, siblings);
            fetcher->sources[origin].in_flight++;
            if (!set_up_transfer(fetcher, transfer))
                end_transfer(fetcher, transfer, "libcurl refused the request");
        }
    }
}

/* A server without HTTP/2 gets a few connections, in place of the streams. */
static void note_version(struct fetcher *fetcher, CURL *easy)
{
    long version = 0;
    curl_easy_getinfo(easy, CURLINFO_HTTP_VERSION, &version);
    if (version != CURL_HTTP_VERSION_1_0 && version != CURL_HTTP_VERSION_1_1)
        return;
    if (transfer_multiplexes(&fetcher->setup->options)) {
        fetcher->limit = MIN_OF(fetcher->limit, (uint32_t)FALLBACK_CONNECTIONS);
        curl_multi_setopt(fetcher->multi, CURLMOPT_MAX_HOST_CONNECTIONS, (long)fetcher->limit);
    }
    fetcher->result->http1_connections = fetcher->limit;
}

/* RFC 9674 lets a redirect lead anywhere on the same origin, and nowhere else. */
static bool follow_redirect(struct fetcher *fetcher, struct curl_transfer *transfer,
                            struct error *err)
{
    CURL *easy = transfer->easy;
    const char *target = NULL;
    if (fetcher->setup->is_users_server)
        return fail(err, "HTTP status %d, a redirect, which is not followed",
                    transfer->head.status);
    curl_easy_getinfo(easy, CURLINFO_REDIRECT_URL, &target);
    if (target == NULL || !text_is_printable(span_of_text(target)))
        return fail(err, "HTTP status %d, without a usable location", transfer->head.status);
    if (!uri_same_origin(target, transfer->reception.request->url))
        return fail(err, "it redirects to %s, which is not on its own origin", target);
    if (++transfer->redirects > MOST_REDIRECTS)
        return fail(err, "it redirects more than the limit of %d times", MOST_REDIRECTS);
    fetcher->ledger->requests++;
    if (!SET(URL, target) || curl_multi_remove_handle(fetcher->multi, easy) != CURLM_OK ||
        curl_multi_add_handle(fetcher->multi, easy) != CURLM_OK)
        return fail(err, "libcurl refused the request");
    return true;
}

static bool end_finished_transfers(struct fetcher *fetcher)
{
    bool any = false;
    int left = 0;
    for (const CURLMsg *message; (message = curl_multi_info_read(fetcher->multi, &left)) != NULL;
         any = true) {
        char *own = NULL;
        curl_easy_getinfo(message->easy_handle, CURLINFO_PRIVATE, &own);
        struct curl_transfer *transfer = (void *)own;
        const CURLcode code = message->data.result;
        const char *reason =
            transfer->failure[0] != '\0' ? transfer->failure : curl_easy_strerror(code);
        note_version(fetcher, transfer->easy);
        fetcher->result->refusals += code == CURLE_COULDNT_CONNECT ||
                                     transfer->head.status == 429 || transfer->head.status == 503;
        fetcher->result->has_timed_out |= code == CURLE_OPERATION_TIMEDOUT;
        struct error refusal;
        if (code != CURLE_OK || !is_redirect(transfer->head.status))
            end_transfer(fetcher, transfer, code == CURLE_OK ? NULL : reason);
        else if (!follow_redirect(fetcher, transfer, &refusal))
            end_transfer(fetcher, transfer, refusal.message);
    }
    return any;
}

static void abandon_transfers(struct fetcher *fetcher, const struct error *reason)
{
    for (struct curl_transfer *at = LIST_FIRST(&fetcher->transfers), *next; at != NULL; at = next) {
        next = LIST_NEXT(at, siblings);
        http_sync_fail(at->reception.sync, reason);
        end_transfer(fetcher, at, reason->message);
    }
}

static bool end_stalled_transfers(struct fetcher *fetcher)
{
    const int64_t patience_ns = (int64_t)fetcher->setup->options.stall_timeout_ms * NS_PER_MS;
    if (patience_ns == 0)
        return false;
    const int64_t now_ns = clock_ns(CLOCK_MONOTONIC);
    bool any = false;
    for (struct curl_transfer *at = LIST_FIRST(&fetcher->transfers), *next; at != NULL; at = next) {
        next = LIST_NEXT(at, siblings);
        /* One that only waits its turn on a busy link has not stalled. */
        if (now_ns - at->last_heard_ns > patience_ns &&
            now_ns - fetcher->last_heard_ns > patience_ns / 2) {
            end_transfer(fetcher, at, STALL_FAILURE);
            any = true;
        }
    }
    fetcher->last_heard_ns = any ? now_ns : fetcher->last_heard_ns;
    return any;
}

static void run_transfers(struct fetcher *fetcher)
{
    for (start_transfers(fetcher); !LIST_EMPTY(&fetcher->transfers); start_transfers(fetcher)) {
        int running = 0;
        struct error reason;
        CURLMcode code = curl_multi_perform(fetcher->multi, &running);
        if (code == CURLM_OK && !end_finished_transfers(fetcher) && !end_stalled_transfers(fetcher))
            code = curl_multi_poll(fetcher->multi, NULL, 0,
                                   fetcher->setup->options.stall_timeout_ms > 0 ? 10 : 1000, NULL);
        if (code != CURLM_OK)
            error_set(&reason, "libcurl: %s", curl_multi_strerror(code));
        else if (clock_ns(CLOCK_MONOTONIC) - fetcher->last_heard_ns >
                 (int64_t)SILENCE_LIMIT_S * NS_PER_S)
            error_set(&reason, "the server sent nothing for %d s", SILENCE_LIMIT_S);
        else
            continue;
        abandon_transfers(fetcher, &reason);
    }
}

/*
 * Sends every origin to one place. The names stay as they are, because libcurl groups connections
 * by the name that it connects to, and would make each origin wait for the first one's handshake.
 */
static void map_origins(struct fetcher *fetcher, const struct endpoint *place)
{
    char rule[sizeof place->address + 16];
    (void)snprintf(rule, sizeof rule, ":::%u", place->port);
    fetcher->port_rule = allocated(curl_slist_append(NULL, rule));
    (void)snprintf(rule, sizeof rule, "*:%u:%s", place->port, place->address);
    fetcher->address_rule = allocated(curl_slist_append(NULL, rule));
}

/* Gives a sync connections of its own, under a name that leads to the same place. */
static void set_apart(struct fetcher *fetcher, size_t sync, const struct endpoint *place)
{
    char rule[48];
    (void)snprintf(rule, sizeof rule, "::sync-%zu.invalid:%u", sync, place->port);
    fetcher->sources[sync].origin = sync;
    fetcher->sources[sync].own_rule = allocated(curl_slist_append(NULL, rule));
}

static bool set_up_fetcher(struct fetcher *fetcher)
{
    const struct fetch_setup *setup = fetcher->setup;
    fetcher->sources = xcalloc(fetcher->syncs.count + 1, sizeof *fetcher->sources);
    for (size_t i = 0; i < fetcher->syncs.count; i++) {
        size_t *first = &fetcher->sources[i].origin;
        while (*first < i && !uri_same_origin(fetcher->syncs.items[*first]->setup.url,
                                              fetcher->syncs.items[i]->setup.url))
            (*first)++;
        if (*first < i && setup->connects_apart && setup->connect_to != NULL)
            set_apart(fetcher, i, setup->connect_to);
    }
    buf_add(&fetcher->trusted_pem, setup->trusted_pem);
    const long connections = transfer_multiplexes(&setup->options) ? 1 : (long)fetcher->limit;
    CURLM *multi = fetcher->multi = allocated(curl_multi_init());
    if (setup->connect_to != NULL)
        map_origins(fetcher, setup->connect_to);
    return curl_multi_setopt(multi, CURLMOPT_MAX_HOST_CONNECTIONS, connections) == CURLM_OK &&
           curl_multi_setopt(multi, CURLMOPT_MAX_CONCURRENT_STREAMS, (long)fetcher->limit) ==
               CURLM_OK &&
           curl_multi_setopt(multi, CURLMOPT_MAXCONNECTS,
                             (long)fetcher->limit * (long)(fetcher->syncs.count + 1)) == CURLM_OK;
}

bool fetch_begin(struct error *err)
{
    return curl_global_init(CURL_GLOBAL_DEFAULT) == CURLE_OK || fail(err, "libcurl cannot start");
}

void fetch_end(void)
{
    curl_global_cleanup();
}

bool fetch_http(const struct fetch_setup *setup, struct sync_set syncs, struct ledger *ledger,
                struct fetch_result *result, struct error *err)
{
    if (!fetch_begin(err))
        return false;
    struct fetcher fetcher = {.setup = setup,
                              .syncs = syncs,
                              .ledger = ledger,
                              .result = result,
                              .limit = setup->options.concurrency};
    const bool ok = set_up_fetcher(&fetcher) || fail(err, "libcurl refused its settings");
    const int64_t start_cpu_ns = clock_ns(CLOCK_THREAD_CPUTIME_ID);
    fetcher.start_ns = fetcher.last_heard_ns = clock_ns(CLOCK_MONOTONIC);
    if (ok)
        run_transfers(&fetcher);
    result->time_ns = clock_ns(CLOCK_MONOTONIC) - fetcher.start_ns;
    result->cpu_ns = clock_ns(CLOCK_THREAD_CPUTIME_ID) - start_cpu_ns;
    curl_multi_cleanup(fetcher.multi);
    curl_slist_free_all(fetcher.port_rule);
    curl_slist_free_all(fetcher.address_rule);
    buf_free(&fetcher.trusted_pem);
    for (size_t i = 0; i < syncs.count; i++)
        curl_slist_free_all(fetcher.sources[i].own_rule);
    free(fetcher.sources);
    fetch_end();
    return ok;
}
