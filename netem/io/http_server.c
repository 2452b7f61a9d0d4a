#include "netem/io/http_server.h"

#include <errno.h>
#include <netinet/in.h>
#include <netinet/tcp.h>
#include <openssl/err.h>
#include <sys/queue.h>
#include <unistd.h>

#include "base/clock.h"
#include "netem/io/delivery.h"
#include "netem/io/http_session.h"
#include "netem/model/http_cost.h"

enum {
    IDLE_TIMEOUT_S = 120,
    /* No event tells of an acknowledgement, so it looks this often while it awaits one. */
    DELIVERY_CHECK_US = 2000,
    /* As much as one connection may prepare before the others have their turn. */
    TURN_BYTES = 64 << 10,
};

struct https_connection {
    TAILQ_ENTRY(https_connection) by_activity;
    struct http_server *server;
    int fd;
    struct event *readable;
    struct event *writable;
    SSL *ssl;
    struct http_session *session; /* once the handshake has chosen one */
    struct buf plain;             /* not yet a whole TLS record */
    struct buf sealed;            /* not yet taken by the socket */
    bool has_more;
    bool is_closing;
    struct visit visit;
    struct deliveries deliveries;
    struct event *checking;
    int64_t linger_until_ns; /* once only deliveries keep it open */
};

struct http_server {
    struct http_server_setup setup;
    struct event *accepting;
    TAILQ_HEAD(, https_connection) connections; /* the quietest first */
    size_t count;
};

static void place_deliveries(struct https_connection *connection)
{
    deliveries_place(&connection->deliveries, connection->visit.wire.sent_bytes +
                                                  connection->sealed.len +
                                                  BIO_ctrl_pending(SSL_get_wbio(connection->ssl)));
}

static void end_session(struct https_connection *connection)
{
    if (connection->session == NULL)
        return;
    connection->visit.requests = connection->session->requests;
    connection->visit.body_bytes = connection->session->body_bytes;
    connection->session->free(connection->session);
    connection->session = NULL;
    place_deliveries(connection);
}

static void close_connection(struct http_server *server, struct https_connection *connection)
{
    struct visit *visit = &connection->visit;
    TAILQ_REMOVE(&server->connections, connection, by_activity);
    server->count--;
    end_session(connection);
    deliveries_settle(&connection->deliveries, connection->fd, visit, true, server->setup.visits);
    const struct socket_counts counts = socket_count(connection->fd);
    /* What a client that went away left in the socket's buffer was never sent. */
    visit->wire.sent_bytes = MIN_OF(counts.sent_bytes, visit->wire.sent_bytes);
    visit->body_bytes = MIN_OF(visit->body_bytes, visit->wire.sent_bytes);
    visit->wire.least_rtt_us = counts.least_rtt_us;
    visit->end_ns = clock_ns(CLOCK_MONOTONIC);
    server->setup.visits.take(server->setup.visits.context, visit);
    ARRAY_FREE(&connection->deliveries);
    event_free(connection->checking);
    event_free(connection->readable);
    event_free(connection->writable);
    SSL_free(connection->ssl);
    ERR_clear_error();
    close(connection->fd);
    buf_free(&connection->plain);
    buf_free(&connection->sealed);
    free(connection);
}

static void on_response_end(void *context, const struct served_request *request)
{
    deliveries_add(&((struct https_connection *)context)->deliveries, request);
}

static void start_session(struct https_connection *connection)
{
    if (connection->session != NULL || !SSL_is_init_finished(connection->ssl))
        return;
    const unsigned char *protocol = NULL;
    unsigned len = 0;
    SSL_get0_alpn_selected(connection->ssl, &protocol, &len);
    const bool is_http2 = span_equal(span_of(protocol, len), SPAN("h2"));
    connection->visit.transport = is_http2 ? "HTTP/2" : "HTTP/1.1";
    connection->session =
        (is_http2 ? http2_session_new : http1_session_new)(connection->server->setup.site);
    if (connection->server->setup.visits.take_request != NULL) {
        connection->session->on_response_end = on_response_end;
        connection->session->context = connection;
    }
}

static bool would_block(void)
{
    return errno == EAGAIN || errno == EINTR;
}

static bool receive(struct https_connection *connection)
{
    uint8_t chunk[2 * TLS_RECORD_BYTES];
    const ssize_t len = recv(connection->fd, chunk, sizeof chunk, MSG_DONTWAIT);
    if (len <= 0)
        return len < 0 && would_block();
    connection->visit.wire.received_bytes += (uint64_t)len;
    if (BIO_write(SSL_get_rbio(connection->ssl), chunk, (int)len) != len)
        memory_exhausted();
    for (;;) {
        const int plain_len = SSL_read(connection->ssl, chunk, sizeof chunk);
        const int status = SSL_get_error(connection->ssl, plain_len);
        start_session(connection);
        if (plain_len <= 0) {
            /* An alert may be waiting to say why. */
            connection->is_closing |= status != SSL_ERROR_WANT_READ;
            ERR_clear_error();
            return true;
        }
        connection->visit.plain.received_bytes += (uint64_t)plain_len;
        if (connection->session == NULL ||
            !connection->session->receive(connection->session, span_of(chunk, (size_t)plain_len)))
            return false;
    }
}

/* Records are full, or end with a response, so their number does not depend on timing. */
static bool seal(struct https_connection *connection, bool even_a_part)
{
    struct buf *plain = &connection->plain;
    const size_t len = even_a_part ? plain->len : plain->len / TLS_RECORD_BYTES * TLS_RECORD_BYTES;
    if (len > 0 && SSL_write(connection->ssl, plain->data, (int)len) != (int)len)
        return false;
    connection->visit.plain.sent_bytes += len;
    buf_drop_front(plain, len);
    return true;
}

static bool prepare(struct https_connection *connection)
{
    BIO *records = SSL_get_wbio(connection->ssl);
    connection->has_more = connection->session != NULL && !connection->is_closing;
    while (connection->has_more && BIO_ctrl_pending(records) < TURN_BYTES) {
        const enum http_output output =
            connection->session->produce(connection->session, &connection->plain);
        if (!seal(connection, output != HTTP_MORE))
            return false;
        if (output != HTTP_MORE)
            place_deliveries(connection);
        connection->has_more = output == HTTP_MORE || output == HTTP_RESPONSE_END;
        if (output == HTTP_CLOSE) {
            connection->is_closing = true;
            SSL_shutdown(connection->ssl);
        }
    }
    const int len = (int)BIO_ctrl_pending(records);
    uint8_t *room = buf_extend(&connection->sealed, (size_t)len);
    return len == 0 || BIO_read(records, room, len) == len;
}

static bool transmit(struct https_connection *connection)
{
    struct buf *sealed = &connection->sealed;
    if (sealed->len > 0)
        connection->has_more = true; /* there may be, once this is out */
    else if (!prepare(connection))
        return false;
    if (sealed->len == 0)
        return !connection->is_closing;
    const ssize_t len =
        send(connection->fd, sealed->data, sealed->len, MSG_DONTWAIT | MSG_NOSIGNAL);
    if (len < 0)
        return would_block();
    connection->visit.wire.sent_bytes += (uint64_t)len;
    buf_drop_front(sealed, (size_t)len);
    return sealed->len > 0 || !connection->is_closing;
}

static bool await_if(struct event *event, bool is_wanted)
{
    if (!is_wanted)
        return event_del(event) == 0;
    return event_add(event, &(struct timeval){.tv_sec = IDLE_TIMEOUT_S}) == 0;
}

/* While a client does not read, it is not read from either. */
static bool await_socket(struct https_connection *connection)
{
    const bool is_blocked = connection->sealed.len > 0 || connection->is_closing ||
                            (connection->session != NULL && connection->session->is_full);
    const bool writes = connection->sealed.len > 0 || connection->has_more;
    return await_if(connection->readable, !is_blocked) && await_if(connection->writable, writes);
}

static void check_deliveries(struct https_connection *connection)
{
    struct http_server *server = connection->server;
    deliveries_settle(&connection->deliveries, connection->fd, &connection->visit, false,
                      server->setup.visits);
    const bool lingers = connection->linger_until_ns != 0;
    const bool awaits = connection->deliveries.count > 0 &&
                        (!lingers || clock_ns(CLOCK_MONOTONIC) < connection->linger_until_ns);
    const struct timeval delay = {.tv_usec = DELIVERY_CHECK_US};
    if (awaits ? event_add(connection->checking, &delay) != 0 : lingers)
        close_connection(server, connection);
}

static void on_check(evutil_socket_t fd, short events, void *connection)
{
    (void)fd, (void)events;
    check_deliveries(connection);
}

/* The connection stays until what is in its socket has arrived. */
static void linger(struct https_connection *connection)
{
    end_session(connection);
    event_del(connection->readable);
    event_del(connection->writable);
    deliveries_settle(&connection->deliveries, connection->fd, &connection->visit, false,
                      connection->server->setup.visits);
    if (connection->deliveries.count > 0)
        shutdown(connection->fd, SHUT_WR);
    connection->linger_until_ns = clock_ns(CLOCK_MONOTONIC) + (int64_t)IDLE_TIMEOUT_S * NS_PER_S;
}

static void on_ready(evutil_socket_t fd, short events, void *context)
{
    (void)fd;
    struct https_connection *connection = context;
    struct http_server *server = connection->server;
    TAILQ_REMOVE(&server->connections, connection, by_activity);
    TAILQ_INSERT_TAIL(&server->connections, connection, by_activity);
    if (events == EV_TIMEOUT || ((events & EV_READ) && !receive(connection)) ||
        !transmit(connection) || !await_socket(connection))
        linger(connection);
    check_deliveries(connection);
}

static void on_acceptable(evutil_socket_t listener, short events, void *context)
{
    (void)events;
    struct http_server *server = context;
    struct endpoint peer;
    const int fd = socket_accept(listener, &peer);
    const bool is_crowded = fd < 0 ? errno == EMFILE || errno == ENFILE
                                   : server->count >= server->setup.most_connections;
    if (is_crowded && server->count > 0)
        close_connection(server, TAILQ_FIRST(&server->connections));
    if (fd < 0)
        return;
    struct event_base *loop = server->setup.loop;
    struct https_connection *connection = xmalloc(sizeof *connection);
    *connection = (struct https_connection){
        .server = server,
        .fd = fd,
        .readable = allocated(event_new(loop, fd, EV_READ | EV_PERSIST, on_ready, connection)),
        .writable = allocated(event_new(loop, fd, EV_WRITE | EV_PERSIST, on_ready, connection)),
        .ssl = tls_accept(server->setup.identity),
        .checking = allocated(evtimer_new(loop, on_check, connection)),
        .visit = {.peer = peer, .transport = "TLS", .start_ns = clock_ns(CLOCK_MONOTONIC)}};
    TAILQ_INSERT_TAIL(&server->connections, connection, by_activity);
    server->count++;
    const int on = 1;
    if (setsockopt(fd, IPPROTO_TCP, TCP_NODELAY, &on, sizeof on) != 0 || !await_socket(connection))
        close_connection(server, connection);
}

struct http_server *http_server_new(const struct http_server_setup *setup, struct error *err)
{
    struct http_server *server = xcalloc(1, sizeof *server);
    server->setup = *setup;
    TAILQ_INIT(&server->connections);
    server->accepting = allocated(
        event_new(setup->loop, setup->listener, EV_READ | EV_PERSIST, on_acceptable, server));
    if (event_add(server->accepting, NULL) == 0)
        return server;
    error_set_errno(err, "cannot wait for HTTPS connections");
    http_server_free(server);
    return NULL;
}

size_t http_server_connections(const struct http_server *server)
{
    return server->count;
}

void http_server_free(struct http_server *server)
{
    if (server == NULL)
        return;
    for (struct https_connection *at = TAILQ_FIRST(&server->connections), *next; at != NULL;
         at = next) {
        next = TAILQ_NEXT(at, by_activity);
        close_connection(server, at);
    }
    event_free(server->accepting);
    free(server);
}
