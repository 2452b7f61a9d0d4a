/* One relying party's attempts at some sources of one protocol, side by side on its link. */
#pragma once

#include "netem/model/schedule.h"
#include "sim/actors/servers.h"
#include "sim/sync/provider.h"

/* What stopped a sync as the experiment meant it to. A later one outranks an earlier one. */
enum limit {
    LIMIT_NONE,
    LIMIT_RSYNC_SLOTS,
    LIMIT_OUTAGE,
    LIMIT_FAULT,
    LIMIT_MIN_RATE,
    LIMIT_TIMEOUT,
    LIMIT_MAX_OBJECT,
    LIMIT_MAX_RRDP_FILE,
    LIMIT_COUNT
};

/* What a poll meets. All of it is borrowed. */
struct circumstances {
    const struct client *client;
    const struct link *link; /* NULL: nothing takes time */
    struct servers *servers; /* NULL: they have no limits, and their load is not kept */
    double start_s;          /* on the servers' clock */
    double weight;           /* how many clients poll alike */
    double spread_s;         /* over which they do */
    bool is_rrdp_down;
    struct fault fault;
};

struct waste {
    double bytes;
    double ms;
};

struct attempt {
    /* Given */
    bool is_wanted;
    const struct replica *from;
    /* Found */
    struct leg *leg; /* NULL if it got no further than connecting */
    enum limit limit;
    uint32_t refusals;
    double retrying_s;
    struct turn turn;
    bool gave_up; /* over a fault, which it can also fail to notice */
};

struct wave {
    struct provider *provider;
    size_t count;
    struct attempt *attempts;
    struct task *tasks;
    /* Found */
    struct ledger ledger;
    double time_ms;
    double strain;          /* the most of its timeout that any attempt would need */
    struct waste fruitless; /* of attempts to which a fault let nothing come */
};

/* With an attempt for each known source, none of them wanted. It is freed whatever the outcome. */
bool wave_open(struct wave *wave, struct provider *provider, struct error *err);
bool wave_run(struct wave *wave, const struct circumstances *circumstances, struct error *err);
void wave_free(struct wave *wave);

/* The client's timeout for one source of this protocol; 0 if it has none. */
double wave_timeout_s(const struct wave *wave, const struct client *client);
