#include "sim/tools/mirror/mirror.h"

#include "base/clock.h"

static void set_contents(struct record *record, const struct store *before,
                         const struct store *after)
{
    SCOPED_MEMORY struct file_changes changes = {0};
    uint64_t objects = 0;
    uint64_t bytes = 0;
    file_set_diff(store_files(before), store_files(after), &changes);
    for (size_t i = 0; i < changes.count; i++) {
        objects += changes.items[i].after != NULL;
        bytes += changes.items[i].after != NULL ? changes.items[i].after->size : 0;
    }
    record->of[FIELD_REPO_OBJECTS] = value_integer(store_files(after).count);
    record->of[FIELD_REPO_BYTES] = value_integer(file_set_bytes(store_files(after)));
    record->of[FIELD_NEEDED_OBJECTS] = value_integer(objects);
    record->of[FIELD_NEEDED_BYTES] = value_integer(bytes);
}

static void set_costs(struct record *record, const struct ledger *ledger,
                      const struct fetch_result *result)
{
    record_set_ledger(record, ledger);
    record_set_wire(record, result->wire.received_bytes, result->wire.sent_bytes);
    /* A client's socket does not show how much of it is HTTP, and how much TLS. */
    record_clear(record, TOPIC_LAYERS);
    if (result->http1_connections > 0) {
        record->of[FIELD_HTTP] = value_text("1.1");
        record->of[FIELD_CONCURRENCY] = value_integer(result->http1_connections);
    }
    record->of[FIELD_TIME_MS] = record_time(result->time_ns);
    record->of[FIELD_PAYLOAD_BASIS] = record->of[FIELD_WIRE_BASIS] = value_text("counted");
    record->of[FIELD_TIME_BASIS] = value_text("measured");
}

static void note_detour(void *context, const char *sentence)
{
    struct detours *detours = context;
    if (detours->count++ == 0)
        error_set(&detours->first, "%s", sentence);
    if (detours->count <= MOST_DETOURS_TOLD)
        buf_printf(&detours->sentences, "%s\n", sentence);
}

bool mirror_sync(struct cache_folder *cache, const struct protocol *protocol,
                 const struct fetch_setup *setup, struct record *record, struct detours *detours,
                 struct error *err)
{
    const struct vault vault = cache_folder_vault(cache);
    struct http_sync *sync =
        protocol->sync_new(&(struct sync_setup){.url = cache->url,
                                                .store = cache->sound,
                                                .vault = &vault,
                                                .rules.compression = setup->options.compression,
                                                .notices = {note_detour, detours},
                                                .now_s = clock_ns(CLOCK_REALTIME) / NS_PER_S});
    struct ledger ledger = {0};
    struct fetch_result result = {0};
    struct store *after = NULL;
    if (!fetch_http(setup, (struct sync_set){&sync, 1}, &ledger, &result, err))
        http_sync_fail(sync, err);
    const bool took_snapshot = sync->snapshot_cause != CAUSE_NONE;
    const bool ok = http_sync_finish(sync, &after, err) && cache_folder_commit(cache, after, err);
    if (ok)
        set_contents(record, cache->sound, after);
    store_release(after);
    set_costs(record, &ledger, &result);
    record_set_outcome(record, ok ? NULL : err->message);
    record->of[FIELD_FALLBACK] = value_text(took_snapshot ? "snapshot" : NULL);
    if (ok && detours->count > 0)
        record->of[FIELD_REASON] = value_text(detours->first.message);
    return ok;
}
