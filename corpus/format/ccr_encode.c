#include "corpus/format/ccr.h"

#include "corpus/crypto/oid.h"

static void put_manifests(struct buf *out, const struct ccr *ccr)
{
    for (size_t i = 0; i < ccr->manifests.count; i++) {
        const struct ccr_manifest *manifest = &ccr->manifests.items[i];
        const size_t fields = der_open(out, DER_SEQUENCE);
        der_put(out, DER_OCTETS, digest_span(&manifest->hash));
        der_put_uint(out, manifest->size);
        der_put(out, DER_OCTETS, key_id_span(&manifest->facts.issuer));
        der_put_big_uint(out, span_of(manifest->facts.number.bytes, MANIFEST_NUMBER_BYTES));
        der_put_generalized_time(out, manifest->facts.this_update_s);
        der_put(out, DER_SEQUENCE, manifest->access_descriptions);
        if (manifest->subordinates.len > 0)
            der_put(out, DER_SEQUENCE, manifest->subordinates);
        der_close(out, fields);
    }
}

/* Ends the set that is open, if any, and opens one for this AS. */
static void start_set(struct buf *out, struct der_nest *set, uint32_t as_number)
{
    der_nest_close(out, set);
    der_nest_open(out, set, DER_SEQUENCE);
    der_put_uint(out, as_number);
    der_nest_open(out, set, DER_SEQUENCE);
}

void ccr_put_roa_sets(struct buf *out, const struct ccr *ccr)
{
    struct der_nest set = {0};
    struct der_nest family = {0};
    for (size_t i = 0; i < ccr->prefixes.count; i++) {
        const struct ccr_prefix *prefix = &ccr->prefixes.items[i];
        const bool is_new_as = i == 0 || prefix[-1].origin_as != prefix->origin_as;
        if (is_new_as || prefix[-1].is_ipv6 != prefix->is_ipv6) {
            der_nest_close(out, &family);
            if (is_new_as)
                start_set(out, &set, prefix->origin_as);
            der_nest_open(out, &family, DER_SEQUENCE);
            der_put(out, DER_OCTETS, prefix->is_ipv6 ? SPAN("\0\2") : SPAN("\0\1"));
            der_nest_open(out, &family, DER_SEQUENCE);
        }
        const size_t fields = der_open(out, DER_SEQUENCE);
        der_put_bits(out, prefix->address, prefix->length);
        if (prefix->max_length != prefix->length)
            der_put_uint(out, prefix->max_length);
        der_close(out, fields);
    }
    der_nest_close(out, &family);
    der_nest_close(out, &set);
}

static void put_providers(struct buf *out, const struct ccr *ccr)
{
    struct der_nest set = {0};
    for (size_t i = 0; i < ccr->providers.count; i++) {
        const struct ccr_provider *provider = &ccr->providers.items[i];
        if (i == 0 || provider[-1].customer_as != provider->customer_as)
            start_set(out, &set, provider->customer_as);
        der_put_uint(out, provider->provider_as);
    }
    der_nest_close(out, &set);
}

static void put_trust_anchors(struct buf *out, const struct ccr *ccr)
{
    for (size_t i = 0; i < ccr->trust_anchors.count; i++)
        der_put(out, DER_OCTETS, key_id_span(&ccr->trust_anchors.items[i]));
}

static void put_router_keys(struct buf *out, const struct ccr *ccr)
{
    struct der_nest set = {0};
    for (size_t i = 0; i < ccr->router_keys.count; i++) {
        const struct ccr_router_key *key = &ccr->router_keys.items[i];
        if (i == 0 || key[-1].as_number != key->as_number)
            start_set(out, &set, key->as_number);
        const size_t fields = der_open(out, DER_SEQUENCE);
        der_put(out, DER_OCTETS, key_id_span(&key->id));
        buf_add(out, key->public_key_info);
        der_close(out, fields);
    }
    der_nest_close(out, &set);
}

/* Without any manifest, the draft asks for the epoch. */
static int64_t most_recent_update_s(const struct ccr *ccr)
{
    int64_t latest_s = 0;
    for (size_t i = 0; i < ccr->manifests.count; i++)
        latest_s = MAX_OF(latest_s, ccr->manifests.items[i].facts.this_update_s);
    return latest_s;
}

static void put_state(struct buf *out, const struct ccr *ccr, enum ccr_aspect aspect)
{
    static void (*const put_elements[CCR_ASPECT_COUNT])(struct buf *, const struct ccr *) = {
        [CCR_MANIFESTS] = put_manifests,
        [CCR_ROA_PAYLOADS] = ccr_put_roa_sets,
        [CCR_ASPA_PAYLOADS] = put_providers,
        [CCR_TRUST_ANCHORS] = put_trust_anchors,
        [CCR_ROUTER_KEYS] = put_router_keys};
    struct der_nest state = {0};
    der_nest_open(out, &state, (enum der_tag)(DER_EXPLICIT_1 + aspect));
    der_nest_open(out, &state, DER_SEQUENCE);
    const size_t start = out->len;
    const size_t list = der_open(out, DER_SEQUENCE);
    put_elements[aspect](out, ccr);
    der_close(out, list);
    const struct digest hash = digest_of(span_of(out->data + start, out->len - start));
    if (aspect == CCR_MANIFESTS)
        der_put_generalized_time(out, most_recent_update_s(ccr));
    der_put(out, DER_OCTETS, digest_span(&hash));
    der_nest_close(out, &state);
}

void ccr_encode(struct buf *out, const struct ccr *ccr)
{
    struct der_nest whole = {0};
    der_nest_open(out, &whole, DER_SEQUENCE);
    der_put(out, DER_OID, SPAN(OID_CCR));
    der_nest_open(out, &whole, DER_EXPLICIT_0);
    der_nest_open(out, &whole, DER_SEQUENCE);
    const size_t algorithm = der_open(out, DER_SEQUENCE);
    der_put(out, DER_OID, SPAN(OID_SHA256));
    der_close(out, algorithm);
    der_put_generalized_time(out, ccr->produced_at_s);
    for (enum ccr_aspect aspect = 0; aspect < CCR_ASPECT_COUNT; aspect++) {
        if (ccr->states[aspect].is_present)
            put_state(out, ccr, aspect);
    }
    der_nest_close(out, &whole);
}
