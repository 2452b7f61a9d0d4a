/*
 * One sync, replayed on the engine. Its bytes flow at its own pace, or more slowly where it shares
 * the link or the server. Meanwhile the client's timeout and minimum rate watch each of its scopes.
 * A scope that is cut off is charged what had come, and keeps what its protocol keeps.
 */
#pragma once

#include "sim/actors/cdn.h"
#include "sim/actors/servers.h"
#include "sim/sync/sync.h"

struct transfer;

/*
 * All that this points to is borrowed, but for the sync, of which the transfer takes a reference.
 */
struct transfer_setup {
    struct sync *sync;
    const struct published *published;
    const struct protocol_settings *settings;
    struct access_link *access;
    struct flow_server *server;
    struct server_account *account; /* that server's */
    enum cause refusal;             /* why the server does not serve it, or CAUSE_NONE */
    bool is_dead;               /* that server is so for good, which is no failure of the poll */
    struct cdn_passage passage; /* `{0}` without a CDN; its depths last until transfer_start */
    int64_t deadline_ns; /* on the engine's clock, at which it is cut off; INT64_MAX for none */
    /* It may free the transfer. */
    bool (*on_end)(struct transfer *transfer, struct error *err);
};

struct transfer_scope {
    int64_t started_ns;    /* on the engine's clock; these two are -1 until then */
    int64_t timed_from_ns; /* from when its timeout counts */
    size_t timed_step;     /* of the pace, if the timeout is for each request */
    int64_t ended_ns;
    uint32_t depth; /* of the step that it brings news of */
    enum cause cut_by;
    struct cache *kept; /* if it was cut off */
};

struct transfer {
    struct transfer_setup setup;

    int64_t started_ns;
    double timeout_share;          /* the most of its timeout that a scope needed, or would have */
    LIST_ENTRY(transfer) siblings; /* for its owner */

    /* The rest is private, but for `scopes`. */
    struct flow flow;
    struct timer watchdog;
    int64_t from_ns, to_ns; /* the stretch of the pace that the flow is sending */
    struct trace rest;      /* once a scope is cut off, what the others still need */
    struct pace rest_pace;
    bool was_cut;
    double earlier_bytes; /* that came before the last cut */
    uint64_t unsent_requests;
    int64_t reached_ns[SLOW_TRANSFER_S]; /* where the pace stood at the last looks, in a ring */
    uint64_t looks;
    int64_t next_look_ns;
    size_t first_open_step;
    struct transfer_scope scopes[];
};

struct transfer *transfer_start(const struct transfer_setup *setup);
/* Whether the server turned it away. One that hangs or answers does not. */
static inline bool transfer_is_refused(const struct transfer *transfer)
{
    return transfer->setup.refusal != CAUSE_NONE && transfer->setup.refusal != CAUSE_HANG &&
           transfer->setup.refusal != CAUSE_REPOSITORY_LOST;
}

/* How many connections each client has open for it. */
double transfer_connections(const struct transfer *transfer);
/* What it has cost, once it has ended. */
struct ledger transfer_ledger(const struct transfer *transfer);
void transfer_free(struct transfer *transfer);

/* While it is paused, its link's weight may change. No time may pass before it resumes. */
void transfer_pause(struct transfer *transfer);
void transfer_resume(struct transfer *transfer);
/* A paused copy of a paused transfer of one scope, on another link. */
struct transfer *transfer_copy(const struct transfer *original, struct access_link *access);
