#include "sim/actors/servers.h"

#include <math.h>

#include "base/clock.h"

enum { BILLING_PERIOD_S = 300 };

struct servers *servers_new(struct engine *engine, size_t host_count,
                            const struct server_conditions *limits)
{
    const size_t count = host_count + 1;
    struct servers *servers = xmalloc(sizeof *servers + count * sizeof *servers->items);
    struct server_account *accounts = xcalloc(count, sizeof *accounts);
    *servers = (struct servers){.engine = engine, .count = count, .accounts = accounts};
    servers->surplus = xcalloc(count, sizeof *servers->surplus);
    for (size_t i = 0; i < count; i++) {
        if (limits != NULL)
            server_init(&servers->items[i], engine, limits[i].rate_bps / 8, limits[i].rsync_slots);
        else
            server_init(&servers->items[i], engine, INFINITY, INFINITY);
    }
    return servers;
}

void servers_free(struct servers *servers)
{
    if (servers == NULL)
        return;
    for (size_t i = 0; i < servers->count; i++) {
        server_free(&servers->items[i]);
        for (enum transport transport = 0; transport < TRANSPORT_COUNT; transport++)
            load_meter_free(&servers->accounts[i].connections[transport].meter);
    }
    ARRAY_FREE(&servers->load);
    free(servers->accounts);
    free(servers->surplus);
    free(servers->period_bytes);
    free(servers);
}

void server_account_add(struct server_account *account, enum transport transport,
                        struct server_usage usage)
{
    account->in_all = server_usage_sum(account->in_all, usage);
    if (transport == TRANSPORT_HTTP)
        account->over_http = server_usage_sum(account->over_http, usage);
}

void server_account_add_origin(struct server_account *account, enum transport transport,
                               double bytes, int64_t from_ns, int64_t to_ns)
{
    if (transport == TRANSPORT_HTTP)
        account->missed_bytes += bytes;
    if (account->origin_periods.bytes != NULL)
        byte_periods_add(&account->origin_periods, bytes,
                         (struct spread){from_ns, MAX_OF(to_ns, from_ns + 1), 0});
}

void servers_meter_periods(struct servers *servers, int64_t duration_s)
{
    const int64_t count = MAX_OF((duration_s + BILLING_PERIOD_S / 2) / BILLING_PERIOD_S, 1);
    servers->period_bytes = xcalloc(2 * servers->count, (size_t)count * sizeof(double));
    struct byte_periods next = {servers->period_bytes, (size_t)count,
                                duration_s * NS_PER_S / count};
    for (size_t i = 0; i < servers->count; i++) {
        servers->items[i].meter.periods = next;
        next.bytes += count;
        servers->accounts[i].origin_periods = next;
        next.bytes += count;
    }
}

void servers_spread_load(struct servers *servers, int64_t spread_ns)
{
    if (servers->spread_ns > 0 && servers->spread_ns < spread_ns)
        return;
    servers->spread_ns = spread_ns;
    for (size_t i = 0; i < servers->count; i++) {
        servers->items[i].meter.spread_ns = spread_ns;
        for (enum transport transport = 0; transport < TRANSPORT_COUNT; transport++)
            servers->accounts[i].connections[transport].meter.spread_ns = spread_ns;
    }
}

struct load servers_peak(const struct servers *servers)
{
    struct load peak = {0};
    for (size_t i = 0; i < servers->count; i++)
        peak = load_max(peak, servers->items[i].meter.peak);
    return peak;
}
