#include "sim/actors/servers.h"

#include <math.h>

#include "base/utc.h"

bool servers_open(struct servers *servers, size_t count, int64_t duration_s, struct error *err)
{
    /* The last polls start at the very end, and run on. */
    servers->minute_count = (size_t)((duration_s + HOUR_S) / MINUTE_S);
    servers->items = calloc(count + 1, sizeof *servers->items);
    for (; servers->items != NULL && servers->count < count; servers->count++) {
        if ((servers->items[servers->count].minutes =
                 calloc(servers->minute_count, sizeof(struct load))) == NULL)
            return fail_memory(err);
    }
    return servers->items != NULL || fail_memory(err);
}

void servers_free(struct servers *servers)
{
    for (size_t i = 0; i < servers->count; i++) {
        free(servers->items[i].minutes);
        ARRAY_FREE(&servers->items[i].slot_ends_s);
    }
    free(servers->items);
}

struct turn servers_queue(struct servers *servers, size_t server, double now_s, double bytes,
                          double patience_s)
{
    if (servers->rate_bps == 0)
        return (struct turn){0};
    double *free_s = &servers->items[server].free_s;
    const struct turn turn = {fmax(*free_s - now_s, 0), bytes * 8 / servers->rate_bps};
    const double taken_s =
        patience_s > 0 ? fmin(turn.sending_s, patience_s - turn.wait_s) : turn.sending_s;
    if (taken_s > 0)
        *free_s = now_s + turn.wait_s + taken_s;
    return turn;
}

bool servers_has_slot(const struct servers *servers, size_t server, double now_s)
{
    uint64_t busy = 0;
    for (size_t i = 0; i < servers->items[server].slot_ends_s.count; i++)
        busy += servers->items[server].slot_ends_s.items[i] > now_s;
    return servers->rsync_slots == 0 || busy < servers->rsync_slots;
}

bool servers_hold_slot(struct servers *servers, size_t server, double now_s, double end_s)
{
    struct server *self = &servers->items[server];
    for (size_t i = 0; i < self->slot_ends_s.count; i++) {
        if (self->slot_ends_s.items[i] <= now_s) {
            self->slot_ends_s.items[i] = end_s;
            return true;
        }
    }
    return servers->rsync_slots == 0 || ARRAY_PUSH(&self->slot_ends_s, end_s);
}

void servers_book(struct servers *servers, size_t server, double start_s, double span_s,
                  struct load load)
{
    span_s = fmax(span_s, 1e-3);
    servers->egress_bytes += load.bytes;
    for (size_t i = (size_t)(start_s / MINUTE_S);
         i < servers->minute_count && (double)i * MINUTE_S < start_s + span_s; i++) {
        const double share = (fmin(start_s + span_s, (double)(i + 1) * MINUTE_S) -
                              fmax(start_s, (double)i * MINUTE_S)) /
                             span_s;
        struct load *minute = &servers->items[server].minutes[i];
        minute->bytes += share * load.bytes;
        minute->requests += share * load.requests;
        minute->connection_s += share * load.connection_s;
    }
}

struct load servers_peak(const struct servers *servers)
{
    struct load peak = {0};
    for (size_t i = 0; i < servers->count; i++) {
        for (size_t j = 0; j < servers->minute_count; j++) {
            const struct load *minute = &servers->items[i].minutes[j];
            peak = (struct load){fmax(peak.bytes, minute->bytes / MINUTE_S),
                                 fmax(peak.requests, minute->requests / MINUTE_S),
                                 fmax(peak.connection_s, minute->connection_s / MINUTE_S)};
        }
    }
    return peak;
}
