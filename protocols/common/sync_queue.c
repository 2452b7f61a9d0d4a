#include "protocols/common/sync_queue.h"

#include "corpus/history/discovery.h"

void sync_queue_add(struct sync_queue *queue, const uint32_t *parents, uint32_t source)
{
    struct queued_sync sync = {.source = source, .parent = parents[source], .anchor = source};
    while (parents[sync.anchor] != NO_LOCATION)
        sync.anchor = parents[sync.anchor];
    ARRAY_PUSH(queue, sync);
}

bool sync_queue_start(struct sync_queue *queue, size_t place)
{
    struct queued_sync *sync = &queue->items[place];
    size_t busy = 0;
    size_t under_anchor = 0;
    if (sync->state != QUEUED_WAITING)
        return false;
    for (size_t i = 0; i < queue->count; i++) {
        const struct queued_sync *other = &queue->items[i];
        if (other->source == sync->parent && other->state != QUEUED_OVER)
            return false;
        busy += other->state == QUEUED_RUNNING;
        under_anchor += other->state == QUEUED_RUNNING && other->anchor == sync->anchor;
    }
    if (!sync_limits_allow(queue->limits, busy, under_anchor))
        return false;
    sync->state = QUEUED_RUNNING;
    return true;
}
