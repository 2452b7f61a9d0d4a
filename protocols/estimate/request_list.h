/* The requests of one estimated sync with one origin, and the sizes of their responses. */
#pragma once

#include "base/arena.h"
#include "protocols/common/ledger.h"

struct estimated_request {
    uint32_t cause; /* the number of the request that this one waits for, or 0 */
    uint32_t depth; /* request_list_add sets it */
    const char *url;
    /* If set, the URL lacks its last segment, a hash. */
    bool is_by_hash;
    bool is_conditional;
    bool is_immutable;
    int status;
    const char *media_type;
    int64_t modified_s;
    uint64_t plain_bytes;
    uint64_t sent_bytes;
};

struct request_list {
    ARRAY_MEMBERS(struct estimated_request);
    struct ledger *ledger; /* borrowed */
    struct arena urls;     /* for the caller's use */
};

/* Charges the body; `object_bytes` may be NULL. Gives the request's number, or 0 on failure. */
uint32_t request_list_add(struct request_list *list, struct estimated_request request,
                          const uint64_t *object_bytes, struct error *err);
void request_list_free(struct request_list *list);
