/* The relying parties of a cell: each profile, with what the cell's own options change in it. */
#pragma once

#include "protocols/common/fault.h"
#include "protocols/common/sync_queue.h"
#include "protocols/protocol.h"
#include "sim/config/matrix.h"
#include "sim/config/mix.h"
#include "sim/config/profile.h"

enum { MOST_CLIENT_KINDS = MOST_MIX_PARTS };

/* How long libcurl watches a transfer's speed, as FORT sets it. It looks once a second. */
enum { SLOW_TRANSFER_S = 10 };

/* The part of a profile that applies to one protocol. In a limit, 0 is none. */
struct protocol_settings {
    struct transfer_options transfer;
    int64_t poll_s;
    struct sync_limits limits;
    int64_t timeout_s; /* for one repository, module or scope */
    int64_t hang_s;    /* how long it waits for a server that never answers */
    bool times_each_request;
    bool retries_only_transient;
    double min_rate_bps;
    uint64_t max_object_bytes; /* past which it goes on without an object */
};

/* One kind of relying party. */
struct client_kind {
    const char *name;
    size_t index;       /* in its mix */
    double share;       /* of all clients */
    int64_t mix_poll_s; /* the interval that its mix gives it, or 0 */
    struct client_profile profile;
    uint64_t least_object_cap_bytes; /* that the cell's protocol can meet; 0 is none */
    struct protocol_settings by_family[PROTOCOL_FAMILY_COUNT];
};

/* It must not move, as the name of a user's own profile in a mix points into it. */
struct clients {
    char paths[MOST_CLIENT_KINDS][1024];
    struct client_kind items[MOST_CLIENT_KINDS];
    size_t count;
};

bool cell_clients(const struct cell *cell, struct clients *clients, struct error *err);
/* The ideal client, whatever the cell's. */
bool client_ideal(struct client_kind *client, enum compression compression, struct error *err);

static inline const struct protocol_settings *client_settings(const struct client_kind *client,
                                                              const struct protocol *protocol)
{
    return &client->by_family[protocol->family];
}

bool clients_use_dictionaries(const struct clients *clients, const struct protocol *protocol);
/* How long checking these signatures takes it on one core; NAN if that is unknown. */
double client_verify_ms(const struct client_kind *client, const struct inventory *inventory);

/* Of the kind FAULT_NONE if the cell has none, or one that can never strike. */
bool cell_fault(const struct cell *cell, struct fault *fault, struct error *err);
/* `{0}` if the cell has none, or if its protocol is not one that a CDN carries. */
bool cell_cdn(const struct cell *cell, struct cdn_profile *cdn, struct error *err);
