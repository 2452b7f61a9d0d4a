#include "corpus/format/ccr.h"

#include "base/fs.h"
#include "base/gzip.h"
#include "corpus/catalogue/uri.h"
#include "corpus/crypto/oid.h"

bool ccr_has_magic(struct span start)
{
    enum { LONG_FORM = 0x80 };
    const struct span header = span_take(&start, 2);
    if (header.len < 2 || header.data[0] != DER_SEQUENCE)
        return false;
    /* The sequence runs on past `start`, so it cannot be entered. */
    span_take(&start, header.data[1] > LONG_FORM ? (size_t)(header.data[1] - LONG_FORM) : 0);
    struct der_status status = {0};
    const struct span type = der_take(&(struct der){start, &status}, DER_OID);
    return span_equal(type, SPAN(OID_CCR)) || span_equal(type, SPAN(OID_EARLY_CCR)) ||
           span_equal(type, SPAN(OID_FIRST_CCR));
}

static struct key_id take_key_id(struct der *in)
{
    struct key_id id = {{0}};
    der_take_octets(in, id.bytes, KEY_ID_BYTES);
    return id;
}

static struct span first_rsync_uri(struct der descriptions)
{
    struct span found = {0};
    der_require(&descriptions, der_has_more(&descriptions));
    while (der_has_more(&descriptions)) {
        struct der description = der_enter(&descriptions, DER_SEQUENCE);
        der_take(&description, DER_OID);
        const struct span uri = der_take(&description, DER_URI);
        if (found.len == 0 && span_starts_with(uri, SPAN(RSYNC_SCHEME)))
            found = uri;
    }
    return found;
}

static void take_manifest(struct der *fields, struct ccr *ccr)
{
    struct ccr_manifest manifest = {0};
    der_take_octets(fields, manifest.hash.bytes, DIGEST_BYTES);
    manifest.size = der_take_uint(fields);
    manifest.facts.issuer = take_key_id(fields);
    der_take_big_uint(fields, manifest.facts.number.bytes, MANIFEST_NUMBER_BYTES);
    manifest.facts.this_update_s = der_take_time(fields);
    manifest.access_descriptions = der_take(fields, DER_SEQUENCE);
    manifest.location = first_rsync_uri((struct der){manifest.access_descriptions, fields->status});
    if (der_has_more(fields))
        manifest.subordinates = der_take(fields, DER_SEQUENCE);
    for (struct der list = {manifest.subordinates, fields->status}; der_has_more(&list);)
        take_key_id(&list);
    ARRAY_PUSH(&ccr->manifests, manifest);
}

static uint32_t take_as_number(struct der *in)
{
    const uint64_t number = der_take_uint(in);
    der_require(in, number <= UINT32_MAX);
    return (uint32_t)number;
}

/* RFC 9582's ROAIPAddress. */
static void read_prefix(struct der fields, struct ccr_prefix *prefix)
{
    const struct span bits = der_take(&fields, DER_BITS);
    const bool is_sound = bits.len > 0 && bits.data[0] < (bits.len > 1 ? 8 : 1);
    const size_t length = is_sound ? (bits.len - 1) * 8 - bits.data[0] : 0;
    const uint64_t max_length = der_has_more(&fields) ? der_take_uint(&fields) : length;
    const bool fits =
        is_sound && length <= max_length && max_length <= (prefix->is_ipv6 ? 128 : 32);
    der_require(&fields, fits);
    der_require_end(&fields);
    if (!fits)
        return;
    memcpy(prefix->address, bits.data + 1, bits.len - 1);
    prefix->length = (uint8_t)length;
    prefix->max_length = (uint8_t)max_length;
}

void ccr_take_roa_set(struct der *set, struct ccr *ccr)
{
    const uint32_t origin_as = take_as_number(set);
    for (struct der families = der_enter(set, DER_SEQUENCE); der_has_more(&families);) {
        struct der family = der_enter(&families, DER_SEQUENCE);
        const struct span identifier = der_take(&family, DER_OCTETS);
        const bool is_ipv6 = span_equal(identifier, SPAN("\0\2"));
        der_require(&family, is_ipv6 || span_equal(identifier, SPAN("\0\1")));
        for (struct der list = der_enter(&family, DER_SEQUENCE); der_has_more(&list);) {
            struct ccr_prefix prefix = {.origin_as = origin_as, .is_ipv6 = is_ipv6};
            read_prefix(der_enter(&list, DER_SEQUENCE), &prefix);
            ARRAY_PUSH(&ccr->prefixes, prefix);
        }
    }
}

void ccr_take_aspa_set(struct der *set, struct ccr *ccr)
{
    const uint32_t customer_as = take_as_number(set);
    for (struct der list = der_enter(set, DER_SEQUENCE); der_has_more(&list);) {
        const struct ccr_provider provider = {customer_as, take_as_number(&list)};
        ARRAY_PUSH(&ccr->providers, provider);
    }
}

static void take_router_key_set(struct der *set, struct ccr *ccr)
{
    const uint32_t as_number = take_as_number(set);
    for (struct der list = der_enter(set, DER_SEQUENCE); der_has_more(&list);) {
        struct der fields = der_enter(&list, DER_SEQUENCE);
        struct ccr_router_key key = {.as_number = as_number, .id = take_key_id(&fields)};
        der_require(&fields, der_next_is(&fields, DER_SEQUENCE));
        key.public_key_info = der_skip(&fields);
        ARRAY_PUSH(&ccr->router_keys, key);
    }
}

static const struct {
    const char *name;
    void (*take_fields)(struct der *, struct ccr *); /* of an element; NULL for a bare key id */
} aspects[CCR_ASPECT_COUNT] = {
    [CCR_MANIFESTS] = {"manifests", take_manifest},
    [CCR_ROA_PAYLOADS] = {"ROA payloads", ccr_take_roa_set},
    [CCR_ASPA_PAYLOADS] = {"ASPA payloads", ccr_take_aspa_set},
    [CCR_TRUST_ANCHORS] = {"trust anchors", NULL},
    [CCR_ROUTER_KEYS] = {"router keys", take_router_key_set},
};

const char *ccr_aspect_name(enum ccr_aspect aspect)
{
    return aspects[aspect].name;
}

static void take_element(struct der *list, enum ccr_aspect aspect, struct ccr *ccr)
{
    if (aspects[aspect].take_fields == NULL) {
        const struct key_id id = take_key_id(list);
        ARRAY_PUSH(&ccr->trust_anchors, id);
        return;
    }
    struct der fields = der_enter(list, DER_SEQUENCE);
    aspects[aspect].take_fields(&fields, ccr);
    der_require_end(&fields);
}

static bool read_state(struct der wrapper, enum ccr_aspect aspect, struct ccr *ccr,
                       struct error *err)
{
    struct ccr_state *state = &ccr->states[aspect];
    struct der fields = der_enter(&wrapper, DER_SEQUENCE);
    const struct span encoded = der_skip(&fields);
    if (aspect == CCR_MANIFESTS)
        ccr->most_recent_update_s = der_take_time(&fields);
    der_take_octets(&fields, state->hash.bytes, DIGEST_BYTES);
    der_require_end(&fields);
    der_require_end(&wrapper);
    const struct digest actual = digest_of(encoded);
    const bool is_damaged = !wrapper.status->malformed && !digest_equal(&actual, &state->hash);

    struct der list = der_enter(&(struct der){encoded, wrapper.status}, DER_SEQUENCE);
    state->is_present = true;
    for (; der_has_more(&list); state->count++)
        take_element(&list, aspect, ccr);
    if (aspect == CCR_ROA_PAYLOADS || aspect == CCR_ROUTER_KEYS)
        state->count = aspect == CCR_ROA_PAYLOADS ? ccr->prefixes.count : ccr->router_keys.count;
    return !is_damaged ||
           fail(err, "the CCR is damaged: its %s do not match their hash", aspects[aspect].name);
}

/* Files of 2025 wrap their content in an OCTET STRING. */
static struct der enter_content(struct der top)
{
    struct der info = der_enter(&top, DER_SEQUENCE);
    der_require_end(&top);
    der_take(&info, DER_OID);
    struct der content = der_enter(&info, DER_EXPLICIT_0);
    der_require_end(&info);
    if (der_next_is(&content, DER_OCTETS))
        content = der_enter(&content, DER_OCTETS);
    const struct der fields = der_enter(&content, DER_SEQUENCE);
    der_require_end(&content);
    return fields;
}

/* Early files give the bare identifier. */
static struct span take_hash_algorithm(struct der *fields)
{
    if (der_next_is(fields, DER_OID))
        return der_take(fields, DER_OID);
    struct der algorithm = der_enter(fields, DER_SEQUENCE);
    return der_take(&algorithm, DER_OID);
}

static bool read_fields(struct der fields, struct ccr *ccr, struct error *err)
{
    if (der_next_is(&fields, DER_EXPLICIT_0)) {
        struct der version = der_enter(&fields, DER_EXPLICIT_0);
        if (der_take_uint(&version) != 0)
            return fail(err, "the CCR is of a later version than 0");
    }
    if (!span_equal(take_hash_algorithm(&fields), SPAN(OID_SHA256)) && !fields.status->malformed)
        return fail(err, "the CCR's hashes are not SHA-256");
    ccr->produced_at_s = der_take_time(&fields);
    bool has_state = false;
    for (enum ccr_aspect aspect = 0; aspect < CCR_ASPECT_COUNT; aspect++) {
        const enum der_tag tag = (enum der_tag)(DER_EXPLICIT_1 + aspect);
        if (der_next_is(&fields, tag) && !read_state(der_enter(&fields, tag), aspect, ccr, err))
            return false;
        has_state |= ccr->states[aspect].is_present;
    }
    der_require(&fields, has_state);
    /* Later drafts may add aspects. One of these five, out of its place, would go unchecked. */
    while (der_has_more(&fields)) {
        der_require(&fields, fields.rest.data[0] >= DER_EXPLICIT_1 + CCR_ASPECT_COUNT);
        der_skip(&fields);
    }
    return true;
}

static bool parse_plain(struct span bytes, struct ccr *ccr, struct error *err)
{
    struct der_status status = {0};
    ccr->der = bytes;
    if (!ccr_has_magic(bytes))
        return fail(err, "not a CCR");
    if (!read_fields(enter_content((struct der){bytes, &status}), ccr, err))
        return false;
    return !status.malformed || fail(err, "the CCR is malformed, or cut short");
}

static bool store(void *context, struct span chunk, struct error *err)
{
    struct buf *storage = context;
    if (chunk.len > OBJECT_MAX_BYTES - storage->len)
        return fail(err, "larger than the limit of %d MiB for a CCR", OBJECT_MAX_BYTES >> 20);
    buf_add(storage, chunk);
    return true;
}

bool ccr_parse(struct span bytes, struct ccr *ccr, struct error *err)
{
    if (!gzip_has_magic(bytes))
        return parse_plain(bytes, ccr, err);
    struct gunzip *gunzip = gunzip_new((struct sink){store, &ccr->storage});
    const bool ok = gunzip_feed(gunzip, bytes, err) && gunzip_finish(gunzip, err);
    gunzip_free(gunzip);
    return ok && parse_plain(buf_span(&ccr->storage), ccr, err);
}

bool ccr_read(const char *path, struct ccr *ccr, struct error *err)
{
    if (!fs_read_plain(path, (struct sink){store, &ccr->storage}, err))
        return false;
    return parse_plain(buf_span(&ccr->storage), ccr, err) || fail_in(err, "%s", path);
}

void ccr_free(struct ccr *ccr)
{
    ARRAY_FREE(&ccr->manifests);
    ARRAY_FREE(&ccr->prefixes);
    ARRAY_FREE(&ccr->providers);
    ARRAY_FREE(&ccr->trust_anchors);
    ARRAY_FREE(&ccr->router_keys);
    arena_free(&ccr->arena);
    buf_free(&ccr->storage);
}
