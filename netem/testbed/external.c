#include "netem/testbed/external.h"

#include <errno.h>
#include <stdio.h>
#include <unistd.h>

#include "base/clock.h"
#include "base/fs.h"
#include "base/text.h"
#include "corpus/catalogue/uri.h"
#include "netem/testbed/testbed_stage.h"

enum {
    HTTPS_PORT = 443,
    RSYNC_PORT = 873,
    ADDRESSES_PER_BLOCK = 250,
    MOST_HOSTS = 256 * ADDRESSES_PER_BLOCK
};

static size_t first_place_of(const struct hosting_setup *setup, size_t index)
{
    size_t first = 0;
    while (strcmp(setup->web_hosts[first], setup->web_hosts[index]) != 0)
        first++;
    return first;
}

/* A name that comes twice, with two ports, has the address of its first place. */
static struct endpoint endpoint_of(const struct hosting_setup *setup, size_t index)
{
    struct endpoint endpoint = {.port = RSYNC_PORT};
    const size_t first = first_place_of(setup, index);
    (void)snprintf(endpoint.address, sizeof endpoint.address, NETWORK_HOSTS_PREFIX "%zu.%zu",
                   first / ADDRESSES_PER_BLOCK, 1 + first % ADDRESSES_PER_BLOCK);
    return endpoint;
}

static bool name_hosts(struct external_stage *stage, const struct hosting_setup *setup,
                       struct error *err)
{
    const struct locations *hosts = &setup->site->corpus->hosts;
    if (setup->web_host_count > MOST_HOSTS)
        return fail(err, "the repository has more than the limit of %d hosts", MOST_HOSTS);
    stage->hosts_file = arena_printf(&stage->arena, "%s/hosts", setup->folder);
    stage->resolver_file = arena_printf(&stage->arena, "%s/nsswitch.conf", setup->folder);
    stage->rsync_endpoints =
        arena_alloc(&stage->arena, setup->web_host_count + 1, sizeof *stage->rsync_endpoints);
    SCOPED(buf_free) struct buf lines = {0};
    buf_add_text(&lines, LOOPBACK_ADDRESS " localhost\n");
    for (size_t i = 0; i < setup->web_host_count; i++) {
        struct endpoint *endpoint = &stage->rsync_endpoints[i];
        struct uri uri;
        uint64_t port = 0;
        *endpoint = endpoint_of(setup, i);
        buf_printf(&lines, "%s %s\n", endpoint->address, setup->web_hosts[i]);
        if (i < hosts->count && uri_split(span_of_text(hosts->items[i].prefix), &uri)) {
            span_take(&uri.authority, uri.host.len + 1);
            endpoint->port = text_to_uint(uri.authority, &port) ? (uint16_t)port : RSYNC_PORT;
        }
    }
    if (!fs_write(stage->hosts_file, buf_span(&lines), err))
        return false;
    return fs_write(stage->resolver_file, SPAN("hosts: files\n"), err);
}

static bool is_passed_on(const char *variable)
{
    static const char *const dropped[] = {"http_proxy",    "https_proxy",        "all_proxy",
                                          "rsync_proxy",   "rsync_connect_prog", "curl_ca_bundle",
                                          "ssl_cert_file", "ssl_cert_dir"};
    const struct span name = span_of(variable, strcspn(variable, "="));
    bool is_dropped = false;
    for (size_t i = 0; i < COUNT_OF(dropped); i++)
        is_dropped |= text_equal_fold(name, span_of_text(dropped[i]));
    return !is_dropped;
}

static void make_environment(struct external_stage *stage)
{
    size_t count = 0;
    while (environ[count] != NULL)
        count++;
    const char **next = stage->environment =
        arena_alloc(&stage->arena, count + 3, sizeof *stage->environment);
    for (size_t i = 0; i < count; i++) {
        if (is_passed_on(environ[i]))
            *next++ = environ[i];
    }
    next[0] = arena_printf(&stage->arena, "SSL_CERT_FILE=%s", stage->hosting.ca_file);
    next[1] = arena_printf(&stage->arena, "SSL_CERT_DIR=%s", stage->hosting.ca_folder);
}

bool external_stage_open(struct external_stage *stage, const struct hosting_setup *setup,
                         struct error *err)
{
    *stage = (struct external_stage){0};
    if (!name_hosts(stage, setup, err) || !hosting_open(&stage->hosting, setup, err))
        return false;
    make_environment(stage);
    return true;
}

/* The sockets of one run, besides those of rsync's servers. */
struct open_ports {
    ARRAY(int) https;
    ARRAY(int) silent; /* the kernel accepts their connections, and nobody reads those */
    ARRAY(bool) lacks_rsync;
};

static bool open_port(struct open_ports *open, struct endpoint endpoint, enum port_state state,
                      struct error *err)
{
    if (state == PORT_REFUSES)
        return true;
    const int listener = socket_listen(&endpoint, err);
    if (listener < 0)
        return false;
    if (state == PORT_SERVES)
        ARRAY_PUSH(&open->https, listener);
    else
        ARRAY_PUSH(&open->silent, listener);
    return true;
}

static bool open_ports(const struct external_stage *stage, const struct host_ports *ports,
                       struct open_ports *open, struct error *err)
{
    const struct hosting_setup *setup = &stage->hosting.setup;
    for (size_t i = 0; i < setup->web_host_count; i++) {
        struct endpoint endpoint = stage->rsync_endpoints[i];
        ARRAY_PUSH(&open->lacks_rsync, ports[i].rsync != PORT_SERVES);
        if (ports[i].rsync == PORT_IS_SILENT && !open_port(open, endpoint, PORT_IS_SILENT, err))
            return false;
        endpoint.port = HTTPS_PORT;
        if (first_place_of(setup, i) == i && !open_port(open, endpoint, ports[i].https, err))
            return false;
    }
    return true;
}

static void close_ports(struct open_ports *open)
{
    for (size_t i = 0; i < open->https.count; i++)
        close(open->https.items[i]);
    for (size_t i = 0; i < open->silent.count; i++)
        close(open->silent.items[i]);
    ARRAY_FREE(&open->https);
    ARRAY_FREE(&open->silent);
    ARRAY_FREE(&open->lacks_rsync);
}

/*
 * Validators keep whole seconds. In the second of its last run, rpki-client drops its session and
 * FORT fetches nothing. What was just published is dated the next second too.
 */
static void await_next_second(void)
{
    /* time() and the dates of files lag by a tick of the kernel's clock. */
    enum { LONGEST_TICK_NS = 20 * NS_PER_MS };
    const struct timespec next = {clock_ns(CLOCK_REALTIME) / NS_PER_S + 1, LONGEST_TICK_NS};
    while (clock_nanosleep(CLOCK_REALTIME, TIMER_ABSTIME, &next, NULL) == EINTR)
        continue;
}

bool external_stage_run(struct external_stage *stage, const struct external_run *run,
                        struct confined_result *result, struct measurement *measurement,
                        struct error *err)
{
    struct stage servers;
    const struct site *site = stage->hosting.setup.site;
    if (stage->has_run || site->dates.updates.count > 1)
        await_next_second();
    stage->has_run = true;
    if (run->testbed.link == NULL && !network_open_unshaped(err))
        return false;
    if (!stage_open(&servers, &run->testbed, err))
        return false;
    servers.observer = run->visits;
    SCOPED(close_ports) struct open_ports open = {0};
    if (!open_ports(stage, run->ports, &open, err))
        return false;
    const struct listening listening = {.loop = servers.loop,
                                        .https_listeners = open.https.items,
                                        .https_listener_count = open.https.count,
                                        .lacks_rsync = open.lacks_rsync.items,
                                        .rsync_endpoints = stage->rsync_endpoints,
                                        .visits = stage_visits(&servers),
                                        .most_https_connections = SIZE_MAX,
                                        .most_rsync_connections = SIZE_MAX,
                                        .rsync_fault = run->rsync_fault,
                                        .sound_rsync_bytes = run->sound_rsync_bytes};
    if (!hosting_listen(&stage->hosting, &listening, &servers.servers, err) ||
        !stage_start(&servers, err))
        return false;
    const struct confined_setup command = {.arguments = run->arguments,
                                           .environment = stage->environment,
                                           .hosts_file = stage->hosts_file,
                                           .resolver_file = stage->resolver_file,
                                           .timeout_ms = run->timeout_ms};
    *result = (struct confined_result){0};
    const bool has_run = confined_run(&command, result, err);
    measurement->time_ns = result->end_ns - result->start_ns;
    /* The client's own work is what is being measured, so only the stage's can spoil a run. */
    const bool has_closed = stage_close(&servers, 0, &(struct ledger){0}, measurement, err);
    return has_run && has_closed;
}
