/*
 * The simulator's one clock, and its one queue of events. Whatever takes time embeds a timer, and
 * sets it for its next event. The same timers, set in the same order, always fire in the same
 * order.
 */
#pragma once

#include "base/clock.h"
#include "base/error.h"
#include "base/heap.h"

/* Events of one instant fire in this order, and then in the order in which they were set. */
enum event_rank {
    RANK_PUBLICATION, /* so that a poll sees what is published at its own instant */
    RANK_USUAL,
    RANK_SHARING, /* a link is shared out once, after all that happens to it in one instant */
};

struct timer {
    struct heap_node node;
    enum event_rank rank;
    /* A failure stops the engine. */
    bool (*fire)(struct timer *timer, struct error *err);
};

/* `{0}` is one at time 0. It borrows the timers that are set. */
struct engine {
    int64_t now_ns;
    struct heap queue;
    uint64_t timers_set;
    /*
     * Under a load that is sped up, transfers still take real time. On this clock they then take so
     * many times as long. 0 stands for 1.
     */
    double slowdown;
};

static inline double engine_slowdown(const struct engine *engine)
{
    return MAX_OF(engine->slowdown, 1);
}

/* Sets a timer for so long from now, in place of any time that it was set for. */
void timer_set(struct engine *engine, struct timer *timer, double delay_ns);
void timer_cancel(struct engine *engine, struct timer *timer);

/* Fires timers until none is set. It fails rather than run on for over a century. */
bool engine_run(struct engine *engine, struct error *err);
/* Fires those that are due by then, and moves the clock on to that. */
bool engine_run_until(struct engine *engine, int64_t until_ns, struct error *err);
/* Timers must be cancelled before this, or not at all. */
void engine_free(struct engine *engine);
