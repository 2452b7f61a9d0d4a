#include "sim/pollers/inspection.h"

#include "base/fs.h"
#include "base/text.h"
#include "base/units.h"
#include "corpus/catalogue/uri.h"
#include "corpus/history/expected_ccr.h"
#include "corpus/real/survey.h"
#include "sim/input/source.h"

struct cache_duty cache_duty_of(const struct settings *settings, const struct protocol *protocol)
{
    if (command_is_validator(settings))
        return (struct cache_duty){KEEPS_CERTIFIED, true};
    return (struct cache_duty){protocol->follows_manifests ? KEEPS_LISTED : KEEPS_ALL,
                               command_payloads_name(settings) != NULL};
}

static bool is_trust_anchor(const struct file *file, const struct corpus *corpus)
{
    for (size_t i = 0; i < corpus->trust_anchors.count; i++) {
        if (digest_equal(&file->hash, &corpus->trust_anchors.items[i]->hash))
            return true;
    }
    return false;
}

/* A validator never learns of a CA that has no certificate, and FORT discards ASPAs. */
static bool keep_certified(const struct listing *listing, struct file_list *files,
                           struct error *err)
{
    SCOPED(ccr_free) struct ccr ccr = {0};
    SCOPED(map_free) struct map folders = {0};
    if (!expected_ccr(listing, &ccr, err))
        return false;
    for (size_t i = 0; i < ccr.manifests.count; i++)
        map_put(&folders, uri_folder((const char *)ccr.manifests.items[i].location.data), files);
    size_t kept = 0;
    for (size_t i = 0; i < files->count; i++) {
        const char *uri = files->items[i]->uri;
        if (map_get(&folders, uri_folder(uri)) != NULL && !text_ends_with(uri, ".asa"))
            files->items[kept++] = files->items[i];
    }
    files->count = kept;
    return true;
}

static bool count_file(void *count, const struct fs_entry *entry, struct error *err)
{
    (void)err;
    *(size_t *)count += S_ISREG(entry->status->st_mode);
    return true;
}

/* False if this difference from what is published may stand. */
static bool judge(const struct file_change *difference, const struct corpus *corpus,
                  struct file_set required, struct cache_duty duty, struct inspection *found)
{
    const struct file *held = difference->before;
    const char *uri = file_change_uri(difference);
    found->finding = FINDING_OUT_OF_DATE;
    if (held == NULL) {
        error_set(&found->reason, "the cache lacks %s", uri);
        return file_set_find(required, uri) != NULL;
    }
    if (is_trust_anchor(held, corpus))
        return false;
    if (corpus_find(corpus, &held->hash) == NULL) {
        found->finding = FINDING_CORRUPT;
        error_set(&found->reason, "the cache holds a version of %s that was never published", uri);
    } else if (duty.may_have_leftovers && file_set_find(required, uri) == NULL) {
        found->finding = FINDING_UNREADABLE;
        error_set(&found->reason, "only --payloads can tell whether it still uses %s", uri);
    } else {
        error_set(&found->reason,
                  difference->after == NULL ? "the cache still holds %s"
                                            : "the cache holds another version of %s",
                  uri);
    }
    return true;
}

static bool compare_files(struct file_set held, const struct corpus *corpus,
                          const struct listing *listing, struct cache_duty duty,
                          struct inspection *inspection, struct error *err)
{
    const struct file_set published = listing_files(listing);
    struct file_changes differences = {0};
    SCOPED(reach_free) struct reach reach = {0};
    const bool keeps_only_listed = duty.keeps != KEEPS_ALL;
    uint64_t count = 0;
    if (keeps_only_listed && !reach_find(published, listing->step->time_s, &reach, err))
        return false;
    if (duty.keeps == KEEPS_CERTIFIED && !keep_certified(listing, &reach.reached, err))
        return false;
    file_set_diff(held, published, &differences);
    for (size_t i = 0; i < differences.count; i++) {
        const struct file_change *difference = &differences.items[i];
        /* A file that a manifest lists, but that is no longer published, may stay. */
        const bool is_listed =
            difference->before != NULL &&
            files_match(difference->before,
                        file_set_find(file_list_view(&reach.missing), difference->before->uri));
        struct inspection found;
        if (is_listed ||
            !judge(difference, corpus,
                   keeps_only_listed ? file_list_view(&reach.reached) : published, duty, &found))
            continue;
        count++;
        if (found.finding > inspection->finding)
            *inspection = found;
    }
    if (count > 1) {
        const struct error first = inspection->reason;
        error_set(&inspection->reason, "%s, and differs in %s more file%s", first.message,
                  format_count(count - 1).text, count > 2 ? "s" : "");
    }
    ARRAY_FREE(&differences);
    return true;
}

static bool read_cache(struct importer *importer, const char *folder, const struct corpus *corpus,
                       struct error *reason)
{
    size_t file_count = 0;
    if (!fs_walk(folder, count_file, &file_count, reason) ||
        !source_add_folder(importer, folder, reason))
        return false;
    if (importer_end_state(importer, (struct state_facts){.is_last = true}, reason) == NULL)
        return false;
    /* A validator with a database of its own may still keep the trust anchor as a file. */
    const struct file_set held = importer_files(importer);
    for (size_t i = 0; i < held.count; i++) {
        if (!is_trust_anchor(held.items[i], corpus))
            return true;
    }
    return file_count == held.count || fail(reason, "the cache holds no object in a known layout");
}

bool inspect_cache(const char *folder, const struct corpus *corpus, const struct listing *listing,
                   struct cache_duty duty, struct inspection *inspection, struct error *err)
{
    struct corpus *found = corpus_new(corpus->seed, NULL);
    struct importer *importer = importer_new(found);
    bool ok = true;
    inspection->finding = FINDING_UNREADABLE;
    if (read_cache(importer, folder, corpus, &inspection->reason)) {
        inspection->finding = FINDING_RIGHT;
        ok = compare_files(importer_files(importer), corpus, listing, duty, inspection, err);
    }
    importer_free(importer);
    corpus_free(found);
    return ok;
}
