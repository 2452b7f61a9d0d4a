#include "sim/cli/cli.h"

#include <signal.h>
#include <unistd.h>

#include "base/rng.h"
#include "base/text.h"
#include "base/utc.h"
#include "corpus/catalogue/uri.h"
#include "sim/cli/serve_log.h"
#include "sim/config/cell_check.h"
#include "sim/config/clients.h"
#include "sim/tools/served_timeline.h"

/* What is kept of encoded bodies: small ones in memory, and large ones on disk from step to step.
 */
enum { SERVED_BODY_BYTES = 256 << 20 };
#define LARGE_BODY_BYTES (UINT64_C(2) << 30)

struct serving {
    const struct cell *cell;
    struct repository repository;
    struct origin origin;
    struct rsync_offer offer;
    struct workload workload;
    struct served_timeline timeline;
    uint64_t steps;
    const struct step *announced;
    struct fault fault;
    bool is_at_end;
    int https_listener;
    int rsync_listener;
    struct endpoint rsync;
    struct serve_log log;
};

static bool advance_scenario(struct serving *server, bool *has_moved, struct error *err)
{
    const struct step *present = server->origin.listing.step;
    const struct step *next =
        repository_step_after(&server->repository, server->cell, present, err);
    if (next == NULL)
        return server->repository.is_unsupported;
    *has_moved = next != present;
    server->offer.step = next;
    return !*has_moved || origin_advance(&server->origin, next, err);
}

static bool advance(void *context, bool *has_moved, struct error *err)
{
    struct serving *server = context;
    const bool ok = cell_is_timeline(server->cell)
                        ? served_timeline_advance(&server->timeline, has_moved, err)
                        : advance_scenario(server, has_moved, err);
    if (ok && !*has_moved && !server->is_at_end)
        print_notice("", "the history has no further step; still serving");
    server->is_at_end = !*has_moved;
    return ok;
}

static void announce_step(void *context)
{
    struct serving *server = context;
    struct logged_step step = {.number = server->steps++,
                               .files = listing_files(&server->origin.listing),
                               .hosts_reset = server->timeline.hosts_reset,
                               .servers_out = server->timeline.servers_out};
    const struct step *shown = server->origin.listing.step;
    for (const struct step *at = shown; step.number > 0 && at != server->announced; at = at->parent)
        step.changed += at->change_count;
    server->announced = shown;
    body_cache_trim(server->origin.site.bodies, LARGE_BODY_BYTES);
    serve_log_step(&server->log, &step);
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
    const bool ok = settings_add(settings, OPTION_BASE_URL, buf_span(&url), err);
    buf_free(&url);
    return ok;
}

/* A validator follows the rsync URIs in certificates, so those must lead here. */
static bool settle_rsync_host(struct settings *settings, const struct serving *server,
                              struct error *err)
{
    struct uri base;
    if (server->cell->sign == SIGN_FILLER ||
        !uri_split(span_of_text(settings_text(settings, OPTION_BASE_URL)), &base))
        return true;
    const char *host =
        arena_printf(&settings->arena, "%.*s:%u", SPAN_ARGS(base.host), server->rsync.port);
    return settings_add(settings, OPTION_RSYNC_HOST, span_of_text(host), err);
}

/* The one protocol that it serves over HTTP; NULL for all the standard ones. */
static const struct protocol *sole_protocol(const struct serving *server)
{
    return server->cell->has.protocol ? server->cell->protocol : NULL;
}

/*
 * A client may outlive this server, and must not take another scenario's history for the same one.
 */
static bool open_origin(struct serving *server, struct body_cache *bodies, struct error *err)
{
    struct buf key = {0};
    cell_add_key(&key, server->cell, STAGE_HISTORY);
    if (server->cell->has.from)
        buf_add_text(&key, server->cell->from);
    server->repository.corpus->history_id = rng_entity(buf_span(&key));
    buf_free(&key);
    struct corpus *corpus = server->repository.corpus;
    const struct parameters parameters = cell_parameters(server->cell);
    if (!workload_open(&server->workload, server->cell, corpus, err) ||
        !origin_open(&server->origin, corpus, sole_protocol(server), &parameters, bodies, err))
        return false;
    origin_retain(&server->origin, server->workload.retentions.items);
    server->offer = (struct rsync_offer){
        corpus->baseline, xcalloc(corpus->hosts.count, sizeof *server->offer.outages)};
    return origin_expose(&server->origin, sole_protocol(server), &server->fault, err);
}

static bool open_timeline(struct serving *server, struct body_cache *bodies, struct error *err)
{
    struct shown_history history;
    const struct step *last = repository_history(&server->repository, server->cell, err);
    if (last == NULL || !repository_show(&server->repository, server->cell, last, &history, err))
        return false;
    server->timeline = (struct served_timeline){.origin = &server->origin, .offer = &server->offer};
    return open_origin(server, bodies, err) &&
           served_timeline_open(&server->timeline, server->cell, &server->workload, history, err);
}

/* A timeline passes in real time unless the user says otherwise. */
static int64_t interval_ms_of(const struct cell *cell)
{
    const struct value given = settings_value(cell->settings, OPTION_INTERVAL);
    if (given.kind == VALUE_NULL && cell_is_timeline(cell))
        return (int64_t)MINUTE_S * 1000;
    return (int64_t)value_number(given);
}

static bool read_fault(struct serving *server, struct error *err)
{
    if (!cell_fault(server->cell, &server->fault, err))
        return settings_blame(server->cell->settings, OPTION_FAULT, err);
    if (server->fault.kind != FAULT_NONE && !fault_suits_daemon(server->fault.kind))
        print_notice("warning: ", "--fault: this kind strikes only HTTP here, and spares rsync");
    return true;
}

static enum exit_status serve(const struct settings *settings, struct serving *server,
                              struct error *err)
{
    struct uri base;
    char host[256];
    uri_split(span_of_text(server->origin.corpus->base_url), &base);
    const size_t bracket = base.host.data[0] == '[';
    text_copy(host, sizeof host, span_of(base.host.data + bracket, base.host.len - 2 * bracket));
    server->log = serve_log_start(settings_format(settings) == FORMAT_JSONL);
    const struct service_setup setup = {
        .site = &server->origin.site,
        .offer = &server->offer,
        .https_listener = server->https_listener,
        .rsync_listener = server->rsync_listener,
        .web_host = host,
        .rsync = server->rsync,
        .interval_ms = interval_ms_of(server->cell),
        .trigger_fd = STDIN_FILENO,
        .visits = serve_log_visits(&server->log),
        .advance = advance,
        .announce = announce_step,
        .context = server,
    };
    struct service *service = service_new(&setup, err);
    if (service == NULL)
        return EXIT_BAD_INPUT;
    serve_log_addresses(&server->log, service, sole_protocol(server), base.host);
    announce_step(server);
    if (server->cell->sign != SIGN_FILLER && server->cell->has.scale)
        print_notice("warning: ", "this shape's certificates name its own hosts, so a validator "
                                  "has only RRDP here; measure gives it rsync too");
    print_notice("", "serving; Enter publishes the next step, and Ctrl-C stops");
    const bool ok = service_run(service, err);
    service_free(service);
    return ok ? EXIT_DONE : EXIT_RUN_FAILED;
}

/* command_serve releases whatever this has opened. */
static bool open_server(struct settings *settings, struct serving *server,
                        struct body_cache *bodies, struct error *err)
{
    struct endpoint https = endpoint_for(settings, OPTION_PORT);
    server->rsync = endpoint_for(settings, OPTION_RSYNC_PORT);
    if (!read_fault(server, err) || !cell_check_events(server->cell, err))
        return false;
    server->https_listener = socket_listen(&https, err);
    if (server->https_listener < 0)
        return false;
    server->rsync_listener = socket_listen(&server->rsync, err);
    if (server->rsync_listener < 0)
        return false;
    if (!settle_base_url(settings, &https, err) || !settle_rsync_host(settings, server, err))
        return false;
    if (!repository_open(&server->repository, settings, server->cell, stderr_warner(), err))
        return false;
    if (cell_is_timeline(server->cell))
        return open_timeline(server, bodies, err);
    return open_origin(server, bodies, err);
}

enum exit_status command_serve(struct invocation *invocation, struct error *err)
{
    struct settings *settings = &invocation->settings;
    struct matrix matrix = {0};
    struct serving server = {.https_listener = -1, .rsync_listener = -1};
    struct body_cache *bodies =
        body_cache_new((struct body_cache_limits){SERVED_BODY_BYTES, KEEP_ALL});
    enum exit_status status = EXIT_BAD_INPUT;
    /* In the background, reading the terminal should fail, not stop the server. */
    (void)signal(SIGTTIN, SIG_IGN);
    (void)signal(SIGPIPE, SIG_IGN);
    if (prepare_matrix(settings, &matrix, err)) {
        server.cell = matrix.cells.items;
        if (open_server(settings, &server, bodies, err))
            status = serve(settings, &server, err);
    }
    if (server.https_listener >= 0)
        close(server.https_listener);
    if (server.rsync_listener >= 0)
        close(server.rsync_listener);
    body_cache_free(bodies);
    served_timeline_free(&server.timeline);
    origin_free(&server.origin);
    free(server.offer.outages);
    workload_free(&server.workload);
    repository_free(&server.repository);
    matrix_free(&matrix);
    return status;
}
