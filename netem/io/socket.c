#include "netem/io/socket.h"

#include <linux/sockios.h>
#include <linux/tcp.h>
#include <netdb.h>
#include <stdio.h>
#include <sys/ioctl.h>
#include <unistd.h>

#include "base/text.h"

enum { STATE_CLOSE = 7, STATE_CLOSE_WAIT = 8 };

static void describe(const struct sockaddr_storage *address, socklen_t len,
                     struct endpoint *endpoint)
{
    char port[8] = "";
    uint64_t number = 0;
    if (getnameinfo((const struct sockaddr *)address, len, endpoint->address,
                    sizeof endpoint->address, port, sizeof port,
                    NI_NUMERICHOST | NI_NUMERICSERV) == 0 &&
        text_to_uint(span_of_text(port), &number))
        endpoint->port = (uint16_t)number;
}

int socket_listen(struct endpoint *endpoint, struct error *err)
{
    const struct addrinfo hints = {.ai_flags = AI_NUMERICHOST | AI_NUMERICSERV,
                                   .ai_socktype = SOCK_STREAM};
    struct addrinfo *found = NULL;
    char port[8];
    (void)snprintf(port, sizeof port, "%u", endpoint->port);
    if (getaddrinfo(endpoint->address, port, &hints, &found) != 0) {
        error_set(err, "'%s' is not an IP address", endpoint->address);
        return -1;
    }
    const int on = 1;
    struct sockaddr_storage bound = {0};
    socklen_t len = sizeof bound;
    int fd = socket(found->ai_family, SOCK_STREAM | SOCK_NONBLOCK | SOCK_CLOEXEC, 0);
    if (fd >= 0 && setsockopt(fd, SOL_SOCKET, SO_REUSEADDR, &on, sizeof on) == 0 &&
        bind(fd, found->ai_addr, found->ai_addrlen) == 0 && listen(fd, SOMAXCONN) == 0 &&
        getsockname(fd, (struct sockaddr *)&bound, &len) == 0) {
        describe(&bound, len, endpoint);
    } else {
        error_set_errno(err, "cannot listen on %s, port %s", endpoint->address, port);
        if (fd >= 0)
            close(fd);
        fd = -1;
    }
    freeaddrinfo(found);
    return fd;
}

int socket_accept(int listener, struct endpoint *peer)
{
    struct sockaddr_storage address = {0};
    socklen_t len = sizeof address;
    const int fd = accept4(listener, (struct sockaddr *)&address, &len, SOCK_CLOEXEC);
    *peer = (struct endpoint){{0}, 0};
    if (fd >= 0)
        describe(&address, len, peer);
    return fd;
}

struct socket_counts socket_count(int fd)
{
    struct tcp_info info = {0};
    socklen_t len = sizeof info;
    if (getsockopt(fd, IPPROTO_TCP, TCP_INFO, &info, &len) != 0)
        return (struct socket_counts){0};
    /* The kernel counts the peer's FIN as a byte. */
    const bool has_fin = info.tcpi_state == STATE_CLOSE_WAIT && info.tcpi_bytes_received > 0;
    /* After a reset, what was still queued is never sent. */
    const uint64_t queued_bytes = info.tcpi_state != STATE_CLOSE ? info.tcpi_notsent_bytes : 0;
    return (struct socket_counts){info.tcpi_bytes_sent - info.tcpi_bytes_retrans + queued_bytes,
                                  info.tcpi_bytes_received - has_fin,
                                  info.tcpi_min_rtt != UINT32_MAX ? info.tcpi_min_rtt : 0};
}

int64_t socket_unacknowledged_bytes(int fd)
{
    struct tcp_info info = {0};
    socklen_t len = sizeof info;
    int bytes = 0;
    if (ioctl(fd, SIOCOUTQ, &bytes) != 0 || getsockopt(fd, IPPROTO_TCP, TCP_INFO, &info, &len) != 0)
        return -1;
    return bytes > 0 && info.tcpi_state == STATE_CLOSE ? -1 : bytes;
}
