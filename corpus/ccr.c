#include "corpus/ccr.h"

#include "base/der.h"
#include "base/fs.h"
#include "base/gzip.h"
#include "corpus/oid.h"
#include "corpus/uri.h"

static bool is_ccr_type(struct span oid)
{
    return span_equal(oid, SPAN(OID_CCR)) || span_equal(oid, SPAN(OID_EARLY_CCR));
}

bool ccr_has_magic(struct span start)
{
    enum { LONG_FORM = 0x80 };
    const struct span header = span_take(&start, 2);
    if (header.len < 2 || header.data[0] != DER_SEQUENCE)
        return false;
    /* The sequence runs on past `start`, so it cannot be entered. */
    span_take(&start, header.data[1] > LONG_FORM ? (size_t)(header.data[1] - LONG_FORM) : 0);
    struct der_status status = {0};
    return is_ccr_type(der_take(&(struct der){start, &status}, DER_OID));
}

static uint64_t count_key_ids(struct der list)
{
    uint64_t count = 0;
    for (; der_has_more(&list); count++)
        der_require(&list, der_take(&list, DER_OCTETS).len == KEY_ID_BYTES);
    return count;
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

static bool read_manifests(struct der list, struct ccr *ccr, struct error *err)
{
    while (der_has_more(&list)) {
        struct der fields = der_enter(&list, DER_SEQUENCE);
        struct ccr_manifest manifest = {0};
        der_take_octets(&fields, manifest.hash.bytes, DIGEST_BYTES);
        manifest.size = der_take_uint(&fields);
        der_take_octets(&fields, manifest.facts.issuer.bytes, KEY_ID_BYTES);
        der_take_big_uint(&fields, manifest.facts.number.bytes, MANIFEST_NUMBER_BYTES);
        manifest.facts.this_update_s = der_take_time(&fields);
        manifest.location = first_rsync_uri(der_enter(&fields, DER_SEQUENCE));
        if (der_has_more(&fields))
            count_key_ids(der_enter(&fields, DER_SEQUENCE)); /* subordinates */
        der_require_end(&fields);
        if (!ARRAY_PUSH(&ccr->manifests, manifest))
            return fail_memory(err);
    }
    return true;
}

static void check_as_number(struct der *in)
{
    der_require(in, der_take_uint(in) <= UINT32_MAX);
}

/* RFC 9582's ROAIPAddress. */
static void check_prefix(struct der fields, size_t address_bits)
{
    const struct span bits = der_take(&fields, DER_BITS);
    const bool is_sound = bits.len > 0 && bits.data[0] < (bits.len > 1 ? 8 : 1);
    const size_t length = is_sound ? (bits.len - 1) * 8 - bits.data[0] : 0;
    const uint64_t max_length = der_has_more(&fields) ? der_take_uint(&fields) : length;
    der_require(&fields, is_sound && length <= max_length && max_length <= address_bits);
    der_require_end(&fields);
}

static uint64_t count_prefixes(struct der families)
{
    uint64_t count = 0;
    while (der_has_more(&families)) {
        struct der family = der_enter(&families, DER_SEQUENCE);
        const struct span identifier = der_take(&family, DER_OCTETS);
        const bool is_ipv4 = span_equal(identifier, SPAN("\0\1"));
        der_require(&family, is_ipv4 || span_equal(identifier, SPAN("\0\2")));
        for (struct der list = der_enter(&family, DER_SEQUENCE); der_has_more(&list); count++)
            check_prefix(der_enter(&list, DER_SEQUENCE), is_ipv4 ? 32 : 128);
    }
    return count;
}

/* A customer counts once, however many providers it has. */
static uint64_t count_customer(struct der providers)
{
    while (der_has_more(&providers))
        check_as_number(&providers);
    return 1;
}

static uint64_t count_router_keys(struct der keys)
{
    uint64_t count = 0;
    for (; der_has_more(&keys); count++) {
        struct der key = der_enter(&keys, DER_SEQUENCE);
        der_require(&key, der_take(&key, DER_OCTETS).len == KEY_ID_BYTES);
        der_take(&key, DER_SEQUENCE);
    }
    return count;
}

/* Three of the lists are made of sets, each an AS number and a list of its own. */
static uint64_t count_in_sets(struct der sets, uint64_t (*count_members)(struct der))
{
    uint64_t count = 0;
    while (der_has_more(&sets)) {
        struct der set = der_enter(&sets, DER_SEQUENCE);
        check_as_number(&set);
        count += count_members(der_enter(&set, DER_SEQUENCE));
        der_require_end(&set);
    }
    return count;
}

static const struct {
    const char *name;
    uint64_t (*count_members)(struct der); /* of a set; NULL if the list has no sets */
} aspects[CCR_ASPECT_COUNT] = {
    [CCR_MANIFESTS] = {"manifests", NULL},
    [CCR_ROA_PAYLOADS] = {"ROA payloads", count_prefixes},
    [CCR_ASPA_PAYLOADS] = {"ASPA payloads", count_customer},
    [CCR_TRUST_ANCHORS] = {"trust anchors", NULL},
    [CCR_ROUTER_KEYS] = {"router keys", count_router_keys},
};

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

    const struct der list = der_enter(&(struct der){encoded, wrapper.status}, DER_SEQUENCE);
    state->is_present = true;
    if (aspect == CCR_MANIFESTS && !read_manifests(list, ccr, err))
        return false;
    if (aspects[aspect].count_members != NULL)
        state->count = count_in_sets(list, aspects[aspect].count_members);
    else
        state->count = aspect == CCR_MANIFESTS ? ccr->manifests.count : count_key_ids(list);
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
    return (ccr_has_magic(bytes) || fail(err, "not a CCR")) &&
           read_fields(enter_content((struct der){bytes, &status}), ccr, err) &&
           (!status.malformed || fail(err, "the CCR is malformed, or cut short"));
}

static bool store(void *context, struct span chunk, struct error *err)
{
    struct buf *storage = context;
    if (chunk.len > OBJECT_MAX_BYTES - storage->len)
        return fail(err, "larger than the limit of %d MiB for a CCR", OBJECT_MAX_BYTES >> 20);
    buf_add(storage, chunk);
    return buf_check(storage, err);
}

bool ccr_parse(struct span bytes, struct ccr *ccr, struct error *err)
{
    if (!gzip_has_magic(bytes))
        return parse_plain(bytes, ccr, err);
    struct gunzip *gunzip = gunzip_new((struct sink){store, &ccr->storage});
    const bool ok = (gunzip != NULL || fail_memory(err)) && gunzip_feed(gunzip, bytes, err) &&
                    gunzip_finish(gunzip, err);
    gunzip_free(gunzip);
    return ok && parse_plain(buf_span(&ccr->storage), ccr, err);
}

bool ccr_read(const char *path, struct ccr *ccr, struct error *err)
{
    return fs_read_plain(path, (struct sink){store, &ccr->storage}, err) &&
           (parse_plain(buf_span(&ccr->storage), ccr, err) || fail_in(err, "%s", path));
}

void ccr_free(struct ccr *ccr)
{
    ARRAY_FREE(&ccr->manifests);
    buf_free(&ccr->storage);
}
