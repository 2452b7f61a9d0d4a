#include "netem/model/schedule.h"

#include <math.h>

#include "base/array.h"

struct running {
    struct task *task;
    double demand; /* its share of the link, when alone */
    double speed;  /* 1 is as fast as alone */
};

/* Max-min fairness. `running` is in rising order of demand. */
static void share_link(struct running *running, size_t count)
{
    double left = 1;
    for (size_t i = 0; i < count; i++) {
        const double share = fmin(running[i].demand, left / (double)(count - i));
        running[i].speed = running[i].demand > 0 ? share / running[i].demand : 1;
        left -= share;
    }
}

static void start_task(struct running *running, size_t count, struct task *task, double now_ms)
{
    const struct running started = {
        .task = task, .demand = task->alone_ms > 0 ? fmin(task->link_ms / task->alone_ms, 1) : 0};
    task->start_ms = now_ms;
    for (; count > 0 && running[count - 1].demand > started.demand; count--)
        running[count] = running[count - 1];
    running[count] = started;
}

static double time_to_finish_ms(const struct running *running)
{
    return running->task->alone_ms * (1 - running->task->done) / running->speed;
}

static double time_to_end_ms(const struct running *running, double now_ms)
{
    const struct task *task = running->task;
    return task->timeout_ms > 0
               ? fmin(time_to_finish_ms(running), task->start_ms + task->timeout_ms - now_ms)
               : time_to_finish_ms(running);
}

/* Runs until the next task ends, and gives how many go on. */
static size_t advance(struct running *running, size_t count, double *now_ms)
{
    double step_ms = INFINITY;
    size_t kept = 0;
    share_link(running, count);
    for (size_t i = 0; i < count; i++)
        step_ms = fmin(step_ms, time_to_end_ms(&running[i], *now_ms));
    for (size_t i = 0; i < count; i++) {
        struct task *task = running[i].task;
        const bool ends = time_to_end_ms(&running[i], *now_ms) <= step_ms;
        task->done = time_to_finish_ms(&running[i]) <= step_ms
                         ? 1
                         : task->done + step_ms * running[i].speed / task->alone_ms;
        if (ends)
            task->end_ms = *now_ms + step_ms;
        else
            running[kept++] = running[i];
    }
    *now_ms += step_ms;
    return kept;
}

bool schedule_tasks(struct task *tasks, size_t count, size_t at_once, struct error *err)
{
    struct running *running = calloc(count + 1, sizeof *running);
    if (running == NULL)
        return fail_memory(err);
    for (size_t i = 0; i < count; i++) {
        tasks[i].start_ms = tasks[i].end_ms = -1;
        tasks[i].done = 0;
    }
    double now_ms = 0;
    for (size_t active = 0, first_waiting = 0;; active = advance(running, active, &now_ms)) {
        while (first_waiting < count && tasks[first_waiting].start_ms >= 0)
            first_waiting++;
        for (size_t i = first_waiting; i < count && (at_once == 0 || active < at_once); i++) {
            if (tasks[i].start_ms < 0 &&
                (tasks[i].after == NO_TASK || tasks[tasks[i].after].end_ms >= 0))
                start_task(running, active++, &tasks[i], now_ms);
        }
        if (active == 0)
            break;
    }
    free(running);
    return true;
}
