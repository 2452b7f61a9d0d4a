/* The order of a CCR's lists, and how two of them differ. */
#include "corpus/format/ccr.h"

static int compare_manifests(const void *a, const void *b)
{
    return digest_compare(&((const struct ccr_manifest *)a)->hash,
                          &((const struct ccr_manifest *)b)->hash);
}

/* Within an AS, this is the canonical order of RFC 9582, section 4.3.3. */
static int compare_prefixes(const void *left, const void *right)
{
    const struct ccr_prefix *a = left;
    const struct ccr_prefix *b = right;
    const int orders[] = {ORDER_OF(a->origin_as, b->origin_as), ORDER_OF(a->is_ipv6, b->is_ipv6),
                          memcmp(a->address, b->address, sizeof a->address),
                          ORDER_OF(a->length, b->length), ORDER_OF(a->max_length, b->max_length)};
    size_t at = 0;
    while (at + 1 < COUNT_OF(orders) && orders[at] == 0)
        at++;
    return orders[at];
}

static int compare_providers(const void *left, const void *right)
{
    const struct ccr_provider *a = left;
    const struct ccr_provider *b = right;
    return a->customer_as != b->customer_as ? ORDER_OF(a->customer_as, b->customer_as)
                                            : ORDER_OF(a->provider_as, b->provider_as);
}

static int compare_key_ids(const void *a, const void *b)
{
    return memcmp(a, b, KEY_ID_BYTES);
}

static int compare_router_keys(const void *left, const void *right)
{
    const struct ccr_router_key *a = left;
    const struct ccr_router_key *b = right;
    return a->as_number != b->as_number ? ORDER_OF(a->as_number, b->as_number)
                                        : compare_key_ids(&a->id, &b->id);
}

struct aspect_list {
    uint8_t *items;
    size_t count;
    size_t item_bytes;
    int (*compare)(const void *, const void *);
};

#define LIST_OF(array, compare)                                                                    \
    ((struct aspect_list){(uint8_t *)(array).items, (array).count, sizeof *(array).items, compare})

static struct aspect_list list_of(const struct ccr *ccr, enum ccr_aspect aspect)
{
    const struct aspect_list lists[CCR_ASPECT_COUNT] = {
        [CCR_MANIFESTS] = LIST_OF(ccr->manifests, compare_manifests),
        [CCR_ROA_PAYLOADS] = LIST_OF(ccr->prefixes, compare_prefixes),
        [CCR_ASPA_PAYLOADS] = LIST_OF(ccr->providers, compare_providers),
        [CCR_TRUST_ANCHORS] = LIST_OF(ccr->trust_anchors, compare_key_ids),
        [CCR_ROUTER_KEYS] = LIST_OF(ccr->router_keys, compare_router_keys)};
    return lists[aspect];
}

static uint8_t *item_at(struct aspect_list list, size_t index)
{
    return list.items + index * list.item_bytes;
}

/* Gives how many are left. */
static size_t sort_unique(struct aspect_list list)
{
    size_t kept = 0;
    array_sort(list.items, list.count, list.item_bytes, list.compare);
    for (size_t i = 0; i < list.count; i++) {
        if (kept == 0 || list.compare(item_at(list, kept - 1), item_at(list, i)) != 0)
            memmove(item_at(list, kept++), item_at(list, i), list.item_bytes);
    }
    return kept;
}

void ccr_sort(struct ccr *ccr)
{
    ccr->manifests.count = sort_unique(list_of(ccr, CCR_MANIFESTS));
    ccr->prefixes.count = sort_unique(list_of(ccr, CCR_ROA_PAYLOADS));
    ccr->providers.count = sort_unique(list_of(ccr, CCR_ASPA_PAYLOADS));
    ccr->trust_anchors.count = sort_unique(list_of(ccr, CCR_TRUST_ANCHORS));
    ccr->router_keys.count = sort_unique(list_of(ccr, CCR_ROUTER_KEYS));
}

struct ccr_difference ccr_differ(const struct ccr *a, const struct ccr *b, enum ccr_aspect aspect)
{
    const struct aspect_list lists[2] = {list_of(a, aspect), list_of(b, aspect)};
    struct ccr_difference difference = {0};
    for (size_t at[2] = {0, 0}; at[0] < lists[0].count || at[1] < lists[1].count;) {
        int order = at[0] < lists[0].count ? -1 : 1;
        if (at[0] < lists[0].count && at[1] < lists[1].count)
            order = lists[0].compare(item_at(lists[0], at[0]), item_at(lists[1], at[1]));
        const size_t side = order > 0;
        if (order == 0)
            difference.in_both++;
        else if (difference.only_in[side]++ == 0)
            difference.first_only_in[side] = at[side];
        at[0] += order <= 0;
        at[1] += order >= 0;
    }
    return difference;
}
