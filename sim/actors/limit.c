#include "sim/actors/limit.h"

#include <math.h>
#include <stdio.h>

const char *limit_name(enum limit limit)
{
    static const char *const names[LIMIT_COUNT] = {NULL,         "rsync-slots",  "rrdp-outage",
                                                   "fault",      "min-rate",     "timeout",
                                                   "max-object", "max-rrdp-file"};
    return names[limit];
}

/* A limit reads best as its owner wrote it. */
static struct short_text format_cap(double bytes)
{
    struct short_text text = quantity_format(QUANTITY_SIZE, bytes);
    const bool is_gibibytes = fmod(bytes, 0x1p30) == 0;
    if (fmod(bytes, 0x1p20) == 0)
        (void)snprintf(text.text, sizeof text.text, "%.0f %s",
                       bytes / (is_gibibytes ? 0x1p30 : 0x1p20), is_gibibytes ? "GiB" : "MiB");
    return text;
}

void limit_explain(const struct wave *wave, size_t source, const struct client *client,
                   struct error *reason)
{
    const struct attempt *attempt = &wave->attempts[source];
    const struct provider *provider = wave->provider;
    const char *host = provider->corpus->hosts.items[provider_server(provider, source)].name;
    const double *of = client->profile.of;
    if (attempt->leg == NULL && attempt->limit == LIMIT_OUTAGE)
        error_set(reason, "RRDP is down");
    else if (attempt->leg == NULL)
        error_set(reason, "%s has no rsync slot free", host);
    else if (attempt->limit == LIMIT_FAULT && attempt->gave_up)
        *reason = attempt->leg->poll.outcome.reason;
    else if (attempt->limit == LIMIT_FAULT)
        error_set(reason, "unknown to the client, %s", attempt->leg->poll.outcome.reason.message);
    else if (attempt->limit == LIMIT_MIN_RATE)
        error_set(reason, "%s sends more slowly than the %s that %s insists on", host,
                  quantity_format(QUANTITY_RATE, of[CLIENT_MIN_RATE_BPS]).text, client->name);
    else if (attempt->limit == LIMIT_TIMEOUT)
        error_set(
            reason, "%s from %s (%s) takes too long; %s stops after %.0f s",
            provider->protocol->name, host,
            quantity_format(QUANTITY_SIZE, (double)flow_wire_bytes(&attempt->leg->poll.ledger.down))
                .text,
            client->name, wave_timeout_s(wave, client));
    else if (attempt->limit == LIMIT_MAX_OBJECT)
        error_set(
            reason, "%s is %s; %s stops at %s", attempt->leg->poll.contents.needed.largest->uri,
            quantity_format(QUANTITY_SIZE, attempt->leg->poll.contents.needed.largest->size).text,
            client->name, format_cap(of[CLIENT_MAX_OBJECT_BYTES]).text);
    else
        error_set(
            reason, "the snapshot of %s is %s; %s stops at %s", host,
            quantity_format(QUANTITY_SIZE, (double)attempt->leg->poll.detours.oversized_bytes).text,
            client->name, format_cap(of[CLIENT_MAX_RRDP_FILE_BYTES]).text);
}
