#include "sim/actors/relay.h"

#include "base/clock.h"

struct relay {
    struct publishers *repositories;
    struct client_kind client;
    struct caches caches;
    struct ledger ledger;
};

struct relay *relay_new(const struct published *published, const struct client_kind *client,
                        bool starts_empty, struct error *err)
{
    const struct protocol *protocol = published->setup.protocol;
    const bool compresses =
        client_settings(client, protocol)->transfer.compression != COMPRESSION_NONE;
    struct published_setup setup = published->setup;
    setup.protocol = protocol_find(protocol->upstream);
    setup.is_estimated = true;
    struct relay *relay = xcalloc(1, sizeof *relay);
    if (client_ideal(&relay->client, compresses ? COMPRESSION_STANDARD : COMPRESSION_NONE, err))
        relay->repositories = publishers_new(&setup, err);
    if (relay->repositories == NULL) {
        relay_free(relay);
        return NULL;
    }
    if (!starts_empty)
        relay_catch_up(relay);
    return relay;
}

void relay_free(struct relay *relay)
{
    if (relay == NULL)
        return;
    caches_free(&relay->caches);
    publishers_free(relay->repositories);
    free(relay);
}

bool relay_follow(struct relay *relay, const struct step *step, int64_t now_s, struct error *err)
{
    return relay == NULL || publishers_show(relay->repositories, step, step, now_s, err);
}

bool relay_poll(struct relay *relay, const struct server_conditions *conditions, int64_t time_s,
                struct error *err)
{
    if (relay == NULL)
        return true;
    const struct poll_setup setup = {.client = &relay->client,
                                     .publishers = relay->repositories,
                                     .backend = sizes_backend(),
                                     .conditions = conditions,
                                     .event_kinds = EVENTS_OF_WHOLE_HOST,
                                     .ignores_floor = true};
    struct poll_result poll = {0};
    if (!poll_alone(&setup, time_s * NS_PER_S, NULL, &relay->caches, &poll, err))
        return false;
    ledger_add(&relay->ledger, &poll.ledger, 1);
    return true;
}

void relay_catch_up(struct relay *relay)
{
    caches_free(&relay->caches);
    relay->caches = caches_in_sync(relay->repositories, NULL);
}

void relay_restart(struct relay *relay, size_t host)
{
    published_restart(publishers_usual(relay->repositories), host);
}

const struct ledger *relay_ledger(const struct relay *relay)
{
    return relay != NULL ? &relay->ledger : NULL;
}
