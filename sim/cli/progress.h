/* Progress on standard error, if that is a terminal. */
#pragma once

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

struct input_progress;

struct progress {
    bool is_shown;
    size_t total;
    size_t done;
    int64_t started_ns;
    int64_t drawn_ns;
};

struct progress progress_start(size_t total);
void progress_step(struct progress *progress);
/* Wipes the bar. */
void progress_end(const struct progress *progress);

/* Fits `struct input_progress`. NULL wipes the line. */
void progress_show_reading(const struct input_progress *progress);
