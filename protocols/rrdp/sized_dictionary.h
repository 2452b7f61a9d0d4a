/* How many bytes the estimator's server sends of a file, against one that the client holds. */
#pragma once

#include "protocols/rrdp/sized_repository.h"

/* Against the notification of an earlier serial, or of the same one. 0 is of another session. */
bool rrdp_sized_notification_against(const struct rrdp_sized_repository *self,
                                     const struct estimate *estimate, uint64_t held_serial,
                                     uint64_t *sent_bytes, struct error *err);
/* Both are among the repository's deltas, and still have their changes. */
bool rrdp_sized_delta_against(struct rrdp_sized_repository *self, const struct estimate *estimate,
                              const struct rrdp_document *delta, const struct rrdp_document *held,
                              uint64_t *sent_bytes, struct error *err);
