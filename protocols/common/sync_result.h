/* What one sync came to, whichever back end ran it. `{0}` is one in which nothing has happened. */
#pragma once

#include "corpus/catalogue/inventory.h"
#include "protocols/common/cause.h"
#include "protocols/common/ledger.h"

/* What the server holds, and what of that the client lacked at the start. */
struct sync_contents {
    struct inventory published;
    struct inventory needed;
    uint64_t unreachable_objects; /* published, but beyond this protocol's reach */
    uint64_t unreachable_bytes;
};

/* What made it cost more than the straight way would have. */
struct sync_detours {
    uint64_t obsolete_bytes; /* fetched, though the server had replaced them */
    uint64_t snapshot_fallbacks;
    enum cause snapshot_cause; /* of the last of those */
    uint64_t oversized_bytes;  /* the size of a notification or snapshot past the client's limit */
    /* A published manifest that is no newer than the one held, and so was ignored */
    const struct file *ignored_manifest;
    uint64_t faults;      /* that struck */
    bool refused_object;  /* the snapshot held one past the client's limit */
    bool has_many_rsyncs; /* one for each publication point */
    bool asked_second_relay;
};

/* Whether the cache ended with what was published. */
struct sync_outcome {
    bool failed;
    bool gave_up; /* the client itself knows that it failed */
    /* It failed, but a fault struck, and the cache holds nothing that was never published. */
    bool is_set_back;
    bool is_fruitless; /* set back, with its files as they were */
    struct error reason;
};

struct sync_result {
    struct ledger ledger;
    struct sync_contents contents;
    struct sync_detours detours;
    struct sync_outcome outcome;
    bool holds_delta; /* for an estimate's next position */
};
