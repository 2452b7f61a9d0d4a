/* One client's sync of one source with the user's server. It runs on a thread of its own. */
#pragma once

#include "base/clock.h"
#include "sim/pollers/load/publisher.h"
#include "sim/pollers/load/target.h"

/* What the errands of a load share. It borrows the first three members, and owns the rest. */
struct errand_pool {
    const struct load_target *target;
    const struct load_publisher *publisher;
    const struct published *published;
    ARRAY(struct learnt_cache) learnt;
    ARRAY(struct held_tree *) trees;
};

enum errand_end {
    ERRAND_SERVED,
    ERRAND_REFUSED,
    ERRAND_TIMED_OUT,
    ERRAND_PAST_CAP, /* of the client's */
    ERRAND_FAILED,
    ERRAND_NOT_RUN, /* through no fault of the server's */
};

struct errand {
    struct errand_pool *pool;
    const struct client_kind *client;
    struct sync *sync;              /* whose ledger it fills, and cache if it is served */
    char address[16];               /* to connect from; may be empty */
    struct fetch_patience patience; /* in real seconds */

    enum errand_end end;
    struct error reason; /* unless it is served */
    uint64_t refusals;
    int64_t own_ns; /* of its time, what this machine's own work took, or waited for */

    /* The rest is its transport's. */
    struct buf url;
    struct http_sync *http;
    struct held_tree *tree;
    const struct step *held_step;
    const struct step *served_step;
};

/* Only `run` is on the errand's thread. It is skipped if that cannot be started. */
struct errand_ops {
    void (*prepare)(struct errand *errand);
    void (*run)(struct errand *errand);
    void (*finish)(struct errand *errand);
    void (*free_pool)(struct errand_pool *pool);
};

/* The real client, which checks each file's hash and keeps only its place. */
const struct errand_ops *rrdp_errand_ops(void);
/* The real program, which compares with a tree that many clients take turns at. */
const struct errand_ops *rsync_errand_ops(void);
