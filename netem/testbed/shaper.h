/* The built-in shaper: a thread that carries Ethernet frames between two interfaces, as a link
 * would. */
#pragma once

#include "base/error.h"
#include "netem/model/link.h"

struct shaper;

/*
 * The interfaces are those of the calling thread's network namespace. NULL on failure, and then its
 * sockets stay open until the sandbox's process ends.
 */
struct shaper *shaper_start(const char *const interfaces[2], const struct link *link, uint64_t seed,
                            struct error *err);

struct shaper_load {
    int64_t cpu_ns;
    uint64_t missed_packets; /* that the kernel dropped because the thread fell behind */
};

/* Frees it. */
struct shaper_load shaper_stop(struct shaper *shaper);
