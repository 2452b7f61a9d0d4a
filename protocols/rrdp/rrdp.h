/* RRDP (RFC 8182): each of a corpus's repositories. See protocol.h for the contracts. */
#pragma once

#include "protocols/http/client.h"
#include "protocols/http/publisher.h"

/* Until told otherwise, it lists a delta for 4 hours, as the publication server BCP draft says. */
struct publisher *rrdp_publisher_new(const struct corpus *corpus,
                                     const struct parameters *parameters);
struct http_sync *rrdp_sync_new(const struct sync_setup *setup);
void rrdp_add_url(struct buf *out, const struct corpus *corpus, const struct location *location);

/* The same for a variant. Its codec is also the `variant` of its estimator. */
struct rrdp_codec;
struct publisher *rrdp_publisher_with(const struct corpus *corpus, const struct rrdp_codec *codec);
struct http_sync *rrdp_sync_with(const struct sync_setup *setup, const struct rrdp_codec *codec);

extern const struct estimator_ops rrdp_estimator;
