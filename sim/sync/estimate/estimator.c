#include "sim/sync/estimate/estimator.h"

static const struct {
    const char *protocol;
    const struct estimator_ops *ops;
} estimators[] = {
    {"rsync", &rsync_estimator},
    {"rrdp", &rrdp_estimator},
    {"erik", &erik_estimator},
    {"erik-prefetch", &erik_estimator},
};

struct estimator *estimator_new(const struct estimator *setup, struct error *err)
{
    for (size_t i = 0; i < COUNT_OF(estimators); i++) {
        if (strcmp(estimators[i].protocol, setup->protocol->name) != 0)
            continue;
        struct estimator *estimator = calloc(1, estimators[i].ops->size);
        if (estimator == NULL) {
            error_set(err, "out of memory");
            return NULL;
        }
        *estimator = *setup;
        estimator->ops = estimators[i].ops;
        return estimator;
    }
    error_set(err, "%s has no estimator, which timelines and --fidelity sizes need",
              setup->protocol->name);
    return NULL;
}

void estimator_free(struct estimator *estimator)
{
    if (estimator == NULL)
        return;
    estimator->ops->free(estimator);
    sampler_free(&estimator->sampler);
    free(estimator);
}

enum packing estimate_packing(const struct estimate *estimate)
{
    const enum compression compression = estimate->trace->options.compression;
    if (compression == COMPRESSION_NONE)
        return PACKING_NONE;
    return compression == COMPRESSION_STANDARD ? PACKING_GZIP : PACKING_ZSTD;
}

uint32_t estimator_group(const struct estimator *estimator, size_t location)
{
    enum { LEAST_SHARE = 20 };
    const struct journals *journals = estimator->journals;
    return journals->items[location].inventory.objects * LEAST_SHARE >=
                   estimator->corpus->baseline->change_count
               ? (uint32_t)location + 1
               : 0;
}

void estimator_count(const struct estimator *estimator, size_t location,
                     const struct estimate *estimate)
{
    const struct journal *journal = &estimator->journals->items[location];
    inventory_merge(&estimate->poll->contents.published, &journal->inventory);
    if (estimate->from.is_empty) {
        inventory_merge(&estimate->poll->contents.needed, &journal->inventory);
        return;
    }
    for (size_t i = journal_since(journal, estimate->from.depth); i < journal->entries.count; i++) {
        struct file_change net;
        if (journal_net_change(journal->entries.items[i], estimate->from.depth, &net) &&
            net.after != NULL)
            inventory_add(&estimate->poll->contents.needed, net.after);
    }
}
