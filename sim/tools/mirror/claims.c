#include "sim/tools/mirror/claims.h"

#include <dirent.h>

#include "base/fs.h"
#include "base/text.h"
#include "corpus/catalogue/uri.h"

bool folder_holds(const char *folder, const struct file *file)
{
    SCOPED(buf_free) struct buf path = {0};
    SCOPED(buf_free) struct buf bytes = {0};
    buf_printf(&path, "%s/%s", folder, uri_cache_path(file->uri));
    if (!fs_read(buf_text(&path), sink_into(&bytes), &(struct error){0}))
        return false;
    const struct digest hash = digest_of(buf_span(&bytes));
    return digest_equal(&hash, &file->hash);
}

/* An unfinished commit may have placed files too. */
static int is_state(const struct dirent *entry)
{
    return span_starts_with(span_of_text(entry->d_name), SPAN(".rpkisim-")) &&
           (text_ends_with(entry->d_name, ".state") || text_ends_with(entry->d_name, ".next"));
}

static bool read_claim(struct claims *claims, const char *name, const char *url,
                       const char **own_stem, struct error *err)
{
    struct claim claim = {.path = arena_printf(&claims->arena, "%s/%s", claims->folder, name)};
    if (!cache_state_read(claim.path, &claims->arena, &claim.state, err))
        return false;
    if (claim.state.url == NULL) {
        ARRAY_PUSH(&claims->rest, claim);
        return true;
    }
    SCOPED(buf_free) struct buf normal = {0};
    uri_add_normal(&normal, span_of_text(claim.state.url));
    if (!span_equal(buf_span(&normal), span_of_text(url))) {
        ARRAY_PUSH(&claims->others, claim);
        return true;
    }
    ARRAY_PUSH(&claims->rest, claim);
    const struct span stem = span_of(claim.path, (size_t)(strrchr(claim.path, '.') - claim.path));
    *own_stem = arena_text(&claims->arena, stem);
    return true;
}

bool claims_read(struct claims *claims, const char *url, const char **own_stem, struct error *err)
{
    struct dirent **entries = NULL;
    const int count = scandir(claims->folder, &entries, is_state, alphasort);
    bool ok = count >= 0 || fail_errno(err, "%s", claims->folder);
    for (int i = 0; i < count; i++) {
        ok = ok && read_claim(claims, entries[i]->d_name, url, own_stem, err);
        free(entries[i]);
    }
    free(entries);
    return ok;
}

struct cache_state claims_own_state(const struct claims *claims, const char *path)
{
    for (size_t i = 0; i < claims->rest.count; i++) {
        const struct claim *claim = &claims->rest.items[i];
        if (strcmp(claim->path, path) == 0) {
            store_share(claim->state.store);
            return claim->state;
        }
    }
    return (struct cache_state){0};
}

/* A state may list a file that has since been replaced, as release 0.1.0 let any URL do. */
static bool is_in_place(const struct claims *claims, const struct file *file)
{
    return file != NULL && folder_holds(claims->folder, file);
}

bool claims_cover(const struct claims *claims, const char *uri)
{
    for (size_t i = 0; i < claims->others.count; i++) {
        if (is_in_place(claims,
                        file_set_find(store_files(claims->others.items[i].state.store), uri)))
            return true;
    }
    return false;
}

const char *claims_unknown(const struct claims *claims, const char *own_stem)
{
    for (size_t i = 0; i < claims->rest.count; i++) {
        const struct claim *claim = &claims->rest.items[i];
        if (claim->state.url == NULL &&
            !span_starts_with(span_of_text(claim->path), span_of_text(own_stem)))
            return claim->path;
    }
    return NULL;
}

/* One of `files` that has this URI, or that needs it for a folder, or stands where it needs a
 * folder. */
static const struct file *rival_of(struct file_set files, const char *uri)
{
    char path[URI_MAX_BYTES + 2];
    const size_t len = strlen(uri);
    text_copy(path, sizeof path - 1, span_of(uri, len));
    path[len] = '/';
    const struct file_set below = file_set_under(files, span_of(path, len + 1));
    const struct file *rival = below.count > 0 ? below.items[0] : NULL;
    for (size_t end = len; rival == NULL && end > strlen(RSYNC_SCHEME); end--) {
        if (path[end] != '/')
            continue;
        path[end] = '\0';
        rival = file_set_find(files, path);
    }
    return rival;
}

bool claims_check(const struct claims *claims, const char *url, struct file_set files,
                  struct error *err)
{
    for (const struct claim *other = claims->others.items;
         other < claims->others.items + claims->others.count; other++) {
        const struct file_set theirs = store_files(other->state.store);
        for (size_t i = 0; i < theirs.count; i++) {
            const struct file *file = theirs.items[i];
            const struct file *rival = rival_of(files, file->uri);
            if (rival != NULL &&
                !(strcmp(rival->uri, file->uri) == 0 && files_match(rival, file)) &&
                is_in_place(claims, file))
                return fail(err,
                            "%s would replace %s, which %s brought; to hand it over, add --force",
                            url, file->uri, other->state.url);
        }
    }
    return true;
}

static bool take_from(struct claim *other, struct file_set files, struct staging *taken,
                      struct error *err)
{
    const struct file_set theirs = store_files(other->state.store);
    SCOPED(staging_free) struct staging left = {.base = other->state.store};
    for (size_t i = 0; i < theirs.count; i++) {
        if (rival_of(files, theirs.items[i]->uri) == NULL)
            continue;
        staging_remove(&left, theirs.items[i]->uri);
        if (!staging_put(taken, theirs.items[i], err))
            return false;
    }
    if (left.changes.count == 0)
        return true;
    struct store *rest = staging_commit(&left, SPAN(""));
    store_release(other->state.store);
    other->state.store = rest;
    if (store_files(rest).count == 0)
        return fs_remove_tree(other->path, err);
    return cache_state_write(other->path, other->state.url, rest, err);
}

bool claims_take_over(struct claims *claims, struct file_set files, struct staging *taken,
                      struct error *err)
{
    bool ok = true;
    for (size_t i = 0; ok && i < claims->others.count; i++)
        ok = take_from(&claims->others.items[i], files, taken, err);
    return ok;
}

void claims_free(struct claims *claims)
{
    for (size_t i = 0; i < claims->others.count; i++)
        store_release(claims->others.items[i].state.store);
    for (size_t i = 0; i < claims->rest.count; i++)
        store_release(claims->rest.items[i].state.store);
    ARRAY_FREE(&claims->others);
    ARRAY_FREE(&claims->rest);
    arena_free(&claims->arena);
}
