/*
 * One repository as the estimator serves it: how many bytes of each file the server sends,
 * under a client's compression and its limit on a file.
 */
#pragma once

#include "protocols/estimate/estimator.h"
#include "protocols/rrdp/repository.h"

/* A notification's type among a sampler's parts. */
enum { RRDP_NOTIFICATION_TYPE = OBJECT_TYPE_COUNT };

/* What compression makes of a byte of one document; 0 until that is found. */
struct rrdp_ratios {
    double of[COMPRESSOR_COUNT];
};

struct rrdp_sized_delta {
    struct rrdp_ratios ratios;
    uint64_t links_end; /* the bytes of a notification's links to it and to all earlier deltas */
    uint64_t dictionary_serial; /* of the delta that it was last sent against; or 0 */
    uint64_t dcz_bytes;
};

struct rrdp_sized_repository {
    struct object notification; /* for the sampler to read */
    struct rrdp_repository repository;
    size_t source;
    uint64_t bare_notification_bytes; /* without links to deltas */
    struct rrdp_ratios snapshot_ratios;
    struct journal_stamp snapshot_stamp;
    ARRAY(struct rrdp_sized_delta) deltas; /* as the repository's */
};

/* These three are as the repository's own. `source` is its place in the corpus. */
void rrdp_sized_open(struct rrdp_sized_repository *self, const struct corpus *corpus,
                     size_t source);
bool rrdp_sized_update(struct rrdp_sized_repository *self, const struct rrdp_policy *policy,
                       const struct step *step, int64_t now_s, struct error *err);
void rrdp_sized_free(struct rrdp_sized_repository *self);

uint64_t rrdp_sized_notification_bytes(const struct rrdp_sized_repository *self);

/* How much of a file the server has sent when the client has all, or finds it too large. */
uint64_t rrdp_sized_bytes_read(const struct client_rules *rules, uint64_t size,
                               enum compressor compressor);
/* These two give what the server has sent when the client has the whole file, or gives it up. */
bool rrdp_sized_send_notification(const struct rrdp_sized_repository *self,
                                  const struct estimate *estimate, uint64_t *sent_bytes,
                                  struct error *err);
bool rrdp_sized_send_document(struct rrdp_sized_repository *self, const struct estimate *estimate,
                              const struct rrdp_document *document, uint64_t *sent_bytes,
                              struct error *err);
