/* The relying parties of a cell: each profile, with what the cell's own options change in it. */
#pragma once

#include "protocols/common/fault.h"
#include "protocols/protocol.h"
#include "sim/config/matrix.h"
#include "sim/config/profile.h"

enum { MOST_CLIENT_KINDS = 8 };

struct client {
    const char *name;
    size_t index;
    double share; /* of all clients */
    struct profile profile;
    int64_t poll_s;
    struct transfer_options http;
    struct transfer_options rsync;
    struct client_rules rules;
};

struct clients {
    struct client items[MOST_CLIENT_KINDS];
    size_t count;
};

/* The profile that holds the cell's publisher; its client is the ideal one. */
bool cell_publisher(const struct cell *cell, struct profile *profile, struct error *err);
bool cell_clients(const struct cell *cell, struct clients *clients, struct error *err);
/* The ideal client, whatever the cell's. */
bool client_ideal(struct client *client, enum compression compression, struct error *err);

static inline const struct transfer_options *client_options(const struct client *client,
                                                            const struct protocol *protocol)
{
    return protocol_is_http(protocol) ? &client->http : &client->rsync;
}

/* `{0}` if the cell has none. */
bool cell_fault(const struct cell *cell, struct fault *fault, struct error *err);
