/* HTTP/2 and HTTP/1.1 over TLS, on an event loop. No client can hold up another. */
#pragma once

#include <event2/event.h>

#include "netem/io/tls.h"
#include "netem/io/visit.h"
#include "protocols/http/site.h"

/* The server borrows all of these. */
struct http_server_setup {
    struct event_base *loop;
    int listener;
    const struct tls_identity *identity;
    struct site *site;
    struct visit_sink visits;
    /* Past this many, a new connection takes the place of the one that has been quiet longest. */
    size_t most_connections;
};

struct http_server;

/* NULL on failure. */
struct http_server *http_server_new(const struct http_server_setup *setup, struct error *err);
size_t http_server_connections(const struct http_server *server);
/* Closes the connections that are left. */
void http_server_free(struct http_server *server);
