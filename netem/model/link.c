#include "netem/model/link.h"

#include <string.h>

#include "base/array.h"

/* Round figures for each kind of path. They are examples, not measurements. */
static const struct {
    const char *name;
    struct link link;
} presets[] = {
    {"lan", {.rtt_ms = 1, .rate_bps = 1000000000}},
    {"metro", {.rtt_ms = 10, .rate_bps = 100000000}},
    {"continental", {.rtt_ms = 50, .rate_bps = 100000000}},
    {"intercontinental", {.rtt_ms = 150, .rate_bps = 100000000}},
    {"mobile", {.rtt_ms = 60, .rate_bps = 20000000, .loss = 0.005, .jitter_ms = 5}},
    {"satellite", {.rtt_ms = 600, .rate_bps = 20000000}},
};

const char *link_preset_name(size_t index)
{
    return index < COUNT_OF(presets) ? presets[index].name : NULL;
}

struct link link_preset(const char *name)
{
    for (size_t i = 0; name != NULL && i < COUNT_OF(presets); i++) {
        if (strcmp(presets[i].name, name) == 0)
            return presets[i].link;
    }
    return (struct link){.rate_bps = 100000000};
}

bool link_equal(const struct link *a, const struct link *b)
{
    return a->rtt_ms == b->rtt_ms && a->rate_bps == b->rate_bps && a->loss == b->loss &&
           a->jitter_ms == b->jitter_ms && a->queue_bytes == b->queue_bytes &&
           link_window_bytes(a) == link_window_bytes(b);
}

double link_payload_rate(const struct link *link)
{
    return (double)link->rate_bps / 8 * SEGMENT_BYTES / (SEGMENT_BYTES + PACKET_HEADER_BYTES);
}

uint64_t link_window_bytes(const struct link *link)
{
    return MIN_OF(link->tcp_window_bytes > 0 ? link->tcp_window_bytes : USUAL_TCP_WINDOW_BYTES,
                  link->send_buffer_bytes > 0 ? link->send_buffer_bytes : USUAL_SEND_BUFFER_BYTES);
}

uint64_t link_usual_queue_bytes(const struct link *link)
{
    enum { LEAST_BYTES = 16000 };
    return MAX_OF((uint64_t)((double)link->rate_bps * link->rtt_ms / 8000), LEAST_BYTES);
}
