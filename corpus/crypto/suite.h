/* Signature algorithm suites: what they add to an object, as rows of data. */
#pragma once

#include "base/arena.h"

#define SUITE_RSA "rsa-2048"
/* The Null Scheme, which only an EE certificate can use. */
#define SUITE_NULL "null-scheme"

/* Of a key or a signature whose size a user gives */
enum { SUITE_MOST_BYTES = 4000000 };

enum key_form {
    KEY_OPAQUE, /* the key is bare bytes, and identifiers have no parameters */
    KEY_RSA,    /* an RSAPublicKey, and NULL parameters */
    KEY_P256,   /* a point, with the curve as parameter; signatures are two INTEGERs */
    KEY_DIGEST, /* the digest of the one message that it stands for */
};

enum content_digest { CONTENT_SHA256, CONTENT_SHA512, CONTENT_SHAKE128, CONTENT_SHAKE256 };

/* Who assigned a suite's object identifiers. */
enum identifiers { IDENTIFIERS_STANDARD, IDENTIFIERS_NOT_STANDARD };

struct suite {
    const char *name;
    uint32_t key_bytes; /* inside subjectPublicKey */
    uint32_t signature_bytes;
    enum content_digest content_digest; /* of a signed object's content */
    enum identifiers identifiers;
    struct span signature_oid;
    double verify_us; /* 0 if there is no published figure */
    enum key_form key_form;
    bool is_users_own;
    struct span key_oid; /* empty if it is the signature's */
};

/* The suites that are listed. Other composites have names too. NULL past the last. */
const struct suite *suite_at(size_t index);
/* Every suite that is built in, the listed ones first. NULL past the last. */
const struct suite *suite_built_in(size_t index);
/* A built-in suite; NULL if there is none of that name. */
const struct suite *suite_find(const char *name);
/* These two give NULL if no built-in suite has this identifier. */
const struct suite *suite_with_signature(struct span oid);
const struct suite *suite_with_key(struct span oid);

/*
 * A user's own suite, from NAME:KEY_BYTES:SIGNATURE_BYTES[:TIME_TO_VERIFY], in the arena. NULL on
 * failure.
 */
const struct suite *suite_define(struct span definition, struct arena *arena, struct error *err);
/*
 * The suite itself if it has these sizes. Otherwise a user's own, in the arena, with its name,
 * digest and time to verify.
 */
const struct suite *suite_resize(const struct suite *suite, uint32_t key_bytes,
                                 uint32_t signature_bytes, struct arena *arena);

static inline struct span suite_key_oid(const struct suite *suite)
{
    return suite->key_oid.len > 0 ? suite->key_oid : suite->signature_oid;
}
