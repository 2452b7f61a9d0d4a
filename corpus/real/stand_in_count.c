#include "corpus/real/stand_in_count.h"

#include "corpus/ca/product.h"

static void add_product(struct stand_in_count *count, const struct product *product)
{
    count->all_bytes += product->object.file.size;
    if (!product->object.is_stand_in)
        return;
    count->objects++;
    count->bytes += product->object.file.size;
    if (product->kind == PRODUCT_CERTIFICATE && product->subject != NULL)
        count->silent_cas += product->subject->authority.manifest_uri == NULL;
}

void stand_in_count_hosts(struct corpus *corpus)
{
    SCOPED(listing_free) struct listing listing = {0};
    listing_seek(&listing, corpus->baseline);
    for (size_t i = 0; i < corpus->hosts.count; i++) {
        struct location *host = &corpus->hosts.items[i];
        const struct file_set files =
            file_set_under(listing_files(&listing), span_of_text(host->prefix));
        struct stand_in_count count = {0};
        for (size_t j = 0; j < files.count; j++)
            add_product(&count, product_of(files.items[j]));
        host->stand_ins = arena_copy(&corpus->arena, &count, 1, sizeof count);
    }
}

struct stand_in_count stand_in_count_of(const struct corpus *corpus, const char *host_prefix)
{
    const struct locations *hosts = &(corpus->source != NULL ? corpus->source : corpus)->hosts;
    struct stand_in_count sum = {0};
    for (size_t i = 0; i < hosts->count; i++) {
        const struct stand_in_count *count = hosts->items[i].stand_ins;
        if (count == NULL ||
            (host_prefix != NULL && !location_holds(&hosts->items[i], host_prefix)))
            continue;
        sum.objects += count->objects;
        sum.bytes += count->bytes;
        sum.all_bytes += count->all_bytes;
        sum.silent_cas += count->silent_cas;
    }
    return sum;
}
