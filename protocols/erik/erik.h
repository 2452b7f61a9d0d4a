/*
 * Erik Synchronization (draft-ietf-sidrops-rpki-erik-protocol-07): one relay for every host.
 * See protocol.h for the contracts.
 */
#pragma once

#include "protocols/http/client.h"
#include "protocols/http/publisher.h"

#define ERIK_INDEX_PATH "/.well-known/erik/index/"
#define ERIK_SNAPSHOT_PATH "/.well-known/erik/snapshot/"
#define ERIK_SEGMENT_INDEX_PATH "/.well-known/erik/segmentindex/"
#define ERIK_SEGMENT_PATH "/.well-known/erik/segment/"
#define ERIK_HASH_PATH "/.well-known/ni/sha-256/"

#define ERIK_RELAY_HOST "relay.example.net"
#define ERIK_SECOND_RELAY_HOST "relay.example.org"
#define ERIK_INDEX_TYPE "application/rpki-erikindex"
#define ERIK_SEGMENT_INDEX_TYPE "application/rpki-eriksegmentindex"
/* APNIC's client insists on it for what is fetched by hash. */
#define ERIK_OCTET_STREAM "application/octet-stream"

struct publisher *erik_relay_new(const struct corpus *corpus, const struct parameters *parameters);

/* The setup's URL is that of an index. */
struct http_sync *erik_sync_new(const struct sync_setup *setup);
/* Takes the snapshot buffer when the cache is empty, and segment buffers when it is not. */
struct http_sync *erik_prefetching_sync_new(const struct sync_setup *setup);
/* Takes the snapshot likewise, but segments only if it expects them to save bytes. */
struct http_sync *erik_adaptive_sync_new(const struct sync_setup *setup);

/* Keeps whole manifests. The next sync reads the index, and the changed partitions, again. */
bool erik_keep(struct store *before, const struct store *after, struct file_set arrived,
               struct store **kept, struct error *err);

extern const struct estimator_ops erik_estimator, erik_prefetching_estimator,
    erik_adaptive_estimator;

void erik_add_url(struct buf *out, const struct corpus *corpus, const struct location *host);
