/* RRDP whose deltas may carry an object as a zstd patch, as docs/rrdp-patch.md lays down. */
#pragma once

#include "protocols/rrdp/codec.h"
#include "protocols/rrdp/rrdp.h"

extern const struct rrdp_codec rrdp_patch_codec;

struct publisher *rrdp_patch_publisher_new(const struct corpus *corpus,
                                           const struct parameters *parameters);
struct http_sync *rrdp_patch_sync_new(const struct sync_setup *setup);
extern const struct estimator_ops rrdp_patch_estimator;
