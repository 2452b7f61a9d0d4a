/* The bytes of a TLS 1.3 handshake (RFC 8446), for any chain and key exchange. */
#pragma once

#include "protocols/common/trace.h"

enum {
    TLS_RECORD_BYTES = 16384,         /* the most that one record holds */
    TLS_RECORD_OVERHEAD = 5 + 1 + 16, /* header, content type, and AES-128-GCM's tag */
};

/* In bytes of TCP payload. */
struct tls_handshake {
    uint64_t client_hello;
    uint64_t server_flight;
    uint64_t client_finish;
};

/* As libcurl and OpenSSL shake hands: with a leaf and an intermediate, and no session tickets. */
struct tls_handshake tls_handshake_of(const struct transfer_options *options);
