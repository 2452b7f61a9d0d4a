#include "protocols/common/trace.h"

#include <stdio.h>

/* Into an empty array. */
#define COPY_ARRAY(to, from)                                                                       \
    ((from)->count == 0 ||                                                                         \
     (ARRAY_RESERVE(to, (from)->count) &&                                                          \
      memcpy((to)->items, (from)->items, ((to)->count = (from)->count) * sizeof *(to)->items)))

bool trace_copy(struct trace *copy, const struct trace *trace)
{
    *copy = (struct trace){.options = trace->options,
                           .lists_objects = trace->lists_objects,
                           .origin_count = trace->origin_count,
                           .largest = trace->largest};
    bool ok = COPY_ARRAY(&copy->exchanges, &trace->exchanges) &&
              COPY_ARRAY(&copy->cache_notes, &trace->cache_notes);
    for (size_t i = 0; ok && i < trace->rsync_connections.count; i++) {
        const struct rsync_turns *turns = &trace->rsync_connections.items[i];
        ok = ARRAY_PUSH(
                 &copy->rsync_connections,
                 ((struct rsync_turns){.retries = turns->retries, .ending = turns->ending})) &&
             COPY_ARRAY(&copy->rsync_connections.items[i].folders, &turns->folders) &&
             COPY_ARRAY(&copy->rsync_connections.items[i].arrivals, &turns->arrivals);
    }
    return ok;
}

void trace_note(struct trace *trace, uint32_t id, const char *url, struct cache_note note,
                uint64_t plain_bytes)
{
    if (trace->options.most_compressed_bytes > 0)
        note.body_bytes = plain_bytes;
    trace->cache_notes.items[id - 1] = note;
    if (note.body_bytes <= trace->largest.bytes)
        return;
    trace->largest.bytes = note.body_bytes;
    (void)snprintf(trace->largest.url, sizeof trace->largest.url, "%s", url);
}
