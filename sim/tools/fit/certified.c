#include "sim/tools/fit/certified.h"

#include "corpus/catalogue/uri.h"
#include "sim/tools/fit/manifest_list.h"

/* How long before or after that end of its host's caches a manifest was seen; INT64_MAX if never.
 */
static int64_t distance_s(const struct issue *issue, enum cache_end end)
{
    const struct period seen = issue->seen[STATE_CACHE];
    const struct period all = issue->ca->host->seen[STATE_CACHE];
    if (period_is_empty(seen))
        return INT64_MAX;
    return end == CACHE_FIRST ? seen.first_s - all.first_s : all.last_s - seen.last_s;
}

/* Of the manifests of a folder's CAs that list a name, the nearest. NULL if a nearer one does not.
 */
static bool find_listing(const struct evidence *evidence, const struct seen_ca *parent,
                         const char *name, enum cache_end end, const struct issue **found,
                         struct error *err)
{
    int64_t least_s = INT64_MAX - 1;
    for (; parent != NULL; parent = parent->next_in_folder) {
        for (size_t i = 0; i < parent->issues.count; i++) {
            const struct issue *issue = parent->issues.items[i];
            bool is_listed = false;
            if (distance_s(issue, end) > least_s)
                continue;
            if (!manifest_list_has(&evidence->lists, issue, name, &is_listed, err))
                return false;
            if (distance_s(issue, end) < least_s)
                *found = NULL;
            if (is_listed)
                *found = issue;
            least_s = distance_s(issue, end);
        }
    }
    return true;
}

bool ca_is_certified(const struct evidence *evidence, const struct seen_ca *ca, enum cache_end end,
                     bool *is_certified, struct error *err)
{
    enum { MOST_TIERS = 32 };
    *is_certified = false;
    if (!ca->host->is_in_validators_cache)
        return true;
    for (size_t tier = 0; tier < MOST_TIERS && ca->certificate_uri != NULL; tier++) {
        const struct seen_ca *parent =
            map_get(&evidence->cas_by_folder, uri_folder(ca->certificate_uri));
        const struct issue *listing = NULL;
        if (parent == NULL) {
            /* Nothing speaks for the top of a tree, which is taken to stand. */
            *is_certified = tier > 0 || ca->issues.items[0]->certificates > 0;
            return true;
        }
        if (!find_listing(evidence, parent, uri_name(ca->certificate_uri), end, &listing, err))
            return false;
        if (listing == NULL)
            return true;
        *is_certified = distance_s(listing, end) == 0;
        if (*is_certified)
            return true;
        ca = listing->ca;
    }
    return true;
}
