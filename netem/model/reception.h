/* One response on its way into a client, whichever transport brings it: decoded, and charged. */
#pragma once

#include "base/gzip.h"
#include "base/zstd.h"
#include "protocols/common/ledger.h"
#include "protocols/common/trace.h"
#include "protocols/http/client.h"

/* TCP's handshake, and TLS 1.3's. */
enum { HANDSHAKE_ROUND_TRIPS = 2 };

#define STALL_FAILURE "the server stalled"

struct sync_set {
    struct http_sync *const *items;
    size_t count;
};

/* The transport sets `sync` and `request`. It must not move once it has a head. */
struct reception {
    struct http_sync *sync;
    struct request *request;
    int status;
    /* At most one of these decodes the body. */
    struct gunzip *gunzip;
    struct unzstd *unzstd;
    bool awaits_dcz_header; /* which names the dictionary that `unzstd` needs */
    struct buf dcz_header;
    struct buf dictionary; /* if it had to come from the vault */
    uint64_t sent_bytes;
    uint64_t decoded_bytes;
    bool is_stopped;
    struct error reason;
};

/* `coding` is the Content-Encoding, or empty. */
void reception_head(struct reception *reception, const struct response_head *head,
                    struct span coding);
/* False if the transfer should stop. */
bool reception_body(struct reception *reception, struct span sent);
/* Charges it and ends the request. `failure` is NULL if the transport got all of it. */
void reception_end(struct reception *reception, const char *failure, struct ledger *ledger);
