/*
 * The relying parties of one kind, polling at evenly staggered times all through a timeline.
 * Neighbours in that order form a class, which polls as one, with their number as its weight. A
 * class splits when its members' fates part: some start cold, or a server has slots for only some.
 * The parts join again once they are alike.
 */
#pragma once

#include "sim/actors/relying_party.h"
#include "sim/config/timeline_settings.h"

/* A poll that has ended, of so many members. */
struct ended_poll {
    const struct client_kind *client;
    const struct poll_result *result;
    int64_t start_ns;
    int64_t spread_ns; /* over which they count as starting, around that time */
    double weight;
    bool is_cold;
};

struct population_observer {
    void (*on_poll)(void *context, const struct ended_poll *poll);
    /*
     * So many objects of a host, counted over all members, have reached a cache this long after
     * their step, whose time on the engine's clock is `step_s`.
     */
    void (*on_delay)(void *context, size_t host, int64_t step_s, double delay_s, double objects);
    void *context;
};

/* All that this points to is borrowed. */
struct population_setup {
    struct poll_setup poll; /* but for its observer */
    /* Polls are tried out with it: to tell what a fault wastes, and what can be emulated. */
    struct sync_backend model;
    const struct timeline_settings *timeline;
    int64_t past_s; /* for so long before time 0 there is a history to have followed */
    /* The first polls bring only part of an interval, so one after the end brings the rest. */
    bool has_closing_poll;
    int64_t start_date_s; /* at the engine's time 0 */
    size_t kind_index;    /* among the kinds of the whole mix, of every protocol */
    size_t kind_count;
    struct population_observer observer;
};

struct population;

/* It must rehearse all the time from its lead up to time 0, and is then started. */
struct population *population_new(const struct population_setup *setup);
int64_t population_lead_s(const struct population *population);
/* Makes the polls that fall before `until_ns`, in which a client gets what `in_sync` holds. */
bool population_rehearse(struct population *population, const struct caches *in_sync,
                         int64_t until_ns, struct error *err);
/* When a population of one class last synced, before the polls that count. */
int64_t population_last_synced_ns(const struct population *population);
/*
 * The time that its polls stand for, as a share of the duration. It is 1 unless so few clients poll
 * that the timeline ends part of the way from one poll to the next.
 */
double population_coverage(const struct population *population);
/* Sets every class's first poll that counts. */
void population_start(struct population *population);
/* NULL is allowed. */
void population_free(struct population *population);

/* Why it has stopped polling over real sockets; NULL if it has not. */
const char *population_lacks_emulation(const struct population *population);
