#include "netem/io/rsync_server.h"

#include <errno.h>
#include <fcntl.h>
#include <signal.h>
#include <sys/syscall.h>
#include <unistd.h>

#include "base/clock.h"
#include "base/fs.h"
#include "base/text.h"
#include "corpus/catalogue/uri.h"
#include "netem/io/process.h"

struct daemon {
    struct rsync_server *server;
    struct process process;
    int socket_fd;
    int exit_fd;
    struct event *exited;
    struct endpoint peer;
    int64_t start_ns;
    bool is_struck;
    struct breaker breaker;
};

struct rsync_server {
    struct rsync_server_setup setup;
    int listener;
    struct event *accepting;
    uint16_t port;
    bool refuses;
    struct buf config_flags[2];     /* for a connection that the fault spares, and one it strikes */
    ARRAY(struct daemon *) daemons; /* oldest first */
};

static bool is_broken_off(const struct daemon *daemon)
{
    return daemon->is_struck && fault_breaks_off(daemon->server->setup.fault.kind);
}

static void tell_of(const struct rsync_server *server, const struct visit *visit)
{
    const struct visit_sink *sink = &server->setup.visits;
    struct served_request request = {.start_ns = visit->start_ns,
                                     .end_ns = visit->end_ns,
                                     .body_bytes = visit->wire.sent_bytes,
                                     .is_whole = !visit->was_struck};
    text_copy(request.host, sizeof request.host, span_of_text(server->setup.host->name));
    if (sink->take_request != NULL)
        sink->take_request(sink->context, visit, &request);
    sink->take(sink->context, visit);
}

static void end_daemon(struct rsync_server *server, size_t index)
{
    struct daemon *daemon = server->daemons.items[index];
    memmove(server->daemons.items + index, server->daemons.items + index + 1,
            (--server->daemons.count - index) * sizeof *server->daemons.items);
    struct visit visit = {.peer = daemon->peer,
                          .transport = TRANSPORT_NAME_RSYNC,
                          .start_ns = daemon->start_ns,
                          .end_ns = clock_ns(CLOCK_MONOTONIC),
                          .requests = 1,
                          .was_struck = daemon->is_struck};
    struct error its_clients_business;
    kill(daemon->process.pid, SIGKILL);
    process_finish(&daemon->process, &visit.cpu_ns, &its_clients_business);
    if (is_broken_off(daemon))
        breaker_finish(&daemon->breaker);
    visit.wire = visit.plain = socket_count(daemon->socket_fd);
    /* A connection may end before it has sent enough to be broken off. */
    visit.was_struck &=
        !is_broken_off(daemon) || visit.wire.sent_bytes >= server->setup.point.sound_bytes;
    tell_of(server, &visit);
    if (daemon->exited != NULL)
        event_free(daemon->exited);
    if (daemon->exit_fd >= 0)
        close(daemon->exit_fd);
    close(daemon->socket_fd);
    free(daemon);
}

static void on_exited(evutil_socket_t fd, short events, void *context)
{
    (void)fd, (void)events;
    struct rsync_server *server = ((struct daemon *)context)->server;
    size_t index = 0;
    while (server->daemons.items[index] != context)
        index++;
    end_daemon(server, index);
}

static bool start_daemon(struct rsync_server *server, struct daemon *daemon)
{
    struct fault *fault = &server->setup.fault;
    daemon->start_ns = clock_ns(CLOCK_MONOTONIC);
    daemon->is_struck = fault_suits_daemon(fault->kind) &&
                        fault_strikes(fault, 0, span_of_text(server->setup.host->prefix));
    fault->attempt++;
    const char *const arguments[] = {"rsync", "--daemon",
                                     buf_text(&server->config_flags[daemon->is_struck]), NULL};
    struct error seen_by_the_client;
    if (!is_broken_off(daemon))
        return process_start(&daemon->process, arguments, daemon->socket_fd, &seen_by_the_client);
    const int fd = breaker_start(&daemon->breaker, server->setup.point, daemon->socket_fd,
                                 &seen_by_the_client);
    if (fd < 0)
        return false;
    const bool ok = process_start(&daemon->process, arguments, fd, &seen_by_the_client);
    close(fd);
    if (!ok)
        breaker_finish(&daemon->breaker);
    return ok;
}

static void on_acceptable(evutil_socket_t listener, short events, void *context)
{
    (void)events;
    struct rsync_server *server = context;
    struct daemon started = {.server = server};
    started.socket_fd = socket_accept(listener, &started.peer);
    const bool is_crowded = started.socket_fd < 0
                                ? errno == EMFILE || errno == ENFILE
                                : server->daemons.count >= server->setup.most_connections;
    if (is_crowded && server->daemons.count > 0)
        end_daemon(server, 0);
    if (started.socket_fd < 0)
        return;
    struct daemon *daemon = xmalloc(sizeof *daemon);
    *daemon = started;
    if (server->refuses || !start_daemon(server, daemon)) {
        close(started.socket_fd);
        free(daemon);
        return;
    }
    ARRAY_PUSH(&server->daemons, daemon);
    daemon->exit_fd = (int)syscall(SYS_pidfd_open, daemon->process.pid, 0);
    if (daemon->exit_fd >= 0)
        daemon->exited =
            allocated(event_new(server->setup.loop, daemon->exit_fd, EV_READ, on_exited, daemon));
    if (daemon->exited == NULL || event_add(daemon->exited, NULL) != 0)
        end_daemon(server, server->daemons.count - 1);
}

static bool add_module(struct buf *config, const char *tree, const struct location *module,
                       struct error *err)
{
    SCOPED(buf_free) struct buf path = {0};
    buf_printf(&path, "%s/%s", tree, uri_cache_path(module->prefix));
    buf_printf(config, "[%s]\npath = %s\n", module->name, buf_text(&path));
    /* The configuration has no way to quote these. */
    if (strpbrk(module->name, "[] ") != NULL || strpbrk(buf_text(&path), "%\n\\") != NULL ||
        strcmp(module->name, "global") == 0)
        return fail(err, "an rsync daemon cannot serve %s", buf_text(&path));
    return fs_make_folders(buf_text(&path), err);
}

static bool add_modules(struct buf *config, const struct rsync_server_setup *setup,
                        const char *tree, struct error *err)
{
    if (setup->extra_module != NULL && !add_module(config, tree, setup->extra_module, err))
        return false;
    for (size_t i = 0; i < setup->corpus->modules.count; i++) {
        const struct location *module = &setup->corpus->modules.items[i];
        const bool is_served = location_is_on(module, setup->host) &&
                               (setup->only_module == NULL || module == setup->only_module);
        if (is_served && !add_module(config, tree, module, err))
            return false;
    }
    return true;
}

static bool write_config(struct rsync_server *server, const char *root, const char *tree,
                         bool is_struck, struct error *err)
{
    const enum fault_kind fault = is_struck ? server->setup.fault.kind : FAULT_NONE;
    struct buf *flag = &server->config_flags[is_struck];
    SCOPED(buf_free) struct buf config = {0};
    buf_add_text(&config,
                 "use chroot = no\nreverse lookup = no\nforward lookup = no\nread only = yes\n"
                 "timeout = 120\nlog file = /dev/null\n");
    if (fault == FAULT_UNAVAILABLE)
        buf_add_text(&config, "max connections = -1\nlock file = /dev/null\n");
    /*
     * Root's daemon would become nobody, who can neither read the folder nor die with its parent.
     */
    if (geteuid() == 0)
        buf_printf(&config, "uid = 0\ngid = %u\n", getegid());
    buf_clear(flag);
    buf_printf(flag, "--config=%s/rsyncd-%s-%u-%d.conf", root, server->setup.host->name,
               server->port, is_struck);
    if (fault != FAULT_NOT_FOUND && !add_modules(&config, &server->setup, tree, err))
        return false;
    return fs_write(buf_text(flag) + strlen("--config="), buf_span(&config), err);
}

bool rsync_server_move(struct rsync_server *server, const char *tree, struct error *err)
{
    SCOPED_MEMORY char *root = realpath(server->setup.folder, NULL);
    if (root == NULL)
        return fail_errno(err, "%s", server->setup.folder);
    SCOPED(buf_free) struct buf path = {0};
    buf_printf(&path, "%s/%s", root, tree);
    if (!write_config(server, root, buf_text(&path), false, err))
        return false;
    return !fault_suits_daemon(server->setup.fault.kind) ||
           write_config(server, root, buf_text(&path), true, err);
}

bool rsync_server_set_outage(struct rsync_server *server, enum fault_kind kind, struct error *err)
{
    server->refuses = kind == FAULT_UNAVAILABLE;
    const int status =
        kind == FAULT_STALL ? event_del(server->accepting) : event_add(server->accepting, NULL);
    return status == 0 || fail_errno(err, "cannot wait for rsync connections");
}

static bool start_listening(struct rsync_server *server, struct endpoint *endpoint,
                            struct error *err)
{
    const struct rsync_server_setup *setup = &server->setup;
    if (setup->listener == NULL)
        server->listener = socket_listen(endpoint, err);
    else if ((server->listener = fcntl(*setup->listener, F_DUPFD_CLOEXEC, 0)) < 0)
        error_set_errno(err, "cannot wait for rsync connections");
    if (server->listener < 0)
        return false;
    server->port = endpoint->port;
    if (!process_check_installed("rsync", "rsync", err) ||
        !rsync_server_move(server, setup->tree, err))
        return false;
    server->accepting = allocated(
        event_new(setup->loop, server->listener, EV_READ | EV_PERSIST, on_acceptable, server));
    return rsync_server_set_outage(server, FAULT_NONE, err);
}

struct rsync_server *rsync_server_new(const struct rsync_server_setup *setup,
                                      struct endpoint *endpoint, struct error *err)
{
    struct rsync_server *server = xmalloc(sizeof *server);
    *server = (struct rsync_server){.setup = *setup};
    if (start_listening(server, endpoint, err))
        return server;
    rsync_server_free(server);
    return NULL;
}

size_t rsync_server_connections(const struct rsync_server *server)
{
    return server->daemons.count;
}

int64_t rsync_server_busy_since_ns(const struct rsync_server *server)
{
    return server->daemons.count > 0 ? server->daemons.items[0]->start_ns : INT64_MAX;
}

void rsync_server_free(struct rsync_server *server)
{
    if (server == NULL)
        return;
    while (server->daemons.count > 0)
        end_daemon(server, server->daemons.count - 1);
    if (server->accepting != NULL)
        event_free(server->accepting);
    if (server->listener >= 0)
        close(server->listener);
    ARRAY_FREE(&server->daemons);
    buf_free(&server->config_flags[0]);
    buf_free(&server->config_flags[1]);
    free(server);
}
