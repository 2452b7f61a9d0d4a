/*
 * The serving side of one protocol as it moves through a history, and what syncing from it costs.
 * Clients of one kind that move between the same two states are simulated once.
 */
#pragma once

#include "netem/model/estimated_sync.h"
#include "netem/model/link.h"
#include "sim/config/clients.h"
#include "sim/sync/replica.h"

/* One sync of one source. The provider owns it, until it next publishes. */
struct leg {
    struct sync_result poll;
    struct trace trace;
    struct replica *after;
    int64_t made_s;
    /* How long it takes alone on the link that was last asked for */
    bool is_timed;
    struct link link;
    double time_ms;
};

/* Start it with the first seven members. It borrows them, and opens when it first publishes. */
struct provider {
    const struct protocol *protocol;
    struct corpus *corpus;
    struct body_cache *bodies;
    bool is_estimated;
    /* It keeps journals and an estimator even for real bytes, and models one draw of a lossy link.
     */
    bool is_long_lived;
    struct retention retention;
    enum fault_kind expected_fault;

    bool is_open;
    const struct step *step;
    int64_t now_s;
    /* What a client syncs one by one: hosts, modules, or one relay. */
    size_t source_count;
    uint32_t *parents; /* of hosts or modules */
    struct origin origin;
    struct journals journals;
    struct estimator *estimator;
    ARRAY(struct leg *) legs;
    struct map legs_by_key;
    struct map replicas_by_key;
    struct arena keys;
    uint64_t variants;
    struct leg **cold_legs; /* estimated ones, which serve for an hour; by client and source */
};

/* Shows clients `step`, at a time that does not go back. It is freed whatever the outcome. */
bool provider_publish(struct provider *provider, const struct step *step, int64_t now_s,
                      struct error *err);
/* RRDP starts a new session when it next publishes. */
void provider_restart(struct provider *provider);
void provider_free(struct provider *provider);

/* How many sources have appeared so far. */
size_t provider_known(const struct provider *provider);
/* The host that serves a source; 0 for a relay. */
uint32_t provider_server(const struct provider *provider, size_t source);

/* A sync that fails is a result. NULL means that it could not be run. */
struct leg *provider_sync(struct provider *provider, const struct client *client, size_t source,
                          const struct replica *from, const struct fault *fault, struct error *err);
/* A sync that is about to be asked for. */
struct wish {
    size_t source;
    const struct replica *from;
};

/* Runs faultless syncs of different sources side by side, for provider_sync to find. Real bytes
 * only. */
bool provider_prepare(struct provider *provider, const struct client *client,
                      const struct wish *wishes, size_t count, struct error *err);
bool leg_time_ms(const struct provider *provider, struct leg *leg, const struct link *link,
                 double *time_ms, struct error *err);

/* These two give a replica that the caller releases, or NULL on failure. */
/* In sync with the baseline. Unless it is estimated, it takes its stores from a party that is. */
struct replica *provider_baseline(const struct provider *provider, size_t source,
                                  const struct store_set *stores, struct error *err);
/* What an rsync module finds in a cache that RRDP filled. */
struct replica *provider_borrow(const struct provider *rsync, size_t module,
                                const struct replica *host, struct error *err);
