/* Syncs that share one client's link: when each starts and ends, given how long each takes alone.
 */
#pragma once

#include "base/error.h"

#include <stddef.h>
#include <stdint.h>

#define NO_TASK UINT32_MAX

struct task {
    /* Given */
    uint32_t after; /* the task that must end first, or NO_TASK */
    double alone_ms;
    double link_ms;    /* for how much of that it fills the link */
    double timeout_ms; /* 0 for none */
    /* Found */
    double start_ms;
    double end_ms;
    double done; /* the share that it got through: below 1 only if it timed out */
};

/*
 * Starts tasks in the order of their indexes, up to `at_once` of them (0 for all). Those that run
 * together share the link fairly, and one that gets less than it wants slows down in proportion.
 */
bool schedule_tasks(struct task *tasks, size_t count, size_t at_once, struct error *err);
