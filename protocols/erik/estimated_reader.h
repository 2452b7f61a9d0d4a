/*
 * The estimator's side of a walk. The walk is shown only the entries in which the client's tree and
 * the relay's differ, so it takes the time of those.
 */
#pragma once

#include "protocols/erik/estimated_host.h"
#include "protocols/erik/walk.h"

/* It owns the walk and the maps, and borrows the rest. */
struct erik_estimated_reader {
    struct erik_walk walk; /* first, as the walk hands only itself back */
    const struct estimate *estimate;
    const struct cache_position *from;
    struct erik_estimated_host *host;
    const struct erik_node *held_index;
    /* A snapshot that has come, of whose files the walk has been told only the manifests */
    struct file_set snapshot;
    /* These two are by the address of a slot. */
    struct map replaced;       /* the held nodes that the relay no longer lists */
    struct map incomplete;     /* the nodes above a held manifest that lacks a file */
    struct map shown;          /* by hash, the nodes that the walk has been told of */
    struct map held_by_folder; /* of the manifests that the walk holds, the objects */
};

/* Begins the walk from the client's cache. The caller has set `estimate`, `from` and `host`. */
void erik_estimated_reader_begin(struct erik_estimated_reader *self, const struct http_sync *sync,
                                 enum erik_strategy strategy);
/* What the client holds in the place of a current partition or branch; NULL if nothing. */
const struct erik_node *erik_held_in_place_of(const struct erik_estimated_reader *self,
                                              const struct erik_node *node);
void erik_estimated_reader_free(struct erik_estimated_reader *self);
