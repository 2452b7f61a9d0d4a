/*
 * What HTTP and TLS add to the bodies of a sync. Headers are really encoded; frames, records and
 * handshakes follow from their specifications and from what libcurl and OpenSSL send.
 */
#pragma once

#include <nghttp2/nghttp2.h>

#include "base/text.h"
#include "netem/model/reception.h"
#include "netem/model/tls_cost.h"
#include "protocols/http/site.h"

#define HTTP_USER_AGENT "rpkisim"

/* The connections to one origin. */
struct http_meter;

/* It borrows `ledger`, and charges everything but bodies to it. */
struct http_meter *http_meter_new(const struct transfer_options *options, struct ledger *ledger);
void http_meter_free(struct http_meter *meter);

/* Charges opening and closing one more connection. */
void http_meter_connect(struct http_meter *meter);
/* Charges one request and its response, which is NULL if none came, and gives their sizes in
 * `exchange`. */
bool http_meter_exchange(struct http_meter *meter, const char *url,
                         const struct site_request *request, const struct response *response,
                         uint64_t body_bytes, struct exchange *exchange, struct error *err);

/* The same for one more like the last, whose headers are taken to be as long. */
void http_meter_repeat(struct http_meter *meter, uint64_t body_bytes, struct exchange *exchange);

/* What the last response's headers took on the wire. */
uint32_t http_meter_head_bytes(const struct http_meter *meter);

/* A GET that is no part of a protocol's walk. */
struct lone_get {
    const char *url;
    struct resource resource; /* only its type counts */
    struct encoded_body body; /* only its coding and length do */
    bool is_held;             /* so it is conditional, and gets status 304 */
    bool connects;            /* or else shares a connection that is charged elsewhere */
};

bool http_charge_get(const struct lone_get *get, const struct transfer_options *options,
                     struct ledger *ledger, struct error *err);

/* What a client that got this response holds for its next request. */
void response_conditions(const struct response *response, struct http_conditions *held);
/* A client's headers for a request, as the site will see them. They borrow from `request`. */
struct site_request http_request_headers(const struct request *request,
                                         const struct transfer_options *options);
/* Appends the status line and headers of an HTTP/1.1 response, and the empty line. */
void http1_add_head(struct buf *out, const struct response *response);

/* Header fields as nghttp2 takes them. They borrow their text, so it must not move. */
struct http_fields {
    nghttp2_nv items[RESPONSE_MAX_HEADERS + 1];
    size_t count;
    struct uint_text status;
};

void http2_response_fields(struct http_fields *fields, const struct response *response);
