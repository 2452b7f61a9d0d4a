#include "netem/io/service.h"

#include <signal.h>
#include <unistd.h>

#include "base/fs.h"

/* Together they stay within the usual limit of 1,024 open files. */
enum { MOST_HTTPS_CONNECTIONS = 768, MOST_RSYNC_CONNECTIONS = 64 };

/* A daemon's stream cannot be foreseen, so a fault breaks it off early: in most lists of files. */
enum { SOUND_RSYNC_BYTES = 1000 };

struct service {
    struct service_setup setup;
    struct event_base *loop;
    ARRAY(struct event *) events;
    struct buf folder;
    struct hosting hosting;
    const struct step *in_tree;
    struct server_group servers;
    struct endpoint *rsync_endpoints;
    struct event *trigger;
    bool failed;
    struct error error;
};

static void on_signal(evutil_socket_t number, short events, void *service)
{
    (void)number, (void)events;
    event_base_loopbreak(((struct service *)service)->loop);
}

static bool follow_offer(struct service *service, struct error *err)
{
    const struct rsync_offer *offer = service->setup.offer;
    while (service->in_tree->depth < offer->step->depth) {
        service->in_tree = step_at_depth(offer->step, service->in_tree->depth + 1);
        if (!hosting_publish(&service->hosting, service->in_tree, &service->servers, err))
            return false;
    }
    for (size_t i = 0; i < service->servers.rsync.count; i++) {
        if (!rsync_server_set_outage(service->servers.rsync.items[i], offer->outages[i], err))
            return false;
    }
    return true;
}

static void on_step(evutil_socket_t fd, short events, void *context)
{
    (void)fd, (void)events;
    struct service *service = context;
    bool has_moved = false;
    service->failed =
        !service->setup.advance(service->setup.context, &has_moved, &service->error) ||
        !follow_offer(service, &service->error);
    if (service->failed)
        event_base_loopbreak(service->loop);
    else if (has_moved)
        service->setup.announce(service->setup.context);
}

static void on_trigger(evutil_socket_t fd, short events, void *context)
{
    struct service *service = context;
    char typed[256];
    const ssize_t len = read(fd, typed, sizeof typed);
    if (len <= 0)
        event_del(service->trigger);
    for (ssize_t i = 0; i < len && !service->failed; i++) {
        if (typed[i] == '\n')
            on_step(fd, events, service);
    }
}

static struct event *watch(struct service *service, int fd_or_signal, short events,
                           event_callback_fn callback, const struct timeval *period)
{
    struct event *event = allocated(
        event_new(service->loop, fd_or_signal, (short)(events | EV_PERSIST), callback, service));
    ARRAY_PUSH(&service->events, event);
    return event_add(event, period) == 0 ? event : NULL;
}

static bool watch_events(struct service *service)
{
    static const int signals[] = {SIGINT, SIGTERM, SIGHUP};
    const struct service_setup *setup = &service->setup;
    service->loop = event_base_new();
    if (service->loop == NULL)
        return false;
    for (size_t i = 0; i < COUNT_OF(signals); i++) {
        if (watch(service, signals[i], EV_SIGNAL, on_signal, NULL) == NULL)
            return false;
    }
    const struct timeval period = {setup->interval_ms / 1000, setup->interval_ms % 1000 * 1000};
    if (setup->interval_ms != 0 && watch(service, -1, 0, on_step, &period) == NULL)
        return false;
    struct stat status;
    /* A plain file, or /dev/null, cannot be waited on. */
    const bool has_trigger =
        isatty(setup->trigger_fd) || (fstat(setup->trigger_fd, &status) == 0 &&
                                      (S_ISFIFO(status.st_mode) || S_ISSOCK(status.st_mode)));
    if (!has_trigger)
        return true;
    service->trigger = watch(service, setup->trigger_fd, EV_READ, on_trigger, NULL);
    return service->trigger != NULL;
}

static bool start_servers(struct service *service, struct error *err)
{
    const struct service_setup *setup = &service->setup;
    const size_t hosts = setup->site->corpus->hosts.count;
    service->rsync_endpoints = xcalloc(hosts, sizeof *service->rsync_endpoints);
    for (size_t i = 0; i < hosts; i++) {
        service->rsync_endpoints[i] = setup->rsync;
        service->rsync_endpoints[i].port = i == 0 ? setup->rsync.port : 0;
    }
    SCOPED(listing_free) struct listing first = {0};
    service->in_tree = setup->offer->step;
    listing_seek(&first, service->in_tree);
    const struct hosting_setup hosting = {.site = setup->site,
                                          .published = listing_files(&first),
                                          .folder = buf_text(&service->folder),
                                          .web_hosts = &setup->web_host,
                                          .web_host_count = 1};
    const struct listening listening = {.loop = service->loop,
                                        .https_listeners = &setup->https_listener,
                                        .https_listener_count = 1,
                                        .rsync_endpoints = service->rsync_endpoints,
                                        .first_rsync_listener = &setup->rsync_listener,
                                        .visits = setup->visits,
                                        .most_https_connections = MOST_HTTPS_CONNECTIONS,
                                        .most_rsync_connections = MOST_RSYNC_CONNECTIONS,
                                        .rsync_fault = setup->site->injector.fault,
                                        .sound_rsync_bytes = SOUND_RSYNC_BYTES};
    return hosting_open(&service->hosting, &hosting, err) &&
           hosting_listen(&service->hosting, &listening, &service->servers, err) &&
           follow_offer(service, err);
}

static bool start_service(struct service *service, struct error *err)
{
    /* Signals are watched first, so that none can leave the folder behind. */
    if (!watch_events(service))
        return fail(err, "cannot start the event loop");
    if (!fs_make_temporary_folder(&service->folder, err))
        return false;
    /* A validator that drops its privileges must still be able to read the CA's file. */
    if (chmod(buf_text(&service->folder), 0755) != 0)
        return fail_errno(err, "%s", buf_text(&service->folder));
    return start_servers(service, err);
}

struct service *service_new(const struct service_setup *setup, struct error *err)
{
    struct service *service = xcalloc(1, sizeof *service);
    service->setup = *setup;
    if (start_service(service, err))
        return service;
    service_free(service);
    return NULL;
}

const struct hosting *service_hosting(const struct service *service)
{
    return &service->hosting;
}

uint16_t service_rsync_port(const struct service *service, size_t host)
{
    return service->rsync_endpoints[host].port;
}

bool service_run(struct service *service, struct error *err)
{
    if (event_base_dispatch(service->loop) < 0)
        return fail(err, "the event loop failed");
    if (service->failed)
        *err = service->error;
    return !service->failed;
}

void service_free(struct service *service)
{
    if (service == NULL)
        return;
    struct error ignored;
    server_group_free(&service->servers);
    if (service->folder.len > 0)
        fs_remove_tree(buf_text(&service->folder), &ignored);
    for (size_t i = 0; i < service->events.count; i++)
        event_free(service->events.items[i]);
    if (service->loop != NULL)
        event_base_free(service->loop);
    hosting_free(&service->hosting);
    ARRAY_FREE(&service->events);
    free(service->rsync_endpoints);
    buf_free(&service->folder);
    free(service);
}
