/* OpenSSL's direct hash functions neither allocate nor fail, as their EVP successors may. */
#define OPENSSL_SUPPRESS_DEPRECATED
#include "base/digest.h"

#include <openssl/evp.h>

#include "base/memory.h"

struct digest digest_of(struct span bytes)
{
    struct digester digester;
    digester_start(&digester);
    digester_add(&digester, bytes);
    return digester_finish(&digester);
}

void digester_start(struct digester *digester)
{
    SHA256_Init(&digester->context);
}

void digester_add(struct digester *digester, struct span bytes)
{
    SHA256_Update(&digester->context, bytes.data, bytes.len);
}

struct digest digester_finish(struct digester *digester)
{
    struct digest digest;
    SHA256_Final(digest.bytes, &digester->context);
    return digest;
}

void sha1_of(struct span bytes, uint8_t out[SHA1_BYTES])
{
    SHA_CTX context;
    SHA1_Init(&context);
    SHA1_Update(&context, bytes.data, bytes.len);
    SHA1_Final(out, &context);
}

void sha512_of(struct span bytes, uint8_t out[SHA512_BYTES])
{
    SHA512_CTX context;
    SHA512_Init(&context);
    SHA512_Update(&context, bytes.data, bytes.len);
    SHA512_Final(out, &context);
}

void shake_of(const char *name, struct span bytes, uint8_t *out, size_t len)
{
    EVP_MD *shake = allocated(EVP_MD_fetch(NULL, name, NULL));
    EVP_MD_CTX *work = allocated(EVP_MD_CTX_new());
    if (!EVP_DigestInit_ex(work, shake, NULL))
        memory_exhausted();
    EVP_DigestUpdate(work, bytes.data, bytes.len);
    EVP_DigestFinalXOF(work, out, len);
    EVP_MD_CTX_free(work);
    EVP_MD_free(shake);
}
