#include "netem/model/engine.h"

#include "base/utc.h"

#define CENTURY_NS (INT64_C(36525) * DAY_S * NS_PER_S)

void timer_set(struct engine *engine, struct timer *timer, double delay_ns)
{
    enum { RANK_SHIFT = 62 };
    timer->node.key =
        engine->now_ns + (int64_t)(MIN_OF(MAX_OF(delay_ns, 0), (double)CENTURY_NS) + 0.5);
    timer->node.tie = (uint64_t)timer->rank << RANK_SHIFT | engine->timers_set++;
    heap_put(&engine->queue, &timer->node);
}

void timer_cancel(struct engine *engine, struct timer *timer)
{
    heap_remove(&engine->queue, &timer->node);
}

static bool fire_until(struct engine *engine, int64_t until_ns, struct error *err)
{
    while (engine->queue.count > 0 && heap_first(&engine->queue)->key <= until_ns) {
        struct timer *timer = OWNER_OF(heap_first(&engine->queue), struct timer, node);
        if (timer->node.key >= CENTURY_NS)
            return fail(err, "the last polls would take over a century; give faster servers or "
                             "links, or fewer clients");
        engine->now_ns = timer->node.key;
        timer_cancel(engine, timer);
        if (!timer->fire(timer, err))
            return false;
    }
    return true;
}

bool engine_run(struct engine *engine, struct error *err)
{
    return fire_until(engine, INT64_MAX, err);
}

bool engine_run_until(struct engine *engine, int64_t until_ns, struct error *err)
{
    if (!fire_until(engine, until_ns, err))
        return false;
    engine->now_ns = MAX_OF(engine->now_ns, until_ns);
    return true;
}

void engine_free(struct engine *engine)
{
    ARRAY_FREE(&engine->queue);
}
