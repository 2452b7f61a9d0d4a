/* The real client's side of a walk: it checks, keeps and parses the bytes that come. */
#pragma once

#include "protocols/erik/walk.h"

extern const struct erik_reader erik_byte_reader;

/* Keeps an object or a node of the tree that came in a buffer. */
bool erik_read_buffered(struct erik_walk *walk, struct span bytes, bool is_node, struct error *err);
/* Checks what came by hash, keeps it, and lets the walk go on from it. */
bool erik_read_fetched(struct erik_walk *walk, struct erik_want *want, struct span bytes,
                       bool is_hash_checked, struct error *err);
/*
 * Visits the URI and hash of each file that a manifest lists. Without `bytes`, it reads the vault.
 */
bool erik_read_entries(struct erik_walk *walk, const struct erik_manifest *manifest,
                       struct span bytes,
                       bool (*visit)(void *context, struct file *listed, struct error *err),
                       void *context, struct error *err);
