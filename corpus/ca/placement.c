#include "corpus/ca/placement.h"

#include "base/rng.h"
#include "base/units.h"

/* Past what any validator follows. It also ends a walk through certificates that form a loop. */
enum { MOST_DEPTH = 64 };

struct subtree {
    uint64_t rank;
    uint32_t top;
};

static int compare_subtrees(const void *left, const void *right)
{
    const struct subtree *a = left;
    const struct subtree *b = right;
    return a->rank != b->rank ? ORDER_OF(a->rank, b->rank) : ORDER_OF(a->top, b->top);
}

/* NO_CA for a CA that stands above all subtrees. */
static uint32_t find_top(const struct placed_ca *cas, uint32_t index)
{
    uint32_t top = NO_CA;
    for (size_t depth = 0; index != NO_CA && depth < MOST_DEPTH; depth++) {
        const struct placed_ca *ca = &cas[index];
        if (!ca->has_children || (ca->has_roas && ca->parent != NO_CA))
            top = index;
        index = ca->parent;
    }
    return top;
}

static void choose_tops(double share, uint64_t seed, const struct placed_ca *cas, size_t count,
                        bool *is_chosen)
{
    SCOPED_MEMORY ARRAY(struct subtree) subtrees = {0};
    for (uint32_t i = 0; i < count; i++) {
        const struct subtree subtree = {rng_for(seed, "migration", cas[i].identity, 0).state, i};
        if (find_top(cas, i) == i)
            ARRAY_PUSH(&subtrees, subtree);
    }
    ARRAY_SORT(&subtrees, compare_subtrees);
    uint64_t distinct = 0;
    for (size_t i = 0; i < subtrees.count; i++)
        distinct += i == 0 || subtrees.items[i].rank != subtrees.items[i - 1].rank;
    const uint64_t wanted = share_count(share, distinct);
    for (size_t i = 0, taken = 0; i < subtrees.count; i++) {
        taken += i == 0 || subtrees.items[i].rank != subtrees.items[i - 1].rank;
        is_chosen[subtrees.items[i].top] = taken <= wanted;
    }
}

static void give_twins(struct placed_ca *cas, uint32_t index)
{
    for (; index != NO_CA && !cas[index].has_twin; index = cas[index].parent)
        cas[index].has_twin = true;
}

void placement_apply(const struct placement *placement, uint64_t seed, struct placed_ca *cas,
                     size_t count)
{
    for (size_t i = 0; i < count; i++) {
        if (cas[i].parent != NO_CA)
            cas[cas[i].parent].has_children = true;
    }
    SCOPED_MEMORY bool *is_chosen = xcalloc(count, sizeof *is_chosen);
    choose_tops(placement->migrated, seed, cas, count, is_chosen);
    for (uint32_t i = 0; i < count; i++) {
        struct placed_ca *ca = &cas[i];
        const uint32_t top = find_top(cas, i);
        const bool has_migrated = top != NO_CA && is_chosen[top];
        ca->twin_suites = (struct ca_suites){
            placed_ca_is_top(ca) ? placement->trust_anchor : placement->ca, placement->ee};
        if (placement->migration == MIGRATION_PARALLEL) {
            if (has_migrated)
                give_twins(cas, i);
        } else if (placement->migration == MIGRATION_NONE || has_migrated) {
            ca->suites = ca->twin_suites;
        } else if (placed_ca_is_top(ca) && placement->switches_trust_anchor) {
            ca->suites.ca = placement->trust_anchor;
        }
    }
}
