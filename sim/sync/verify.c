#include "sim/sync/verify.h"

#include "corpus/survey.h"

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

static bool verify_source(const struct store *before, const struct store *after,
                          struct file_set required, struct file_set missing,
                          enum sync_ending *ending, struct sync_result *result, struct error *err)
{
    struct file_changes differences = {0};
    bool ok = file_set_diff(store_files(before), required, &differences, err);
    for (size_t i = 0; ok && i < differences.count; i++) {
        if (differences.items[i].after != NULL)
            inventory_add(&result->contents.needed, differences.items[i].after);
    }
    ok = ok && file_set_diff(store_files(after), required, &differences, err);
    for (size_t i = 0; ok && i < differences.count; i++) {
        if (!judge(&differences.items[i], missing, result))
            *ending = MAX_OF(*ending, SYNC_FELL_SHORT);
    }
    ARRAY_FREE(&differences);
    return ok;
}

/* A fault may leave a cache out of date, but never with content that was not published. */
static bool judge_setback(const struct store_set *before, const struct store_set *after,
                          const struct corpus *corpus, struct sync_result *result,
                          struct error *err)
{
    struct file_changes changes = {0};
    bool ok = true;
    result->outcome.is_set_back = result->outcome.is_fruitless = true;
    for (size_t i = 0; ok && i < after->count; i++) {
        ok = file_set_diff(store_files(before->items[i]), store_files(after->items[i]), &changes,
                           err);
        result->outcome.is_fruitless &= changes.count == 0;
        for (size_t j = 0; ok && j < changes.count; j++) {
            const struct file *file = changes.items[j].after;
            if (file != NULL && corpus_find(corpus, &file->hash) == NULL)
                result->outcome.is_set_back =
                    fail(&result->outcome.reason,
                         "the cache holds a version of %s that was never published", file->uri);
        }
    }
    ARRAY_FREE(&changes);
    return ok;
}

bool verify_sync(const struct store_set *before, struct store_set *after,
                 const struct origin *origin, struct sync_result *result, struct error *err)
{
    const struct locations *sources = protocol_sources(after->protocol, origin->corpus);
    bool ok = true;
    for (size_t i = 0; ok && i < after->count; i++) {
        if (!store_set_wants(after, origin, i))
            continue;
        const struct file_set published = file_set_under(
            listing_files(&origin->listing), span_of_text(sources->items[after->first + i].prefix));
        struct file_set required = published;
        struct reach reach = {0};
        if (after->protocol->follows_manifests) {
            ok = reach_find(published, origin->listing.step->time_s, &reach, err);
            required = file_list_view(&reach.reached);
        }
        ok = ok && verify_source(before->items[i], after->items[i], required,
                                 file_list_view(&reach.missing), &after->endings[i], result, err);
        for (size_t j = 0; j < published.count; j++)
            inventory_add(&result->contents.published, published.items[j]);
        result->contents.unreachable_objects += published.count - required.count;
        result->contents.unreachable_bytes += file_set_bytes(published) - file_set_bytes(required);
        reach_free(&reach);
    }
    return ok && (!result->outcome.failed || result->detours.faults == 0 ||
                  judge_setback(before, after, origin->corpus, result, err));
}
