#include "sim/sync/verify.h"

#include "base/parallel.h"
#include "corpus/catalogue/uri.h"
#include "corpus/real/survey.h"

void sync_fail(struct sync_result *result, const struct error *reason)
{
    if (!result->outcome.failed)
        result->outcome.reason = *reason;
    result->outcome.failed = true;
}

/* A listed file that is no longer published may stay in a cache, or come from another folder. */
static bool is_listed(struct file_set missing, const struct file *held)
{
    const struct file_set named = file_set_under(missing, span_of_text(held->uri));
    for (size_t i = 0; i < named.count; i++) {
        if (strcmp(named.items[i]->uri, held->uri) == 0 &&
            digest_equal(&named.items[i]->hash, &held->hash))
            return true;
    }
    return false;
}

/* Says whether a difference from what is published is one that may stand. */
static bool judge(const struct file_change *difference, struct file_set missing,
                  struct sync_result *result)
{
    struct error reason;
    if (difference->before != NULL && is_listed(missing, difference->before))
        return true;
    if (difference->before == NULL)
        error_set(&reason, "the cache lacks %s", difference->after->uri);
    else if (difference->after == NULL)
        error_set(&reason, "the cache still holds %s", difference->before->uri);
    else
        error_set(&reason, "the cache holds another version of %s", difference->after->uri);
    sync_fail(result, &reason);
    return false;
}

/* The published manifest of a difference, if the held one is as new; otherwise NULL. */
static const struct file *ignored_in(const struct corpus *corpus,
                                     const struct file_change *difference)
{
    if (difference->before == NULL || difference->after == NULL)
        return NULL;
    const struct file *held = corpus_find(corpus, &difference->before->hash);
    if (held == NULL || object_of(held)->manifest == NULL ||
        object_of(difference->after)->manifest == NULL)
        return NULL;
    if (manifest_supersedes(object_of(difference->after)->manifest, object_of(held)->manifest))
        return NULL;
    return difference->after;
}

/*
 * `ignores_older` is the corpus, if the client must ignore a manifest that is no newer, and so keep
 * its folder as it is; otherwise NULL.
 */
static void judge_all(const struct file_changes *differences, struct file_set missing,
                      const struct corpus *ignores_older, enum sync_ending *ending,
                      struct sync_result *result)
{
    SCOPED(map_free) struct map kept_folders = {0};
    for (size_t i = 0; ignores_older != NULL && i < differences->count; i++) {
        const struct file *ignored = ignored_in(ignores_older, &differences->items[i]);
        if (ignored == NULL)
            continue;
        map_put(&kept_folders, uri_folder(ignored->uri), ignored);
        result->detours.ignored_manifest = ignored;
        *ending = MAX_OF(*ending, SYNC_FELL_SHORT);
    }
    for (size_t i = 0; i < differences->count; i++) {
        if (map_get(&kept_folders, uri_folder(file_change_uri(&differences->items[i]))) == NULL &&
            !judge(&differences->items[i], missing, result))
            *ending = MAX_OF(*ending, SYNC_FELL_SHORT);
    }
}

/* A fault may leave a cache out of date, but never with content that was not published. */
static void judge_setback(const struct store_set *before, const struct store_set *after,
                          const struct corpus *corpus, struct sync_result *result)
{
    SCOPED_MEMORY struct file_changes changes = {0};
    result->outcome.is_set_back = result->outcome.is_fruitless = true;
    for (size_t i = 0; i < after->count; i++) {
        file_set_diff(store_files(before->items[i]), store_files(after->items[i]), &changes);
        result->outcome.is_fruitless &= changes.count == 0;
        for (size_t j = 0; j < changes.count; j++) {
            const struct file *file = changes.items[j].after;
            if (file != NULL && corpus_find(corpus, &file->hash) == NULL)
                result->outcome.is_set_back =
                    fail(&result->outcome.reason,
                         "the cache holds a version of %s that was never published", file->uri);
        }
    }
}

size_t sync_threads(const struct origin *origin, const struct sync_result *result)
{
    enum { LARGE_SYNC_BYTES = 4 << 20 };
    return result->ledger.down.payload >= LARGE_SYNC_BYTES ? origin->corpus->threads : 1;
}

struct reach_search {
    const struct store_set *stores;
    const struct origin *origin;
    struct reach *reaches; /* one for each store */
};

static void list_published(const struct store_set *stores, const struct origin *origin,
                           size_t index, struct file_list *out)
{
    const struct locations *sources = protocol_sources(stores->protocol, origin->corpus);
    location_select(&sources->items[stores->first + index], listing_files(&origin->listing), out);
}

static bool find_reach(void *context, size_t index, struct error *err)
{
    const struct reach_search *search = context;
    if (!store_set_wants(search->stores, search->origin, index))
        return true;
    SCOPED_MEMORY struct file_list published = {0};
    list_published(search->stores, search->origin, index, &published);
    return reach_find(file_list_view(&published), search->origin->listing.step->time_s,
                      &search->reaches[index], err);
}

static void verify_source(const struct store *before, struct store_set *after, size_t index,
                          const struct origin *origin, const struct reach *reach,
                          struct sync_result *result)
{
    const bool follows_manifests = after->protocol->follows_manifests;
    SCOPED_MEMORY struct file_list files = {0};
    list_published(after, origin, index, &files);
    const struct file_set published = file_list_view(&files);
    const struct file_set required =
        follows_manifests ? file_list_view(&reach->reached) : published;
    SCOPED_MEMORY struct file_changes differences = {0};
    file_set_diff(store_files(before), required, &differences);
    for (size_t i = 0; i < differences.count; i++) {
        if (differences.items[i].after != NULL)
            inventory_add(&result->contents.needed, differences.items[i].after);
    }
    file_set_diff(store_files(after->items[index]), required, &differences);
    judge_all(&differences, file_list_view(&reach->missing),
              follows_manifests ? origin->corpus : NULL, &after->endings[index], result);
    for (size_t i = 0; i < published.count; i++)
        inventory_add(&result->contents.published, published.items[i]);
    result->contents.unreachable_objects += published.count - required.count;
    result->contents.unreachable_bytes += file_set_bytes(published) - file_set_bytes(required);
}

bool verify_sync(const struct store_set *before, struct store_set *after,
                 const struct origin *origin, struct sync_result *result, struct error *err)
{
    SCOPED_MEMORY struct reach *reaches = xcalloc(after->count, sizeof *reaches);
    bool ok = true;
    if (after->protocol->follows_manifests)
        ok = parallel_for(after->count, sync_threads(origin, result), find_reach,
                          &(struct reach_search){after, origin, reaches}, err);
    for (size_t i = 0; i < after->count; i++) {
        if (ok && store_set_wants(after, origin, i))
            verify_source(before->items[i], after, i, origin, &reaches[i], result);
        reach_free(&reaches[i]);
    }
    if (ok && result->outcome.failed && result->detours.faults > 0)
        judge_setback(before, after, origin->corpus, result);
    return ok;
}
