#include "protocols/http/fault_injection.h"

#include "base/text.h"
#include "corpus/format/web.h"
#include "protocols/http/site.h"

void injector_watch(struct fault_injector *injector, const char *path)
{
    ARRAY_PUSH(&injector->entries, (struct entry_point){.path = xstrdup(path)});
}

static bool remember_entry(struct site *site, struct entry_point *entry, struct error *err)
{
    struct resource found;
    if (!site_find(site, entry->path, &found, err))
        return false;
    struct stream *body = found.body;
    bool ok = true;
    if (!digest_equal(&found.id, &entry->current.resource.id)) {
        buf_free(&entry->earlier.bytes);
        entry->earlier = entry->current;
        found.body = NULL;
        entry->current = (struct entry_version){.resource = found};
        entry->changed_s = site->now_s;
        ok = body == NULL || stream_drain(body, sink_into(&entry->current.bytes), err);
    }
    stream_close(body);
    return ok;
}

bool injector_remember(struct site *site, struct error *err)
{
    for (size_t i = 0; i < site->injector.entries.count; i++) {
        if (!remember_entry(site, &site->injector.entries.items[i], err))
            return false;
    }
    return true;
}

void injector_start_poll(struct fault_injector *injector, struct fault fault)
{
    injector->fault = fault;
    injector->strikes = 0;
    map_free(&injector->attempts);
}

void injector_free(struct fault_injector *injector)
{
    for (size_t i = 0; i < injector->entries.count; i++) {
        free(injector->entries.items[i].path);
        buf_free(&injector->entries.items[i].current.bytes);
        buf_free(&injector->entries.items[i].earlier.bytes);
    }
    ARRAY_FREE(&injector->entries);
    map_free(&injector->attempts);
    arena_free(&injector->arena);
}

static struct entry_point *entry_at(const struct fault_injector *injector, const char *path)
{
    for (size_t i = 0; i < injector->entries.count; i++) {
        if (strcmp(injector->entries.items[i].path, path) == 0)
            return &injector->entries.items[i];
    }
    return NULL;
}

/* How often a path was asked for before. Past a limit, new paths share one count. */
static uint64_t count_attempt(struct fault_injector *injector, const char *path)
{
    enum { MOST_COUNTED_PATHS = 1 << 20 };
    uint64_t *count = map_get(&injector->attempts, span_of_text(path));
    if (count == NULL && injector->attempts.count < MOST_COUNTED_PATHS) {
        const char *kept = arena_text(&injector->arena, span_of_text(path));
        count = arena_alloc(&injector->arena, 1, sizeof *count);
        map_put(&injector->attempts, span_of_text(kept), count);
    }
    return count != NULL ? (*count)++ : injector->fault.attempt++;
}

enum fault_kind injector_draw(struct site *site, const struct site_request *request)
{
    struct fault_injector *injector = &site->injector;
    struct fault fault = injector->fault;
    for (size_t i = 0; injector->outages != NULL && i < injector->outages->count; i++) {
        const struct site_outage *outage = &injector->outages->items[i];
        if (span_starts_with(span_of_text(request->path), span_of_text(outage->path_start)))
            return outage->kind;
    }
    if (fault.kind == FAULT_NONE ||
        (injector->spared_host != NULL && request->host != NULL &&
         strcmp(request->host, injector->spared_host) == 0) ||
        (injector->counts_attempts && text_ends_with(request->path, "/" WEB_TRUST_ANCHOR)))
        return FAULT_NONE;
    if (injector->counts_attempts)
        fault.attempt = count_attempt(injector, request->path);
    return fault_strikes(&fault, site->now_s, span_of_text(request->path)) ? fault.kind
                                                                           : FAULT_NONE;
}

/* Changes the hash that a notification gives its last delta, which is the oldest. */
static bool alter_delta_hash(struct buf *xml)
{
    const struct span element = SPAN("<delta ");
    const struct span attribute = SPAN(" hash=\"");
    uint8_t *last = NULL;
    uint8_t *const end = xml->data + xml->len;
    for (uint8_t *at = xml->data;
         (at = memmem(at, (size_t)(end - at), element.data, element.len)) != NULL; at++)
        last = at;
    if (last == NULL)
        return false;
    uint8_t *hash = memmem(last, (size_t)(end - last), attribute.data, attribute.len);
    if (hash == NULL)
        return false;
    hash[attribute.len] = hash[attribute.len] == '0' ? '1' : '0';
    return true;
}

/* The version of an entry point that a fault shows; its bytes are empty if there is none. */
static struct entry_version version_shown(const struct site *site, enum fault_kind kind,
                                          const struct entry_point *entry)
{
    struct entry_version shown = {0};
    if (kind == FAULT_SERIAL_BACK ||
        (fault_shows_the_past(kind) && entry->changed_s == site->now_s)) {
        shown.resource = entry->earlier.resource;
        buf_add(&shown.bytes, buf_span(&entry->earlier.bytes));
    } else if (kind == FAULT_CHANGED_DELTA) {
        shown.resource = entry->current.resource;
        buf_add(&shown.bytes, buf_span(&entry->current.bytes));
        if (shown.bytes.len == 0 || !alter_delta_hash(&shown.bytes))
            buf_clear(&shown.bytes);
        shown.resource.id = digest_of(buf_span(&shown.bytes));
        shown.resource.modified_s = site->now_s;
    }
    return shown;
}

static void date_apart(const struct real_dates *dates, struct entry_point *entry)
{
    if (dates->clock_s == NULL)
        return;
    const int64_t now_s = dates->clock_s();
    if (real_dates_of(dates, entry->earlier.resource.modified_s, 0, now_s).settled_s ==
        real_dates_of(dates, entry->current.resource.modified_s, 0, now_s).settled_s)
        entry->least_date_s = now_s + 1;
}

int64_t injector_least_date_s(const struct fault_injector *injector, const char *path)
{
    const struct entry_point *entry = entry_at(injector, path);
    return entry != NULL ? entry->least_date_s : 0;
}

void injector_swap(struct site *site, enum fault_kind kind, const char *path,
                   struct resource *resource)
{
    if (kind == FAULT_NONE || resource->body == NULL)
        return;
    const bool is_new_delta =
        text_ends_with(path, "/delta.xml") && resource->modified_s == site->now_s;
    if (kind == FAULT_NOT_FOUND || (kind == FAULT_EARLY_DELTA && is_new_delta)) {
        stream_close(resource->body);
        *resource = (struct resource){0};
        site->injector.strikes++;
        return;
    }
    struct entry_point *entry = entry_at(&site->injector, path);
    if (entry == NULL)
        return;
    struct entry_version shown = version_shown(site, kind, entry);
    if (shown.bytes.len == 0) {
        buf_free(&shown.bytes);
        return;
    }
    if (kind == FAULT_STALE || kind == FAULT_MID_PUBLISH)
        date_apart(&site->dates, entry);
    site->injector.strikes++;
    stream_close(resource->body);
    shown.resource.dictionary_match = resource->dictionary_match;
    *resource = shown.resource;
    resource->body = stream_owning(&shown.bytes);
}

/* A body that breaks off, or has one byte wrong, at some point. */
struct spoilt_stream {
    struct stream stream;
    struct stream *body;
    bool breaks;
    uint64_t sound_bytes; /* still to come */
    bool is_past;
    struct buf copy;
};

static bool spoilt_next(struct stream *stream, struct span *chunk, struct error *err)
{
    struct spoilt_stream *self = (struct spoilt_stream *)stream;
    if (self->breaks && self->is_past)
        return fail(err, "the body broke off");
    if (!self->body->next(self->body, chunk, err))
        return false;
    if (self->is_past || (chunk->len > 0 && chunk->len <= self->sound_bytes)) {
        self->sound_bytes -= MIN_OF(chunk->len, self->sound_bytes);
        return true;
    }
    self->is_past = true;
    if (self->breaks) {
        chunk->len = MIN_OF(chunk->len, self->sound_bytes);
        return chunk->len > 0 || fail(err, "the body broke off");
    }
    buf_add(&self->copy, *chunk);
    if (self->sound_bytes < self->copy.len)
        self->copy.data[self->sound_bytes] ^= 0x80;
    *chunk = buf_span(&self->copy);
    return true;
}

static void spoilt_close(struct stream *stream)
{
    struct spoilt_stream *self = (struct spoilt_stream *)stream;
    stream_close(self->body);
    buf_free(&self->copy);
    free(self);
}

void injector_spoil(struct site *site, enum fault_kind kind, uint64_t plain_bytes,
                    struct response *response)
{
    struct encoded_body *body = &response->body;
    const bool has_body = response->status == 200 && plain_bytes > 0;
    const bool spoils_body =
        has_body && (kind == FAULT_CUT || kind == FAULT_CORRUPT || kind == FAULT_DROP);
    if (!spoils_body && kind != FAULT_STALL && kind != FAULT_DROP && kind != FAULT_UNAVAILABLE)
        return;
    site->injector.strikes++;
    response->fault = kind;
    if (!spoils_body) {
        stream_close(body->stream);
        body->stream = NULL;
        if (kind == FAULT_UNAVAILABLE)
            site_refuse(site, 503, response);
        return;
    }
    struct spoilt_stream *spoilt = xmalloc(sizeof *spoilt);
    /* A large body's coded length is not known before its end. */
    *spoilt = (struct spoilt_stream){.stream = {spoilt_next, spoilt_close},
                                     .body = body->stream,
                                     .breaks = kind != FAULT_CORRUPT,
                                     .sound_bytes =
                                         body->has_length ? body->length / 2 : plain_bytes / 4};
    body->stream = &spoilt->stream;
}
