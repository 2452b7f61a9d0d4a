#include "corpus/format/encode.h"

#include "corpus/crypto/oid.h"

static void put_digest_algorithm(struct buf *out, enum content_digest digest)
{
    static const struct span oids[] = {[CONTENT_SHA256] = SPAN_INIT(OID_SHA256),
                                       [CONTENT_SHA512] = SPAN_INIT(OID_SHA512),
                                       [CONTENT_SHAKE128] = SPAN_INIT(OID_SHAKE128),
                                       [CONTENT_SHAKE256] = SPAN_INIT(OID_SHAKE256)};
    const size_t algorithm = der_open(out, DER_SEQUENCE);
    der_put(out, DER_OID, oids[digest]);
    der_close(out, algorithm);
}

/* RFC 8702 fixes the lengths of SHAKE's output. */
static void put_content_digest(struct buf *out, enum content_digest digest, struct span content)
{
    uint8_t hash[SHA512_BYTES];
    const size_t len =
        digest == CONTENT_SHA256 || digest == CONTENT_SHAKE128 ? DIGEST_BYTES : SHA512_BYTES;
    if (out->is_blank)
        memset(hash, 0, len);
    else if (digest == CONTENT_SHA256)
        memcpy(hash, digest_of(content).bytes, len);
    else if (digest == CONTENT_SHA512)
        sha512_of(content, hash);
    else
        shake_of(digest == CONTENT_SHAKE128 ? "SHAKE128" : "SHAKE256", content, hash, len);
    der_put(out, DER_OCTETS, span_of(hash, len));
}

static struct der_nest open_attribute(struct buf *out, struct span oid)
{
    struct der_nest nest = {0};
    der_nest_open(out, &nest, DER_SEQUENCE);
    der_put(out, DER_OID, oid);
    der_nest_open(out, &nest, DER_SET);
    return nest;
}

/* In rising length, which is the order that DER gives this set. */
void encode_signed_attributes(struct buf *out, const struct certificate *ee,
                              struct span content_type, struct span content)
{
    enum { USUAL_ATTRIBUTES_BYTES = 160 };
    buf_grow(out, USUAL_ATTRIBUTES_BYTES);
    const size_t attributes = der_open(out, DER_SET);
    struct der_nest attribute = open_attribute(out, SPAN(OID_CONTENT_TYPE));
    der_put(out, DER_OID, content_type);
    der_nest_close(out, &attribute);

    attribute = open_attribute(out, SPAN(OID_SIGNING_TIME));
    der_put_x509_time(out, ee->not_before_s);
    der_nest_close(out, &attribute);

    attribute = open_attribute(out, SPAN(OID_MESSAGE_DIGEST));
    put_content_digest(out, ee->ee_key->suite->content_digest, content);
    der_nest_close(out, &attribute);
    der_close(out, attributes);
}

bool encode_signed_data(struct buf *out, const struct certificate *ee, struct span content_type,
                        struct span content, struct span attributes, struct error *err)
{
    const struct key *key = ee->ee_key;
    const enum content_digest digest = key->suite->content_digest;

    struct der_nest whole = {0};
    der_nest_open(out, &whole, DER_SEQUENCE);
    der_put(out, DER_OID, SPAN(OID_SIGNED_DATA));
    der_nest_open(out, &whole, DER_EXPLICIT_0);
    der_nest_open(out, &whole, DER_SEQUENCE);
    der_put_uint(out, 3);
    const size_t algorithms = der_open(out, DER_SET);
    put_digest_algorithm(out, digest);
    der_close(out, algorithms);

    struct der_nest encapsulated = {0};
    der_nest_open(out, &encapsulated, DER_SEQUENCE);
    der_put(out, DER_OID, content_type);
    der_nest_open(out, &encapsulated, DER_EXPLICIT_0);
    der_put(out, DER_OCTETS, content);
    der_nest_close(out, &encapsulated);

    const size_t certificates = der_open(out, DER_EXPLICIT_0);
    if (!encode_certificate(out, ee, err))
        return false;
    der_close(out, certificates);

    der_nest_open(out, &whole, DER_SET);
    der_nest_open(out, &whole, DER_SEQUENCE);
    der_put_uint(out, 3);
    der_put(out, DER_IMPLICIT_0, key_id_span(&key->id));
    put_digest_algorithm(out, digest);
    buf_add_byte(out, DER_EXPLICIT_0);
    buf_add(out, span_of(attributes.data + 1, attributes.len - 1));
    key_put_signer_algorithm(out, key);
    der_nest_open(out, &whole, DER_OCTETS);
    /* A real CA may have used one key for several objects. */
    const uint64_t message_id = ee->original != NULL ? rng_entity(attributes) : 0;
    if (!key_add_signature(out, key, ee->issuer->signer, attributes, message_id, err))
        return false;
    der_nest_close(out, &whole);
    return true;
}

bool encode_signed_object(struct buf *out, const struct certificate *ee, struct span content_type,
                          struct span content, struct error *err)
{
    SCOPED(buf_free) struct buf attributes = {.is_blank = out->is_blank};
    encode_signed_attributes(&attributes, ee, content_type, content);
    return encode_signed_data(out, ee, content_type, content, buf_span(&attributes), err);
}

void encode_manifest_entry(struct buf *out, struct span name, const struct digest *hash)
{
    static const uint8_t hash_header[] = {DER_BITS, 1 + DIGEST_BYTES, 0};
    const size_t entry = der_open(out, DER_SEQUENCE);
    der_put(out, DER_IA5, name);
    buf_add(out, span_of(hash_header, sizeof hash_header));
    buf_add(out, digest_span(hash));
    der_close(out, entry);
}

void encode_manifest_content(struct buf *out, const struct manifest_facts *facts,
                             struct span entries)
{
    struct der_nest whole = {0};
    der_nest_open(out, &whole, DER_SEQUENCE);
    der_put_big_uint(out, span_of(facts->number.bytes, MANIFEST_NUMBER_BYTES));
    der_put_generalized_time(out, facts->this_update_s);
    der_put_generalized_time(out, facts->next_update_s);
    der_put(out, DER_OID, SPAN(OID_SHA256));
    der_put(out, DER_SEQUENCE, entries);
    der_nest_close(out, &whole);
}

struct resources roa_resources(const struct roa *roa)
{
    struct resources resources = {0};
    resources.addresses[roa->family] = HOLDS_LISTED;
    resources.prefixes[roa->family] = roa->prefix;
    return resources;
}

void encode_roa_content(struct buf *out, const struct roa *roa)
{
    struct der_nest whole = {0};
    der_nest_open(out, &whole, DER_SEQUENCE);
    der_put_uint(out, roa->origin_as);
    der_nest_open(out, &whole, DER_SEQUENCE);
    der_nest_open(out, &whole, DER_SEQUENCE);
    encode_family(out, roa->family);
    der_nest_open(out, &whole, DER_SEQUENCE);
    struct prefix prefix = roa->prefix;
    do {
        const size_t address = der_open(out, DER_SEQUENCE);
        encode_prefix(out, prefix);
        if (roa->max_length > prefix.length)
            der_put_uint(out, roa->max_length);
        der_close(out, address);
    } while (prefix_advance(&prefix));
    der_nest_close(out, &whole);
}

struct resources aspa_resources(const struct aspa *aspa)
{
    return (struct resources){
        .as_numbers = HOLDS_LISTED, .first_as = aspa->customer_as, .last_as = aspa->customer_as};
}

void encode_aspa_content(struct buf *out, const struct aspa *aspa)
{
    enum { AS_SPAN = 65536 }; /* transit providers mostly have 16-bit numbers */
    struct rng rng = rng_for(aspa->customer_as, "providers", 0, 0);
    struct der_nest whole = {0};
    der_nest_open(out, &whole, DER_SEQUENCE);
    const size_t version = der_open(out, DER_EXPLICIT_0);
    der_put_uint(out, 1);
    der_close(out, version);
    der_put_uint(out, aspa->customer_as);
    der_nest_open(out, &whole, DER_SEQUENCE);
    /* The profile wants them in rising order, and without the customer. */
    for (uint64_t i = 0, provider = 0; i < aspa->providers; i++) {
        provider += 1 + rng_below(&rng, AS_SPAN / aspa->providers);
        provider += provider == aspa->customer_as;
        der_put_uint(out, provider);
    }
    der_nest_close(out, &whole);
}
