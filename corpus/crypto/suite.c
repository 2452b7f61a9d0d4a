#include "corpus/crypto/suite.h"

#include "base/array.h"
#include "base/text.h"
#include "base/units.h"
#include "corpus/crypto/oid.h"

#define NIST(arc)                                                                                  \
    .identifiers = IDENTIFIERS_STANDARD,                                                           \
    .signature_oid = SPAN_INIT("\x60\x86\x48\x01\x65\x03\x04\x03" arc)
/* draft-ietf-lamps-pq-composite-sigs */
#define LAMPS(arc)                                                                                 \
    .identifiers = IDENTIFIERS_STANDARD, .signature_oid = SPAN_INIT(OID_PKIX "\x06" arc)
/* 1.3.9999, which oqs-provider uses for experiments */
#define OQS(arcs) IDENTIFIERS_NOT_STANDARD, SPAN_INIT("\x2b\xce\x0f" arcs)
/* 2.999, the arc for examples; as long as an identifier of LAMPS */
#define EXAMPLE(arc)                                                                               \
    .identifiers = IDENTIFIERS_NOT_STANDARD,                                                       \
    .signature_oid = SPAN_INIT("\x88\x37\x01\x01\x01\x01\x01" arc)

/* An ECDSA signature varies by a byte or two, so its size is the mean. */
enum {
    KEY_44 = 1312,
    SIGNATURE_44 = 2420,
    KEY_65 = 1952,
    SIGNATURE_65 = 3309,
    KEY_87 = 2592,
    SIGNATURE_87 = 4627,
    KEY_p256 = 65,
    SIGNATURE_p256 = 71,
    KEY_p384 = 97,
    SIGNATURE_p384 = 103,
    KEY_p521 = 133,
    SIGNATURE_p521 = 139,
    KEY_ed25519 = 32,
    SIGNATURE_ed25519 = 64,
    KEY_ed448 = 57,
    SIGNATURE_ed448 = 114,
};

#define SIZES(label, key, signature)                                                               \
    .name = (label), .key_bytes = (key), .signature_bytes = (signature)
#define ML_DSA(level)                                                                              \
    SIZES("ml-dsa-" #level, KEY_##level, SIGNATURE_##level), .content_digest = CONTENT_SHA512
#define COMPOSITE(level, other)                                                                    \
    SIZES("ml-dsa-" #level "+" #other, KEY_##level + KEY_##other,                                  \
          SIGNATURE_##level + SIGNATURE_##other)

enum { LISTED_SUITES = 14, OWN_NAME_BYTES = 40 };

/* docs/algorithms.md gives the source of every size and time. */
static const struct suite suites[] = {
    {SIZES(SUITE_RSA, 270, 256), .content_digest = CONTENT_SHA256,
     .identifiers = IDENTIFIERS_STANDARD, .signature_oid = SPAN_INIT(OID_PKCS "\x01\x0b"),
     .verify_us = 9.8, .key_form = KEY_RSA, .key_oid = SPAN_INIT(OID_PKCS "\x01\x01")},
    {SIZES("p256", KEY_p256, SIGNATURE_p256), .content_digest = CONTENT_SHA256,
     .identifiers = IDENTIFIERS_STANDARD, .signature_oid = SPAN_INIT(OID_X9_62 "\x04\x03\x02"),
     .verify_us = 34.5, .key_form = KEY_P256, .key_oid = SPAN_INIT(OID_X9_62 "\x02\x01")},
    {SIZES("ed25519", KEY_ed25519, SIGNATURE_ed25519), .content_digest = CONTENT_SHA512,
     .identifiers = IDENTIFIERS_STANDARD, .signature_oid = SPAN_INIT("\x2b\x65\x70"),
     .verify_us = 40.4},
    {ML_DSA(44), NIST("\x11"), .verify_us = 47.8},
    {ML_DSA(65), NIST("\x12"), .verify_us = 73.4},
    {ML_DSA(87), NIST("\x13"), .verify_us = 116},
    {COMPOSITE(44, p256), .content_digest = CONTENT_SHA256, LAMPS("\x28"), .verify_us = 83},
    {COMPOSITE(65, p256), .content_digest = CONTENT_SHA512, LAMPS("\x2d"), .verify_us = 119},
    {COMPOSITE(87, p384), .content_digest = CONTENT_SHA512, LAMPS("\x31"), .verify_us = 328},
    {SIZES("fn-dsa-512", 897, 655), .content_digest = CONTENT_SHA512, OQS("\x03\x0b"),
     .verify_us = 42.75},
    {SIZES("slh-dsa-shake-128s", 32, 7856), .content_digest = CONTENT_SHAKE128, NIST("\x1a")},
    {SIZES("slh-dsa-shake-192s", 48, 16224), .content_digest = CONTENT_SHAKE256, NIST("\x1c")},
    {SIZES("mayo-2", 4912, 186), .content_digest = CONTENT_SHA512, OQS("\x08\x02\x03")},
    {SIZES("snova-24-5-4", 1016, 248), .content_digest = CONTENT_SHA512, OQS("\x0a\x01\x01"),
     .verify_us = 360.9},

    {COMPOSITE(44, p384), .content_digest = CONTENT_SHA512, EXAMPLE("\x01")},
    {COMPOSITE(44, p521), .content_digest = CONTENT_SHA512, EXAMPLE("\x02")},
    {COMPOSITE(44, ed25519), .content_digest = CONTENT_SHA512, LAMPS("\x27")},
    {COMPOSITE(44, ed448), .content_digest = CONTENT_SHA512, EXAMPLE("\x03")},
    {COMPOSITE(65, p384), .content_digest = CONTENT_SHA512, LAMPS("\x2e")},
    {COMPOSITE(65, p521), .content_digest = CONTENT_SHA512, EXAMPLE("\x04")},
    {COMPOSITE(65, ed25519), .content_digest = CONTENT_SHA512, LAMPS("\x30")},
    {COMPOSITE(65, ed448), .content_digest = CONTENT_SHA512, EXAMPLE("\x05")},
    {COMPOSITE(87, p256), .content_digest = CONTENT_SHA512, EXAMPLE("\x06")},
    {COMPOSITE(87, p521), .content_digest = CONTENT_SHA512, LAMPS("\x36")},
    {COMPOSITE(87, ed25519), .content_digest = CONTENT_SHA512, EXAMPLE("\x07")},
    {COMPOSITE(87, ed448), .content_digest = CONTENT_SHAKE256, LAMPS("\x33")},
    /* The placeholder in draft-doesburg-sidrops-nullscheme */
    {SIZES(SUITE_NULL, 32, 0), .content_digest = CONTENT_SHA256,
     .identifiers = IDENTIFIERS_NOT_STANDARD,
     .signature_oid = SPAN_INIT("\x2b\x06\x01\x04\x01\x83\xf5\x71\x01\x01"), .verify_us = 0,
     .key_form = KEY_DIGEST},
};

const struct suite *suite_at(size_t index)
{
    return index < LISTED_SUITES ? &suites[index] : NULL;
}

const struct suite *suite_built_in(size_t index)
{
    return index < COUNT_OF(suites) ? &suites[index] : NULL;
}

const struct suite *suite_find(const char *name)
{
    for (size_t i = 0; i < COUNT_OF(suites); i++) {
        if (strcmp(suites[i].name, name) == 0)
            return &suites[i];
    }
    return NULL;
}

const struct suite *suite_with_signature(struct span oid)
{
    for (size_t i = 0; i < COUNT_OF(suites); i++) {
        if (span_equal(suites[i].signature_oid, oid))
            return &suites[i];
    }
    return NULL;
}

const struct suite *suite_with_key(struct span oid)
{
    for (size_t i = 0; i < COUNT_OF(suites); i++) {
        if (span_equal(suite_key_oid(&suites[i]), oid))
            return &suites[i];
    }
    return NULL;
}

static bool read_size(struct span text, uint32_t *size)
{
    struct error ignored;
    double value = 0;
    text = text_trim(text);
    const bool is_valid = (quantity_parse(QUANTITY_COUNT, text, &value, &ignored) ||
                           quantity_parse(QUANTITY_SIZE, text, &value, &ignored)) &&
                          value >= 1 && value <= SUITE_MOST_BYTES;
    *size = is_valid ? (uint32_t)value : 0;
    return is_valid;
}

static bool read_verify_time(struct span text, double *verify_us, struct error *err)
{
    enum { US_PER_MS = 1000, MOST_MS = 10000 };
    double ms = 0;
    if (!quantity_parse(QUANTITY_DURATION, text_trim(text), &ms, &(struct error){0}) || ms < 1e-6 ||
        ms > MOST_MS)
        return fail(err,
                    "a suite's time to verify is from 0.001us to 10s, with its unit, such as 75us");
    *verify_us = round_significant(ms * US_PER_MS, 12);
    return true;
}

static const struct suite users_own = {
    .content_digest = CONTENT_SHA512, EXAMPLE("\x00"), .is_users_own = true};

const struct suite *suite_define(struct span definition, struct arena *arena, struct error *err)
{
    struct suite own = users_own;
    const struct span name = text_trim(span_take_until(&definition, ':'));
    if (name.len == 0 || name.len > OWN_NAME_BYTES || !text_is_printable(name)) {
        error_set(err, "a suite needs a name of 1 to %d printable characters", OWN_NAME_BYTES);
        return NULL;
    }
    if (!read_size(span_take_until(&definition, ':'), &own.key_bytes) ||
        !read_size(span_take_until(&definition, ':'), &own.signature_bytes)) {
        error_set(err, "expected NAME:KEY_BYTES:SIGNATURE_BYTES, with sizes from 1 B to 4 MB");
        return NULL;
    }
    if (definition.len > 0 && !read_verify_time(definition, &own.verify_us, err))
        return NULL;
    own.name = arena_text(arena, name);
    return arena_copy(arena, &own, 1, sizeof own);
}

const struct suite *suite_resize(const struct suite *suite, uint32_t key_bytes,
                                 uint32_t signature_bytes, struct arena *arena)
{
    if (key_bytes == suite->key_bytes && signature_bytes == suite->signature_bytes)
        return suite;
    struct suite own = users_own;
    own.name = suite->name;
    own.key_bytes = key_bytes;
    own.signature_bytes = signature_bytes;
    own.content_digest = suite->content_digest;
    own.verify_us = suite->verify_us;
    return arena_copy(arena, &own, 1, sizeof own);
}
