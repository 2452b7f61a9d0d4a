#include "sim/actors/limit.h"

#include <inttypes.h>
#include <math.h>
#include <stdio.h>

const char *limit_name(enum limit limit)
{
    static const char *const names[LIMIT_COUNT] = {[LIMIT_RANDOM_SNAPSHOT] = "snapshot-within",
                                                   [LIMIT_SESSION_FORGOTTEN] = "forgets-session",
                                                   [LIMIT_BAD_DELTA] = "fault",
                                                   [LIMIT_NEW_SESSION] = "rrdp-reset",
                                                   [LIMIT_DELTA_SIZE] = "delta-size",
                                                   [LIMIT_DELTA_RETENTION] = "delta-retention",
                                                   [LIMIT_PUBLISHERS_MAX_DELTAS] = "max-deltas",
                                                   [LIMIT_MAX_DELTAS] = "max-deltas",
                                                   [LIMIT_MAX_LISTED_DELTAS] = "max-listed-deltas",
                                                   [LIMIT_LARGE_DELTA] = "max-rrdp-file",
                                                   [LIMIT_LARGE_OBJECT_IN_DELTA] = "max-object",
                                                   [LIMIT_RSYNC_SLOTS] = "rsync-slots",
                                                   [LIMIT_OUTAGE] = "rrdp-outage",
                                                   [LIMIT_FAULT] = "fault",
                                                   [LIMIT_MANIFEST_NUMBER] = "manifest-number",
                                                   [LIMIT_MIN_RATE] = "min-rate",
                                                   [LIMIT_TIMEOUT] = "timeout",
                                                   [LIMIT_MAX_MANIFEST_ENTRIES] =
                                                       "max-manifest-entries",
                                                   [LIMIT_MAX_OBJECT] = "max-object",
                                                   [LIMIT_MAX_RRDP_FILE] = "max-rrdp-file"};
    return names[limit];
}

enum limit limit_of_snapshot(enum snapshot_cause cause)
{
    static const enum limit limits[] = {[SNAPSHOT_NOT_TAKEN] = LIMIT_NONE,
                                        [SNAPSHOT_BAD_DELTA] = LIMIT_BAD_DELTA,
                                        [SNAPSHOT_NEW_SESSION] = LIMIT_NEW_SESSION,
                                        [SNAPSHOT_DELTAS_OUTWEIGH] = LIMIT_DELTA_SIZE,
                                        [SNAPSHOT_DELTAS_TOO_MANY] = LIMIT_PUBLISHERS_MAX_DELTAS,
                                        [SNAPSHOT_DELTAS_TOO_OLD] = LIMIT_DELTA_RETENTION,
                                        [SNAPSHOT_MAX_DELTAS] = LIMIT_MAX_DELTAS,
                                        [SNAPSHOT_MAX_LISTED_DELTAS] = LIMIT_MAX_LISTED_DELTAS,
                                        [SNAPSHOT_DELTA_TOO_LARGE] = LIMIT_LARGE_DELTA,
                                        [SNAPSHOT_OBJECT_TOO_LARGE] = LIMIT_LARGE_OBJECT_IN_DELTA,
                                        [SNAPSHOT_SESSION_FORGOTTEN] = LIMIT_SESSION_FORGOTTEN,
                                        [SNAPSHOT_AT_RANDOM] = LIMIT_RANDOM_SNAPSHOT};
    return limits[cause];
}

bool limit_is_emulated(enum limit limit)
{
    return limit < LIMIT_RSYNC_SLOTS || limit == LIMIT_FAULT || limit == LIMIT_MANIFEST_NUMBER;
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

static struct short_text format_size(uint64_t bytes)
{
    return quantity_format(QUANTITY_SIZE, (double)bytes);
}

static void explain_snapshot(enum limit limit, const struct retention *retention,
                             const struct client_kind *client, struct error *why)
{
    const struct client_rules *rules = &client->profile.rules;
    if (limit == LIMIT_RANDOM_SNAPSHOT)
        error_set(
            why, "it does so at random, at least once in %s",
            quantity_format_exact(QUANTITY_PERIOD, (double)client->profile.snapshot_within_s).text);
    else if (limit == LIMIT_SESSION_FORGOTTEN)
        error_set(why, "it forgot its session when RRDP failed");
    else if (limit == LIMIT_LARGE_OBJECT_IN_DELTA)
        error_set(why, "a delta holds an object past its limit of %s",
                  format_cap((double)rules->most_object_bytes).text);
    else if (limit == LIMIT_BAD_DELTA)
        error_set(why, "a delta failed or had changed, or the serial went back");
    else if (limit == LIMIT_NEW_SESSION)
        error_set(why, "a new session has begun");
    else if (limit == LIMIT_DELTA_SIZE)
        error_set(why, "the deltas that it needs would be larger, and so are not listed");
    else if (limit == LIMIT_DELTA_RETENTION)
        error_set(why, "the publisher keeps deltas for only %s",
                  quantity_format(QUANTITY_PERIOD, (double)retention->most_age_s).text);
    else if (limit == LIMIT_PUBLISHERS_MAX_DELTAS)
        error_set(why, "the publisher's limit on deltas is %" PRIu64, retention->most_count);
    else if (limit == LIMIT_MAX_DELTAS)
        error_set(why, "it needs more deltas than its limit of %" PRIu64, rules->most_deltas);
    else if (limit == LIMIT_MAX_LISTED_DELTAS)
        error_set(why, "more deltas are listed than its limit of %" PRIu64,
                  rules->most_listed_deltas);
    else
        error_set(why, "a delta is past its limit of %s",
                  format_cap((double)rules->most_file_bytes).text);
}

static uint64_t bytes_of_scope(const struct sync *sync, size_t scope)
{
    uint64_t bytes = sync->scope_count == 1 ? traffic_wire_bytes(&sync->result.ledger.down) : 0;
    for (size_t i = 0; sync->scope_count > 1 && i < sync->trace.exchanges.count; i++)
        bytes += sync->trace.exchanges.items[i].scope == scope
                     ? sync->trace.exchanges.items[i].down_bytes
                     : 0;
    return bytes;
}

void limit_explain(enum limit limit, const struct published *published,
                   const struct client_kind *client, const struct sync *sync, size_t scope,
                   struct error *reason)
{
    const struct published_setup *setup = &published->setup;
    const struct protocol_settings *settings = client_settings(client, setup->protocol);
    const struct sync_result *result = &sync->result;
    const size_t source = sync->scopes[scope].from.index;
    const char *host = setup->corpus->hosts.items[published_host(published, source)].name;
    if (limit < LIMIT_RSYNC_SLOTS) {
        explain_snapshot(limit, &setup->retentions[source], client, reason);
        error_prefix(reason, "%s takes the snapshot of %s", client->name, host);
    } else if (limit == LIMIT_OUTAGE) {
        error_set(reason, "RRDP is down");
    } else if (limit == LIMIT_RSYNC_SLOTS) {
        error_set(reason, "%s has no rsync slot free", host);
    } else if (limit == LIMIT_FAULT) {
        error_set(reason, "%s%s", result->outcome.gave_up ? "" : "unknown to the client, ",
                  result->outcome.reason.message);
    } else if (limit == LIMIT_MANIFEST_NUMBER) {
        error_set(reason, "the number of %s did not rise, so the client keeps the one that it has",
                  result->detours.ignored_manifest->uri);
    } else if (limit == LIMIT_MIN_RATE) {
        error_set(reason, "%s from %s comes more slowly than the %s that %s insists on",
                  setup->protocol->name, host,
                  quantity_format(QUANTITY_RATE, settings->min_rate_bps).text, client->name);
    } else if (limit == LIMIT_TIMEOUT) {
        error_set(reason, "%s from %s (%s) takes too long; %s stops after %" PRId64 " s",
                  setup->protocol->name, host, format_size(bytes_of_scope(sync, scope)).text,
                  client->name, settings->timeout_s);
    } else if (limit == LIMIT_MAX_MANIFEST_ENTRIES) {
        error_set(reason, "a manifest has %s entries; %s stops at %s",
                  format_count(result->contents.needed.most_entries).text, client->name,
                  format_count(client->profile.max_manifest_entries).text);
    } else if (limit == LIMIT_MAX_OBJECT) {
        const struct file *largest = result->detours.refused_object
                                         ? result->contents.published.largest
                                         : result->contents.needed.largest;
        error_set(reason, "%s is %s; %s stops at %s", largest->uri, format_size(largest->size).text,
                  client->name, format_cap((double)client->profile.max_object_bytes).text);
    } else {
        error_set(reason, "the snapshot of %s is %s; %s stops at %s", host,
                  format_size(result->detours.oversized_bytes).text, client->name,
                  format_cap((double)client->profile.rules.most_file_bytes).text);
    }
}
