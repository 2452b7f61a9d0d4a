/*
 * The end of a walk. Manifests can share a folder, and even files, so each folder in which any
 * manifest changed is emptied, and filled again from all of its current manifests.
 */
#include "protocols/erik/commit.h"

#include "corpus/catalogue/uri.h"
#include "protocols/common/ledger.h"
#include "protocols/erik/erik.h"
#include "protocols/erik/reader.h"

struct assembly {
    struct erik_walk *walk;
    struct staging staging;
    struct map emptied_folders;
    struct erik_manifest *manifest; /* whose files are being placed */
};

static void remove_files(struct assembly *assembly, struct file_set files, size_t folder_len)
{
    for (size_t i = 0; i < files.count; i++) {
        const char *uri = files.items[i]->uri;
        if (folder_len == 0 || uri_folder(uri).len == folder_len)
            staging_remove(&assembly->staging, uri);
    }
}

static void empty_folder_of(struct assembly *assembly, const struct erik_manifest *manifest)
{
    const struct span folder = uri_folder(manifest->file.uri);
    if (map_get(&assembly->emptied_folders, folder) != NULL)
        return;
    map_put(&assembly->emptied_folders, folder, manifest);
    remove_files(assembly, file_set_under(store_files(assembly->staging.base), folder), folder.len);
}

static void empty_changed_folders(struct assembly *assembly)
{
    const struct erik_walk *walk = assembly->walk;
    if (!walk->held.has_synced)
        remove_files(assembly, store_files(assembly->staging.base), 0);
    for (size_t i = 0; i < walk->held.manifests.count; i++) {
        const struct erik_manifest *held = walk->held.manifests.items[i];
        if (map_get(&walk->current_by_uri, span_of_text(held->file.uri)) != held)
            empty_folder_of(assembly, held);
    }
    /* A manifest that has just come counts as incomplete until its files are placed. */
    for (size_t i = 0; i < walk->current.count; i++) {
        if (walk->current.items[i]->is_incomplete)
            empty_folder_of(assembly, walk->current.items[i]);
    }
}

static bool place_file(void *context, struct file *listed, struct error *err)
{
    struct assembly *assembly = context;
    const struct file *held = file_set_find(store_files(assembly->staging.base), listed->uri);
    const struct erik_want *want = map_get(&assembly->walk->wants, digest_span(&listed->hash));
    if (map_get(&assembly->walk->current_by_uri, span_of_text(listed->uri)) != NULL)
        return true; /* the tree, not another manifest, says which version of a manifest stands */
    if (held != NULL && digest_equal(&held->hash, &listed->hash))
        return staging_put(&assembly->staging, held, err);
    if (want == NULL || want->state != WANT_HELD || want->purpose == PURPOSE_METADATA) {
        assembly->manifest->is_incomplete = true;
        return true;
    }
    listed->size = want->size;
    return staging_put(&assembly->staging, listed, err);
}

/* Oldest first, so that the later manifest wins where two disagree about a name. */
static int compare_by_age(const void *left, const void *right)
{
    const struct erik_manifest *a = *(struct erik_manifest *const *)left;
    const struct erik_manifest *b = *(struct erik_manifest *const *)right;
    const int order = ORDER_OF(a->facts.this_update_s, b->facts.this_update_s);
    return order != 0 ? order : strcmp(a->file.uri, b->file.uri);
}

static bool fill_folders(struct assembly *assembly, struct error *err)
{
    struct erik_walk *walk = assembly->walk;
    ARRAY_SORT(&walk->current, compare_by_age);
    for (size_t i = 0; i < walk->current.count; i++) {
        struct erik_manifest *manifest = walk->current.items[i];
        if (map_get(&assembly->emptied_folders, uri_folder(manifest->file.uri)) == NULL)
            continue;
        assembly->manifest = manifest;
        manifest->is_incomplete = false;
        if (!staging_put(&assembly->staging, &manifest->file, err) ||
            !erik_read_entries(walk, manifest, SPAN(""), place_file, assembly, err))
            return false;
    }
    return true;
}

static void forget_node(struct digest *remembered, const struct digest *node)
{
    if (digest_equal(remembered, node))
        *remembered = (struct digest){0};
}

/* Forgets enough that the next sync reads the index, and the nodes on this path, again. */
static void forget_path(struct erik_memory *memory, struct erik_path path)
{
    memory->conditions = (struct http_conditions){0};
    for (size_t i = 0; i < memory->manifests.count; i++) {
        forget_node(&memory->manifests.items[i]->path.branch, &path.branch);
        forget_node(&memory->manifests.items[i]->path.partition, &path.partition);
    }
}

static struct store *commit_memory(struct staging *staging, const struct erik_memory *memory)
{
    SCOPED(buf_free) struct buf notes = {0};
    erik_memory_encode(&notes, memory);
    return staging_commit(staging, buf_span(&notes));
}

bool erik_commit_walk(struct erik_walk *walk, struct erik_memory memory, struct store **store,
                      struct error *err)
{
    struct assembly assembly = {.walk = walk, .staging = {.base = walk->sync->setup.store}};
    empty_changed_folders(&assembly);
    const bool ok = fill_folders(&assembly, err);
    memory.manifests = walk->current;
    for (size_t i = 0; i < walk->unfinished_paths.count; i++) {
        memory.index = (struct digest){0};
        forget_path(&memory, walk->unfinished_paths.items[i]);
    }
    if (ok)
        *store = commit_memory(&assembly.staging, &memory);
    map_free(&assembly.emptied_folders);
    staging_free(&assembly.staging);
    return ok;
}

static bool has_arrived(struct file_set arrived, const struct file *file)
{
    return files_match(file_set_find(arrived, file->uri), file);
}

/* The manifests that came stand as incomplete, so the next sync clears out their folders. */
static void remember_arrivals(struct erik_memory *memory, const struct erik_memory *whole,
                              struct file_set arrived)
{
    struct erik_manifests *manifests = &memory->manifests;
    memory->conditions = (struct http_conditions){0};
    for (size_t i = manifests->count; i > 0; i--) {
        const struct erik_manifest *old = manifests->items[i - 1];
        if (file_set_find(arrived, old->file.uri) == NULL)
            continue;
        if (!digest_equal(&old->path.partition, &(struct digest){0}))
            forget_path(memory, old->path);
        manifests->items[i - 1] = manifests->items[--manifests->count];
    }
    for (size_t i = 0; i < whole->manifests.count; i++) {
        struct erik_manifest *manifest = whole->manifests.items[i];
        manifest->path = (struct erik_path){0};
        manifest->is_incomplete = true;
        if (has_arrived(arrived, &manifest->file))
            ARRAY_PUSH(manifests, manifest);
    }
}

bool erik_keep(struct store *before, const struct store *after, struct file_set arrived,
               struct store **kept, struct error *err)
{
    if (arrived.count == 0) {
        *kept = store_share(before);
        return true;
    }
    SCOPED(staging_free) struct staging staging = {.base = before};
    for (size_t i = 0; i < arrived.count; i++) {
        const struct file *placed = file_set_find(store_files(after), arrived.items[i]->uri);
        if (files_match(placed, arrived.items[i]) && !staging_put(&staging, placed, err))
            return false;
    }
    SCOPED(arena_free) struct arena arena = {0};
    struct erik_memory memory = erik_memory_decode(store_notes(before), &arena);
    struct erik_memory whole = erik_memory_decode(store_notes(after), &arena);
    remember_arrivals(&memory, &whole, arrived);
    *kept = commit_memory(&staging, &memory);
    ARRAY_FREE(&memory.manifests);
    ARRAY_FREE(&whole.manifests);
    return true;
}
