/* What servers tell of their clients: each connection as it closes, and each request as it ends. */
#pragma once

#include "netem/io/socket.h"
#include "protocols/http/coding.h"

#define TRANSPORT_NAME_RSYNC "rsync"

/* What one client's connection cost the server. Times are of CLOCK_MONOTONIC. */
struct visit {
    struct endpoint peer;
    const char *transport; /* "HTTP/2", "HTTP/1.1", "TLS" if it got no further, or "rsync" */
    int64_t start_ns;
    int64_t end_ns;
    uint64_t requests;
    uint64_t body_bytes; /* of HTTP responses, as sent */
    struct socket_counts wire;
    struct socket_counts plain; /* inside TLS */
    int64_t cpu_ns;             /* of a process that served it */
    bool was_struck;            /* by a fault of the rsync server's */
};

/* One HTTP request, or one rsync connection. Its text is the client's, and may be anything. */
struct served_request {
    char host[256];
    char path[512];
    int64_t start_ns; /* when it had come */
    int64_t end_ns;   /* when the client had acknowledged all of the response, or had gone */
    int status;       /* 0 for rsync, or if nothing was sent */
    enum coding coding;
    uint64_t body_bytes;
    bool is_conditional;
    bool accepts_compression;
    bool is_whole;
};

/* `take_request` may be NULL. A request's `visit` is not yet complete. */
struct visit_sink {
    void (*take)(void *context, const struct visit *visit);
    void *context;
    void (*take_request)(void *context, const struct visit *visit,
                         const struct served_request *request);
};
