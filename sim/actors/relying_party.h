/*
 * A relying party on the engine, or many that act alike. In a poll it syncs every source, from the
 * trust anchors down and so many at once, and retries or falls back as its profile says. Then it
 * checks signatures.
 */
#pragma once

#include "sim/actors/anchors.h"
#include "sim/actors/caches.h"
#include "sim/actors/cdn.h"
#include "sim/actors/poll_result.h"
#include "sim/actors/servers.h"

struct relying_party;

/* Its owner is told of what happens. Each of these may be NULL. */
struct poll_observer {
    /* The poll is over. This may free the relying party. */
    void (*on_end)(struct relying_party *rp);
    /* A source's steps after `old_depth` were asked for, and reached the cache, at these times. */
    void (*on_fresh)(struct relying_party *rp, size_t source, uint32_t old_depth,
                     uint32_t new_depth, int64_t asked_ns, int64_t arrived_ns);
    /* A server has slots for only some members. The others can be split off now. */
    void (*on_few_slots)(struct relying_party *rp, double slots);
};

/* A real server, with which a sync runs while the engine follows the real clock. */
struct live_server {
    /* Takes over a new sync of one source, and later calls relying_party_end_live_sync. */
    bool (*start)(struct live_server *server, struct relying_party *rp, struct sync *sync,
                  struct error *err);
};

/* All that this points to is borrowed. */
struct poll_setup {
    const struct client_kind *client;
    const struct link *link; /* the client's own; NULL: transfers take no time */
    struct publishers *publishers;
    struct sync_backend backend;
    struct live_server *live; /* in place of that back end; may be NULL */
    struct fault fault;
    const struct server_conditions *conditions; /* by server; may be NULL */
    unsigned event_kinds;                       /* those of their events that it meets */
    struct servers *servers;
    struct server_account *trial_accounts; /* by server: what a trial costs; may be NULL */
    struct cdn *cdn;                       /* may be NULL */
    bool is_trial;                         /* so the CDN only checks its sizes */
    bool warms_cdn;                        /* a trial that fills the edges all the same */
    bool ignores_floor;                    /* which no record would show */
    bool polls_repeatedly; /* so a poll may leave out the sources that are not yet due */
    struct poll_observer observer;
};

enum task_state { TASK_DONE, TASK_QUEUED, TASK_RUNNING, TASK_SLEEPING, TASK_FALLING_BACK };

/* The state of one source in the poll in hand. */
struct task {
    enum task_state state;
    uint32_t attempts;    /* that have ended */
    int64_t wake_ns;      /* from its sleep, or from its wait for a place; 0 before that begins */
    uint64_t round_trips; /* its chain of waits so far, its parents' included */
    double fruitless_ms;  /* spent on syncs that a fault left without any gain */
    uint32_t anchor;      /* the source of its trust anchor */
    uint32_t busy_under;  /* of an anchor: the tasks under it that are busy */
    bool has_no_place;    /* it ran without one, and so is never busy */
    bool was_empty;
    bool has_contents;
    /* These two are of a module, or of a repository for the modules that have ended. */
    bool fallback_failed;
    uint32_t fallback_depth;
};

struct task_list {
    ARRAY_MEMBERS(struct task);
    size_t waiting; /* queued or sleeping */
    size_t busy;    /* running or sleeping, and so counting against the profile's limit */
};

struct relying_party {
    const struct poll_setup *setup;
    void *owner;
    uint64_t number;      /* from which its own random choices are drawn */
    uint64_t class_size;  /* its members before any split */
    struct caches caches; /* its owner may change them between polls */
    struct access_link access;
    int64_t poll_start_ns;
    struct poll_result result; /* for each member */

    /* The rest is private. */
    bool is_polling;
    int64_t syncs_start_ns; /* once it has the trust anchors */
    struct anchors anchors;
    struct edge_visit visit; /* to the CDN, in the poll in hand */
    struct task_list tasks[ROUTE_COUNT];
    LIST_HEAD(, transfer) transfers;
    size_t live_syncs; /* under way */
    struct timer wake_timer;
    struct timer check_timer;
};

/* It stands for `weight` members, and clones the caches. It borrows the setup. */
struct relying_party *relying_party_new(const struct poll_setup *setup, const struct caches *caches,
                                        double weight);
/* NULL is allowed. */
void relying_party_free(struct relying_party *rp);

/* Starts a poll now. None may be under way. */
bool relying_party_poll(struct relying_party *rp, struct error *err);
/*
 * Runs a poll of before time 0, over no link and without faults or events. It leaves its mark on
 * the caches, the timers and a CDN's edges, and is counted nowhere.
 */
bool relying_party_rehearse(struct relying_party *rp, const struct sync_backend *model,
                            int64_t start_ns, struct error *err);
/* Adds a share of what a poll would cost now, if it brought no news, to the servers' surplus. */
bool relying_party_note_surplus(const struct relying_party *rp, const struct sync_backend *model,
                                double share, struct error *err);
/* Moves so many members into a new relying party, which goes on from just where this one is. */
struct relying_party *relying_party_split(struct relying_party *rp, double weight);

/*
 * Runs one poll of one member, who has a link and servers to itself, and moves the
 * caches on. Nothing is published meanwhile. The setup's servers and observer are not used.
 * The servers have the rates of `limits`, unless that is NULL, and any number of slots.
 */
bool poll_alone(const struct poll_setup *setup, int64_t start_ns,
                const struct server_conditions *limits, struct caches *caches,
                struct poll_result *result, struct error *err);

/* The sync has its ledger and its cache. `failure` is why it gave up, or CAUSE_NONE. */
void relying_party_end_live_sync(struct relying_party *rp, struct sync *sync, enum cause failure);
