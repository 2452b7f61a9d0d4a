#include "sim/sync/emulate.h"

#include "base/rng.h"
#include "netem/testbed/sandbox.h"
#include "sim/sync/emulate_rsync.h"
#include "sim/sync/verify.h"

struct run {
    const struct emulation *emulation;
    struct testbed testbed;
    struct emulated *result;
    struct store_set after;
};

static bool run_on_testbed(void *context, struct sync_set syncs, struct ledger *ledger,
                           struct error *err)
{
    struct run *run = context;
    return testbed_run_http(&run->testbed, &run->emulation->origin->site, syncs, ledger,
                            &run->result->measurement, err);
}

static bool run_once(void *context, const char *folder, void *result, struct error *err)
{
    const struct emulation *emulation = context;
    struct run run = {.emulation = emulation, .testbed = emulation->testbed, .result = result};
    struct sync_result *poll = &run.result->poll;
    run.testbed.folder = folder;
    const bool ok =
        store_set_clone(&run.after, emulation->before, err) &&
        (protocol_is_http(run.after.protocol)
             ? sync_over_http(&run.after, emulation->origin,
                              (struct http_transport){run_on_testbed, &run, true}, poll, err)
             : emulate_rsync(emulation, &run.testbed, &run.after, result, err)) &&
        verify_sync(emulation->before, &run.after, emulation->origin, poll, err);
    store_set_free(&run.after);
    return ok;
}

static int compare_runs(const void *a, const void *b)
{
    return ORDER_OF(((const struct emulated *)a)->measurement.time_ns,
                    ((const struct emulated *)b)->measurement.time_ns);
}

static bool is_wrong(const struct emulated *run)
{
    return run->poll.outcome.failed && !run->poll.outcome.is_set_back;
}

bool emulate(struct emulation *emulation, uint64_t repeats, struct emulated *result,
             struct error *err)
{
    struct emulated *runs = calloc(repeats, sizeof *runs);
    if (runs == NULL)
        return fail_memory(err);
    struct emulation repetition = *emulation;
    bool ok = true;
    bool is_limited = false;
    size_t done = 0;
    for (; ok && done < repeats && (done == 0 || !is_wrong(&runs[done - 1])); done++) {
        repetition.testbed.seed = rng_for(emulation->testbed.seed, "repeat", done, 0).state;
        ok = sandbox_run(&(struct sandbox_task){.run = run_once,
                                                .context = &repetition,
                                                .result = &runs[done],
                                                .result_size = sizeof *runs},
                         err);
        is_limited |= runs[done].measurement.is_cpu_limited;
    }
    *result = runs[done - 1];
    array_sort(runs, done, sizeof *runs, compare_runs);
    if (!is_wrong(result)) {
        *result = runs[done / 2];
        result->measurement.time_ns =
            (result->measurement.time_ns + runs[(done - 1) / 2].measurement.time_ns) / 2;
    }
    result->measurement.is_cpu_limited = is_limited;
    result->shortest_ns = runs[0].measurement.time_ns;
    result->longest_ns = runs[done - 1].measurement.time_ns;
    free(runs);
    return ok;
}

void emulated_add(struct emulated *total, const struct emulated *next)
{
    struct measurement *sum = &total->measurement;
    const struct measurement *more = &next->measurement;
    total->shortest_ns += next->shortest_ns;
    total->longest_ns += next->longest_ns;
    sum->time_ns += more->time_ns;
    sum->is_cpu_limited |= more->is_cpu_limited;
    sum->shaper = more->shaper;
    sum->least_rtt_us = MAX_OF(sum->least_rtt_us, more->least_rtt_us);
    sum->network.retransmissions += more->network.retransmissions;
    for (size_t i = 0; i < COUNT_OF(sum->network.packets); i++) {
        sum->network.packets[i] += more->network.packets[i];
        sum->network.ip_bytes[i] += more->network.ip_bytes[i];
    }
}

static bool try_shaper(void *kind, const char *folder, void *result, struct error *err)
{
    (void)folder, (void)result;
    struct network network;
    struct link link = link_preset(NULL);
    link.queue_bytes = link_usual_queue_bytes(&link);
    return network_open(&network, &link, *(const enum shaper_kind *)kind, 0, err);
}

bool emulate_check_shaper(enum shaper_kind kind, struct error *err)
{
    char nothing = 0;
    return sandbox_run(
        &(struct sandbox_task){
            .run = try_shaper, .context = &kind, .result = &nothing, .result_size = sizeof nothing},
        err);
}
