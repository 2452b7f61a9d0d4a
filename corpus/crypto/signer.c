#include "corpus/crypto/signer.h"

#include <openssl/err.h>
#include <pthread.h>

#include "corpus/crypto/algorithm.h"
#include "corpus/crypto/rsa_pool.h"

enum { MOST_PARTS = 2, KEPT_KEYS = 256 };

/* A composite has two parts, ML-DSA first, and a label (draft-ietf-lamps-pq-composite-sigs). */
struct scheme {
    const char *suite;
    struct algorithm parts[MOST_PARTS];
    const char *label;
    const char *prehash;
    size_t first_signature_bytes;
};

/* clang-format off */
#define ML_DSA(level) {ALGORITHM_POST_QUANTUM, "ML-DSA-" #level, NULL, 32}
#define ECDSA(bits) {ALGORITHM_ECDSA, "P-" #bits, "SHA" #bits, (bits) / 8}

static const struct scheme schemes[] = {
    {.suite = SUITE_RSA, .parts = {{.family = ALGORITHM_RSA, .name = "RSA", .digest = "SHA256"}}},
    {.suite = "p256", .parts = {ECDSA(256)}},
    {.suite = "ed25519", .parts = {{ALGORITHM_EDDSA, "ED25519", NULL, 32}}},
    {.suite = "ml-dsa-44", .parts = {ML_DSA(44)}},
    {.suite = "ml-dsa-65", .parts = {ML_DSA(65)}},
    {.suite = "ml-dsa-87", .parts = {ML_DSA(87)}},
    {.suite = "slh-dsa-shake-128s", .parts = {{ALGORITHM_POST_QUANTUM, "SLH-DSA-SHAKE-128s", NULL, 48}}},
    {.suite = "slh-dsa-shake-192s", .parts = {{ALGORITHM_POST_QUANTUM, "SLH-DSA-SHAKE-192s", NULL, 72}}},
    {"ml-dsa-44+p256", {ML_DSA(44), ECDSA(256)}, "COMPSIG-MLDSA44-ECDSA-P256-SHA256", "SHA256", 2420},
    {"ml-dsa-65+p256", {ML_DSA(65), ECDSA(256)}, "COMPSIG-MLDSA65-ECDSA-P256-SHA512", "SHA512", 3309},
    {"ml-dsa-87+p384", {ML_DSA(87), ECDSA(384)}, "COMPSIG-MLDSA87-ECDSA-P384-SHA512", "SHA512", 4627},
};
/* clang-format on */

struct live_key {
    const struct scheme *scheme;
    uint64_t seed;
    uint32_t rsa_index;
    EVP_PKEY *parts[MOST_PARTS];
};

struct signer {
    struct rsa_pool rsa;
    pthread_mutex_t lock;
    /* A key is used several times in a row, and a CA's all along. */
    struct live_key kept[KEPT_KEYS];
};

static const struct scheme *scheme_of(const struct suite *suite)
{
    for (size_t i = 0; i < COUNT_OF(schemes); i++) {
        if (strcmp(schemes[i].suite, suite->name) == 0)
            return &schemes[i];
    }
    return NULL;
}

static size_t part_count(const struct scheme *scheme)
{
    return scheme->label != NULL ? 2 : 1;
}

bool signer_offers(const struct suite *suite)
{
    const struct scheme *scheme = scheme_of(suite);
    return scheme != NULL && algorithm_is_offered(&scheme->parts[0]);
}

bool signer_check(const struct suite *suite, struct error *err)
{
    enum { FIRST_WITH_RFC_6979 = 0x30200000 };
    const struct scheme *scheme = scheme_of(suite);
    if (suite->key_form == KEY_DIGEST)
        return true;
    if (scheme == NULL)
        return fail(err,
                    "%s has filler only; real signatures are for RSA, p256, ed25519, ML-DSA, "
                    "SLH-DSA and the listed composites",
                    suite->name);
    const bool is_random =
        scheme->parts[0].family == ALGORITHM_ECDSA && OpenSSL_version_num() < FIRST_WITH_RFC_6979;
    if (signer_offers(suite) && !is_random)
        return true;
    return fail(err, "%s needs a build against OpenSSL 3.5 or later, and this one has %s",
                suite->name, OpenSSL_version(OPENSSL_VERSION_STRING));
}

struct signer *signer_new(uint64_t seed)
{
    struct signer *signer = xmalloc(sizeof *signer);
    *signer = (struct signer){.rsa = {.seed = seed}, .lock = PTHREAD_MUTEX_INITIALIZER};
    return signer;
}

static void release_key(struct live_key *key)
{
    for (size_t i = 0; i < MOST_PARTS; i++)
        EVP_PKEY_free(key->parts[i]);
    *key = (struct live_key){0};
}

static struct live_key share_key(const struct live_key *key)
{
    for (size_t i = 0; i < part_count(key->scheme); i++)
        EVP_PKEY_up_ref(key->parts[i]);
    return *key;
}

void signer_free(struct signer *signer)
{
    if (signer == NULL)
        return;
    for (size_t i = 0; i < KEPT_KEYS; i++)
        release_key(&signer->kept[i]);
    rsa_pool_free(&signer->rsa);
    free(signer);
}

bool signer_prepare_rsa(struct signer *signer, uint32_t key_count, size_t threads,
                        struct error *err)
{
    return rsa_pool_grow(&signer->rsa, key_count, threads, err);
}

/* The caller releases `live` whatever the outcome. */
static bool open_key(struct signer *signer, const struct key *key, struct live_key *live)
{
    *live = (struct live_key){
        .scheme = scheme_of(key->suite), .seed = key->seed, .rsa_index = key->rsa_index};
    if (live->scheme == NULL)
        return false;
    struct live_key *slot = &signer->kept[key->seed % KEPT_KEYS];
    pthread_mutex_lock(&signer->lock);
    const bool is_kept = slot->scheme == live->scheme && slot->seed == live->seed &&
                         slot->rsa_index == live->rsa_index;
    if (is_kept)
        *live = share_key(slot);
    pthread_mutex_unlock(&signer->lock);
    if (is_kept)
        return true;

    for (size_t i = 0; i < part_count(live->scheme); i++) {
        const struct algorithm *algorithm = &live->scheme->parts[i];
        live->parts[i] =
            algorithm->family == ALGORITHM_RSA
                ? rsa_pool_key(&signer->rsa, key->rsa_index)
                : algorithm_make_key(algorithm, rng_for(key->seed, "private key", i, 0));
        if (live->parts[i] == NULL)
            return false;
    }
    pthread_mutex_lock(&signer->lock);
    release_key(slot);
    *slot = share_key(live);
    pthread_mutex_unlock(&signer->lock);
    return true;
}

static bool fail_signing(const struct key *key, struct error *err)
{
    const char *reason = ERR_reason_error_string(ERR_peek_last_error());
    error_set(err, "OpenSSL could not sign with %s: %s", key->suite->name,
              reason != NULL ? reason : "there is no such key");
    ERR_clear_error();
    return false;
}

bool signer_add_public_key(struct signer *signer, const struct key *key, struct buf *out,
                           struct error *err)
{
    SCOPED(release_key) struct live_key live = {0};
    bool ok = open_key(signer, key, &live);
    for (size_t i = 0; ok && i < part_count(live.scheme); i++)
        ok = algorithm_add_public_key(&live.scheme->parts[i], live.parts[i], out);
    return ok || fail_signing(key, err);
}

static struct span label_of(const struct scheme *scheme)
{
    return span_of_text(scheme->label != NULL ? scheme->label : "");
}

/* Appends what each part signs: for a composite, a prefix, its label, no context, and a hash. */
static bool add_representative(struct buf *out, const struct scheme *scheme, struct span message)
{
    uint8_t hash[EVP_MAX_MD_SIZE];
    size_t hash_len = 0;
    if (scheme->label == NULL) {
        buf_add(out, message);
        return true;
    }
    if (!EVP_Q_digest(NULL, scheme->prehash, NULL, message.data, message.len, hash, &hash_len))
        return false;
    buf_add_text(out, "CompositeAlgorithmSignatures2025");
    buf_add(out, label_of(scheme));
    buf_add_byte(out, 0);
    buf_add(out, span_of(hash, hash_len));
    return true;
}

bool signer_sign(struct signer *signer, const struct key *key, struct span message, struct buf *out,
                 struct error *err)
{
    SCOPED(release_key) struct live_key live = {0};
    SCOPED(buf_free) struct buf signed_bytes = {0};
    bool ok =
        open_key(signer, key, &live) && add_representative(&signed_bytes, live.scheme, message);
    for (size_t i = 0; ok && i < part_count(live.scheme); i++)
        ok = algorithm_sign(&live.scheme->parts[i], live.parts[i], label_of(live.scheme),
                            buf_span(&signed_bytes), out);
    return ok || fail_signing(key, err);
}

bool signer_verify(struct signer *signer, const struct key *key, struct span message,
                   struct span signature)
{
    SCOPED(release_key) struct live_key live = {0};
    SCOPED(buf_free) struct buf signed_bytes = {0};
    bool ok =
        open_key(signer, key, &live) && add_representative(&signed_bytes, live.scheme, message);
    for (size_t i = 0; ok && i < part_count(live.scheme); i++) {
        const bool is_last = i + 1 == part_count(live.scheme);
        ok = algorithm_verify(
            &live.scheme->parts[i], live.parts[i], label_of(live.scheme), buf_span(&signed_bytes),
            span_take(&signature, is_last ? signature.len : live.scheme->first_signature_bytes));
    }
    return ok;
}
