#include "sim/cli/cli.h"

#include <poll.h>
#include <signal.h>
#include <unistd.h>

#include "base/rng.h"
#include "base/text.h"
#include "corpus/uri.h"
#include "netem/io/service.h"
#include "sim/sync/origin.h"

enum { SERVED_BODY_BYTES = 256 << 20 };

struct server {
    const struct cell *cell;
    struct repository repository;
    struct origin origin;
    bool is_at_end;
    int https_listener;
    int rsync_listener;
    struct endpoint rsync;
};

/*
 * Serving goes on even if nobody reads what it prints: a line that would have to wait is dropped.
 */
static void print_line(struct buf *line)
{
    struct error ignored;
    buf_add_byte(line, '\n');
    if (poll(&(struct pollfd){STDOUT_FILENO, POLLOUT, 0}, 1, 0) == 1)
        print_text(line, &ignored);
    buf_free(line);
}

static void print_visit(void *context, const struct visit *visit)
{
    (void)context;
    struct buf line = {0};
    buf_printf(&line, "client  %s port %u, %s: %s request%s, %s B down, %s B up",
               visit->peer.address, visit->peer.port, visit->transport,
               format_count(visit->requests).text, visit->requests == 1 ? "" : "s",
               format_count(visit->wire.sent_bytes).text,
               format_count(visit->wire.received_bytes).text);
    if (visit->body_bytes > 0)
        buf_printf(&line, "; %s B of bodies", format_count(visit->body_bytes).text);
    print_line(&line);
}

static void print_step(const struct origin *origin)
{
    const struct step *step = origin->listing.step;
    struct buf line = {0};
    buf_printf(
        &line, "step    %u: %s files, %s", step->depth,
        format_count(origin->listing.files.count).text,
        quantity_format(QUANTITY_SIZE, (double)file_set_bytes(listing_files(&origin->listing)))
            .text);
    if (step->depth > 0)
        buf_printf(&line, "; %s changed", format_count(step->change_count).text);
    print_line(&line);
}

static bool advance(void *context, const struct step **step, struct error *err)
{
    struct server *server = context;
    const struct step *present = server->origin.listing.step;
    const struct step *next =
        repository_step_after(&server->repository, server->cell, present, err);
    if (next == NULL && server->repository.is_unsupported)
        next = present;
    if (next == present && !server->is_at_end)
        print_notice("", "the history has no further step; still serving");
    server->is_at_end = next == present;
    if (next == NULL || server->is_at_end)
        return next != NULL;
    *step = next;
    return origin_advance(&server->origin, next, err);
}

static void announce_step(void *context)
{
    print_step(&((struct server *)context)->origin);
}

static void print_addresses(const struct corpus *corpus, const struct service *service,
                            struct span web_host)
{
    struct buf lines = {0};
    for (size_t i = 0; i < corpus->hosts.count; i++) {
        const struct location *host = &corpus->hosts.items[i];
        static const char *const names[] = {"rrdp", "erik"};
        for (size_t j = 0; j < COUNT_OF(names); j++) {
            buf_printf(&lines, "%s    ", names[j]);
            protocol_find(names[j])->add_url(&lines, corpus, host);
            buf_add_byte(&lines, '\n');
        }
        for (size_t j = 0; j < corpus->modules.count; j++) {
            if (location_is_on(&corpus->modules.items[j], host))
                buf_printf(&lines, "rsync   " RSYNC_SCHEME "%.*s:%u/%s/\n", SPAN_ARGS(web_host),
                           service_rsync_port(service, i), corpus->modules.items[j].name);
        }
    }
    if (service_tal_file(service) != NULL)
        buf_printf(&lines, "tal     %s\n", service_tal_file(service));
    buf_printf(&lines, "ca-file %s", service_ca_file(service));
    print_line(&lines);
}

static struct endpoint endpoint_for(const struct settings *settings, enum option_id port)
{
    struct endpoint endpoint = {.port = (uint16_t)value_number(settings_value(settings, port))};
    text_copy(endpoint.address, sizeof endpoint.address,
              span_of_text(settings_text(settings, OPTION_LISTEN)));
    return endpoint;
}

/* RRDP's files name their own origin, so it must be known before they are made. */
static bool settle_base_url(struct settings *settings, const struct endpoint *https,
                            struct error *err)
{
    if (settings_text(settings, OPTION_BASE_URL) != NULL)
        return true;
    const char *address = https->address;
    const bool is_local = strcmp(address, LOOPBACK_ADDRESS) == 0 ||
                          strcmp(address, "0.0.0.0") == 0 || strcmp(address, "::") == 0;
    const bool has_brackets = !is_local && strchr(address, ':') != NULL;
    struct buf url = {0};
    buf_printf(&url, "https://%s%s%s:%u", has_brackets ? "[" : "", is_local ? "localhost" : address,
               has_brackets ? "]" : "", https->port);
    const bool ok =
        buf_check(&url, err) && settings_add(settings, OPTION_BASE_URL, buf_span(&url), err);
    buf_free(&url);
    return ok;
}

/* A validator follows the rsync URIs in certificates, so those must lead here. */
static bool settle_rsync_host(struct settings *settings, const struct server *server,
                              struct error *err)
{
    struct uri base;
    if (!value_is(server->cell->of[OPTION_SIGN], "real") ||
        !uri_split(span_of_text(settings_text(settings, OPTION_BASE_URL)), &base))
        return true;
    const char *host =
        arena_printf(&settings->arena, "%.*s:%u", SPAN_ARGS(base.host), server->rsync.port);
    return host != NULL ? settings_add(settings, OPTION_RSYNC_HOST, span_of_text(host), err)
                        : fail_memory(err);
}

/*
 * A client may outlive this server, and must not take another scenario's history for the same one.
 */
static bool open_origin(struct server *server, struct body_cache *bodies, struct error *err)
{
    struct buf key = {0};
    cell_add_key(&key, server->cell, STAGE_HISTORY);
    if (server->cell->of[OPTION_FROM].kind == VALUE_TEXT)
        buf_add_text(&key, server->cell->of[OPTION_FROM].text);
    server->repository.corpus->history_id = rng_entity(buf_span(&key));
    buf_free(&key);
    return origin_open(&server->origin, server->repository.corpus, NULL, bodies, err);
}

static enum exit_status serve(const struct settings *settings, struct server *server,
                              struct error *err)
{
    struct uri base;
    char host[256];
    uri_split(span_of_text(server->origin.corpus->base_url), &base);
    const size_t bracket = base.host.data[0] == '[';
    text_copy(host, sizeof host, span_of(base.host.data + bracket, base.host.len - 2 * bracket));
    const struct service_setup setup = {
        .site = &server->origin.site,
        .published = listing_files(&server->origin.listing),
        .https_listener = server->https_listener,
        .rsync_listener = server->rsync_listener,
        .web_host = host,
        .rsync = server->rsync,
        .interval_ms = (int64_t)value_number(settings_value(settings, OPTION_INTERVAL)),
        .trigger_fd = STDIN_FILENO,
        .visits = {print_visit, NULL},
        .advance = advance,
        .announce = announce_step,
        .context = server,
    };
    struct service *service = service_new(&setup, err);
    if (service == NULL)
        return EXIT_BAD_INPUT;
    print_addresses(server->origin.corpus, service, base.host);
    print_step(&server->origin);
    print_notice("", "serving; Enter publishes the next step, and Ctrl-C stops");
    const bool ok = service_run(service, err);
    service_free(service);
    return ok ? EXIT_DONE : EXIT_RUN_FAILED;
}

enum exit_status command_serve(struct invocation *invocation, struct error *err)
{
    struct settings *settings = &invocation->settings;
    struct matrix matrix = {0};
    struct server server = {.https_listener = -1, .rsync_listener = -1};
    struct body_cache *bodies =
        body_cache_new((struct body_cache_limits){SERVED_BODY_BYTES, KEEP_SMALL});
    enum exit_status status = EXIT_BAD_INPUT;
    /* In the background, reading the terminal should fail, not stop the server. */
    (void)signal(SIGTTIN, SIG_IGN);
    (void)signal(SIGPIPE, SIG_IGN);
    if ((bodies != NULL || fail_memory(err)) && prepare_matrix(settings, &matrix, err)) {
        struct endpoint https = endpoint_for(settings, OPTION_PORT);
        server.rsync = endpoint_for(settings, OPTION_RSYNC_PORT);
        server.cell = matrix.cells.items;
        if ((server.https_listener = socket_listen(&https, err)) >= 0 &&
            (server.rsync_listener = socket_listen(&server.rsync, err)) >= 0 &&
            settle_base_url(settings, &https, err) && settle_rsync_host(settings, &server, err) &&
            repository_open(&server.repository, settings, server.cell, stderr_warner(), err) &&
            open_origin(&server, bodies, err))
            status = serve(settings, &server, err);
    }
    if (server.https_listener >= 0)
        close(server.https_listener);
    if (server.rsync_listener >= 0)
        close(server.rsync_listener);
    origin_free(&server.origin);
    corpus_free(server.repository.corpus);
    body_cache_free(bodies);
    matrix_free(&matrix);
    return status;
}
