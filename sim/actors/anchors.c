#include "sim/actors/anchors.h"

#include "corpus/format/web.h"
#include "netem/model/http_cost.h"
#include "protocols/rsync/rsync.h"

void anchors_find(struct anchors *anchors, const struct published *published)
{
    const struct corpus *corpus = published->setup.corpus;
    if (anchors->count > 0)
        return;
    for (size_t i = 0; i < corpus->trust_anchors.count; i++) {
        for (size_t source = 0; source < published->known_count; source++) {
            const struct location *host = &corpus->hosts.items[published_host(published, source)];
            if (!location_holds(host, corpus->trust_anchors.items[i]->uri))
                continue;
            ARRAY_PUSH(anchors, ((struct anchor){.index = i, .source = source}));
            break;
        }
    }
}

/* Under RRDP, the notification follows on the same connection, if the client keeps that alive. */
static bool charge_http(size_t index, const struct published *published,
                        const struct client_kind *client, bool is_held, struct ledger *ledger,
                        struct error *err)
{
    const struct corpus *corpus = published->setup.corpus;
    const struct transfer_options *options = &client->by_family[FAMILY_RRDP].transfer;
    SCOPED(buf_free) struct buf url = {0};
    web_add_base_url(&url, corpus, web_anchor_host(corpus, index)->name);
    web_add_anchor_path(&url, corpus, index);
    struct lone_get get = {
        .url = buf_text(&url),
        .resource = resource_of_file(corpus->trust_anchors.items[index], "application/pkix-cert"),
        .is_held = is_held && client->profile.anchor_request == ANCHOR_CONDITIONAL &&
                   options->conditional != CONDITIONAL_NONE,
        .connects = options->closes_connections || published->setup.protocol->upstream != NULL};
    const struct site_request headers =
        http_request_headers(&(struct request){.url = get.url}, options);
    struct encoding encoding = {.coding = codings_accepted(headers.accept_encoding).preferred};
    struct body_cache *bodies = body_cache_new((struct body_cache_limits){0});
    const bool is_encoded = body_cache_encode(bodies, &get.resource, &encoding, &get.body, err);
    if (is_encoded)
        stream_close(get.body.stream);
    body_cache_free(bodies);
    return is_encoded && http_charge_get(&get, options, ledger, err);
}

/* Moves the setup's store on. */
static bool sync_module(struct rsync_setup *setup, struct ledger *ledger, struct error *err)
{
    struct rsync_turns turns = {0};
    struct store *after = NULL;
    const bool ok = rsync_sync(setup, ledger, &turns, &after, err);
    ARRAY_FREE(&turns.folders);
    ARRAY_FREE(&turns.arrivals);
    store_release(setup->store);
    setup->store = after;
    return ok;
}

/* As a module with only that file in it. */
static bool charge_rsync(size_t index, struct corpus *corpus, bool is_held, struct ledger *ledger,
                         struct error *err)
{
    const struct file *file = corpus->trust_anchors.items[index];
    const struct vault vault = vault_of_corpus(corpus);
    SCOPED(buf_free) struct buf prefix = {0};
    buf_add(&prefix, span_of(file->uri, (size_t)(strrchr(file->uri, '/') + 1 - file->uri)));
    const struct location module = {.prefix = buf_text(&prefix), .name = WEB_TRUST_ANCHOR_MODULE};
    struct rsync_setup setup = {.module = &module, .published = {&file, 1}, .vault = &vault};
    bool ok = !is_held || sync_module(&setup, &(struct ledger){0}, err);
    if (ok)
        ok = sync_module(&setup, ledger, err);
    store_release(setup.store);
    return ok;
}

const struct ledger *anchor_cost(struct anchor *anchor, const struct published *published,
                                 const struct client_kind *client, enum transport transport,
                                 bool is_held, struct error *err)
{
    struct ledger *cost = &anchor->costs[transport][is_held];
    if (cost->requests > 0)
        return cost;
    const bool ok = transport == TRANSPORT_HTTP
                        ? charge_http(anchor->index, published, client, is_held, cost, err)
                        : charge_rsync(anchor->index, published->setup.corpus, is_held, cost, err);
    return ok ? cost : NULL;
}
