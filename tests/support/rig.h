/* A small generated repository, its publisher, and a client that is in sync with the baseline. */
#pragma once

#include "tests/support/support.h"

struct rig {
    struct corpus *corpus;
    struct origin origin;
    struct store_set stores;
};

void rig_open(struct rig *rig, const char *protocol, uint32_t roas);
/* Publishes a step that replaces this share of the ROAs. */
void rig_churn(struct rig *rig, double churn);
/* An uncompressed sync that must succeed, in so many requests. */
struct sync_result rig_sync(struct rig *rig, uint64_t requests);
/* A sync that must fail for this reason, and leave the cache as it was. */
void rig_refuse(struct rig *rig, const char *reason);
void rig_close(struct rig *rig);
