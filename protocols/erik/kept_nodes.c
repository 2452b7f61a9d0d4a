#include "protocols/erik/kept_nodes.h"

#include "protocols/common/ledger.h"

static const struct span *find_node(const struct erik_walk *walk, const struct map *nodes,
                                    const struct digest *hash)
{
    const struct erik_want *want = map_get(&walk->wants, digest_span(hash));
    if (want != NULL && want->purpose == PURPOSE_METADATA && want->node->bytes.len > 0)
        return &want->node->bytes;
    return map_get(nodes, digest_span(hash));
}

/* Appends the nodes that an index or a branch lists. False if any is missing. */
static bool add_listed(struct buf *out, const struct erik_walk *walk, const struct map *nodes,
                       struct span list)
{
    SCOPED(erik_message_free) struct erik_message message = {0};
    bool is_whole = erik_decode(list, ERIK_INDEX, &message, &(struct error){0});
    for (size_t i = 0; i < message.entries.count; i++) {
        const struct span *node = find_node(walk, nodes, &message.entries.items[i].hash);
        if (node != NULL)
            buf_add(out, *node);
        is_whole &= node != NULL;
    }
    return is_whole;
}

/* Empty at the end, or where the notes are damaged. */
static struct span take_node(struct span *rest)
{
    size_t len = 0;
    return der_measure(*rest, &len) == DER_WHOLE ? span_take(rest, len) : (struct span){0};
}

static bool add_tree(struct buf *out, const struct erik_walk *walk, const struct map *nodes,
                     struct span index)
{
    SCOPED(buf_free) struct buf upper = {0};
    bool is_whole = add_listed(&upper, walk, nodes, index);
    buf_add(out, buf_span(&upper));
    struct span rest = buf_span(&upper);
    for (struct span node = take_node(&rest); node.len > 0; node = take_node(&rest)) {
        if (erik_sniff(node) == ERIK_INDEX)
            is_whole &= add_listed(out, walk, nodes, node);
    }
    return is_whole;
}

bool erik_recall_nodes(struct erik_walk *walk, struct map *nodes)
{
    struct span rest = walk->held.node_bytes;
    for (struct span node = take_node(&rest); node.len > 0; node = take_node(&rest)) {
        struct digest *hash = arena_alloc(&walk->arena, 1, sizeof *hash);
        *hash = digest_of(node);
        map_put(nodes, digest_span(hash), arena_copy(&walk->arena, &node, 1, sizeof node));
    }
    SCOPED(buf_free) struct buf unused = {0};
    return add_tree(&unused, walk, nodes, walk->held.index_bytes);
}

void erik_keep_nodes(struct buf *out, const struct erik_walk *walk, const struct map *nodes,
                     struct span index)
{
    add_tree(out, walk, nodes, index);
}
