#include "netem/model/tls_cost.h"

/* RFC 8446, sections 4 and 5, without keys, signatures and certificates. */
enum {
    PLAIN_RECORD_HEADER = 5,
    MESSAGE_HEADER = 4,
    SERVER_HELLO = MESSAGE_HEADER + 86, /* with a session id, a version and one key share */
    CHANGE_CIPHER_SPEC = 1,
    ENCRYPTED_EXTENSIONS = MESSAGE_HEADER + 9, /* and the name of the protocol */
    CERTIFICATE_LIST = MESSAGE_HEADER + 4,
    CERTIFICATE_ENTRY = 5,
    CERTIFICATE_VERIFY = MESSAGE_HEADER + 4,
    FINISHED = MESSAGE_HEADER + 32,
};

enum {
    /* What libcurl 7.88 with OpenSSL 3.0 sends to rpki.example.net, but for padding and its key. */
    CLIENT_HELLO = 257,
    PADDED_CLIENT_HELLO = 512, /* RFC 7685; OpenSSL pads no hello that is longer */
    /* Names, dates and extensions: the mean of the two certificates that tls.c makes. */
    CERTIFICATE_FIELDS = 233,
    CHAIN_LENGTH = 2,
};

struct key_shares {
    uint32_t client;
    uint32_t server;
};

/* RFC 7748's public value, and the encapsulation keys and ciphertexts of FIPS 203, table 3. */
static const struct key_shares key_shares[] = {
    [KEX_X25519] = {32, 32},
    [KEX_X25519_MLKEM768] = {1184 + 32, 1088 + 32},
    [KEX_MLKEM1024] = {1568, 1568},
};

/* Of a DER element with so much content. */
static uint64_t element(uint64_t content)
{
    uint64_t header = 2;
    for (uint64_t rest = content < 0x80 ? 0 : content; rest > 0; rest >>= 8)
        header++;
    return header + content;
}

static uint64_t bit_string(uint64_t bytes)
{
    return element(1 + bytes);
}

/* RFC 5280, section 4.1, for a key and an issuer that are both of this suite. */
static uint64_t certificate_bytes(const struct suite *suite)
{
    enum { CURVE_OID_BYTES = 8 }; /* secp256r1, RFC 5480 */
    const uint64_t null_parameter = suite->key_form == KEY_RSA ? element(0) : 0;
    const uint64_t key_parameter =
        suite->key_form == KEY_P256 ? element(CURVE_OID_BYTES) : null_parameter;
    const uint64_t key_algorithm = element(element(suite_key_oid(suite).len) + key_parameter);
    const uint64_t key = element(key_algorithm + bit_string(suite->key_bytes));
    const uint64_t algorithm = element(element(suite->signature_oid.len) + null_parameter);
    return element(element(CERTIFICATE_FIELDS + algorithm + key) + algorithm +
                   bit_string(suite->signature_bytes));
}

static uint64_t in_the_clear(uint64_t message)
{
    return PLAIN_RECORD_HEADER + message;
}

/* OpenSSL starts a record for each message. */
static uint64_t encrypted(uint64_t message)
{
    return message + (message + TLS_RECORD_BYTES - 1) / TLS_RECORD_BYTES * TLS_RECORD_OVERHEAD;
}

static uint64_t client_hello_bytes(const struct transfer_options *options)
{
    const uint64_t share = key_shares[options->key_exchange].client;
    if (options->hello_bytes > 0)
        return options->hello_bytes + share - key_shares[KEX_X25519].client;
    return MAX_OF(CLIENT_HELLO + share, (uint64_t)PADDED_CLIENT_HELLO);
}

struct tls_handshake tls_handshake_of(const struct transfer_options *options)
{
    const struct suite *suite =
        options->tls_suite != NULL ? options->tls_suite : suite_find("p256");
    const struct key_shares shares = key_shares[options->key_exchange];
    const uint64_t protocol_name = strlen(options->version == HTTP_2 ? "h2" : "http/1.1");
    const uint64_t chain = CHAIN_LENGTH * (CERTIFICATE_ENTRY + certificate_bytes(suite));
    return (struct tls_handshake){
        .client_hello = in_the_clear(client_hello_bytes(options)),
        .server_flight =
            in_the_clear(SERVER_HELLO + (uint64_t)shares.server) +
            in_the_clear(CHANGE_CIPHER_SPEC) + encrypted(ENCRYPTED_EXTENSIONS + protocol_name) +
            encrypted(CERTIFICATE_LIST + chain) +
            encrypted(CERTIFICATE_VERIFY + (uint64_t)suite->signature_bytes) + encrypted(FINISHED),
        .client_finish = in_the_clear(CHANGE_CIPHER_SPEC) + encrypted(FINISHED)};
}
