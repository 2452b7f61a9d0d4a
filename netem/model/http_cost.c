#include "netem/model/http_cost.h"

#include "corpus/catalogue/uri.h"

enum { CLOSE_NOTIFY = TLS_RECORD_OVERHEAD + 2 };

/* HTTP/2 (RFC 9113). */
enum {
    FRAME_HEADER = 9,
    FRAME_BYTES = 16384,
    HPACK_TABLE_BYTES = 4096,
    CLIENT_PREFACE = 24,
    CLIENT_SETTINGS = FRAME_HEADER + 3 * 6,
    SERVER_SETTINGS = FRAME_HEADER + 6,
    WINDOW_UPDATE = FRAME_HEADER + 4,
    STREAM_RESET = FRAME_HEADER + 4,
    /* libcurl's windows are 32 MiB, and it reopens one when half is used. */
    WINDOW_UPDATE_EVERY_BYTES = 16 << 20,
};

/* The headers of one exchange. */
struct overhead {
    uint64_t up;
    uint64_t down;
};

struct http_meter {
    enum http_version version;
    struct tls_handshake handshake;
    struct ledger *ledger;
    nghttp2_hd_deflater *request_table;
    nghttp2_hd_deflater *response_table;
    struct overhead last;
    uint64_t body_bytes;
    bool last_had_no_body;
    bool owes_reset;
    struct buf scratch;
};

struct http_meter *http_meter_new(const struct transfer_options *options, struct ledger *ledger)
{
    struct http_meter *meter = xcalloc(1, sizeof *meter);
    meter->version = options->version;
    meter->handshake = tls_handshake_of(options);
    meter->ledger = ledger;
    return meter;
}

static void forget_tables(struct http_meter *meter)
{
    if (meter->request_table != NULL)
        nghttp2_hd_deflate_del(meter->request_table);
    if (meter->response_table != NULL)
        nghttp2_hd_deflate_del(meter->response_table);
    meter->request_table = meter->response_table = NULL;
}

void http_meter_free(struct http_meter *meter)
{
    if (meter == NULL)
        return;
    forget_tables(meter);
    buf_free(&meter->scratch);
    free(meter);
}

static uint64_t pieces_of(uint64_t bytes, uint64_t piece_bytes)
{
    return (bytes + piece_bytes - 1) / piece_bytes;
}

/* Charges one write, which starts a TLS record, and gives its size on the wire. */
static uint64_t charge_write(struct traffic *traffic, uint64_t http_bytes, uint64_t body_bytes)
{
    const uint64_t tls_bytes =
        pieces_of(http_bytes + body_bytes, TLS_RECORD_BYTES) * TLS_RECORD_OVERHEAD;
    traffic->http += http_bytes;
    traffic->tls += tls_bytes;
    return http_bytes + body_bytes + tls_bytes;
}

void http_meter_connect(struct http_meter *meter)
{
    struct ledger *ledger = meter->ledger;
    ledger->connections++;
    forget_tables(meter);
    meter->body_bytes = 0;
    meter->owes_reset = false;
    ledger->up.tls += meter->handshake.client_hello + meter->handshake.client_finish;
    ledger->down.tls += meter->handshake.server_flight;
    /* libcurl 7.88 closes an HTTP/2 connection without a word. */
    if (meter->version != HTTP_2) {
        ledger->up.tls += CLOSE_NOTIFY;
        return;
    }
    charge_write(&ledger->up, CLIENT_PREFACE + CLIENT_SETTINGS + WINDOW_UPDATE, 0);
    charge_write(&ledger->up, FRAME_HEADER, 0); /* acknowledges the server's settings */
    charge_write(&ledger->down, SERVER_SETTINGS + FRAME_HEADER, 0);
}

struct site_request http_request_headers(const struct request *request,
                                         const struct transfer_options *options)
{
    const enum compression compression = options->compression;
    static const char *const codings[] = {[COMPRESSION_NONE] = "",
                                          [COMPRESSION_STANDARD] = "gzip",
                                          [COMPRESSION_ZSTD] = "zstd",
                                          [COMPRESSION_DICTIONARY] = "zstd"};
    /* RFC 9842, section 6.1: dcz is named only along with a dictionary. */
    const bool offers = compression == COMPRESSION_DICTIONARY && request->dictionary.exists;
    struct uri uri;
    const struct http_conditions *conditions =
        options->conditional != CONDITIONAL_NONE ? request->conditions : NULL;
    const bool has_tag = conditions != NULL && conditions->etag[0] != '\0' &&
                         options->conditional != CONDITIONAL_DATE;
    const bool has_date =
        conditions != NULL && (!has_tag || options->conditional == CONDITIONAL_BOTH);
    return (struct site_request){
        .path = uri_split(span_of_text(request->url), &uri) ? request->url + uri.origin.len : "",
        .if_none_match = has_tag ? conditions->etag : "",
        .if_modified_since = has_date ? conditions->last_modified : "",
        .accept_encoding = offers ? "dcz, zstd" : codings[compression],
        .available_dictionary =
            offers ? dictionary_field_of(&request->dictionary.hash) : (struct dictionary_field){""},
    };
}

/* A field with no value is left out. */
static void add_field(struct http_fields *fields, const char *name, struct span value)
{
    /* nghttp2 only reads these, but does not say so in its types. */
    const union {
        const void *given;
        uint8_t *as_asked;
    } name_bytes = {name}, value_bytes = {value.data};
    if (value.len > 0)
        fields->items[fields->count++] = (nghttp2_nv){.name = name_bytes.as_asked,
                                                      .value = value_bytes.as_asked,
                                                      .namelen = strlen(name),
                                                      .valuelen = value.len,
                                                      .flags = NGHTTP2_NV_FLAG_NONE};
}

static void add_request_fields(struct http_fields *fields, const struct site_request *request)
{
    add_field(fields, "user-agent", SPAN(HTTP_USER_AGENT));
    add_field(fields, "accept", SPAN("*/*"));
    add_field(fields, "accept-encoding", span_of_text(request->accept_encoding));
    add_field(fields, "if-none-match", span_of_text(request->if_none_match));
    add_field(fields, "if-modified-since", span_of_text(request->if_modified_since));
    add_field(fields, "available-dictionary", span_of_text(request->available_dictionary.text));
}

void http2_response_fields(struct http_fields *fields, const struct response *response)
{
    fields->count = 0;
    fields->status = text_of_uint((uint64_t)response->status);
    add_field(fields, ":status", span_of_text(fields->status.text));
    for (size_t i = 0; i < response->header_count; i++)
        add_field(fields, response->headers[i].name, span_of_text(response->headers[i].value));
}

/* The size of a HEADERS frame. */
static uint64_t measure_hpack(struct http_meter *meter, nghttp2_hd_deflater *table,
                              const struct http_fields *fields)
{
    const size_t bound = nghttp2_hd_deflate_bound(table, fields->items, fields->count);
    buf_clear(&meter->scratch);
    uint8_t *block = buf_extend(&meter->scratch, bound);
    const ssize_t len = nghttp2_hd_deflate_hd(table, block, bound, fields->items, fields->count);
    /* With room for the bound, nothing else makes it fail. */
    if (len < 0)
        memory_exhausted();
    return FRAME_HEADER + (uint64_t)len;
}

static struct overhead measure_http2(struct http_meter *meter, const struct uri *uri,
                                     const struct site_request *request,
                                     const struct response *response)
{
    if (meter->request_table == NULL &&
        (nghttp2_hd_deflate_new(&meter->request_table, HPACK_TABLE_BYTES) != 0 ||
         nghttp2_hd_deflate_new(&meter->response_table, HPACK_TABLE_BYTES) != 0))
        memory_exhausted();
    struct http_fields asked = {0};
    add_field(&asked, ":method", SPAN("GET"));
    add_field(&asked, ":path", uri->path);
    add_field(&asked, ":scheme", uri->scheme);
    add_field(&asked, ":authority", uri->authority);
    add_request_fields(&asked, request);
    struct overhead overhead = {.up = measure_hpack(meter, meter->request_table, &asked)};
    if (response == NULL)
        return overhead;
    struct http_fields answered;
    http2_response_fields(&answered, response);
    overhead.down = measure_hpack(meter, meter->response_table, &answered);
    return overhead;
}

static const char *reason_phrase(int status)
{
    switch (status) {
    case 200:
        return "OK";
    case 304:
        return "Not Modified";
    case 404:
        return "Not Found";
    case 503:
        return "Service Unavailable";
    default:
        return status < 500 ? "Refused" : "Failed";
    }
}

static bool is_chunked(const struct response *response)
{
    return response->status == 200 && !response->body.has_length;
}

void http1_add_head(struct buf *out, const struct response *response)
{
    buf_printf(out, "HTTP/1.1 %d %s\r\n", response->status, reason_phrase(response->status));
    for (size_t i = 0; i < response->header_count; i++)
        buf_printf(out, "%s: %s\r\n", response->headers[i].name, response->headers[i].value);
    buf_add_text(out, is_chunked(response) ? "transfer-encoding: chunked\r\n\r\n" : "\r\n");
}

static struct overhead measure_http1(struct http_meter *meter, const struct uri *uri,
                                     const struct site_request *request,
                                     const struct response *response, uint64_t body_bytes)
{
    enum { CHUNK_BYTES = 1 << 16 }; /* as a compressing stream gives them */
    struct http_fields asked = {0};
    add_field(&asked, "host", uri->authority);
    add_request_fields(&asked, request);
    struct overhead overhead = {.up = strlen("GET  HTTP/1.1\r\n\r\n") + uri->path.len};
    for (size_t i = 0; i < asked.count; i++)
        overhead.up += asked.items[i].namelen + asked.items[i].valuelen + strlen(": \r\n");

    if (response == NULL)
        return overhead;
    buf_clear(&meter->scratch);
    http1_add_head(&meter->scratch, response);
    overhead.down = meter->scratch.len;
    if (is_chunked(response))
        overhead.down +=
            pieces_of(body_bytes, CHUNK_BYTES) * strlen("10000\r\n\r\n") + strlen("0\r\n\r\n");
    return overhead;
}

/* Charges the client's window updates, and gives the bytes of the body's frame headers. */
static uint64_t frame_body(struct http_meter *meter, uint64_t body_bytes)
{
    /* One window is the stream's, and one the connection's. */
    const uint64_t updates =
        body_bytes / WINDOW_UPDATE_EVERY_BYTES +
        (meter->body_bytes % WINDOW_UPDATE_EVERY_BYTES + body_bytes) / WINDOW_UPDATE_EVERY_BYTES;
    for (uint64_t i = 0; i < updates; i++)
        charge_write(&meter->ledger->up, WINDOW_UPDATE, 0);
    meter->body_bytes += body_bytes;
    return pieces_of(body_bytes, FRAME_BYTES) * FRAME_HEADER;
}

void http_meter_repeat(struct http_meter *meter, uint64_t body_bytes, struct exchange *exchange)
{
    const uint64_t frames = meter->version == HTTP_2 ? frame_body(meter, body_bytes) : 0;
    /* libcurl 7.88 resets the stream of a 304, and sends that along with whatever it does next. */
    if (meter->owes_reset)
        charge_write(&meter->ledger->up, STREAM_RESET, 0);
    meter->owes_reset = meter->version == HTTP_2 && meter->last_had_no_body;
    exchange->up_bytes = (uint32_t)charge_write(&meter->ledger->up, meter->last.up, 0);
    exchange->down_bytes =
        charge_write(&meter->ledger->down, meter->last.down + frames, body_bytes);
}

bool http_meter_exchange(struct http_meter *meter, const char *url,
                         const struct site_request *request, const struct response *response,
                         uint64_t body_bytes, struct exchange *exchange, struct error *err)
{
    struct uri uri;
    if (!uri_split(span_of_text(url), &uri))
        return fail(err, "'%s' is not a URL", url);
    meter->last = meter->version == HTTP_2
                      ? measure_http2(meter, &uri, request, response)
                      : measure_http1(meter, &uri, request, response, body_bytes);
    meter->last_had_no_body = response != NULL && response->status == 304;
    http_meter_repeat(meter, body_bytes, exchange);
    return true;
}

uint32_t http_meter_head_bytes(const struct http_meter *meter)
{
    return (uint32_t)meter->last.down + TLS_RECORD_OVERHEAD;
}

bool http_charge_get(const struct lone_get *get, const struct transfer_options *options,
                     struct ledger *ledger, struct error *err)
{
    const struct encoded_body body = get->is_held ? (struct encoded_body){0} : get->body;
    struct response response;
    struct http_conditions held;
    site_describe(0, get->is_held ? 304 : 200, &get->resource, &body, &response);
    response_conditions(&response, &held);
    const struct request request = {.url = get->url, .conditions = get->is_held ? &held : NULL};
    const struct site_request headers = http_request_headers(&request, options);
    struct http_meter *meter = http_meter_new(options, ledger);
    if (get->connects)
        http_meter_connect(meter);
    const bool ok = http_meter_exchange(meter, get->url, &headers, &response, body.length,
                                        &(struct exchange){0}, err);
    http_meter_free(meter);
    ledger_charge(ledger, PURPOSE_METADATA, 0, body.length);
    ledger->requests++;
    ledger->round_trips += get->connects ? HANDSHAKE_ROUND_TRIPS + 1 : 1;
    return ok;
}

void response_conditions(const struct response *response, struct http_conditions *held)
{
    text_copy(held->etag, sizeof held->etag, span_of_text(response_header(response, "etag")));
    text_copy(held->last_modified, sizeof held->last_modified,
              span_of_text(response_header(response, "last-modified")));
}
