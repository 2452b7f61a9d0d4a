#include "corpus/crypto/key.h"

#include "base/rng.h"
#include "corpus/crypto/oid.h"
#include "corpus/crypto/signer.h"

enum { P256_NUMBER_BYTES = 32 };

static uint8_t *add_filler(struct buf *out, struct rng *rng, size_t len)
{
    uint8_t *bytes = buf_extend(out, len);
    if (!out->is_blank)
        rng_fill(rng, bytes, len);
    return bytes;
}

/* An odd INTEGER of `len` bytes, and of one more if its highest bit is set. */
static void put_filler_integer(struct buf *out, struct rng *rng, size_t len, bool has_high_bit)
{
    const size_t integer = der_open(out, DER_INTEGER);
    if (has_high_bit)
        buf_add_byte(out, 0);
    uint8_t *number = add_filler(out, rng, len);
    number[0] = has_high_bit ? number[0] | 0x80 : (number[0] & 0x7f) | 1;
    number[len - 1] |= 1;
    der_close(out, integer);
}

static void add_filler_key(struct buf *out, const struct key *key)
{
    struct rng rng = rng_for(key->seed, "public key", 0, 0);
    if (key->suite->key_form == KEY_RSA) {
        const size_t sequence = der_open(out, DER_SEQUENCE);
        put_filler_integer(out, &rng, key->suite->signature_bytes, true);
        der_put_uint(out, 65537);
        der_close(out, sequence);
        return;
    }
    uint8_t *bytes = add_filler(out, &rng, key->suite->key_bytes);
    if (key->suite->key_form == KEY_P256)
        bytes[0] = 4; /* an uncompressed point */
}

bool key_add_public(struct buf *out, const struct key *key, struct signer *signer,
                    struct error *err)
{
    if (signer != NULL && key->suite->key_form != KEY_DIGEST)
        return signer_add_public_key(signer, key, out, err);
    add_filler_key(out, key);
    return true;
}

bool key_identify(struct key *key, struct signer *signer, struct error *err)
{
    SCOPED(buf_free) struct buf public_key = {0};
    buf_grow(&public_key, key->suite->key_bytes);
    const bool ok = key_add_public(&public_key, key, signer, err);
    sha1_of(buf_span(&public_key), key->id.bytes);
    return ok;
}

struct key_id key_filler_id(const struct key *key)
{
    struct key_id id;
    SCOPED(buf_free) struct buf public_key = {0};
    add_filler_key(&public_key, key);
    sha1_of(buf_span(&public_key), id.bytes);
    return id;
}

bool key_add_signature(struct buf *out, const struct key *key, struct signer *signer,
                       struct span message, uint64_t message_id, struct error *err)
{
    if (key->suite->key_form == KEY_DIGEST)
        return true;
    if (signer != NULL)
        return signer_sign(signer, key, message, out, err);
    struct rng rng = rng_for(key->seed, "signature", message_id, 0);
    if (key->suite->key_form == KEY_P256) {
        const size_t sequence = der_open(out, DER_SEQUENCE);
        put_filler_integer(out, &rng, P256_NUMBER_BYTES, true);
        put_filler_integer(out, &rng, P256_NUMBER_BYTES, false);
        der_close(out, sequence);
    } else {
        add_filler(out, &rng, key->suite->signature_bytes);
    }
    return true;
}

static void put_algorithm(struct buf *out, const struct suite *suite, struct span oid)
{
    const size_t algorithm = der_open(out, DER_SEQUENCE);
    der_put(out, DER_OID, oid);
    if (suite->key_form == KEY_RSA)
        der_put(out, DER_NULL, SPAN(""));
    else if (suite->key_form == KEY_P256 && span_equal(oid, suite->key_oid))
        der_put(out, DER_OID, SPAN(OID_CURVE_P256));
    der_close(out, algorithm);
}

void key_put_key_algorithm(struct buf *out, const struct key *key)
{
    put_algorithm(out, key->suite, suite_key_oid(key->suite));
}

void key_put_signature_algorithm(struct buf *out, const struct key *key)
{
    put_algorithm(out, key->suite, key->suite->signature_oid);
}

/* RFC 7935 asks for rsaEncryption here; every other suite names its signature. */
void key_put_signer_algorithm(struct buf *out, const struct key *key)
{
    const struct suite *suite = key->suite;
    put_algorithm(out, suite, suite->key_form == KEY_RSA ? suite->key_oid : suite->signature_oid);
}
