#include "sim/actors/reason.h"

static uint64_t bytes_of_scope(const struct sync *sync, size_t scope)
{
    if (sync->scope_count == 1)
        return traffic_wire_bytes(&sync->result.ledger.down);
    uint64_t bytes = 0;
    for (size_t i = 0; i < sync->trace.exchanges.count; i++) {
        if (sync->trace.exchanges.items[i].scope == scope)
            bytes += sync->trace.exchanges.items[i].down_bytes;
    }
    return bytes;
}

void explain_scope(enum cause cause, const struct published *published,
                   const struct client_kind *client, const struct sync *sync, size_t scope,
                   struct error *reason)
{
    const struct published_setup *setup = &published->setup;
    const struct protocol_settings *settings = client_settings(client, setup->protocol);
    const size_t host = published_host(published, sync->scopes[scope].from.index);
    struct cause_facts facts = {.rules = &client->profile.rules,
                                .result = &sync->result,
                                .client = client->name,
                                .protocol = setup->protocol->name,
                                .host = setup->corpus->hosts.items[host].name,
                                .down_bytes = bytes_of_scope(sync, scope),
                                .snapshot_within_s = client->profile.snapshot_within_s,
                                .timeout_s = settings->timeout_s,
                                .fetch_deadline_s = client->profile.fetch_deadline_s,
                                .min_rate_bps = settings->min_rate_bps,
                                .max_manifest_entries = client->profile.max_manifest_entries,
                                .max_object_bytes = client->profile.max_object_bytes};
    if (sync->result.detours.refused_object)
        facts.max_object_bytes = facts.rules->most_object_bytes;
    if (setup->retentions != NULL) {
        facts.kept_deltas_s = (int64_t)setup->retentions[host].age_s.most;
        facts.most_kept_deltas = setup->retentions[host].count.most;
    }
    cause_explain(cause, &facts, reason);
    if (cause_has(cause, TAKES_SNAPSHOT))
        error_prefix(reason, "%s takes the snapshot of %s", facts.client, facts.host);
}
