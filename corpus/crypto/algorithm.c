#include "corpus/crypto/algorithm.h"

#include <openssl/core_names.h>
#include <openssl/ec.h>
#include <openssl/err.h>
#include <openssl/param_build.h>

enum { MOST_SEED_BYTES = 96, MOST_POINT_BYTES = 133, MOST_CONTEXT_BYTES = 255 };

/* Parameters that are newer than OpenSSL 3.0 go by their names, so that this builds against it. */
#define PARAMETER_SEED "seed"
#define PARAMETER_CONTEXT "context-string"
#define PARAMETER_DETERMINISTIC "deterministic"
#define PARAMETER_NONCE_TYPE "nonce-type"

bool algorithm_is_offered(const struct algorithm *algorithm)
{
    EVP_KEYMGMT *manager = EVP_KEYMGMT_fetch(
        NULL, algorithm->family == ALGORITHM_ECDSA ? "EC" : algorithm->name, NULL);
    const bool is_offered = manager != NULL;
    EVP_KEYMGMT_free(manager);
    ERR_clear_error();
    return is_offered;
}

static size_t derive_point(const char *curve, const BIGNUM *secret, uint8_t *bytes)
{
    EC_GROUP *group = EC_GROUP_new_by_curve_name(EC_curve_nist2nid(curve));
    if (group == NULL)
        return 0;
    EC_POINT *point = allocated(EC_POINT_new(group));
    size_t len = 0;
    if (EC_POINT_mul(group, point, secret, NULL, NULL, NULL))
        len = EC_POINT_point2oct(group, point, POINT_CONVERSION_UNCOMPRESSED, bytes,
                                 MOST_POINT_BYTES, NULL);
    EC_POINT_free(point);
    EC_GROUP_free(group);
    return len;
}

EVP_PKEY *algorithm_import_key(const char *type, OSSL_PARAM_BLD *numbers)
{
    OSSL_PARAM *parameters = allocated(OSSL_PARAM_BLD_to_param(numbers));
    EVP_PKEY_CTX *maker = EVP_PKEY_CTX_new_from_name(NULL, type, NULL);
    EVP_PKEY *key = NULL;
    if (maker != NULL && EVP_PKEY_fromdata_init(maker) > 0)
        EVP_PKEY_fromdata(maker, &key, EVP_PKEY_KEYPAIR, parameters);
    EVP_PKEY_CTX_free(maker);
    OSSL_PARAM_free(parameters);
    return key;
}

static EVP_PKEY *make_curve_key(const char *curve, uint8_t *seed, size_t seed_bytes)
{
    uint8_t point[MOST_POINT_BYTES];
    seed[0] &= 0x7f; /* below the order of the curve */
    BIGNUM *secret = allocated(BN_bin2bn(seed, (int)seed_bytes, NULL));
    const size_t point_bytes = derive_point(curve, secret, point);
    OSSL_PARAM_BLD *builder = allocated(OSSL_PARAM_BLD_new());
    EVP_PKEY *key = NULL;
    if (point_bytes > 0 &&
        OSSL_PARAM_BLD_push_utf8_string(builder, OSSL_PKEY_PARAM_GROUP_NAME, curve, 0) &&
        OSSL_PARAM_BLD_push_BN(builder, OSSL_PKEY_PARAM_PRIV_KEY, secret) &&
        OSSL_PARAM_BLD_push_octet_string(builder, OSSL_PKEY_PARAM_PUB_KEY, point, point_bytes))
        key = algorithm_import_key("EC", builder);
    OSSL_PARAM_BLD_free(builder);
    BN_free(secret);
    return key;
}

EVP_PKEY *algorithm_make_key(const struct algorithm *algorithm, struct rng rng)
{
    uint8_t seed[MOST_SEED_BYTES];
    rng_fill(&rng, seed, sizeof seed);
    if (algorithm->family == ALGORITHM_ECDSA)
        return make_curve_key(algorithm->name, seed, algorithm->seed_bytes);
    if (algorithm->family == ALGORITHM_EDDSA)
        return EVP_PKEY_new_raw_private_key_ex(NULL, algorithm->name, NULL, seed,
                                               algorithm->seed_bytes);
    const OSSL_PARAM seeding[] = {
        OSSL_PARAM_construct_octet_string(PARAMETER_SEED, seed, algorithm->seed_bytes),
        OSSL_PARAM_END};
    EVP_PKEY_CTX *maker = EVP_PKEY_CTX_new_from_name(NULL, algorithm->name, NULL);
    EVP_PKEY *key = NULL;
    if (maker != NULL && EVP_PKEY_keygen_init(maker) > 0 &&
        EVP_PKEY_CTX_set_params(maker, seeding) > 0)
        EVP_PKEY_generate(maker, &key);
    EVP_PKEY_CTX_free(maker);
    return key;
}

bool algorithm_add_public_key(const struct algorithm *algorithm, const EVP_PKEY *key,
                              struct buf *out)
{
    if (algorithm->family == ALGORITHM_RSA) {
        const int der_len = i2d_PublicKey(key, NULL);
        if (der_len <= 0)
            return false;
        uint8_t *room = buf_extend(out, (size_t)der_len);
        return i2d_PublicKey(key, &room) == der_len;
    }
    size_t len = 0;
    if (!EVP_PKEY_get_octet_string_param(key, OSSL_PKEY_PARAM_PUB_KEY, NULL, 0, &len))
        return false;
    uint8_t *room = buf_extend(out, len);
    return EVP_PKEY_get_octet_string_param(key, OSSL_PKEY_PARAM_PUB_KEY, room, len, &len);
}

/* OpenSSL's parameters point at their values. */
struct signing_parameters {
    OSSL_PARAM list[3];
    char context[MOST_CONTEXT_BYTES];
    int on;
};

static void set_parameters(struct signing_parameters *parameters, const struct algorithm *algorithm,
                           struct span context)
{
    *parameters = (struct signing_parameters){.on = 1};
    if (algorithm->family == ALGORITHM_ECDSA) /* RFC 6979 */
        parameters->list[0] = OSSL_PARAM_construct_int(PARAMETER_NONCE_TYPE, &parameters->on);
    if (algorithm->family != ALGORITHM_POST_QUANTUM)
        return;
    parameters->list[0] = OSSL_PARAM_construct_int(PARAMETER_DETERMINISTIC, &parameters->on);
    context = span_take(&context, MOST_CONTEXT_BYTES);
    if (context.len > 0) {
        memcpy(parameters->context, context.data, context.len);
        parameters->list[1] =
            OSSL_PARAM_construct_octet_string(PARAMETER_CONTEXT, parameters->context, context.len);
    }
}

bool algorithm_sign(const struct algorithm *algorithm, EVP_PKEY *key, struct span context,
                    struct span message, struct buf *out)
{
    struct signing_parameters parameters;
    set_parameters(&parameters, algorithm, context);
    const size_t start = out->len;
    size_t len = (size_t)EVP_PKEY_get_size(key);
    uint8_t *room = buf_extend(out, len);
    EVP_MD_CTX *work = allocated(EVP_MD_CTX_new());
    const bool ok = EVP_DigestSignInit_ex(work, NULL, algorithm->digest, NULL, NULL, key,
                                          parameters.list) > 0 &&
                    EVP_DigestSign(work, room, &len, message.data, message.len) > 0;
    EVP_MD_CTX_free(work);
    out->len = ok ? start + len : start;
    return ok;
}

bool algorithm_verify(const struct algorithm *algorithm, EVP_PKEY *key, struct span context,
                      struct span message, struct span signature)
{
    struct signing_parameters parameters;
    set_parameters(&parameters, algorithm, context);
    EVP_MD_CTX *work = allocated(EVP_MD_CTX_new());
    int result =
        EVP_DigestVerifyInit_ex(work, NULL, algorithm->digest, NULL, NULL, key, parameters.list);
    if (result > 0)
        result = EVP_DigestVerify(work, signature.data, signature.len, message.data, message.len);
    EVP_MD_CTX_free(work);
    return result == 1;
}
