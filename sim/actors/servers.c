#include "sim/actors/servers.h"

struct servers *servers_new(struct engine *engine, size_t count, double rate_bps,
                            double rsync_slots, struct error *err)
{
    struct servers *servers = malloc(sizeof *servers + count * sizeof *servers->items);
    if (servers == NULL) {
        error_set(err, "out of memory");
        return NULL;
    }
    *servers = (struct servers){.engine = engine, .count = count};
    for (size_t i = 0; i < count; i++)
        server_init(&servers->items[i], engine, rate_bps / 8, rsync_slots);
    return servers;
}

void servers_free(struct servers *servers)
{
    for (size_t i = 0; servers != NULL && i < servers->count; i++)
        server_free(&servers->items[i]);
    free(servers);
}

struct load servers_peak(const struct servers *servers)
{
    struct load peak = {0};
    for (size_t i = 0; i < servers->count; i++)
        peak = load_max(peak, servers->items[i].meter.peak);
    return peak;
}
