/*
 * One sync of one source over HTTP, as a transport sees it. The client does no I/O and reads no
 * clock: it hands out requests, and is fed each one's head, decoded body and end.
 */
#pragma once

#include "base/der.h"
#include "protocols/common/client_rules.h"
#include "protocols/common/ledger.h"
#include "protocols/common/store.h"
#include "protocols/common/sync_result.h"
#include "protocols/common/trace.h"
#include "protocols/http/dictionary.h"

/* What a conditional GET needs; either may be empty. */
struct http_conditions {
    char etag[128];
    char last_modified[40];
};

/* The wait that something depends on: the request whose end it follows. `{0}` is none. */
struct prerequisite {
    uint32_t request_id;
    uint32_t depth;
};

/* A GET. It belongs to the client, and lives until the transport ends it. */
struct request {
    const char *url;
    const struct http_conditions *conditions; /* NULL for an unconditional one */
    struct dictionary dictionary;             /* the transport offers it if its options say so */
    const struct digest *hash; /* of the content, if it is fetched by that; otherwise NULL */
    enum response_kind kind;   /* if it is answered with a body */
    bool may_be_gzip_file;     /* some servers send it so, and name no content coding */
    struct prerequisite prerequisite;
    bool is_hash_checked; /* the transport may set it, if the body that it gives has `hash` */
    uint32_t id;          /* the transport's to set; positive */
    /* How much of the decoded body carried objects of each type; complete after the last data. */
    uint64_t object_bytes[OBJECT_TYPE_COUNT];
};

struct response_head {
    int status;
    struct http_conditions conditions;
    uint64_t length;    /* of the body as it is sent, if the server says; otherwise 0 */
    bool is_dictionary; /* it came with Use-As-Dictionary */
};

/* Where a client says what it did other than the straight way, and why. `tell` may be NULL. */
struct sync_notices {
    void (*tell)(void *context, const char *sentence);
    void *context;
};

struct sync_setup {
    const char *url;
    struct store *store; /* borrowed, as is all else here, until the sync is finished */
    const struct vault *vault;
    int64_t now_s;
    /*
     * An Erik relay has no index for a host without manifests. Otherwise a 404 there is a failure.
     */
    bool absent_is_empty;
    /* These two are for RRDP under load. The new store then has notes, and no files. */
    bool keeps_no_objects; /* so a delta or snapshot is only checked against its hash */
    bool lacks_conditions; /* those of the store are another server's */
    struct client_rules rules;
    /* The origin of another relay, to which an Erik client turns if this one fails; or NULL. */
    const char *second_origin;
    struct sync_notices notices;
};

struct http_sync {
    const struct http_sync_ops *ops;
    struct sync_setup setup;
    struct prerequisite prerequisite; /* of whatever the client decides now */
    bool failed;
    struct error error;

    /* If set, it starts only when that sync is over, which tells the client of this repository. */
    const struct http_sync *after;
    size_t in_flight;
    struct request *ready; /* taken early, to learn that it is not over */
    bool is_over;

    /* For the caller to read, before it finishes the sync */
    enum cause snapshot_cause; /* why it took the snapshot, though it had a cache */
    bool asked_second_relay;
    bool refused_object;       /* the snapshot held one past the rules' limit */
    const char *oversized_url; /* of the file that failed it by passing the rules' limit */
};

struct http_sync_ops {
    /* NULL if there is none for now. The sync is over when also none is in flight. */
    struct request *(*next_request)(struct http_sync *sync);
    void (*take_head)(struct http_sync *sync, struct request *request,
                      const struct response_head *head);
    /* False tells the transport to stop this transfer, and end it. */
    bool (*take_data)(struct http_sync *sync, struct request *request, struct span data);
    /* Exactly once for each request. `failure` is NULL if the transfer was whole. */
    void (*take_end)(struct http_sync *sync, struct request *request, const char *failure);
    /* NULL if it makes no store. */
    bool (*commit)(struct http_sync *sync, struct store **store, struct error *err);
    void (*free)(struct http_sync *sync);
};

/* Transports use these two, rather than next_request and take_end themselves. */
struct request *http_sync_next(struct http_sync *sync);
void http_sync_end(struct http_sync *sync, struct request *request, const char *failure);

/*
 * Frees a sync that has no request in flight. If it succeeded, `store` is the cache after it, which
 * the caller releases. If not, nothing was committed.
 */
bool http_sync_finish(struct http_sync *sync, struct store **store, struct error *err);

/* --- For clients --- */

/* Fails the sync, unless it has failed already. */
void http_sync_fail(struct http_sync *sync, const struct error *reason);

void http_sync_tell(const struct http_sync *sync, const char *format, ...) PRINTF_LIKE(2, 3);

void http_conditions_encode(struct buf *out, const struct http_conditions *conditions);
void http_conditions_decode(struct der *in, struct http_conditions *conditions);
