/* What it costs a relying party to fetch the trust anchors' certificates, which no sync brings. */
#pragma once

#include "sim/sync/sync.h"

struct anchor {
    size_t index;  /* among the corpus's trust anchors */
    size_t source; /* the first on its host */
    /* Private: by transport, and by whether it is held. Each is worked out when first needed. */
    struct ledger costs[TRANSPORT_COUNT][2];
};

/* Of one kind of client. `{0}` is none; free it with ARRAY_FREE. */
struct anchors {
    ARRAY_MEMBERS(struct anchor);
};

/* Lists those whose hosts are published, unless it has done so. */
void anchors_find(struct anchors *anchors, const struct published *published);
/* Borrowed from the anchor; NULL on failure. */
const struct ledger *anchor_cost(struct anchor *anchor, const struct published *published,
                                 const struct client_kind *client, enum transport transport,
                                 bool is_held, struct error *err);
