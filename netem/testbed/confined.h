/*
 * Somebody else's program, run without a shell in the calling thread's network. It gets host names
 * and process numbers of its own, so that nothing which it starts can outlive it. That keeps a
 * well-meant program from the real network; it is no defence against a hostile one.
 */
#pragma once

#include "base/buf.h"

/* All that this points to is borrowed. */
struct confined_setup {
    const char *const *arguments;   /* ends with NULL */
    const char *const *environment; /* likewise */
    const char *hosts_file;         /* stands in for /etc/hosts */
    const char *resolver_file;      /* and for /etc/nsswitch.conf */
    int64_t timeout_ms;
};

struct confined_result {
    bool has_timed_out; /* then only the times and the output are known */
    int wait_status;
    int64_t start_ns; /* of CLOCK_MONOTONIC */
    int64_t end_ns;
    int64_t cpu_ns;       /* of all its processes */
    uint64_t peak_bytes;  /* resident, of the largest of them */
    char output_end[600]; /* the last that it printed, on either stream; terminated */
};

/* The calling thread must last until this returns. A program that fails is a result. */
bool confined_run(const struct confined_setup *setup, struct confined_result *result,
                  struct error *err);
