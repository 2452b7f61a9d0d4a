#include "corpus/history/discovery.h"

#include "corpus/ca/product.h"

static bool is_within(const struct location *location, const char *uri, uint16_t repository)
{
    return location_admits(location, repository) && location_holds(location, uri);
}

static uint32_t find(const struct locations *locations, const char *uri, uint16_t repository)
{
    for (uint32_t i = 0; i < locations->count; i++) {
        if (is_within(&locations->items[i], uri, repository))
            return i;
    }
    return NO_LOCATION;
}

uint32_t location_of(const struct locations *locations, const char *uri)
{
    return find(locations, uri, SOLE_REPOSITORY);
}

uint32_t location_of_file(const struct locations *locations, const struct file *file)
{
    return find(locations, file->uri, object_of(file)->repository);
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
        if (!location_has(&locations->items[here], &product->object.file))
            here = location_of_file(locations, &product->object.file);
        if (is_top) {
            is_start[here] = true;
            parents[here] = NO_LOCATION;
        } else if (!is_within(&locations->items[here], subject->authority.folder_uri,
                              subject->repository)) {
            const uint32_t there =
                find(locations, subject->authority.folder_uri, subject->repository);
            if (there != NO_LOCATION && !is_start[there] && parents[there] == NO_LOCATION &&
                !leads_to(parents, here, there))
                parents[there] = here;
        }
    }
    return parents;
}
