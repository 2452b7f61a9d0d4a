/* The state of a timeline: timeline.c sets it up and runs it, and timeline_record.c reads it. */
#pragma once

#include "sim/actors/publication_schedule.h"
#include "sim/config/protocol_mix.h"
#include "sim/experiment/bill.h"
#include "sim/experiment/cell_actors.h"
#include "sim/experiment/poll_log.h"
#include "sim/experiment/timeline.h"

/* The clients of one profile and one protocol. */
struct profile_run {
    struct protocol_run *protocol;
    struct population *population;
    struct totals totals; /* kept only in a mix */
};

/* What calls for further trials of a cold start. */
struct cold_trials {
    struct timer timer;
    const struct step *peak; /* at which the repository is largest; NULL if none is left to try */
    uint64_t snapshot_bytes; /* the largest so far */
};

/* One protocol's publishers and clients. */
struct protocol_run {
    struct timeline_run *run;
    const struct cell *cell;
    struct cell_actors actors;
    struct publication_schedule *schedule;
    struct cold_trials trials;
    struct profile_run kinds[MOST_CLIENT_KINDS];
    int64_t hidden_lag_s;  /* the part of a relay's lag that is only added to the delays */
    ARRAY(size_t) waits_s; /* by host: what a step shows was issued within so long before it */
};

static inline bool has_relay(const struct protocol_run *protocol)
{
    return protocol->cell->protocol->upstream != NULL;
}

/* The protocols share the engine, the servers and any CDN. */
struct timeline_run {
    const struct timeline *timeline;
    struct timeline_settings settings;
    struct protocol_parts parts;
    struct protocol_run protocols[MOST_MIX_PARTS];
    size_t kind_count; /* over all protocols */
    struct link link;
    struct conditions conditions;
    struct engine engine;
    struct servers *servers;
    struct cdn cdn; /* without edges if there is none */
    struct totals totals;
    struct series_log series;
    struct poll_log polls;
    struct script script;          /* kept only for an outside client */
    struct relay_cost *relay_cost; /* NULL unless the run gives a record */
    struct load_figures *load;     /* kept only under load */
    struct live_server *live;      /* that its clients poll in place of the model's; or NULL */
    uint64_t first_repo_bytes;
    const struct step *first_step; /* that was published when the clock started */
    bool is_calm;                  /* it is another's twin, without the events */
    struct timeline_run *calm;     /* its own such twin, if the bill needs one */
};

/* Brings an allocated run to time 0. It is freed whatever the outcome. */
bool timeline_open(struct timeline_run *run, struct error *err);
void timeline_free(struct timeline_run *run);

/* Makes a calm twin of a run that has its conditions, and has not started. */
void timeline_forget_events(struct timeline_run *run);
/* For a run whose engine has stopped. */
bool timeline_needs_calm_twin(const struct timeline_run *run);
/* Once any twin has run too. It gives why there is no month, or NULL if there is one. */
const char *timeline_bill_basis(const struct timeline_run *run, struct bill_basis *basis);

/*
 * Brings a protocol's publishers and populations to time 0. `baseline` holds the caches of
 * a client that is in sync with the baseline, or is NULL if the cell is estimated.
 */
bool timeline_warm_up(struct protocol_run *protocol, const struct caches *baseline,
                      struct error *err);

/* What a protocol's polls have in common, whether they count or are only tried. */
struct poll_setup timeline_poll_setup(const struct protocol_run *protocol,
                                      const struct client_kind *client);
/* At time 0: tries each kind of client's cold start, and has it tried again at its worst moments.
 */
bool timeline_start_trials(struct protocol_run *protocol, struct error *err);

/* These two come once the engine has stopped. */
void timeline_record(struct timeline_run *run, struct timeline_result *result);
/* Its part for the servers, and the table of hosts. The record has its axes and duration. */
void timeline_record_hosts(const struct timeline_run *run, struct timeline_result *result);
/* Its part for --logged, if that is given. */
void timeline_record_logged(const struct timeline_run *run, struct record *record);
/* In place of those: has an outside client follow it. `ideal` is the run by the ideal client. */
bool timeline_measure(const struct timeline_run *run, const struct timeline_run *ideal,
                      struct timeline_result *result, struct error *err);
