#include "sim/tools/mirror/cache_folder.h"

#include <errno.h>
#include <fcntl.h>
#include <inttypes.h>
#include <stdio.h>
#include <sys/file.h>
#include <unistd.h>

#include "base/encoding.h"
#include "base/fs.h"
#include "base/rng.h"
#include "corpus/catalogue/uri.h"
#include "corpus/format/parse.h"

/* These two are good until either is called again. */
static const char *object_path(struct cache_folder *cache, const char *uri)
{
    buf_clear(&cache->path);
    buf_printf(&cache->path, "%s/%s", cache->folder, uri_cache_path(uri));
    return buf_text(&cache->path);
}

static const char *staged_path(struct cache_folder *cache, const struct digest *hash)
{
    buf_clear(&cache->path);
    buf_printf(&cache->path, "%s/", cache->staging_path);
    hex_encode(&cache->path, digest_span(hash));
    return buf_text(&cache->path);
}

static bool put_staged(void *cache, const struct digest *hash, struct span bytes, struct error *err)
{
    return map_get(&((struct cache_folder *)cache)->sound_by_hash, digest_span(hash)) != NULL ||
           fs_write(staged_path(cache, hash), bytes, err);
}

static bool get_content(void *context, const struct digest *hash, struct buf *out,
                        struct error *err)
{
    struct cache_folder *cache = context;
    const struct file *held = map_get(&cache->sound_by_hash, digest_span(hash));
    return fs_read(held != NULL ? object_path(cache, held->uri) : staged_path(cache, hash),
                   sink_into(out), err);
}

struct vault cache_folder_vault(struct cache_folder *cache)
{
    return (struct vault){put_staged, get_content, cache};
}

/* Stamps the folders above a file that came or went, and removes those that it left empty. */
static bool tend_folders(struct cache_folder *cache, const char *uri, struct error *err)
{
    const size_t root_len = strlen(cache->folder);
    object_path(cache, uri);
    while (--cache->path.len > root_len) {
        if (cache->path.data[cache->path.len] != '/')
            continue;
        const char *folder = buf_text(&cache->path);
        const bool is_gone = rmdir(folder) == 0 || errno == ENOENT || errno == ENOTDIR;
        if (!is_gone && !fs_set_mtime(folder, CONSTANT_MTIME_S, err))
            return false;
    }
    return true;
}

/* An object's own time, but always later than that of the file that it replaces. */
static int64_t mtime_of(struct span bytes, const char *path)
{
    SCOPED(parsed_object_free) struct parsed_object parsed = {0};
    struct error unparsed;
    struct stat old;
    const int64_t own_s =
        parse_object(bytes, &parsed, &unparsed) ? parsed.time_s : CONSTANT_MTIME_S;
    return stat(path, &old) == 0 ? MAX_OF(own_s, old.st_mtime + 1) : own_s;
}

static bool place_file(struct cache_folder *cache, const struct file *file, const char *spare,
                       struct error *err)
{
    SCOPED(buf_free) struct buf bytes = {0};
    if (!fs_read(staged_path(cache, &file->hash), sink_into(&bytes), err) ||
        !fs_write(spare, buf_span(&bytes), err))
        return false;
    const char *path = object_path(cache, file->uri);
    if (!fs_set_mtime(spare, mtime_of(buf_span(&bytes), path), err) || !fs_make_parents(path, err))
        return false;
    if (rename(spare, path) != 0)
        return fail_errno(err, "%s", path);
    return tend_folders(cache, file->uri, err);
}

static bool remove_file(struct cache_folder *cache, const char *uri, struct error *err)
{
    const char *path = object_path(cache, uri);
    if (unlink(path) != 0 && errno != ENOENT && errno != ENOTDIR && errno != EISDIR)
        return fail_errno(err, "cannot remove %s", path);
    return tend_folders(cache, uri, err);
}

/* Doing this twice does no harm. Withdrawals go first, as a file may take a folder's name. */
static bool move_files(struct cache_folder *cache, const struct store *store, struct error *err)
{
    const char *spare = arena_printf(&cache->arena, "%s/spare", cache->staging_path);
    SCOPED_MEMORY struct file_changes changes = {0};
    file_set_diff(store_files(cache->recorded), store_files(store), &changes);
    for (size_t i = 0; i < changes.count; i++) {
        const char *uri = file_change_uri(&changes.items[i]);
        const bool is_stale = changes.items[i].after == NULL && !claims_cover(&cache->claims, uri);
        if (is_stale && !remove_file(cache, uri, err))
            return false;
    }
    file_set_diff(store_files(cache->sound), store_files(store), &changes);
    for (size_t i = 0; i < changes.count; i++) {
        if (changes.items[i].after != NULL &&
            !place_file(cache, changes.items[i].after, spare, err))
            return false;
    }
    return rename(cache->next_state_path, cache->state_path) == 0 ||
           fail_errno(err, "%s", cache->state_path);
}

/* Stages what only moves to a new name, and refuses a store that no folder could hold. */
static bool prepare_commit(struct cache_folder *cache, const struct store *store, struct error *err)
{
    if (!file_set_check_is_tree(store_files(store), err))
        return false;
    SCOPED_MEMORY struct file_changes changes = {0};
    file_set_diff(store_files(cache->sound), store_files(store), &changes);
    for (size_t i = 0; i < changes.count; i++) {
        const struct file *file = changes.items[i].after;
        if (file == NULL || map_get(&cache->sound_by_hash, digest_span(&file->hash)) == NULL)
            continue;
        SCOPED(buf_free) struct buf bytes = {0};
        if (!get_content(cache, &file->hash, &bytes, err) ||
            !fs_write(staged_path(cache, &file->hash), buf_span(&bytes), err))
            return false;
    }
    return true;
}

struct adoption {
    struct staging *owned;
    struct span module; /* its URI, with the final slash */
};

static bool adopt_file(void *context, const struct fs_entry *entry, struct error *err)
{
    const struct adoption *self = context;
    SCOPED(buf_free) struct buf uri = {0};
    buf_printf(&uri, "%.*s%s", SPAN_ARGS(self->module), entry->relative);
    if (!S_ISREG(entry->status->st_mode) || !name_has_rpki_extension(buf_span(&uri)) ||
        !uri_check_file(buf_span(&uri), &(struct error){0}))
        return true;
    return staging_put(self->owned, &(struct file){.uri = buf_text(&uri)}, err);
}

/* With its state lost, a source takes the objects in its modules for its own, to remove the stale.
 */
static bool adopt_modules(struct cache_folder *cache, struct file_set files, struct staging *owned,
                          struct error *err)
{
    struct adoption adoption = {.owned = owned};
    for (size_t i = 0; i < files.count; i += file_set_under(files, adoption.module).count) {
        const char *uri = files.items[i]->uri;
        adoption.module =
            span_of(uri, (size_t)(strchr(strchr(uri_cache_path(uri), '/') + 1, '/') + 1 - uri));
        SCOPED(buf_free) struct buf path = {0};
        buf_printf(&path, "%s/%.*s", cache->folder,
                   (int)(adoption.module.len - strlen(RSYNC_SCHEME) - 1), uri_cache_path(uri));
        if (access(buf_text(&path), F_OK) == 0 &&
            !fs_walk(buf_text(&path), adopt_file, &adoption, err))
            return false;
    }
    return true;
}

/* While another URL's state is damaged, any file that this one did not bring may be that one's. */
static bool check_unknown_owner(struct cache_folder *cache, const char *damaged_path,
                                struct file_set files, struct error *err)
{
    for (size_t i = 0; damaged_path != NULL && i < files.count; i++) {
        const struct file *file = files.items[i];
        if (file_set_find(store_files(cache->recorded), file->uri) == NULL &&
            access(object_path(cache, file->uri), F_OK) == 0 && !folder_holds(cache->folder, file))
            return fail(err,
                        "%s would replace %s, which may belong to the URL of the damaged %s; sync "
                        "that first, or add --force",
                        cache->url, file->uri, damaged_path);
    }
    return true;
}

/* Adds to what is recorded the other files that this commit may replace or remove. */
static bool settle_ownership(struct cache_folder *cache, struct file_set files, struct error *err)
{
    SCOPED(staging_free) struct staging owned = {.base = cache->recorded};
    const char *damaged_path = claims_unknown(&cache->claims, cache->stem);
    if (cache->takes_over) {
        if (!claims_take_over(&cache->claims, files, &owned, err))
            return false;
    } else if (!claims_check(&cache->claims, cache->url, files, err) ||
               !check_unknown_owner(cache, damaged_path, files, err)) {
        return false;
    }
    if (cache->lost_state && damaged_path == NULL && !adopt_modules(cache, files, &owned, err))
        return false;
    if (owned.changes.count > 0) {
        struct store *more = staging_commit(&owned, SPAN(""));
        store_release(cache->recorded);
        cache->recorded = more;
    }
    return true;
}

bool cache_folder_commit(struct cache_folder *cache, const struct store *store, struct error *err)
{
    if (store == cache->recorded && !cache->takes_over)
        return true;
    if (!prepare_commit(cache, store, err) || !settle_ownership(cache, store_files(store), err))
        return false;
    if (!cache_state_write(cache->next_state_path, cache->url, store, err))
        return false;
    return move_files(cache, store, err);
}

/* Release 0.1.0 kept each URI as the server spelt it. Such a file must be fetched under its new
 * name. */
static bool is_sound(const struct cache_folder *cache, const struct file *file)
{
    SCOPED(buf_free) struct buf normal = {0};
    uri_add_normal(&normal, span_of_text(file->uri));
    return span_equal(buf_span(&normal), span_of_text(file->uri)) &&
           folder_holds(cache->folder, file);
}

/*
 * Sets `sound` to the files of `store` that are on disk; if any is not, the notes no longer hold.
 */
static void check_files(struct cache_folder *cache, struct store *store)
{
    const struct file_set files = store_files(store);
    SCOPED(staging_free) struct staging staging = {.base = store};
    map_free(&cache->sound_by_hash);
    store_release(cache->sound);
    cache->damaged_files = 0;
    for (size_t i = 0; i < files.count; i++) {
        const struct file *file = files.items[i];
        if (is_sound(cache, file)) {
            map_put(&cache->sound_by_hash, digest_span(&file->hash), file);
        } else {
            cache->damaged_files++;
            staging_remove(&staging, file->uri);
        }
    }
    cache->sound =
        cache->damaged_files == 0 ? store_share(store) : staging_commit(&staging, SPAN(""));
}

/* Owns the files of both states, but vouches for neither, so the client starts afresh. */
static bool abandon_commit(struct cache_folder *cache, struct store **next, struct error *err)
{
    const struct file_set files = store_files(*next);
    SCOPED(staging_free) struct staging staging = {.base = cache->recorded};
    bool ok = true;
    for (size_t i = 0; ok && i < files.count; i++)
        ok = staging_put(&staging, files.items[i], err);
    struct store *both = staging_commit(&staging, SPAN(""));
    store_release(*next);
    *next = both;
    return ok && cache_state_write(cache->state_path, cache->url, both, err) &&
           fs_remove_tree(cache->next_state_path, err);
}

/* A commit that was cut short may have placed a file, and not yet stamped the folders above it. */
static bool tend_all_folders(struct cache_folder *cache, struct error *err)
{
    const struct file_set files = store_files(cache->sound);
    bool ok = true;
    for (size_t i = 0; ok && i < files.count; i++)
        ok = tend_folders(cache, files.items[i]->uri, err);
    return ok;
}

static bool finish_interrupted_commit(struct cache_folder *cache, struct error *err)
{
    const struct cache_state state = claims_own_state(&cache->claims, cache->next_state_path);
    cache->lost_state |= state.is_damaged;
    struct store *next = state.store;
    if (next == NULL)
        return true;
    check_files(cache, next);
    const bool ok = tend_all_folders(cache, err) &&
                    (move_files(cache, next, err) || abandon_commit(cache, &next, err));
    store_release(cache->recorded);
    cache->recorded = next;
    return ok;
}

static bool read_states(struct cache_folder *cache, struct error *err)
{
    const char *stem = arena_printf(&cache->arena, "%s/.rpkisim-%016" PRIx64, cache->folder,
                                    rng_entity(span_of_text(cache->url)));
    if (!claims_read(&cache->claims, cache->url, &stem, err))
        return false;
    cache->stem = stem;
    cache->state_path = arena_printf(&cache->arena, "%s.state", stem);
    cache->next_state_path = arena_printf(&cache->arena, "%s.next", stem);
    cache->staging_path = arena_printf(&cache->arena, "%s.staging", stem);
    struct stat staging;
    if (lstat(cache->staging_path, &staging) == 0 && !S_ISDIR(staging.st_mode) &&
        !fs_remove_tree(cache->staging_path, err))
        return false;
    const struct cache_state state = claims_own_state(&cache->claims, cache->state_path);
    cache->recorded = state.store;
    cache->lost_state = state.is_damaged;
    return finish_interrupted_commit(cache, err);
}

bool cache_folder_open(struct cache_folder *cache, const char *folder, const char *url,
                       struct error *err)
{
    *cache =
        (struct cache_folder){.folder = folder, .url = url, .lock_fd = -1, .claims.folder = folder};
    const char *lock_path = arena_printf(&cache->arena, "%s/.rpkisim-lock", folder);
    if (!fs_make_folders(folder, err))
        return false;
    const int fd = open(lock_path, O_RDWR | O_CREAT | O_CLOEXEC, 0666);
    if (fd < 0)
        return fail_errno(err, "%s", lock_path);
    if (flock(fd, LOCK_EX | LOCK_NB) != 0) {
        close(fd);
        return fail(err, "another sync is using %s", folder);
    }
    cache->lock_fd = fd;
    if (!fs_remove_partials(folder, err) || !read_states(cache, err))
        return false;
    check_files(cache, cache->lost_state ? NULL : cache->recorded);
    return true;
}

void cache_folder_close(struct cache_folder *cache)
{
    struct error ignored;
    if (cache->lock_fd >= 0) {
        /* A commit that is still unfinished needs what is staged. */
        if (cache->staging_path != NULL && access(cache->next_state_path, F_OK) != 0)
            fs_remove_tree(cache->staging_path, &ignored);
        close(cache->lock_fd);
    }
    store_release(cache->recorded);
    store_release(cache->sound);
    claims_free(&cache->claims);
    map_free(&cache->sound_by_hash);
    arena_free(&cache->arena);
    buf_free(&cache->path);
}
