/* Stands between a server process and its client, and lets only so much through to the client. */
#pragma once

#include <pthread.h>

#include "base/error.h"
#include "base/span.h"

struct break_point {
    uint64_t sound_bytes;
    int64_t silence_ms; /* after them, before the connection ends */
};

struct breaker {
    struct break_point point;
    int client_fd; /* borrowed */
    int inner_fd;
    pthread_t thread;
};

/* Gives the socket for the server, which the caller closes; -1 on failure. It must not move. */
int breaker_start(struct breaker *breaker, struct break_point point, int client_fd,
                  struct error *err);
/* Waits for its thread, which ends once either side has. */
void breaker_finish(struct breaker *breaker);
