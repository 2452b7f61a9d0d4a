#include <inttypes.h>

#include "base/clock.h"
#include "base/fs.h"
#include "corpus/uri.h"
#include "netem/io/process.h"
#include "netem/testbed/testbed_stage.h"

struct command {
    const char *arguments[9];
};

static bool start_server(struct stage *stage, const struct corpus *corpus,
                         const struct rsync_fetch *fetch, struct endpoint *endpoint,
                         struct error *err)
{
    const struct location *host = corpus->hosts.items;
    while (!location_is_on(fetch->module, host))
        host++;
    /* Some versions of rsync never time out on a silent daemon, so the silence is what ends. */
    const struct break_plan plan = {
        fetch->sound_bytes,
        fetch->fault == FAULT_STALL ? stage->testbed->options.stall_timeout_ms : 0};
    const struct rsync_server_setup setup = {.loop = stage->loop,
                                             .corpus = corpus,
                                             .host = host,
                                             .folder = stage->testbed->folder,
                                             .visits = stage_visits(stage),
                                             .most_connections = SIZE_MAX,
                                             .only_module = fetch->module,
                                             .is_full = fetch->fault == FAULT_UNAVAILABLE,
                                             .breaks = fault_breaks_off(fetch->fault),
                                             .plan = plan};
    *endpoint = stage->endpoint;
    struct rsync_server *server = rsync_server_new(&setup, endpoint, err);
    return server != NULL && (ARRAY_PUSH(&stage->rsync, server) || fail_memory(err));
}

/* Starts a daemon's listener for the module, and makes its client's command. */
static bool prepare(struct stage *stage, const struct corpus *corpus,
                    const struct rsync_fetch *fetch, struct command *command, struct error *err)
{
    struct endpoint endpoint;
    if (!start_server(stage, corpus, fetch, &endpoint, err))
        return false;
    const char *path = uri_cache_path(fetch->module->prefix);
    const char *source =
        arena_printf(&stage->arena, RSYNC_SCHEME "%s:%u/%s%s/", endpoint.address, endpoint.port,
                     fetch->module->name, fetch->fault == FAULT_NOT_FOUND ? "-gone" : "");
    const char *target = arena_printf(&stage->arena, "%s/" TESTBED_CLIENT_TREE "/%.*s",
                                      stage->testbed->folder, (int)strlen(path) - 1, path);
    const char *flags =
        arena_printf(&stage->arena, "-rtO%s%s",
                     stage->testbed->options.compression != COMPRESSION_NONE ? "z" : "",
                     fetch->fault == FAULT_TOUCH ? "I" : "");
    *command = (struct command){{"rsync", flags, "--delete", "--no-motd", "--", source, target}};
    return ((source != NULL && target != NULL && flags != NULL) || fail_memory(err)) &&
           fs_make_parents(target, err);
}

bool testbed_run_rsync(const struct testbed *testbed, const struct corpus *corpus,
                       struct rsync_fetches *fetches, struct ledger *ledger,
                       struct measurement *measurement, struct error *failure, struct error *err)
{
    struct stage stage;
    if (!stage_open(&stage, testbed, err))
        return false;
    const size_t count = fetches->count;
    struct command *commands = arena_alloc(&stage.arena, count + 1, sizeof *commands);
    struct process *clients = arena_alloc(&stage.arena, count + 1, sizeof *clients);
    bool ok = (commands != NULL && clients != NULL) || fail_memory(err);
    for (size_t i = 0; ok && i < count; i++)
        ok = prepare(&stage, corpus, &fetches->items[i], &commands[i], err);
    if (!ok || !stage_start(&stage, err))
        return false;

    const int64_t start_ns = clock_ns(CLOCK_MONOTONIC);
    int64_t cpu_ns = 0;
    size_t started = 0;
    for (; ok && started < count; started += ok)
        ok = process_start(&clients[started], commands[started].arguments, -1, err);
    for (size_t i = 0; i < started; i++)
        fetches->items[i].failed = !process_finish(&clients[i], &cpu_ns, failure);
    measurement->time_ns = clock_ns(CLOCK_MONOTONIC) - start_ns;
    ok = stage_close(&stage, cpu_ns, ledger, measurement, err) && ok;
    ledger->up.payload = stage.total.wire.received_bytes;
    ledger->down.payload = stage.total.wire.sent_bytes;
    ledger->requests = ledger->connections = count;
    return ok;
}
