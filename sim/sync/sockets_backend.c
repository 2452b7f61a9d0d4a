/* The back end that runs a sync over real sockets, in a sandbox, and verifies it there. */
#include "base/rng.h"
#include "base/statistics.h"
#include "netem/testbed/sandbox.h"
#include "sim/sync/in_process.h"
#include "sim/sync/sockets_rsync.h"
#include "sim/sync/store_codec.h"
#include "sim/sync/sync.h"
#include "sim/sync/verify.h"

struct emulation {
    struct store_set before;
    struct origin origin; /* a view */
    struct trace rehearsal;
    struct sync_queue queue;
    struct testbed testbed;
    struct spool saved_stores;       /* how a run's stores get out of its process */
    struct measurement *measurement; /* of the run that is under way */
};

/* What comes back from the sandbox. */
struct socket_run {
    struct sync_result result;
    struct measurement measurement;
    uint64_t saved_offset;
    size_t saved_bytes;
};

static bool run_on_testbed(void *context, struct sync_set syncs, struct ledger *ledger,
                           struct error *err)
{
    struct emulation *emulation = context;
    return testbed_run_http(&emulation->testbed, &emulation->origin.site, syncs, ledger,
                            emulation->measurement, err);
}

static bool save_stores(const struct store_set *stores, struct spool *spool, struct socket_run *run,
                        struct error *err)
{
    SCOPED(buf_free) struct buf out = {0};
    for (size_t i = 0; i < stores->count; i++) {
        const size_t mark = der_open(&out, DER_SEQUENCE);
        der_put_uint(&out, stores->endings[i]);
        if (stores->items[i] != NULL)
            store_encode(&out, stores->items[i]);
        der_close(&out, mark);
    }
    run->saved_bytes = out.len;
    return spool_put(spool, buf_span(&out), &run->saved_offset, err);
}

static bool load_store(struct store_set *stores, size_t index, struct der *in,
                       const struct corpus *corpus, struct error *err)
{
    struct store *store = NULL;
    stores->endings[index] = (enum sync_ending)der_take_uint(in);
    if (der_has_more(in) && !store_decode(in, &store, err))
        return false;
    store_set_replace(stores, index, store);
    if (store == NULL || !stores->protocol->compares_mtimes)
        return true;
    if (!store_with_mtimes(corpus, store_files(store), &store, err))
        return false;
    store_set_replace(stores, index, store);
    return true;
}

static bool load_stores(struct emulation *emulation, const struct socket_run *run,
                        struct error *err)
{
    SCOPED(buf_free) struct buf saved = {0};
    if (!spool_get(&emulation->saved_stores, run->saved_offset, run->saved_bytes, &saved, err))
        return false;
    struct der all = {buf_span(&saved), &(struct der_status){0}};
    for (size_t i = 0; i < emulation->before.count; i++) {
        struct der in = der_enter(&all, DER_SEQUENCE);
        if (!load_store(&emulation->before, i, &in, emulation->origin.corpus, err))
            return false;
    }
    return true;
}

static bool run_in_sandbox(void *context, const char *folder, void *result, struct error *err)
{
    struct emulation *emulation = context;
    struct socket_run *run = result;
    SCOPED(store_set_free) struct store_set after = store_set_clone(&emulation->before);
    const struct http_transport transport = {run_on_testbed, emulation, true};
    emulation->testbed.folder = folder;
    emulation->measurement = &run->measurement;
    const bool has_run =
        protocol_is_http(after.protocol)
            ? sync_over_http(&after, &emulation->origin, transport, &run->result, err)
            : sync_over_real_rsync(&after, &emulation->origin, &emulation->testbed,
                                   &emulation->rehearsal, &run->result, &run->measurement, err);
    if (!has_run || !verify_sync(&emulation->before, &after, &emulation->origin, &run->result, err))
        return false;
    return save_stores(&after, &emulation->saved_stores, run, err);
}

static int compare_runs(const void *a, const void *b)
{
    return ORDER_OF(((const struct socket_run *)a)->measurement.time_ns,
                    ((const struct socket_run *)b)->measurement.time_ns);
}

static bool is_wrong(const struct socket_run *run)
{
    return run->result.outcome.failed && !run->result.outcome.is_set_back;
}

static bool run_repeats(struct emulation *emulation, uint64_t repeats, struct socket_run *chosen,
                        struct measured *measured, struct error *err)
{
    SCOPED_MEMORY struct socket_run *runs = xcalloc(repeats, sizeof *runs);
    SCOPED_MEMORY double *times_ns = xcalloc(repeats, sizeof *times_ns);
    bool is_limited = false;
    struct moments times = {0};
    size_t done = 0;
    for (; done < repeats && (done == 0 || !is_wrong(&runs[done - 1])); done++) {
        emulation->testbed.seed = rng_for(emulation->origin.corpus->seed, "repeat", done, 0).state;
        const struct sandbox_task task = {.run = run_in_sandbox,
                                          .context = emulation,
                                          .result = &runs[done],
                                          .result_size = sizeof *runs};
        if (!sandbox_run(&task, err))
            return false;
        emulation->saved_stores.bytes += runs[done].saved_bytes;
        is_limited |= runs[done].measurement.is_cpu_limited;
        times_ns[done] = (double)runs[done].measurement.time_ns;
        moments_add(&times, times_ns[done]);
    }
    *chosen = runs[done - 1];
    array_sort(runs, done, sizeof *runs, compare_runs);
    if (!is_wrong(chosen)) {
        *chosen = runs[percentile_index(done, 0.5)];
        chosen->measurement.time_ns = (int64_t)median(times_ns, done);
    }
    chosen->measurement.is_cpu_limited = is_limited;
    *measured =
        (struct measured){chosen->measurement, runs[0].measurement.time_ns,
                          runs[done - 1].measurement.time_ns, times.mean, moments_variance(&times)};
    return true;
}

/*
 * A first run in process encodes the bodies before the clock starts. It also tells whether the
 * fault strikes, and where an rsync stream is half over.
 */
static bool rehearse(struct emulation *emulation, struct sync_result *result, struct error *err)
{
    SCOPED(store_set_free) struct store_set stores = store_set_clone(&emulation->before);
    if (!sync_in_process(&stores, &emulation->origin, &emulation->rehearsal, result, err))
        return false;
    if (result->detours.faults == 0)
        emulation->origin = origin_view(&emulation->origin, stores.protocol, &(struct fault){0});
    return true;
}

static void queue_syncs(struct emulation *emulation, const struct published *published)
{
    const struct store_set *stores = &emulation->before;
    for (size_t i = 0; i < stores->count; i++) {
        if (store_set_wants(stores, &emulation->origin, i))
            sync_queue_add(&emulation->queue, published->parents, (uint32_t)(stores->first + i));
    }
}

static bool run_over_sockets(const struct sync_backend *backend, struct published *published,
                             const struct sync_request *request, struct sync *sync,
                             struct error *err)
{
    const struct protocol *protocol = published->setup.protocol;
    struct emulation emulation = {
        .origin = origin_view(&published->origin, protocol, &request->fault),
        .rehearsal.options = sync->trace.options,
        .queue.limits = client_settings(request->client, protocol)->limits,
        .testbed = {.link = request->link,
                    .shaper = backend->shaper,
                    .options = sync->trace.options,
                    .rules = sync->rules,
                    .queue = &emulation.queue,
                    .connects_apart = protocol->covers != COVERS_ALL_HOSTS}};
    struct sync_result rehearsed = {0};
    struct socket_run run = {0};
    sync_open_stores(sync, published, &emulation.before);
    queue_syncs(&emulation, published);
    const bool ok = rehearse(&emulation, &rehearsed, err) &&
                    spool_open(&emulation.saved_stores, err) &&
                    run_repeats(&emulation, backend->repeats, &run, &sync->measured, err) &&
                    load_stores(&emulation, &run, err);
    if (ok)
        sync_take_stores(sync, published, &emulation.before);
    sync->result = run.result;
    /* Real rsync's stream is counted, not looked into. */
    if (!protocol_is_http(protocol))
        sync->result.ledger.round_trips = rehearsed.ledger.round_trips;
    const struct pace_point end = {run.measurement.time_ns,
                                   (double)traffic_wire_bytes(&run.result.ledger.down)};
    ARRAY_PUSH(&sync->pace.points, end);
    sync->trace.lists_objects = false;
    spool_close(&emulation.saved_stores);
    ARRAY_FREE(&emulation.queue);
    trace_free(&emulation.rehearsal);
    store_set_free(&emulation.before);
    return ok;
}

struct sync_backend sockets_backend(enum shaper_kind shaper, uint64_t repeats)
{
    return (struct sync_backend){
        .run = run_over_sockets, .is_real = true, .shaper = shaper, .repeats = repeats};
}

static bool try_shaper(void *kind, const char *folder, void *result, struct error *err)
{
    (void)folder, (void)result;
    struct network network;
    struct link link = link_preset(NULL);
    link.queue_bytes = link_usual_queue_bytes(&link);
    return network_open(&network, &link, *(const enum shaper_kind *)kind, 0, err);
}

bool sockets_check_shaper(enum shaper_kind shaper, struct error *err)
{
    char nothing = 0;
    return sandbox_run(&(struct sandbox_task){.run = try_shaper,
                                              .context = &shaper,
                                              .result = &nothing,
                                              .result_size = sizeof nothing},
                       err);
}
