/*
 * A private network of three namespaces: client, link and server. It never touches the host's own
 * interfaces, and needs no root where user namespaces are allowed. It is for a sandbox's task, and
 * goes away with its process.
 */
#pragma once

#include "netem/testbed/shaper.h"

/* From the range that RFC 2544 sets aside for benchmarks. */
#define NETWORK_CLIENT_ADDRESS "198.18.0.1"
#define NETWORK_SERVER_ADDRESS "198.18.0.2"
/* The server also has every address that starts so, to give each host one of its own. */
#define NETWORK_HOSTS_PREFIX "198.19."

enum shaper_kind { SHAPER_AUTO, SHAPER_NETEM, SHAPER_BUILTIN, SHAPER_KIND_COUNT };
/* NULL past the last. */
const char *shaper_kind_name(size_t kind);

enum network_place { PLACE_CLIENT, PLACE_SERVER, PLACE_LINK, PLACE_COUNT };

struct network {
    int namespaces[PLACE_COUNT];
    enum shaper_kind kind; /* the one that runs */
    struct shaper *shaper;
};

/* The process must have one thread. On failure, the message says what to enable. */
bool network_open(struct network *network, const struct link *link, enum shaper_kind kind,
                  uint64_t seed, struct error *err);
/* In place of that: moves the thread into one namespace, which has those hosts and loopback alone.
 */
bool network_open_unshaped(struct error *err);
/* Moves the calling thread. Its sockets, and the processes that it starts, stay where they were
 * made. */
bool network_enter(const struct network *network, enum network_place place, struct error *err);

/* What each end sent, whether it arrived or not; indexed by the sender's place. */
struct network_counts {
    uint64_t packets[2];
    uint64_t ip_bytes[2];
    uint64_t retransmissions;
    struct shaper_load shaper;
};

/* Stops the shaper, and reads the kernel's counters. */
bool network_finish(struct network *network, struct network_counts *counts, struct error *err);
