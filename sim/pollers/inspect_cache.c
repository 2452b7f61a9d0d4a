#include "sim/pollers/inspection.h"

#include "base/fs.h"
#include "base/units.h"
#include "corpus/real/survey.h"
#include "sim/input/source.h"

static bool count_file(void *count, const struct fs_entry *entry, struct error *err)
{
    (void)err;
    *(size_t *)count += S_ISREG(entry->status->st_mode);
    return true;
}

static bool is_trust_anchor(const struct file *file, const struct corpus *corpus)
{
    return corpus->trust_anchor != NULL &&
           digest_equal(&file->hash, &corpus->trust_anchor->file.hash);
}

/* False if this difference from what is published may stand. */
static bool judge(const struct file_change *difference, const struct corpus *corpus,
                  struct file_set required, struct inspection *found)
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
    } else {
        error_set(&found->reason,
                  difference->after == NULL ? "the cache still holds %s"
                                            : "the cache holds another version of %s",
                  uri);
    }
    return true;
}

static bool compare_files(struct file_set held, const struct corpus *corpus,
                          const struct listing *listing, bool keeps_only_listed,
                          struct inspection *inspection, struct error *err)
{
    const struct file_set published = listing_files(listing);
    struct file_changes differences = {0};
    struct reach reach = {0};
    uint64_t count = 0;
    if (keeps_only_listed && !reach_find(published, listing->step->time_s, &reach, err)) {
        reach_free(&reach);
        return false;
    }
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
                   keeps_only_listed ? file_list_view(&reach.reached) : published, &found))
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
    reach_free(&reach);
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
                   bool keeps_only_listed, struct inspection *inspection, struct error *err)
{
    struct corpus *found = corpus_new(corpus->seed, NULL);
    struct importer *importer = importer_new(found);
    bool ok = true;
    inspection->finding = FINDING_UNREADABLE;
    if (read_cache(importer, folder, corpus, &inspection->reason)) {
        inspection->finding = FINDING_RIGHT;
        ok = compare_files(importer_files(importer), corpus, listing, keeps_only_listed, inspection,
                           err);
    }
    importer_free(importer);
    corpus_free(found);
    return ok;
}
