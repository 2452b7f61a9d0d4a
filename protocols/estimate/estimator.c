#include "protocols/estimate/estimator.h"

struct estimator *estimator_new(const struct estimator_ops *ops,
                                const struct estimator_setup *setup)
{
    const void *variant = ops->variant;
    if (ops->varies != NULL)
        ops = ops->varies;
    struct estimator *estimator = xcalloc(1, ops->size);
    *estimator = (struct estimator){.ops = ops, .variant = variant, .setup = *setup};
    estimator->sampler.memo = setup->corpus->document_hashes;
    return estimator;
}

bool estimator_publish(struct estimator *estimator, int64_t now_s, struct error *err)
{
    return estimator->ops->publish(estimator, now_s, err);
}

void estimator_restart(struct estimator *estimator, size_t source)
{
    if (estimator->ops->restart != NULL)
        estimator->ops->restart(estimator, source);
}

struct server_storage estimator_storage(const struct estimator *estimator, size_t source,
                                        int64_t now_s)
{
    return estimator->ops->storage(estimator, source, now_s);
}

void estimator_free(struct estimator *estimator)
{
    if (estimator == NULL)
        return;
    estimator->ops->free(estimator);
    cold_syncs_free(&estimator->cold_syncs);
    sampler_free(&estimator->sampler);
    free(estimator);
}

struct body estimate_body(const struct estimate *estimate, size_t location)
{
    static const enum compressor compressors[] = {[COMPRESSION_NONE] = COMPRESSOR_NONE,
                                                  [COMPRESSION_STANDARD] = COMPRESSOR_GZIP,
                                                  [COMPRESSION_ZSTD] = COMPRESSOR_ZSTD,
                                                  [COMPRESSION_DICTIONARY] = COMPRESSOR_ZSTD};
    /* Large locations have a style of their own, and so are sampled apart. */
    enum { LEAST_SHARE = 20 };
    const struct estimator_setup *setup = &estimate->estimator->setup;
    const bool is_large = setup->journals->items[location].inventory.objects * LEAST_SHARE >=
                          setup->corpus->baseline->change_count;
    return (struct body){.sampler = &estimate->estimator->sampler,
                         .compressor = compressors[estimate->trace->options.compression],
                         .group = is_large ? (uint32_t)location + 1 : 0};
}

struct body estimate_response(const struct estimate *estimate, size_t location,
                              uint64_t plain_bytes)
{
    struct body body = estimate_body(estimate, location);
    if (!transfer_may_compress(&estimate->trace->options, plain_bytes))
        body.compressor = COMPRESSOR_NONE;
    return body;
}

bool estimate_uses_dictionary(const struct estimate *estimate, uint64_t plain_bytes)
{
    const struct transfer_options *options = &estimate->trace->options;
    return options->compression == COMPRESSION_DICTIONARY &&
           transfer_may_compress(options, plain_bytes);
}

int estimate_status(const struct estimate *estimate, bool is_held)
{
    return is_held && estimate->trace->options.conditional != CONDITIONAL_NONE ? 304 : 200;
}

static void add_lacking(const struct cache_position *from, struct file_change change,
                        struct file_changes *changes)
{
    if (change.before == change.after)
        return;
    const struct file *kept = file_set_find(from->kept, file_change_uri(&change));
    if (kept != NULL)
        change.before = kept;
    if (!files_match(change.before, change.after))
        ARRAY_PUSH(changes, change);
}

void estimator_changes(const struct estimator *estimator, size_t location,
                       const struct cache_position *from, struct file_changes *changes)
{
    if (from->is_empty) {
        const struct file_set all = journals_files(estimator->setup.journals, location);
        for (size_t i = 0; i < all.count; i++)
            add_lacking(from, (struct file_change){.after = all.items[i]}, changes);
        return;
    }
    const struct journal *journal = &estimator->setup.journals->items[location];
    for (size_t i = journal_since(journal, from->depth); i < journal->entries.count; i++) {
        const struct journal_entry *entry = journal->entries.items[i];
        if (!entry->is_superseded)
            add_lacking(from, journal_net_change(entry, from->depth), changes);
    }
}
