#include "netem/io/service.h"

#include <signal.h>
#include <unistd.h>

#include "base/fs.h"
#include "corpus/tree.h"
#include "corpus/uri.h"
#include "corpus/web.h"
#include "netem/io/http_server.h"
#include "netem/io/rsync_server.h"

/* Together they stay within the usual limit of 1,024 open files. */
enum { MOST_HTTPS_CONNECTIONS = 768, MOST_RSYNC_CONNECTIONS = 64 };

struct rsync_host {
    struct rsync_server *server;
    uint16_t port;
};

struct service {
    struct service_setup setup;
    struct event_base *loop;
    ARRAY(struct event *) events;
    struct buf folder;
    struct buf tree;
    struct buf ca_file;
    struct buf tal_file;
    struct buf anchor_prefix;
    struct location anchor_module;
    struct tls_identity *identity;
    struct http_server *http;
    ARRAY(struct rsync_host) rsync;
    struct event *trigger;
    bool failed;
    struct error error;
};

static void on_signal(evutil_socket_t number, short events, void *service)
{
    (void)number, (void)events;
    event_base_loopbreak(((struct service *)service)->loop);
}

static void on_step(evutil_socket_t fd, short events, void *context)
{
    (void)fd, (void)events;
    struct service *service = context;
    const struct step *step = NULL;
    service->failed = !service->setup.advance(service->setup.context, &step, &service->error) ||
                      (step != NULL && !tree_update(buf_text(&service->tree), step->changes,
                                                    step->change_count, &service->error));
    if (service->failed)
        event_base_loopbreak(service->loop);
    else if (step != NULL)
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
    struct event *event = ARRAY_RESERVE(&service->events, service->events.count + 1)
                              ? event_new(service->loop, fd_or_signal, (short)(events | EV_PERSIST),
                                          callback, service)
                              : NULL;
    if (event != NULL)
        service->events.items[service->events.count++] = event;
    return event != NULL && event_add(event, period) == 0 ? event : NULL;
}

static bool watch_events(struct service *service)
{
    const struct service_setup *setup = &service->setup;
    const struct timeval period = {setup->interval_ms / 1000, setup->interval_ms % 1000 * 1000};
    struct stat status;
    /* A plain file, or /dev/null, cannot be waited on. */
    const bool has_trigger =
        isatty(setup->trigger_fd) || (fstat(setup->trigger_fd, &status) == 0 &&
                                      (S_ISFIFO(status.st_mode) || S_ISSOCK(status.st_mode)));
    return (service->loop = event_base_new()) != NULL &&
           watch(service, SIGINT, EV_SIGNAL, on_signal, NULL) &&
           watch(service, SIGTERM, EV_SIGNAL, on_signal, NULL) &&
           watch(service, SIGHUP, EV_SIGNAL, on_signal, NULL) &&
           (setup->interval_ms == 0 || watch(service, -1, 0, on_step, &period)) &&
           (!has_trigger || (service->trigger = watch(service, setup->trigger_fd, EV_READ,
                                                      on_trigger, NULL)) != NULL);
}

static bool start_https(struct service *service, struct error *err)
{
    const struct service_setup *setup = &service->setup;
    buf_printf(&service->ca_file, "%s/ca.pem", buf_text(&service->folder));
    service->identity = tls_identity_new(&setup->web_host, 1, err);
    if (service->identity == NULL || !buf_check(&service->ca_file, err) ||
        !fs_write(buf_text(&service->ca_file), tls_root_pem(service->identity), err))
        return false;
    service->http =
        http_server_new(&(struct http_server_setup){.loop = service->loop,
                                                    .listener = setup->https_listener,
                                                    .identity = service->identity,
                                                    .site = setup->site,
                                                    .visits = setup->visits,
                                                    .most_connections = MOST_HTTPS_CONNECTIONS});
    return service->http != NULL || fail_memory(err);
}

/* A validator that uses only rsync fetches its trust anchor that way too. */
static bool offer_trust_anchor(struct service *service, struct error *err)
{
    const struct corpus *corpus = service->setup.site->corpus;
    const struct file *anchor = &corpus->trust_anchor->file;
    struct buf tal = {0};
    buf_add(&service->anchor_prefix, uri_folder(anchor->uri));
    service->anchor_module =
        (struct location){buf_text(&service->anchor_prefix), 0, WEB_TRUST_ANCHOR_MODULE};
    buf_printf(&service->tal_file, "%s/" WEB_TAL, buf_text(&service->folder));
    const bool ok = buf_check(&service->anchor_prefix, err) && buf_check(&service->tal_file, err) &&
                    web_add_tal(&tal, corpus, err) &&
                    fs_write(buf_text(&service->tal_file), buf_span(&tal), err) &&
                    tree_write(buf_text(&service->tree), (struct file_set){&anchor, 1}, err);
    buf_free(&tal);
    return ok;
}

static bool start_rsync(struct service *service, struct error *err)
{
    const struct service_setup *setup = &service->setup;
    const struct corpus *corpus = setup->site->corpus;
    buf_printf(&service->tree, "%s/" RSYNC_SERVED_TREE, buf_text(&service->folder));
    if (!ARRAY_RESERVE(&service->rsync, corpus->hosts.count) || service->tree.failed)
        return fail_memory(err);
    if (corpus->signer != NULL && !offer_trust_anchor(service, err))
        return false;
    for (size_t i = 0; i < corpus->hosts.count; i++) {
        struct endpoint endpoint = setup->rsync;
        endpoint.port = i == 0 ? endpoint.port : 0;
        struct rsync_server *server = rsync_server_new(
            &(struct rsync_server_setup){
                .loop = service->loop,
                .corpus = corpus,
                .host = &corpus->hosts.items[i],
                .folder = buf_text(&service->folder),
                .visits = setup->visits,
                .most_connections = MOST_RSYNC_CONNECTIONS,
                .extra_module = i == 0 && corpus->signer != NULL ? &service->anchor_module : NULL,
                .listener = i == 0 ? &setup->rsync_listener : NULL},
            &endpoint, err);
        if (server == NULL)
            return false;
        service->rsync.items[service->rsync.count++] = (struct rsync_host){server, endpoint.port};
    }
    return tree_write(buf_text(&service->tree), setup->published, err);
}

struct service *service_new(const struct service_setup *setup, struct error *err)
{
    struct service *service = calloc(1, sizeof *service);
    if (service == NULL) {
        error_set(err, "out of memory");
        return NULL;
    }
    service->setup = *setup;
    /* Signals are watched first, so that none can leave the folder behind. A validator that drops
     * its privileges must still be able to read the CA's file. */
    if ((watch_events(service) || fail(err, "cannot start the event loop")) &&
        fs_make_temporary_folder(&service->folder, err) &&
        (chmod(buf_text(&service->folder), 0755) == 0 ||
         fail_errno(err, "%s", buf_text(&service->folder))) &&
        start_https(service, err) && start_rsync(service, err))
        return service;
    service_free(service);
    return NULL;
}

const char *service_ca_file(const struct service *service)
{
    return (const char *)service->ca_file.data;
}

const char *service_tal_file(const struct service *service)
{
    return (const char *)service->tal_file.data;
}

uint16_t service_rsync_port(const struct service *service, size_t host)
{
    return service->rsync.items[host].port;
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
    http_server_free(service->http);
    for (size_t i = 0; i < service->rsync.count; i++)
        rsync_server_free(service->rsync.items[i].server);
    if (service->folder.len > 0)
        fs_remove_tree(buf_text(&service->folder), &ignored);
    for (size_t i = 0; i < service->events.count; i++)
        event_free(service->events.items[i]);
    if (service->loop != NULL)
        event_base_free(service->loop);
    tls_identity_free(service->identity);
    ARRAY_FREE(&service->events);
    ARRAY_FREE(&service->rsync);
    buf_free(&service->folder);
    buf_free(&service->tree);
    buf_free(&service->ca_file);
    buf_free(&service->tal_file);
    buf_free(&service->anchor_prefix);
    free(service);
}
