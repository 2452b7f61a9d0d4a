#include <unistd.h>

#include "corpus/catalogue/uri.h"
#include "netem/io/fetch.h"
#include "netem/testbed/testbed_stage.h"

static struct tls_identity *identity_for(struct stage *stage, struct sync_set syncs,
                                         const char *second_host, struct error *err)
{
    const char **hosts = arena_alloc(&stage->arena, syncs.count + 1, sizeof *hosts);
    size_t count = 0;
    if (second_host != NULL)
        hosts[count++] = second_host;
    for (size_t i = 0; i < syncs.count; i++) {
        struct uri uri;
        if (uri_split(span_of_text(syncs.items[i]->setup.url), &uri))
            hosts[count++] = arena_text(&stage->arena, uri.host);
    }
    return tls_identity_new(hosts, count, err);
}

bool testbed_run_http(const struct testbed *testbed, struct site *site, struct sync_set syncs,
                      struct ledger *ledger, struct measurement *measurement, struct error *err)
{
    struct stage stage;
    if (!stage_open(&stage, testbed, err))
        return false;
    site->ignores_dictionaries = testbed->options.compression != COMPRESSION_DICTIONARY;
    struct tls_identity *identity = identity_for(&stage, syncs, site->injector.spared_host, err);
    const struct http_server_setup server = {.loop = stage.loop,
                                             .listener = socket_listen(&stage.endpoint, err),
                                             .identity = identity,
                                             .site = site,
                                             .visits = stage_visits(&stage),
                                             .most_connections = SIZE_MAX};
    if (identity == NULL || server.listener < 0)
        return false;
    if (!server_group_add_http(&stage.servers, &server, err) || !stage_start(&stage, err))
        return false;

    const struct fetch_setup client = {.options = testbed->options,
                                       .trusted_pem = tls_root_pem(identity),
                                       .connect_to = &stage.endpoint,
                                       .queue = testbed->queue,
                                       .connects_apart = testbed->connects_apart};
    struct fetch_result result = {0};
    const bool has_run = fetch_http(&client, syncs, ledger, &result, err);
    measurement->time_ns = result.time_ns;
    const bool has_closed = stage_close(&stage, result.cpu_ns, ledger, measurement, err);
    ledger->up.http = stage.total.plain.received_bytes;
    ledger->down.http =
        stage.total.plain.sent_bytes - MIN_OF(ledger->down.payload, stage.total.plain.sent_bytes);
    close(server.listener);
    tls_identity_free(identity);
    return has_run && has_closed;
}
