#include "netem/io/rsync_server.h"

#include <errno.h>
#include <fcntl.h>
#include <signal.h>
#include <sys/syscall.h>
#include <unistd.h>

#include "base/fs.h"
#include "corpus/uri.h"
#include "netem/io/process.h"

struct daemon {
    struct rsync_server *server;
    struct process process;
    int socket_fd;
    int exit_fd;
    struct event *exited;
    struct endpoint peer;
    struct breaker breaker;
};

struct rsync_server {
    struct rsync_server_setup setup;
    int listener;
    struct event *accepting;
    struct buf config_flag;
    ARRAY(struct daemon *) daemons; /* oldest first */
};

static void end_daemon(struct rsync_server *server, size_t index)
{
    struct daemon *daemon = server->daemons.items[index];
    memmove(server->daemons.items + index, server->daemons.items + index + 1,
            (--server->daemons.count - index) * sizeof *server->daemons.items);
    struct visit visit = {.peer = daemon->peer, .transport = "rsync", .requests = 1};
    struct error its_clients_business;
    kill(daemon->process.pid, SIGKILL);
    process_finish(&daemon->process, &visit.cpu_ns, &its_clients_business);
    if (server->setup.breaks)
        breaker_finish(&daemon->breaker);
    visit.wire = visit.plain = socket_count(daemon->socket_fd);
    server->setup.visits.take(server->setup.visits.context, &visit);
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
    const char *const arguments[] = {"rsync", "--daemon", buf_text(&server->config_flag), NULL};
    struct error seen_by_the_client;
    if (!server->setup.breaks)
        return process_start(&daemon->process, arguments, daemon->socket_fd, &seen_by_the_client);
    const int fd =
        breaker_start(&daemon->breaker, server->setup.plan, daemon->socket_fd, &seen_by_the_client);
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
    struct daemon *daemon = malloc(sizeof *daemon);
    if (daemon != NULL)
        *daemon = started;
    if (daemon == NULL || !ARRAY_RESERVE(&server->daemons, server->daemons.count + 1) ||
        !start_daemon(server, daemon)) {
        close(started.socket_fd);
        free(daemon);
        return;
    }
    server->daemons.items[server->daemons.count++] = daemon;
    daemon->exit_fd = (int)syscall(SYS_pidfd_open, daemon->process.pid, 0);
    if (daemon->exit_fd >= 0)
        daemon->exited = event_new(server->setup.loop, daemon->exit_fd, EV_READ, on_exited, daemon);
    if (daemon->exited == NULL || event_add(daemon->exited, NULL) != 0)
        end_daemon(server, server->daemons.count - 1);
}

static bool add_module(struct buf *config, const char *root, const struct location *module,
                       struct error *err)
{
    struct buf path = {0};
    buf_printf(&path, "%s/" RSYNC_SERVED_TREE "/%s", root, uri_cache_path(module->prefix));
    buf_printf(config, "[%s]\npath = %s\n", module->name, buf_text(&path));
    /* The configuration has no way to quote these. */
    const bool ok =
        buf_check(&path, err) &&
        ((strpbrk(module->name, "[] ") == NULL && strpbrk(buf_text(&path), "%\n\\") == NULL &&
          strcmp(module->name, "global") != 0) ||
         fail(err, "an rsync daemon cannot serve %s", buf_text(&path))) &&
        fs_make_folders(buf_text(&path), err);
    buf_free(&path);
    return ok;
}

static bool write_config(struct rsync_server *server, uint16_t port, struct error *err)
{
    const struct rsync_server_setup *setup = &server->setup;
    char *root = realpath(setup->folder, NULL);
    if (root == NULL)
        return fail_errno(err, "%s", setup->folder);
    struct buf config = {0};
    buf_add_text(&config,
                 "use chroot = no\nreverse lookup = no\nforward lookup = no\nread only = yes\n"
                 "timeout = 120\nlog file = /dev/null\n");
    buf_add_text(&config, setup->is_full ? "max connections = -1\nlock file = /dev/null\n" : "");
    /*
     * Root's daemon would become nobody, who can neither read the folder nor die with its parent.
     */
    if (geteuid() == 0)
        buf_printf(&config, "uid = 0\ngid = %u\n", getegid());
    bool ok = setup->extra_module == NULL || add_module(&config, root, setup->extra_module, err);
    for (size_t i = 0; ok && i < setup->corpus->modules.count; i++) {
        const struct location *module = &setup->corpus->modules.items[i];
        ok = !location_is_on(module, setup->host) ||
             (setup->only_module != NULL && module != setup->only_module) ||
             add_module(&config, root, module, err);
    }
    buf_printf(&server->config_flag, "--config=%s/rsyncd-%u.conf", root, port);
    ok = ok && buf_check(&config, err) && buf_check(&server->config_flag, err) &&
         fs_write(buf_text(&server->config_flag) + strlen("--config="), buf_span(&config), err);
    buf_free(&config);
    free(root);
    return ok;
}

struct rsync_server *rsync_server_new(const struct rsync_server_setup *setup,
                                      struct endpoint *endpoint, struct error *err)
{
    struct rsync_server *server = malloc(sizeof *server);
    if (server == NULL) {
        error_set(err, "out of memory");
        return NULL;
    }
    *server = (struct rsync_server){.setup = *setup,
                                    .listener = setup->listener != NULL
                                                    ? fcntl(*setup->listener, F_DUPFD_CLOEXEC, 0)
                                                    : socket_listen(endpoint, err)};
    if (server->listener >= 0 && process_check_installed("rsync", "rsync", err) &&
        write_config(server, endpoint->port, err)) {
        server->accepting =
            event_new(setup->loop, server->listener, EV_READ | EV_PERSIST, on_acceptable, server);
        if (server->accepting != NULL && event_add(server->accepting, NULL) == 0)
            return server;
        error_set(err, "out of memory");
    }
    rsync_server_free(server);
    return NULL;
}

size_t rsync_server_connections(const struct rsync_server *server)
{
    return server->daemons.count;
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
    buf_free(&server->config_flag);
    free(server);
}
