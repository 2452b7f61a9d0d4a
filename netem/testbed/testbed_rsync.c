#include <limits.h>
#include <sys/wait.h>

#include "base/clock.h"
#include "base/fs.h"
#include "corpus/catalogue/uri.h"
#include "netem/io/process.h"
#include "netem/testbed/testbed_stage.h"

struct rsync_command {
    ARRAY_MEMBERS(const char *);
};

static bool start_server(struct stage *stage, const struct corpus *corpus,
                         const struct rsync_fetch *fetch, struct endpoint *endpoint,
                         struct error *err)
{
    const struct location *host = corpus->hosts.items;
    while (!location_is_on(fetch->module, host))
        host++;
    /* Some versions of rsync never time out on a silent daemon, so the silence is what ends. */
    const struct break_point point = {
        fetch->sound_bytes,
        fetch->fault == FAULT_STALL ? stage->testbed->options.stall_timeout_ms : 0};
    const struct rsync_server_setup setup = {.loop = stage->loop,
                                             .corpus = corpus,
                                             .host = host,
                                             .folder = stage->testbed->folder,
                                             .visits = stage_visits(stage),
                                             .most_connections = SIZE_MAX,
                                             .only_module = fetch->module,
                                             .tree = RSYNC_SERVED_TREE,
                                             .fault = {.kind = fetch->fault, .rate = 1},
                                             .point = point};
    *endpoint = stage->endpoint;
    struct rsync_server *server = rsync_server_new(&setup, endpoint, err);
    if (server == NULL)
        return false;
    ARRAY_PUSH(&stage->servers.rsync, server);
    return true;
}

/* The folders of a validator's own cache do not have the server's times. */
static bool backdate_folder(void *context, const struct fs_entry *entry, struct error *err)
{
    (void)context;
    return !S_ISDIR(entry->status->st_mode) || fs_set_mtime(entry->path, 0, err);
}

/* Starts a daemon's listener for the module, and makes its client's command. */
static bool prepare(struct stage *stage, const char *root, const struct corpus *corpus,
                    const struct rsync_fetch *fetch, struct rsync_command *command,
                    struct error *err)
{
    struct endpoint endpoint;
    if (!start_server(stage, corpus, fetch, &endpoint, err))
        return false;
    const char *path = uri_cache_path(fetch->module->prefix);
    const char *source = arena_printf(&stage->arena, RSYNC_SCHEME "%s:%u/%s/", endpoint.address,
                                      endpoint.port, fetch->module->name);
    const struct testbed *testbed = stage->testbed;
    const int path_len = (int)strlen(path) - 1;
    const char *held =
        arena_printf(&stage->arena, "%s/" TESTBED_CLIENT_TREE "/%.*s", root, path_len, path);
    const char *fresh =
        arena_printf(&stage->arena, "%s/" TESTBED_FRESH_TREE "/%.*s", root, path_len, path);
    const char *target = testbed->rules.compares_dest ? fresh : held;
    const char *flags = arena_printf(&stage->arena, "-rtO%s%s",
                                     testbed->options.compression != COMPRESSION_NONE ? "z" : "",
                                     fetch->fault == FAULT_TOUCH ? "I" : "");
    ARRAY_PUSH(command, "rsync");
    ARRAY_PUSH(command, flags);
    ARRAY_PUSH(command, "--delete");
    ARRAY_PUSH(command, "--no-motd");
    /* A profile says how many rules there are. They are this long, and leave nothing out. */
    for (uint64_t i = 0; i < testbed->rules.rsync_filters; i++)
        ARRAY_PUSH(command, "--include=*.cer");
    if (testbed->rules.compares_dest) {
        ARRAY_PUSH(command, "--compare-dest");
        ARRAY_PUSH(command, held);
    }
    ARRAY_PUSH(command, "--");
    ARRAY_PUSH(command, source);
    ARRAY_PUSH(command, target);
    ARRAY_PUSH(command, NULL);
    if (!fs_make_parents(target, err))
        return false;
    if (target == held)
        return true;
    return fs_make_folders(held, err) && fs_walk(held, backdate_folder, NULL, err);
}

/* Starts each client when its turn comes, until all have ended. */
static bool run_clients(struct sync_queue *queue, const struct rsync_command *commands,
                        struct process *clients, struct rsync_fetches *fetches, int64_t *cpu_ns,
                        struct error *failure, struct error *err)
{
    for (size_t left = fetches->count; left > 0; left--) {
        for (size_t i = 0; i < fetches->count; i++) {
            if (sync_queue_start(queue, i) &&
                !process_start(&clients[i], commands[i].items, -1, err))
                return false;
        }
        /* The daemons are children of the servers' thread, which waits for them itself. */
        siginfo_t ended;
        if (waitid(P_ALL, 0, &ended, WEXITED | WNOWAIT | __WNOTHREAD) != 0)
            return fail_errno(err, "cannot wait for rsync");
        size_t i = 0;
        while (i < fetches->count &&
               (queue->items[i].state != QUEUED_RUNNING || clients[i].pid != ended.si_pid))
            i++;
        if (i == fetches->count)
            return fail(err, "an unknown child process ended");
        fetches->items[i].failed = !process_finish(&clients[i], cpu_ns, failure);
        queue->items[i].state = QUEUED_OVER;
    }
    return true;
}

bool testbed_run_rsync(const struct testbed *testbed, const struct corpus *corpus,
                       struct rsync_fetches *fetches, struct ledger *ledger,
                       struct measurement *measurement, struct error *failure, struct error *err)
{
    struct stage stage;
    if (!stage_open(&stage, testbed, err))
        return false;
    const size_t count = fetches->count;
    struct rsync_command *commands = arena_alloc(&stage.arena, count + 1, sizeof *commands);
    struct process *clients = arena_alloc(&stage.arena, count + 1, sizeof *clients);
    /* rsync takes a relative --compare-dest to start at its target. */
    char root[PATH_MAX];
    if (realpath(testbed->folder, root) == NULL)
        return fail_errno(err, "%s", testbed->folder);
    for (size_t i = 0; i < count; i++) {
        if (!prepare(&stage, root, corpus, &fetches->items[i], &commands[i], err))
            return false;
    }
    if (!stage_start(&stage, err))
        return false;

    const int64_t start_ns = clock_ns(CLOCK_MONOTONIC);
    int64_t cpu_ns = 0;
    const bool has_run =
        run_clients(testbed->queue, commands, clients, fetches, &cpu_ns, failure, err);
    measurement->time_ns = clock_ns(CLOCK_MONOTONIC) - start_ns;
    for (size_t i = 0; i < count; i++)
        ARRAY_FREE(&commands[i]);
    const bool has_closed = stage_close(&stage, cpu_ns, ledger, measurement, err);
    ledger->up.payload = stage.total.wire.received_bytes;
    ledger->down.payload = stage.total.wire.sent_bytes;
    ledger->connections = count;
    ledger->requests = 0;
    for (size_t i = 0; i < count; i++)
        ledger->requests += !fault_refuses(fetches->items[i].fault);
    return has_run && has_closed;
}
