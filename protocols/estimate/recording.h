/*
 * All that an estimated client asked and was answered, which can be played to a transport again.
 * A sync of many hosts mostly finds each of them as the sync before it did.
 */
#pragma once

#include "protocols/estimate/estimator.h"

/* `{0}` is an empty one. */
struct recording {
    ARRAY(struct recorded_exchange) exchanges;
    struct arena urls;
    struct sync_setup setup;
};

/* Replaces the recording with a client's whole sync, and frees the client. False if it fails. */
bool recording_make(struct recording *recording, struct estimated_client *client);
/* A client that plays it. It borrows the recording, which only one may do at a time. */
struct estimated_client *recording_play(struct recording *recording);
void recording_free(struct recording *recording);
