#include "netem/io/breaker.h"

#include <poll.h>
#include <sys/socket.h>
#include <unistd.h>

#include "base/array.h"
#include "base/clock.h"

/* Gives how many bytes it passed on; 0 if either side has ended. A `to` of -1 discards them. */
static size_t pass_on(int from, int to, uint64_t most)
{
    uint8_t chunk[1 << 14];
    const ssize_t len = recv(from, chunk, MIN_OF(sizeof chunk, most), 0);
    if (len <= 0)
        return 0;
    if (to >= 0 && send(to, chunk, (size_t)len, MSG_NOSIGNAL) != len)
        return 0;
    return (size_t)len;
}

static void *relay(void *context)
{
    const struct breaker *self = context;
    struct pollfd ends[] = {{.fd = self->client_fd, .events = POLLIN},
                            {.fd = self->inner_fd, .events = POLLIN}};
    uint64_t left = self->point.sound_bytes;
    bool is_open = true;
    while (is_open && left > 0 && poll(ends, 2, -1) > 0) {
        is_open = ends[0].revents == 0 || pass_on(self->client_fd, self->inner_fd, UINT64_MAX) > 0;
        if (is_open && ends[1].revents != 0) {
            const size_t len = pass_on(self->inner_fd, self->client_fd, left);
            is_open = len > 0;
            left -= len;
        }
    }
    const int64_t end_ms = clock_ns(CLOCK_MONOTONIC) / NS_PER_MS + self->point.silence_ms;
    for (int64_t wait_ms;
         is_open && (wait_ms = end_ms - clock_ns(CLOCK_MONOTONIC) / NS_PER_MS) > 0;)
        is_open = poll(ends, 1, (int)wait_ms) <= 0 || pass_on(self->client_fd, -1, UINT64_MAX) > 0;
    shutdown(self->client_fd, SHUT_WR);
    /* Closing with unread input would reset the connection, and lose what is on its way. */
    while (is_open && pass_on(self->client_fd, -1, UINT64_MAX) > 0)
        continue;
    close(self->inner_fd);
    return NULL;
}

int breaker_start(struct breaker *breaker, struct break_point point, int client_fd,
                  struct error *err)
{
    int pair[2];
    if (socketpair(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0, pair) != 0) {
        error_set(err, "cannot make a pair of sockets");
        return -1;
    }
    *breaker = (struct breaker){.point = point, .client_fd = client_fd, .inner_fd = pair[0]};
    if (pthread_create(&breaker->thread, NULL, relay, breaker) == 0)
        return pair[1];
    close(pair[0]);
    close(pair[1]);
    error_set(err, "cannot start a thread");
    return -1;
}

void breaker_finish(struct breaker *breaker)
{
    shutdown(breaker->client_fd, SHUT_RD);
    pthread_join(breaker->thread, NULL);
}
