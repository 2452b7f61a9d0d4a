#include "sim/sync/in_process_rsync.h"

#include "protocols/rsync/rsync.h"
#include "sim/sync/verify.h"

enum fault_kind rsync_fault_for(const struct origin *origin, const struct location *module)
{
    const struct fault *fault = &origin->site.injector.fault;
    if (fault_strikes_rsync(fault->kind) &&
        fault_strikes(fault, origin->site.now_s, span_of_text(module->prefix)))
        return fault->kind;
    return FAULT_NONE;
}

bool rsync_files_shown(const struct origin *origin, const struct location *module,
                       struct file_list *files)
{
    const struct span prefix = span_of_text(module->prefix);
    const struct file_set now = file_set_under(listing_files(&origin->listing), prefix);
    const struct file_set before = file_set_under(listing_files(&origin->earlier), prefix);
    SCOPED_MEMORY struct file_changes changes = {0};
    if (rsync_fault_for(origin, module) == FAULT_MID_PUBLISH && origin->earlier.step != NULL)
        file_set_diff(before, now, &changes);
    const bool is_mixed = changes.count > 1;
    const char *turn = is_mixed ? file_change_uri(&changes.items[changes.count / 2]) : "";
    for (size_t i = 0; i < before.count && strcmp(before.items[i]->uri, turn) < 0; i++)
        ARRAY_PUSH(files, before.items[i]);
    for (size_t i = 0; i < now.count; i++) {
        if (!is_mixed || strcmp(now.items[i]->uri, turn) >= 0)
            ARRAY_PUSH(files, now.items[i]);
    }
    return is_mixed;
}

/* A fault strikes halfway through what the daemon would have sent. */
static bool find_halfway(struct rsync_setup *setup, struct error *err)
{
    struct rsync_turns turns = {0};
    struct store *store = NULL;
    const bool ok = rsync_sync(setup, &(struct ledger){0}, &turns, &store, err);
    for (size_t i = 0; i < turns.folders.count; i++)
        setup->sound_bytes +=
            turns.folders.items[i].list_bytes + turns.folders.items[i].answer_bytes;
    setup->sound_bytes /= 2;
    ARRAY_FREE(&turns.folders);
    ARRAY_FREE(&turns.arrivals);
    store_release(store);
    return ok;
}

static void give_up(struct sync_result *result, const struct location *module, const char *what)
{
    struct error reason;
    error_set(&reason, "%s: %s", module->prefix, what);
    sync_fail(result, &reason);
    result->outcome.gave_up = true;
    result->detours.faults++;
}

static bool sync_module(struct rsync_setup *setup, enum fault_kind fault, struct rsync_turns *turns,
                        struct store **store, struct sync_result *result, struct error *err)
{
    if (fault_refuses(fault)) {
        turns->ending = RSYNC_REFUSED;
        rsync_charge_refusal(setup->module, &result->ledger);
        give_up(result, setup->module,
                fault == FAULT_NOT_FOUND ? "unknown module" : "the daemon is full");
        *store = store_share(setup->store);
        return true;
    }
    if (fault != FAULT_NONE && fault <= FAULT_DROP && !find_halfway(setup, err))
        return false;
    setup->fault = fault;
    if (!rsync_sync(setup, &result->ledger, turns, store, err))
        return false;
    if (turns->ending != RSYNC_FINISHED)
        give_up(result, setup->module,
                turns->ending == RSYNC_STALLED ? STALL_FAILURE : "the connection broke off");
    result->detours.faults += (fault == FAULT_CORRUPT && turns->retries > 0) ||
                              (fault == FAULT_TOUCH && store_files(setup->store).count > 0);
    return true;
}

bool sync_rsync_in_process(struct store_set *stores, const struct origin *origin,
                           struct trace *trace, struct sync_result *result, struct error *err)
{
    for (size_t i = 0; i < stores->count; i++) {
        if (!store_set_wants(stores, origin, i))
            continue;
        struct rsync_setup setup = {.module = &origin->corpus->modules.items[stores->first + i],
                                    .filters = stores->rules.rsync_filters,
                                    .recreates_folders = stores->rules.compares_dest,
                                    .published = listing_files(&origin->listing),
                                    .order = {.seed = origin->corpus->seed},
                                    .compresses = trace->options.compression != COMPRESSION_NONE,
                                    .store = stores->items[i],
                                    .vault = &stores->vault,
                                    .lists_arrivals = trace->lists_objects};
        const enum fault_kind fault = rsync_fault_for(origin, setup.module);
        SCOPED_MEMORY struct file_list shown = {0};
        if (fault == FAULT_MID_PUBLISH && rsync_files_shown(origin, setup.module, &shown)) {
            setup.published = file_list_view(&shown);
            result->detours.faults++;
        }
        struct rsync_turns turns = {0};
        struct store *store = NULL;
        const bool ok = sync_module(&setup, fault, &turns, &store, result, err);
        ARRAY_PUSH(&trace->rsync_connections, turns);
        if (!ok)
            return false;
        store_set_replace(stores, i, store);
        stores->endings[i] = turns.ending == RSYNC_FINISHED ? SYNC_SUCCEEDED : SYNC_GAVE_UP;
    }
    return true;
}
