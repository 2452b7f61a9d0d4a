#include "protocols/common/store.h"

#include <stdatomic.h>

#include "corpus/catalogue/uri.h"

static bool keep_nothing(void *context, const struct digest *hash, struct span bytes,
                         struct error *err)
{
    (void)context, (void)hash, (void)bytes, (void)err;
    return true;
}

static bool get_from_corpus(void *corpus, const struct digest *hash, struct buf *out,
                            struct error *err)
{
    const struct file *file = corpus_find(corpus, hash);
    if (file == NULL)
        return fail(err, "the client holds content that was never published");
    return object_read(file, out, err);
}

struct vault vault_of_corpus(struct corpus *corpus)
{
    return (struct vault){keep_nothing, get_from_corpus, corpus};
}

/* The files that one commit added. Later stores point into it, and so keep it alive. */
struct layer {
    atomic_size_t references;
    struct layer *older;
    struct arena arena;
};

struct store {
    atomic_size_t references;
    struct layer *layer;
    struct file_list files;
    struct buf notes;
};

struct file_set store_files(const struct store *store)
{
    return store != NULL ? file_list_view(&store->files) : (struct file_set){0};
}

struct span store_notes(const struct store *store)
{
    return store != NULL ? buf_span(&store->notes) : (struct span){0};
}

struct store *store_share(struct store *store)
{
    if (store != NULL)
        atomic_fetch_add(&store->references, 1);
    return store;
}

void store_release(struct store *store)
{
    if (store == NULL || atomic_fetch_sub(&store->references, 1) > 1)
        return;
    for (struct layer *layer = store->layer;
         layer != NULL && atomic_fetch_sub(&layer->references, 1) == 1;) {
        struct layer *older = layer->older;
        arena_free(&layer->arena);
        free(layer);
        layer = older;
    }
    ARRAY_FREE(&store->files);
    buf_free(&store->notes);
    free(store);
}

const struct file *staging_find(const struct staging *staging, const char *uri)
{
    const struct file_change *change = map_get(&staging->by_uri, span_of_text(uri));
    return change != NULL ? change->after : file_set_find(store_files(staging->base), uri);
}

/* `uri` must live as long as the staging. */
static void stage(struct staging *staging, const char *uri, struct file_change wanted)
{
    struct file_change *change = map_get(&staging->by_uri, span_of_text(uri));
    if (change == NULL) {
        if (wanted.before == wanted.after)
            return;
        change = arena_alloc(&staging->arena, 1, sizeof *change);
        map_put(&staging->by_uri, span_of_text(uri), change);
        ARRAY_PUSH(&staging->changes, change);
    }
    *change = wanted;
}

bool staging_put(struct staging *staging, const struct file *file, struct error *err)
{
    const struct file *held = file_set_find(store_files(staging->base), file->uri);
    if (held != NULL && digest_equal(&held->hash, &file->hash) && held->mtime_s == file->mtime_s) {
        stage(staging, held->uri, (struct file_change){held, held});
        return true;
    }
    if (held == NULL && !uri_check_file(span_of_text(file->uri), err))
        return false;
    struct file *copy = arena_copy(&staging->arena, file, 1, sizeof *file);
    copy->uri = held != NULL ? held->uri : arena_text(&staging->arena, span_of_text(file->uri));
    stage(staging, copy->uri, (struct file_change){held, copy});
    return true;
}

void staging_remove(struct staging *staging, const char *uri)
{
    const struct file *present = staging_find(staging, uri);
    const struct file *held = file_set_find(store_files(staging->base), uri);
    if (present != NULL)
        stage(staging, present->uri, (struct file_change){held, NULL});
}

static void merge_files(const struct staging *staging, struct file_list *files)
{
    SCOPED_MEMORY struct file_changes changes = {0};
    for (size_t i = 0; i < staging->changes.count; i++) {
        const struct file_change change = *staging->changes.items[i];
        if (change.before != change.after)
            ARRAY_PUSH(&changes, change);
    }
    file_changes_sort(&changes);
    file_set_apply(store_files(staging->base), changes.items, changes.count, files);
}

struct store *staging_commit(struct staging *staging, struct span notes)
{
    struct layer *layer = xcalloc(1, sizeof *layer);
    atomic_init(&layer->references, 1);
    layer->arena = staging->arena;
    staging->arena = (struct arena){0};
    if (staging->base != NULL) {
        layer->older = staging->base->layer;
        atomic_fetch_add(&layer->older->references, 1);
    }
    struct store *store = xcalloc(1, sizeof *store);
    atomic_init(&store->references, 1);
    store->layer = layer;
    buf_add(&store->notes, notes);
    merge_files(staging, &store->files);
    return store;
}

void staging_free(struct staging *staging)
{
    arena_free(&staging->arena);
    map_free(&staging->by_uri);
    ARRAY_FREE(&staging->changes);
}
