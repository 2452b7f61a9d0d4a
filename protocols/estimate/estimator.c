#include "protocols/estimate/estimator.h"

struct estimator *estimator_new(const struct estimator_ops *ops,
                                const struct estimator_setup *setup, struct error *err)
{
    struct estimator *estimator = calloc(1, ops->size);
    if (estimator == NULL)
        error_set(err, "out of memory");
    else
        *estimator = (struct estimator){.ops = ops, .setup = *setup};
    return estimator;
}

bool estimator_publish(struct estimator *estimator, int64_t now_s, struct error *err)
{
    estimator->published_s = now_s;
    return estimator->ops->publish(estimator, err);
}

void estimator_restart(struct estimator *estimator)
{
    if (estimator->ops->restart != NULL)
        estimator->ops->restart(estimator);
}

struct server_storage estimator_storage(const struct estimator *estimator)
{
    return estimator->ops->storage(estimator);
}

void estimator_free(struct estimator *estimator)
{
    if (estimator == NULL)
        return;
    estimator->ops->free(estimator);
    sampler_free(&estimator->sampler);
    free(estimator);
}

enum compressor estimate_compressor(const struct estimate *estimate)
{
    const enum compression compression = estimate->trace->options.compression;
    if (compression == COMPRESSION_NONE)
        return COMPRESSOR_NONE;
    return compression == COMPRESSION_STANDARD ? COMPRESSOR_GZIP : COMPRESSOR_ZSTD;
}

uint32_t estimator_group(const struct estimator *estimator, size_t location)
{
    enum { LEAST_SHARE = 20 };
    const struct journals *journals = estimator->setup.journals;
    return journals->items[location].inventory.objects * LEAST_SHARE >=
                   estimator->setup.corpus->baseline->change_count
               ? (uint32_t)location + 1
               : 0;
}

void estimator_count(const struct estimator *estimator, size_t location,
                     const struct estimate *estimate)
{
    const struct journal *journal = &estimator->setup.journals->items[location];
    const struct cache_position *from = &estimate->from[location - estimate->first_source];
    inventory_merge(&estimate->result->contents.published, &journal->inventory);
    if (from->is_empty) {
        inventory_merge(&estimate->result->contents.needed, &journal->inventory);
        return;
    }
    for (size_t i = journal_since(journal, from->depth); i < journal->entries.count; i++) {
        struct file_change net;
        if (journal_net_change(journal->entries.items[i], from->depth, &net) && net.after != NULL)
            inventory_add(&estimate->result->contents.needed, net.after);
    }
}
