#include "protocols/common/trace.h"

#include <stdio.h>

/* Into an empty array. */
#define COPY_ARRAY(to, from)                                                                       \
    do {                                                                                           \
        (to)->count = (from)->count;                                                               \
        if ((from)->count > 0) {                                                                   \
            ARRAY_RESERVE(to, (from)->count);                                                      \
            memcpy((to)->items, (from)->items, (from)->count * sizeof *(to)->items);               \
        }                                                                                          \
    } while (0)

void trace_copy(struct trace *copy, const struct trace *trace)
{
    *copy = (struct trace){.options = trace->options,
                           .lists_objects = trace->lists_objects,
                           .largest = trace->largest};
    COPY_ARRAY(&copy->exchanges, &trace->exchanges);
    COPY_ARRAY(&copy->objects, &trace->objects);
    COPY_ARRAY(&copy->cache_notes, &trace->cache_notes);
    for (size_t i = 0; i < trace->rsync_connections.count; i++) {
        const struct rsync_turns *turns = &trace->rsync_connections.items[i];
        struct rsync_turns copied = {.retries = turns->retries, .ending = turns->ending};
        COPY_ARRAY(&copied.folders, &turns->folders);
        COPY_ARRAY(&copied.arrivals, &turns->arrivals);
        ARRAY_PUSH(&copy->rsync_connections, copied);
    }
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

bool transfer_options_equal(const struct transfer_options *a, const struct transfer_options *b)
{
    return a->compression == b->compression && a->version == b->version &&
           a->concurrency == b->concurrency && a->tls_suite == b->tls_suite &&
           a->key_exchange == b->key_exchange && a->hello_bytes == b->hello_bytes &&
           a->conditional == b->conditional && a->closes_connections == b->closes_connections &&
           a->stall_timeout_ms == b->stall_timeout_ms && a->passes_cdn == b->passes_cdn &&
           a->most_compressed_bytes == b->most_compressed_bytes &&
           a->least_compressed_bytes == b->least_compressed_bytes;
}
