/* TCP sockets: listening, and what the kernel has counted on one. */
#pragma once

#include "base/error.h"
#include "base/span.h"

#define LOOPBACK_ADDRESS "127.0.0.1"

struct endpoint {
    char address[48]; /* numeric */
    uint16_t port;
};

/* Listens without blocking. Port 0 takes a free one, and is replaced by it. -1 on failure. */
int socket_listen(struct endpoint *endpoint, struct error *err);
/* -1 with errno set, as accept does. The new socket blocks. */
int socket_accept(int listener, struct endpoint *peer);

/* TCP payload, without retransmissions. */
struct socket_counts {
    uint64_t sent_bytes;
    uint64_t received_bytes;
    uint32_t least_rtt_us; /* 0 if unknown */
};

/* Zero for a socket that never connected. Call it before closing this end. */
struct socket_counts socket_count(int fd);

/* What one client's connection cost the server. */
struct visit {
    struct endpoint peer;
    const char *transport; /* "HTTP/2", "HTTP/1.1", "TLS" if it got no further, or "rsync" */
    uint64_t requests;
    uint64_t body_bytes; /* of HTTP responses, as sent */
    struct socket_counts wire;
    struct socket_counts plain; /* inside TLS */
    int64_t cpu_ns;             /* of a process that served it */
};

struct visit_sink {
    void (*take)(void *context, const struct visit *visit);
    void *context;
};
