#include "netem/io/tls.h"

#include <arpa/inet.h>
#include <openssl/err.h>
#include <openssl/x509v3.h>

#include "base/arena.h"
#include "base/array.h"
#include "base/text.h"
#include "base/utc.h"

/* A certificate and its key. */
struct holder {
    EVP_PKEY *key;
    X509 *certificate;
};

struct named_certificate {
    const char *host;
    X509 *certificate;
};

struct tls_identity {
    SSL_CTX *context;
    struct holder root;
    struct holder issuer;
    struct holder server;
    ARRAY(struct named_certificate) by_name;
    struct arena names; /* all for the server's key */
    struct buf root_pem;
};

static bool add_extension(X509 *certificate, X509 *issuer, int nid, const char *value)
{
    X509V3_CTX context = {0};
    X509V3_set_ctx(&context, issuer, certificate, NULL, NULL, 0);
    X509_EXTENSION *extension = X509V3_EXT_nconf_nid(NULL, &context, nid, value);
    const bool ok = extension != NULL && X509_add_ext(certificate, extension, -1);
    X509_EXTENSION_free(extension);
    return ok;
}

/* A CA's if `alternative_names` is NULL; self-signed if the issuer has no certificate yet. */
static X509 *certify(EVP_PKEY *key, const char *name, const char *alternative_names,
                     const struct holder *issuer, long serial)
{
    X509 *made = allocated(X509_new());
    X509 *above = issuer->certificate != NULL ? issuer->certificate : made;
    const bool is_ca = alternative_names == NULL;
    const bool ok =
        X509_set_version(made, X509_VERSION_3) &&
        ASN1_INTEGER_set(X509_get_serialNumber(made), serial) &&
        X509_NAME_add_entry_by_NID(X509_get_subject_name(made), NID_commonName, MBSTRING_ASC,
                                   (const unsigned char *)name, -1, -1, 0) &&
        X509_set_issuer_name(made, X509_get_subject_name(above)) &&
        X509_gmtime_adj(X509_getm_notBefore(made), -HOUR_S) &&
        X509_gmtime_adj(X509_getm_notAfter(made), 90L * DAY_S) && X509_set_pubkey(made, key) &&
        add_extension(made, above, NID_basic_constraints,
                      is_ca ? "critical,CA:TRUE" : "CA:FALSE") &&
        add_extension(made, above, NID_key_usage,
                      is_ca ? "critical,keyCertSign" : "critical,digitalSignature") &&
        add_extension(made, above, NID_subject_key_identifier, "hash") &&
        add_extension(made, above, NID_authority_key_identifier, "keyid") &&
        (is_ca || (add_extension(made, above, NID_ext_key_usage, "serverAuth") &&
                   add_extension(made, above, NID_subject_alt_name, alternative_names))) &&
        X509_sign(made, issuer->key, EVP_sha256()) > 0;
    if (!ok)
        X509_free(made);
    return ok ? made : NULL;
}

static bool make_holder(struct holder *holder, const char *name, const char *alternative_names,
                        const struct holder *issuer)
{
    holder->key = EVP_PKEY_Q_keygen(NULL, NULL, "EC", "P-256");
    if (holder->key == NULL)
        return false;
    holder->certificate =
        certify(holder->key, name, alternative_names, issuer, issuer == holder ? 1 : 2);
    return holder->certificate != NULL;
}

static bool is_address(const char *host)
{
    struct in6_addr address;
    return inet_pton(AF_INET, host, &address) == 1 || inet_pton(AF_INET6, host, &address) == 1;
}

static bool make_certificates(struct tls_identity *identity, const char *const *hosts, size_t count)
{
    SCOPED(buf_free) struct buf names = {0};
    buf_add_text(&names, "DNS:localhost,IP:127.0.0.1,IP:::1");
    for (size_t i = 0; i < count; i++) {
        if (is_address(hosts[i]))
            buf_printf(&names, ",IP:%s", hosts[i]);
    }
    if (!make_holder(&identity->root, "rpkisim throwaway root", NULL, &identity->root) ||
        !make_holder(&identity->issuer, "rpkisim issuer", NULL, &identity->root) ||
        !make_holder(&identity->server, "rpkisim", buf_text(&names), &identity->issuer))
        return false;
    for (size_t i = 0; i < count; i++) {
        const char *name = arena_printf(&identity->names, "DNS:%s", hosts[i]);
        X509 *made = certify(identity->server.key, "rpkisim", name, &identity->issuer, (long)i + 3);
        if (made == NULL)
            return false;
        ARRAY_PUSH(&identity->by_name, ((struct named_certificate){name + strlen("DNS:"), made}));
    }
    return true;
}

static int choose_certificate(SSL *ssl, void *context)
{
    const struct tls_identity *identity = context;
    const char *name = SSL_get_servername(ssl, TLSEXT_NAMETYPE_host_name);
    for (size_t i = 0; name != NULL && i < identity->by_name.count; i++) {
        if (text_equal_fold(span_of_text(identity->by_name.items[i].host), span_of_text(name)))
            return SSL_use_certificate(ssl, identity->by_name.items[i].certificate);
    }
    return 1;
}

static int choose_protocol(SSL *ssl, const unsigned char **chosen, unsigned char *chosen_len,
                           const unsigned char *offered, unsigned offered_len, void *context)
{
    (void)ssl, (void)context;
    static const unsigned char ours[] = "\x02h2\x08http/1.1";
    unsigned char *match = NULL;
    const int result =
        SSL_select_next_proto(&match, chosen_len, ours, sizeof ours - 1, offered, offered_len);
    *chosen = match;
    return result == OPENSSL_NPN_NEGOTIATED ? SSL_TLSEXT_ERR_OK : SSL_TLSEXT_ERR_NOACK;
}

static bool make_context(struct tls_identity *identity)
{
    SSL_CTX *context = identity->context = SSL_CTX_new(TLS_server_method());
    if (context == NULL)
        return false;
    SSL_CTX_set_options(context, SSL_OP_CIPHER_SERVER_PREFERENCE);
    SSL_CTX_set_cert_cb(context, choose_certificate, identity);
    SSL_CTX_set_alpn_select_cb(context, choose_protocol, NULL);
    return SSL_CTX_set_min_proto_version(context, TLS1_3_VERSION) &&
           SSL_CTX_set_ciphersuites(context, "TLS_AES_128_GCM_SHA256") &&
           SSL_CTX_set1_groups_list(context, (char[]){TLS_GROUP ":P-256:P-384:P-521:X448"}) &&
           SSL_CTX_set_num_tickets(context, 0) &&
           SSL_CTX_use_certificate(context, identity->server.certificate) &&
           SSL_CTX_use_PrivateKey(context, identity->server.key) &&
           SSL_CTX_add1_chain_cert(context, identity->issuer.certificate);
}

static bool write_root(struct tls_identity *identity)
{
    BIO *memory = allocated(BIO_new(BIO_s_mem()));
    char *text = NULL;
    if (PEM_write_bio_X509(memory, identity->root.certificate)) {
        const long len = BIO_get_mem_data(memory, &text);
        buf_add(&identity->root_pem, span_of(text, (size_t)len));
    }
    BIO_free(memory);
    return identity->root_pem.len > 0;
}

struct tls_identity *tls_identity_new(const char *const *hosts, size_t count, struct error *err)
{
    struct tls_identity *identity = xcalloc(1, sizeof *identity);
    if (make_certificates(identity, hosts, count) && make_context(identity) && write_root(identity))
        return identity;
    const char *reason = ERR_reason_error_string(ERR_get_error());
    error_set(err, "cannot set up TLS: %s", reason != NULL ? reason : "OpenSSL gives no reason");
    tls_identity_free(identity);
    return NULL;
}

void tls_identity_free(struct tls_identity *identity)
{
    if (identity == NULL)
        return;
    const struct holder holders[] = {identity->root, identity->issuer, identity->server};
    for (size_t i = 0; i < COUNT_OF(holders); i++) {
        EVP_PKEY_free(holders[i].key);
        X509_free(holders[i].certificate);
    }
    for (size_t i = 0; i < identity->by_name.count; i++)
        X509_free(identity->by_name.items[i].certificate);
    arena_free(&identity->names);
    ARRAY_FREE(&identity->by_name);
    SSL_CTX_free(identity->context);
    buf_free(&identity->root_pem);
    free(identity);
}

struct span tls_root_pem(const struct tls_identity *identity)
{
    return buf_span(&identity->root_pem);
}

unsigned long tls_root_name_hash(const struct tls_identity *identity)
{
    return X509_subject_name_hash(identity->root.certificate);
}

SSL *tls_accept(const struct tls_identity *identity)
{
    SSL *ssl = allocated(SSL_new(identity->context));
    SSL_set_bio(ssl, allocated(BIO_new(BIO_s_mem())), allocated(BIO_new(BIO_s_mem())));
    SSL_set_accept_state(ssl);
    return ssl;
}

bool tls_has_certificate(struct span pem)
{
    if (pem.len == 0 || pem.len > INT_MAX)
        return false;
    BIO *bio = allocated(BIO_new_mem_buf(pem.data, (int)pem.len));
    X509 *certificate = PEM_read_bio_X509_AUX(bio, NULL, NULL, NULL);
    const bool has_one = certificate != NULL;
    X509_free(certificate);
    BIO_free(bio);
    ERR_clear_error();
    return has_one;
}
