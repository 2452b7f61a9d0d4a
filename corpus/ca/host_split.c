#include "corpus/ca/host_split.h"

static int compare_heaviest_first(const void *left, const void *right)
{
    const struct ca_load *a = *(const struct ca_load *const *)left;
    const struct ca_load *b = *(const struct ca_load *const *)right;
    if (a->weight != b->weight)
        return ORDER_OF(b->weight, a->weight);
    return ORDER_OF(a, b);
}

static uint32_t lightest_of(const uint64_t *weights, uint32_t count)
{
    uint32_t lightest = 0;
    for (uint32_t i = 1; i < count; i++) {
        if (weights[i] < weights[lightest])
            lightest = i;
    }
    return lightest;
}

void host_split(const struct ca_loads *loads, uint32_t wanted)
{
    SCOPED_MEMORY ARRAY(const struct ca_load *) order = {0};
    uint32_t present = 1;
    uint32_t reachable = 0;
    for (size_t i = 0; i < loads->count; i++) {
        const struct ca_load *load = &loads->items[i];
        if (*load->repository == RSYNC_ONLY)
            continue;
        ARRAY_PUSH(&order, load);
        present = MAX_OF(present, (uint32_t)*load->repository);
        reachable += load->is_reachable;
    }
    const uint32_t count = MIN_OF(wanted, reachable);
    if (count <= present)
        return;
    ARRAY_SORT(&order, compare_heaviest_first);
    SCOPED_MEMORY uint64_t *weights = xcalloc(count, sizeof *weights);
    /* The heaviest that are reachable each found a repository, and the others join the lightest. */
    for (size_t i = 0, founded = 0; founded < count; i++) {
        if (!order.items[i]->is_reachable)
            continue;
        weights[founded++] = order.items[i]->weight;
        *order.items[i]->repository = (uint16_t)founded;
        order.items[i] = NULL;
    }
    for (size_t i = 0; i < order.count; i++) {
        if (order.items[i] == NULL)
            continue;
        const uint32_t lightest = lightest_of(weights, count);
        weights[lightest] += order.items[i]->weight;
        *order.items[i]->repository = (uint16_t)(lightest + 1);
    }
}
