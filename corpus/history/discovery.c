#include "corpus/history/discovery.h"

#include "corpus/ca/product.h"

uint32_t location_of(const struct locations *locations, const char *uri)
{
    for (uint32_t i = 0; i < locations->count; i++) {
        if (location_holds(&locations->items[i], uri))
            return i;
    }
    return NO_LOCATION;
}

static bool leads_to(const uint32_t *parents, uint32_t from, uint32_t to)
{
    while (from != NO_LOCATION && from != to)
        from = parents[from];
    return from == to;
}

uint32_t *discovery_parents(const struct corpus *corpus, const struct locations *locations)
{
    const struct step *baseline = corpus->baseline;
    uint32_t *parents = xcalloc(locations->count, sizeof *parents);
    for (size_t i = 0; i < locations->count; i++)
        parents[i] = NO_LOCATION;
    if (locations->count <= 1)
        return parents;
    SCOPED_MEMORY bool *is_start = xcalloc(locations->count, sizeof *is_start);
    uint32_t here = 0;
    for (size_t i = 0; i < baseline->change_count; i++) {
        const struct product *product = product_of(baseline->changes[i].after);
        const bool is_top = product->kind == PRODUCT_MANIFEST && product->ca->parent == NO_CA;
        const struct ca *subject = product->kind == PRODUCT_CERTIFICATE ? product->subject : NULL;
        if (!is_top && (subject == NULL || subject->authority.folder_uri == NULL))
            continue;
        if (!location_holds(&locations->items[here], product->object.file.uri))
            here = location_of(locations, product->object.file.uri);
        if (is_top) {
            is_start[here] = true;
            parents[here] = NO_LOCATION;
        } else if (!location_holds(&locations->items[here], subject->authority.folder_uri)) {
            const uint32_t there = location_of(locations, subject->authority.folder_uri);
            if (there != NO_LOCATION && !is_start[there] && parents[there] == NO_LOCATION &&
                !leads_to(parents, here, there))
                parents[there] = here;
        }
    }
    return parents;
}
