#include "corpus/real/hearsay.h"

void hearsay_add(struct hearsay *hearsay, const char *uri, const struct digest *replaced,
                 uint32_t depth)
{
    if (map_get(&hearsay->by_uri, span_of_text(uri)) != NULL)
        return;
    struct mention *mention = arena_alloc(&hearsay->arena, 1, sizeof *mention);
    *mention = (struct mention){.uri = arena_text(&hearsay->arena, span_of_text(uri)),
                                .depth = depth,
                                .existed = replaced != NULL};
    if (replaced != NULL)
        mention->hash = *replaced;
    map_put(&hearsay->by_uri, span_of_text(mention->uri), mention);
    ARRAY_PUSH(&hearsay->in_order, mention);
}

void hearsay_start_over(struct hearsay *hearsay)
{
    for (size_t i = 0; i < hearsay->in_order.count; i++)
        hearsay->in_order.items[i]->depth = 0;
}

void hearsay_free(struct hearsay *hearsay)
{
    ARRAY_FREE(&hearsay->in_order);
    map_free(&hearsay->by_uri);
    arena_free(&hearsay->arena);
}
