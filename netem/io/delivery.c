#include "netem/io/delivery.h"

#include "base/clock.h"

#define NOT_PLACED UINT64_MAX

void deliveries_add(struct deliveries *deliveries, const struct served_request *request)
{
    ARRAY_PUSH(deliveries, ((struct delivery){*request, NOT_PLACED}));
}

void deliveries_place(struct deliveries *deliveries, uint64_t wire_end)
{
    for (size_t i = deliveries->count; i > 0 && deliveries->items[i - 1].wire_end == NOT_PLACED;
         i--)
        deliveries->items[i - 1].wire_end = wire_end;
}

void deliveries_settle(struct deliveries *deliveries, int fd, const struct visit *visit,
                       bool is_over, struct visit_sink sink)
{
    if (deliveries->count == 0)
        return;
    const int64_t waiting_bytes = socket_unacknowledged_bytes(fd);
    const uint64_t written_bytes = visit->wire.sent_bytes;
    /* A client that resets the connection may have read all that was sent, and acknowledged none.
     */
    const uint64_t arrived_bytes =
        waiting_bytes < 0 || is_over
            ? socket_count(fd).sent_bytes
            : written_bytes - MIN_OF((uint64_t)waiting_bytes, written_bytes);
    size_t told = 0;
    for (; told < deliveries->count; told++) {
        struct delivery *delivery = &deliveries->items[told];
        struct served_request *request = &delivery->request;
        if (delivery->wire_end > arrived_bytes && waiting_bytes >= 0 && !is_over)
            break;
        if (delivery->wire_end > arrived_bytes) {
            request->is_whole = false;
            request->body_bytes -= MIN_OF(request->body_bytes, delivery->wire_end - arrived_bytes);
        }
        request->end_ns = clock_ns(CLOCK_MONOTONIC);
        sink.take_request(sink.context, visit, request);
    }
    deliveries->count -= told;
    memmove(deliveries->items, deliveries->items + told,
            deliveries->count * sizeof *deliveries->items);
}
