/* A server's TLS 1.3, under a throwaway CA that is made at start and whose keys are never saved. */
#pragma once

#include <openssl/ssl.h>

#include "base/buf.h"

/*
 * The emulator's client is pinned to it. The server takes any usual key share, since a mismatch
 * would cost a round trip.
 */
#define TLS_GROUP "X25519"

struct tls_identity;

/*
 * Each host name gets a certificate of its own. A client that names none of them gets one for
 * localhost, the loopback addresses, and those of `hosts` that are addresses. NULL on failure.
 */
struct tls_identity *tls_identity_new(const char *const *hosts, size_t count, struct error *err);
void tls_identity_free(struct tls_identity *identity);

/* The root's certificate in PEM, for clients to trust. */
struct span tls_root_pem(const struct tls_identity *identity);
/* The hash of its name, under which OpenSSL looks for it in a folder. */
unsigned long tls_root_name_hash(const struct tls_identity *identity);
/* A server's end that reads and writes memory BIOs, and offers h2 and http/1.1. */
SSL *tls_accept(const struct tls_identity *identity);

/* Whether OpenSSL can read a certificate from this PEM. */
bool tls_has_certificate(struct span pem);
