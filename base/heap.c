#include "base/heap.h"

static bool precedes(const struct heap_node *a, const struct heap_node *b)
{
    return a->key != b->key ? a->key < b->key : a->tie < b->tie;
}

static void set_place(struct heap *heap, struct heap_node *node, size_t place)
{
    heap->items[place - 1] = node;
    node->place = place;
}

/* Moves a node up or down from a vacant place, until the order holds again. */
static void sift(struct heap *heap, struct heap_node *node, size_t place)
{
    for (; place > 1 && precedes(node, heap->items[place / 2 - 1]); place /= 2)
        set_place(heap, heap->items[place / 2 - 1], place);
    for (size_t child; (child = 2 * place) <= heap->count; place = child) {
        child += child < heap->count && precedes(heap->items[child], heap->items[child - 1]);
        if (!precedes(heap->items[child - 1], node))
            break;
        set_place(heap, heap->items[child - 1], place);
    }
    set_place(heap, node, place);
}

void heap_put(struct heap *heap, struct heap_node *node)
{
    if (node->place == 0)
        ARRAY_PUSH(heap, node);
    sift(heap, node, node->place > 0 ? node->place : heap->count);
}

void heap_remove(struct heap *heap, struct heap_node *node)
{
    if (node->place == 0)
        return;
    struct heap_node *last = heap->items[--heap->count];
    if (last != node)
        sift(heap, last, node->place);
    node->place = 0;
}
