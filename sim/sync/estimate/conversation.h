/* The requests of one estimated sync with one origin, costed as the simulator would cost them. */
#pragma once

#include "protocols/common/trace.h"
#include "protocols/http/publisher.h"

struct asking {
    uint32_t cause; /* what conversation_add gave for the request that this one waits for, or 0 */
    uint32_t depth; /* conversation_add sets it */
    const char *url;
    /* If set, the URL lacks its last segment, a hash. Of many such, only some have their headers
     * encoded. */
    bool is_by_hash;
    bool is_conditional;
    bool is_immutable;
    int status;
    const char *media_type;
    int64_t modified_s;
    uint64_t plain_bytes;
    uint64_t sent_bytes;
};

/* Start it with the first three members, which it borrows. */
struct conversation {
    struct ledger *ledger;
    struct trace *trace; /* with its options set */
    int64_t now_s;
    ARRAY(struct asking) askings;
    struct arena urls; /* for the caller's use */
};

/* Charges the body, of which `object_bytes` may be NULL. Gives a positive number, or 0 on failure.
 */
uint32_t conversation_add(struct conversation *conversation, struct asking asking,
                          const uint64_t *object_bytes, struct error *err);
/* Charges all else, and fills in the trace. */
bool conversation_finish(struct conversation *conversation, struct error *err);
void conversation_free(struct conversation *conversation);
