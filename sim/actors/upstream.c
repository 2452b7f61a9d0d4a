#include "sim/actors/upstream.h"

bool upstream_open(struct upstream *upstream, const struct provider *relay,
                   const struct client *client, bool starts_empty, struct error *err)
{
    const struct step *baseline = relay->corpus->baseline;
    struct provider *provider = &upstream->provider;
    *provider = (struct provider){.protocol = protocol_find("rrdp"),
                                  .corpus = relay->corpus,
                                  .is_estimated = true,
                                  .retention = relay->retention};
    return client_ideal(&upstream->client,
                        client->http.compression != COMPRESSION_NONE ? COMPRESSION_STANDARD
                                                                     : COMPRESSION_NONE,
                        err) &&
           provider_publish(provider, baseline, baseline->time_s, err) &&
           (starts_empty ? caches_empty(&upstream->caches, provider, err)
                         : caches_at_baseline(&upstream->caches, provider, NULL, err));
}

bool upstream_follow(struct upstream *upstream, const struct step *step, int64_t now_s, bool polls,
                     struct error *err)
{
    struct cycle cycle = {0};
    const struct cycle_setup setup = {.circumstances = {.client = &upstream->client},
                                      .provider = &upstream->provider,
                                      .now_s = now_s};
    const bool ok = !upstream->provider.is_open ||
                    (provider_publish(&upstream->provider, step, now_s, err) &&
                     (!polls || cycle_run(&setup, &upstream->caches, &cycle, err)));
    ledger_add(&upstream->ledger, &cycle.poll.ledger, 1);
    return ok;
}

void upstream_record(const struct upstream *upstream, struct record *record)
{
    const struct ledger *ledger = &upstream->ledger;
    if (!upstream->provider.is_open)
        return;
    record->of[FIELD_UPSTREAM_BYTES] = value_integer(ledger_wire_bytes(ledger));
    record->of[FIELD_UPSTREAM_REQUESTS] = value_integer(ledger->requests);
}

void upstream_free(struct upstream *upstream)
{
    caches_free(&upstream->caches);
    provider_free(&upstream->provider);
}
