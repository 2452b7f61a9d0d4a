#include "protocols/erik/message.h"

#include "base/text.h"
#include "corpus/catalogue/uri.h"
#include "corpus/crypto/oid.h"
#include "protocols/erik/parameters.h"

static const struct {
    const char *name;
    struct span oid;
    size_t max_entries;
} kinds[ERIK_KIND_COUNT] = {
    [ERIK_INDEX] = {"index", SPAN_INIT(OID_SMIME_CONTENT "\x37"), ERIK_MOST_PARTITIONS},
    [ERIK_PARTITION] = {"partition", SPAN_INIT(OID_SMIME_CONTENT "\x38"), SIZE_MAX},
    [ERIK_SEGMENT_INDEX] = {"segment index", SPAN_INIT(OID_SMIME_CONTENT "\x3b"),
                            ERIK_MOST_SEGMENTS},
};

enum erik_kind erik_sniff(struct span bytes)
{
    struct der_status status = {0};
    struct der info = der_enter(&(struct der){bytes, &status}, DER_SEQUENCE);
    const struct span oid = der_take(&info, DER_OID);
    enum erik_kind kind = 0;
    while (kind < ERIK_KIND_COUNT && !span_equal(oid, kinds[kind].oid))
        kind++;
    return kind;
}

void erik_encode_entry(struct buf *out, enum erik_kind kind, const struct erik_entry *entry)
{
    const size_t mark = der_open(out, DER_SEQUENCE);
    if (kind == ERIK_SEGMENT_INDEX)
        der_put_generalized_time(out, entry->time_s);
    der_put(out, DER_OCTETS, digest_span(&entry->hash));
    if (kind != ERIK_SEGMENT_INDEX)
        der_put_uint(out, entry->size);
    if (kind == ERIK_PARTITION) {
        der_put(out, DER_OCTETS, span_of(entry->issuer.bytes, KEY_ID_BYTES));
        der_put_big_uint(out, span_of(entry->number.bytes, MANIFEST_NUMBER_BYTES));
        der_put_generalized_time(out, entry->time_s);
        der_put(out, DER_SEQUENCE, entry->locations);
    }
    der_close(out, mark);
}

void erik_encode(struct buf *out, const struct erik_message *message)
{
    struct der_nest whole = {0};
    der_nest_open(out, &whole, DER_SEQUENCE);
    der_put(out, DER_OID, kinds[message->kind].oid);
    der_nest_open(out, &whole, DER_EXPLICIT_0);
    der_nest_open(out, &whole, DER_SEQUENCE);
    if (message->kind != ERIK_PARTITION)
        der_put(out, DER_IA5, message->fqdn);
    der_put_generalized_time(out, message->time_s);
    const size_t algorithm = der_open(out, DER_SEQUENCE);
    der_put(out, DER_OID, SPAN(OID_SHA256));
    der_close(out, algorithm);
    der_nest_open(out, &whole, DER_SEQUENCE);
    for (size_t i = 0; i < message->entries.count; i++)
        erik_encode_entry(out, message->kind, &message->entries.items[i]);
    der_nest_close(out, &whole);
}

static uint64_t element_bytes(uint64_t content_bytes)
{
    uint64_t bytes = 2 + content_bytes;
    for (uint64_t rest = content_bytes > 0x7f ? content_bytes : 0; rest > 0; rest >>= 8)
        bytes++;
    return bytes;
}

uint64_t erik_message_bytes(const struct erik_message *message, uint64_t entry_bytes)
{
    const uint64_t fields =
        (message->kind != ERIK_PARTITION ? element_bytes(message->fqdn.len) : 0) +
        element_bytes(strlen("YYYYMMDDhhmmssZ")) +
        element_bytes(element_bytes(SPAN(OID_SHA256).len)) + element_bytes(entry_bytes);
    return element_bytes(element_bytes(kinds[message->kind].oid.len) +
                         element_bytes(element_bytes(fields)));
}

static int64_t take_generalized_time(struct der *in)
{
    der_require(in, der_next_is(in, DER_GENERALIZED_TIME));
    return der_take_time(in);
}

static struct erik_entry take_entry(struct der *list, enum erik_kind kind)
{
    struct erik_entry entry = {0};
    struct der fields = der_enter(list, DER_SEQUENCE);
    if (kind == ERIK_SEGMENT_INDEX)
        entry.time_s = take_generalized_time(&fields);
    der_take_octets(&fields, entry.hash.bytes, DIGEST_BYTES);
    if (kind != ERIK_SEGMENT_INDEX)
        entry.size = der_take_uint(&fields);
    if (kind == ERIK_PARTITION) {
        der_take_octets(&fields, entry.issuer.bytes, KEY_ID_BYTES);
        der_take_big_uint(&fields, entry.number.bytes, MANIFEST_NUMBER_BYTES);
        entry.time_s = take_generalized_time(&fields);
        entry.locations = der_take(&fields, DER_SEQUENCE);
    }
    der_require_end(&fields);
    return entry;
}

bool erik_decode(struct span bytes, enum erik_kind kind, struct erik_message *message,
                 struct error *err)
{
    if (erik_sniff(bytes) != kind)
        return fail(err, "not an Erik %s", kinds[kind].name);
    struct der_status status = {0};
    struct der top = {bytes, &status};
    struct der info = der_enter(&top, DER_SEQUENCE);
    der_skip(&info);
    struct der content = der_enter(&info, DER_EXPLICIT_0);
    struct der fields = der_enter(&content, DER_SEQUENCE);
    if (der_next_is(&fields, DER_EXPLICIT_0))
        return fail(err, "the Erik %s is not of version 0", kinds[kind].name);

    message->kind = kind;
    if (kind != ERIK_PARTITION)
        message->fqdn = der_take(&fields, DER_IA5);
    message->time_s = take_generalized_time(&fields);
    struct der algorithm = der_enter(&fields, DER_SEQUENCE);
    const struct span hash_oid = der_take(&algorithm, DER_OID);
    if (!status.malformed && !span_equal(hash_oid, SPAN(OID_SHA256)))
        return fail(err, "the Erik %s does not use SHA-256", kinds[kind].name);
    struct der list = der_enter(&fields, DER_SEQUENCE);
    while (der_has_more(&list) && message->entries.count < kinds[kind].max_entries)
        ARRAY_PUSH(&message->entries, take_entry(&list, kind));
    const struct der *ended[] = {&list, &fields, &content, &info, &top};
    for (size_t i = 0; i < COUNT_OF(ended); i++)
        der_require_end(ended[i]);
    if (status.malformed || status.saw_ber || message->entries.count == 0 ||
        !text_is_printable(message->fqdn))
        return fail(err, "the Erik %s is malformed", kinds[kind].name);
    return true;
}

bool erik_entry_location(const struct erik_entry *entry, struct span fqdn, struct buf *location,
                         struct error *err)
{
    struct der_status status = {0};
    struct der descriptions = {entry->locations, &status};
    buf_clear(location);
    while (der_has_more(&descriptions)) {
        struct der description = der_enter(&descriptions, DER_SEQUENCE);
        if (!span_equal(der_take(&description, DER_OID), SPAN(OID_ACCESS_SIGNED_OBJECT)))
            continue;
        const struct span uri = der_take(&description, DER_URI);
        if (!uri_has_host(uri, fqdn))
            return fail(err, "a manifest's location is not on %.*s", SPAN_ARGS(fqdn));
        if (location->len == 0 &&
            text_equal_fold(span_of(uri.data, MIN_OF(uri.len, strlen(RSYNC_SCHEME))),
                            SPAN(RSYNC_SCHEME)))
            uri_add_normal(location, uri);
    }
    if (status.malformed || location->len == 0)
        return fail(err, "a manifest has no rsync location");
    return uri_check_file(buf_span(location), err);
}
