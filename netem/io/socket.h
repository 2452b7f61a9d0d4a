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

/* How much of what was written the peer has yet to acknowledge; -1 if it never will. */
int64_t socket_unacknowledged_bytes(int fd);
