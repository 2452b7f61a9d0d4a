#include "sim/sync/sockets_rsync.h"

#include "base/fs.h"
#include "corpus/catalogue/tree.h"
#include "corpus/catalogue/uri.h"
#include "netem/io/rsync_server.h"
#include "protocols/rsync/rsync.h"
#include "sim/sync/in_process_rsync.h"
#include "sim/sync/verify.h"

struct module_reader {
    const char *prefix;
    struct staging *staging;
};

static bool read_synced_file(void *context, const struct fs_entry *entry, struct error *err)
{
    const struct module_reader *reader = context;
    if (S_ISDIR(entry->status->st_mode))
        return true;
    SCOPED(buf_free) struct buf uri = {0};
    SCOPED(buf_free) struct buf bytes = {0};
    buf_printf(&uri, "%s%s", reader->prefix, entry->relative);
    if (!fs_read(entry->path, sink_into(&bytes), err))
        return false;
    const struct file file = {.uri = buf_text(&uri),
                              .hash = digest_of(buf_span(&bytes)),
                              .size = (uint32_t)bytes.len,
                              .mtime_s = entry->status->st_mtime};
    return staging_put(reader->staging, &file, err);
}

/*
 * Makes a store of what rsync left in a module's folder, on top of the files in `kept`, which are
 * the caller's.
 */
static bool read_module(const char *tree, const struct location *module, struct file_set kept,
                        struct store **store, struct error *err)
{
    SCOPED(staging_free) struct staging staging = {0};
    SCOPED(buf_free) struct buf path = {0};
    buf_printf(&path, "%s/%s", tree, uri_cache_path(module->prefix));
    for (size_t i = 0; i < kept.count; i++) {
        if (!staging_put(&staging, kept.items[i], err))
            return false;
    }
    struct module_reader reader = {module->prefix, &staging};
    if (!fs_is_vacant(buf_text(&path)) && !fs_walk(buf_text(&path), read_synced_file, &reader, err))
        return false;
    store_release(*store);
    *store = staging_commit(&staging, SPAN(""));
    return true;
}

/* A file of a store, with the bytes of the object that has its content. */
struct held_object {
    struct object object;
    const struct file *content;
};

static bool render_held(const struct object *object, struct buf *out, struct error *err)
{
    return object_read(((const struct held_object *)object)->content, out, err);
}

struct trees {
    struct arena arena;
    struct file_list served;
    struct file_list held;
    struct rsync_fetches fetches;
};

static void add_module(const struct origin *origin, const struct location *module,
                       struct file_set held, const struct rsync_turns *rehearsed,
                       struct trees *trees, struct sync_result *result)
{
    const struct corpus *corpus = origin->corpus;
    struct ledger opening = {0};
    struct rsync_fetch fetch = {.module = module, .fault = rsync_fault_for(origin, module)};
    rsync_charge_envelope(&(struct rsync_setup){.module = module}, &(struct rsync_totals){0},
                          &opening);
    fetch.sound_bytes = opening.down.payload;
    for (size_t i = 0; i < rehearsed->folders.count; i++)
        fetch.sound_bytes +=
            rehearsed->folders.items[i].list_bytes + rehearsed->folders.items[i].answer_bytes;
    ARRAY_PUSH(&trees->fetches, fetch);
    for (size_t i = 0; i < held.count; i++) {
        const struct held_object object = {{.file = *held.items[i], .render = render_held},
                                           corpus_find(corpus, &held.items[i]->hash)};
        const struct file *file = arena_copy(&trees->arena, &object, 1, sizeof object);
        ARRAY_PUSH(&trees->held, file);
    }
    const bool is_mixed = rsync_files_shown(origin, module, &trees->served);
    result->detours.faults +=
        fetch.fault == FAULT_MID_PUBLISH ? is_mixed : fetch.fault != FAULT_NONE;
}

/*
 * A client that syncs into an empty folder keeps its old files, and itself removes those that are
 * no longer published.
 */
static void list_kept(const struct trees *trees, const struct rsync_fetch *fetch,
                      struct file_list *kept)
{
    for (size_t i = 0; i < trees->held.count; i++) {
        const struct file *file = trees->held.items[i];
        if (span_starts_with(span_of_text(file->uri), span_of_text(fetch->module->prefix)) &&
            (fetch->failed || file_set_find(file_list_view(&trees->served), file->uri) != NULL))
            ARRAY_PUSH(kept, file);
    }
}

bool sync_over_real_rsync(struct store_set *stores, const struct origin *origin,
                          const struct testbed *testbed, const struct trace *rehearsal,
                          struct sync_result *result, struct measurement *measurement,
                          struct error *err)
{
    const struct corpus *corpus = origin->corpus;
    const struct location *modules = corpus->modules.items + stores->first;
    struct trees trees = {0};
    struct error failure = {{0}};
    const char *served = arena_printf(&trees.arena, "%s/" RSYNC_SERVED_TREE, testbed->folder);
    const char *client = arena_printf(&trees.arena, "%s/" TESTBED_CLIENT_TREE, testbed->folder);
    const char *fresh = arena_printf(&trees.arena, "%s/" TESTBED_FRESH_TREE, testbed->folder);
    const bool is_fresh = testbed->rules.compares_dest;
    for (size_t i = 0; i < stores->count; i++) {
        if (store_set_wants(stores, origin, i))
            add_module(origin, &modules[i], store_files(stores->items[i]),
                       &rehearsal->rsync_connections.items[trees.fetches.count], &trees, result);
    }
    bool ok = tree_write(served, file_list_view(&trees.served), err);
    if (ok && trees.held.count > 0)
        ok = tree_write(client, file_list_view(&trees.held), err);
    if (ok)
        ok = testbed_run_rsync(testbed, corpus, &trees.fetches, &result->ledger, measurement,
                               &failure, err);
    file_list_sort(&trees.served);
    result->outcome.gave_up = failure.message[0] != '\0';
    if (result->outcome.gave_up)
        sync_fail(result, &failure);
    for (size_t i = 0; ok && i < trees.fetches.count; i++) {
        const struct rsync_fetch *fetch = &trees.fetches.items[i];
        stores->endings[fetch->module - modules] = fetch->failed ? SYNC_GAVE_UP : SYNC_SUCCEEDED;
        SCOPED_MEMORY struct file_list kept = {0};
        if (is_fresh)
            list_kept(&trees, fetch, &kept);
        ok = read_module(is_fresh ? fresh : client, fetch->module, file_list_view(&kept),
                         &stores->items[fetch->module - modules], err);
    }
    ARRAY_FREE(&trees.served);
    ARRAY_FREE(&trees.held);
    ARRAY_FREE(&trees.fetches);
    arena_free(&trees.arena);
    return ok;
}
