/* RRDP (RFC 8182): one repository for each host. See protocol.h for the contracts. */
#pragma once

#include "protocols/http/client.h"
#include "protocols/http/publisher.h"

/* As the publication server BCP draft: a delta at most every 60 seconds, listed for 4 hours. */
struct publisher *rrdp_publisher_new(const struct corpus *corpus);
/* Whether to list a delta of this age, behind so many newer ones. */
bool rrdp_keeps_delta(const struct retention *retention, uint64_t newer, int64_t age_s);
struct http_sync *rrdp_sync_new(const struct sync_setup *setup);
void rrdp_add_url(struct buf *out, const struct corpus *corpus, const struct location *host);

extern const struct estimator_ops rrdp_estimator;
