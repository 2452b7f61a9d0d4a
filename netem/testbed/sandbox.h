/*
 * Runs a task in a process group of its own, with a temporary folder. However the task or its
 * caller ends, no process of the group outlives it, and so no namespace does.
 */
#pragma once

#include <stddef.h>

#include "base/error.h"

struct sandbox_task {
    /* Works on a copy of the caller's memory: only `result` and `err` come back. */
    bool (*run)(void *context, const char *folder, void *result, struct error *err);
    void *context;
    void *result;
    size_t result_size;
};

/*
 * The caller must have no other thread. A signal that would end it, as from Ctrl-C, takes effect
 * once the group is gone and the folder removed.
 */
bool sandbox_run(const struct sandbox_task *task, struct error *err);

/*
 * Makes a signal end the whole group. For the task, which must repeat it if its credentials change.
 */
bool sandbox_follow_parent(struct error *err);
