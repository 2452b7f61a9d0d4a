#include "sim/sync/emulate_rsync.h"

#include "base/fs.h"
#include "corpus/tree.h"
#include "corpus/uri.h"
#include "netem/io/rsync_server.h"
#include "sim/sync/in_process_rsync.h"
#include "sim/sync/verify.h"

struct module_reader {
    const char *prefix;
    struct staging staging;
    struct buf uri;
    struct buf bytes;
};

static bool read_synced_file(void *context, const struct fs_entry *entry, struct error *err)
{
    struct module_reader *reader = context;
    if (S_ISDIR(entry->status->st_mode))
        return true;
    buf_clear(&reader->uri);
    buf_clear(&reader->bytes);
    buf_printf(&reader->uri, "%s%s", reader->prefix, entry->relative);
    return buf_check(&reader->uri, err) && fs_read(entry->path, sink_into(&reader->bytes), err) &&
           staging_put(&reader->staging,
                       &(struct file){.uri = buf_text(&reader->uri),
                                      .hash = digest_of(buf_span(&reader->bytes)),
                                      .size = (uint32_t)reader->bytes.len,
                                      .mtime_s = entry->status->st_mtime},
                       err);
}

/* Makes a store of what rsync left in a module's folder. */
static bool read_module(const char *tree, const struct location *module, struct store **store,
                        struct error *err)
{
    struct module_reader reader = {.prefix = module->prefix};
    struct buf path = {0};
    buf_printf(&path, "%s/%s", tree, uri_cache_path(module->prefix));
    store_release(*store);
    *store = NULL;
    const bool ok = buf_check(&path, err) &&
                    (fs_is_vacant(buf_text(&path)) ||
                     fs_walk(buf_text(&path), read_synced_file, &reader, err)) &&
                    staging_commit(&reader.staging, SPAN(""), store, err);
    staging_free(&reader.staging);
    buf_free(&reader.uri);
    buf_free(&reader.bytes);
    buf_free(&path);
    return ok;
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
    struct rsync_errands errands;
};

static bool add_module(const struct emulation *emulation, size_t index, struct trees *trees,
                       struct sync_result *poll, struct error *err)
{
    const struct corpus *corpus = emulation->origin->corpus;
    const struct location *module = &corpus->modules.items[index];
    const struct rsync_errand errand = {module, rsync_fault_for(emulation->origin, module),
                                        emulation->sound_bytes[index]};
    const struct file_set held = store_files(emulation->before->items[index]);
    bool is_mixed = false;
    bool ok = ARRAY_PUSH(&trees->errands, errand);
    for (size_t i = 0; ok && i < held.count; i++) {
        const struct held_object object = {{.file = *held.items[i], .render = render_held},
                                           corpus_find(corpus, &held.items[i]->hash)};
        const struct file *file = arena_copy(&trees->arena, &object, 1, sizeof object);
        ok = file != NULL && ARRAY_PUSH(&trees->held, file);
    }
    ok = ok ? rsync_files_shown(emulation->origin, module, &trees->served, &is_mixed, err)
            : fail_memory(err);
    poll->detours.faults +=
        errand.fault == FAULT_MID_PUBLISH ? is_mixed : errand.fault != FAULT_NONE;
    return ok;
}

bool emulate_rsync(const struct emulation *emulation, const struct testbed *testbed,
                   struct store_set *after, struct emulated *result, struct error *err)
{
    const struct corpus *corpus = emulation->origin->corpus;
    struct trees trees = {0};
    struct error failure = {{0}};
    const char *served = arena_printf(&trees.arena, "%s/" RSYNC_SERVED_TREE, testbed->folder);
    const char *client = arena_printf(&trees.arena, "%s/" TESTBED_CLIENT_TREE, testbed->folder);
    bool ok = (served != NULL && client != NULL) || fail_memory(err);
    for (size_t i = 0; ok && i < store_set_known(after, emulation->origin); i++)
        ok = !store_set_wants(after, i) || add_module(emulation, i, &trees, &result->poll, err);
    ok = ok && tree_write(served, file_list_view(&trees.served), err) &&
         (trees.held.count == 0 || tree_write(client, file_list_view(&trees.held), err)) &&
         testbed_run_rsync(testbed, corpus, &trees.errands, &result->poll.ledger,
                           &result->measurement, &failure, err);
    result->poll.outcome.gave_up = failure.message[0] != '\0';
    if (result->poll.outcome.gave_up)
        sync_fail(&result->poll, &failure);
    for (size_t i = 0; ok && i < trees.errands.count; i++) {
        const struct location *module = trees.errands.items[i].module;
        ok = read_module(client, module, &after->items[module - corpus->modules.items], err);
    }
    ARRAY_FREE(&trees.served);
    ARRAY_FREE(&trees.held);
    ARRAY_FREE(&trees.errands);
    arena_free(&trees.arena);
    return ok;
}
