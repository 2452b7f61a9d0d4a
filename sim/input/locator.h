/*
 * Works out the URIs of a cache's files. Each validator nests HOST/MODULE/... under folders of its
 * own, and a mirror of one module lacks those two levels. But a manifest states its own URI, so the
 * manifests show where the trees start, whoever wrote them.
 */
#pragma once

#include "base/arena.h"
#include "base/buf.h"
#include "base/map.h"

/* `{0}` knows of no manifest, and takes the top for the one tree. */
struct locator {
    struct map trees;   /* folders that hold HOST/MODULE/ */
    struct map modules; /* each HOST/MODULE/ in them */
    struct map mirrors; /* folders that stand for a longer URI */
    struct arena arena;
};

/* Notes a manifest's name in the cache, and the URI that it states. It borrows both. */
void locator_learn(struct locator *locator, const char *name, const char *uri);
/*
 * Once all manifests are noted: replaces `uri` with a file's, which passes uri_check_file, or with
 * nothing if the file is in no tree. Fails if the manifests disagree.
 */
bool locator_find(const struct locator *locator, const char *name, struct buf *uri,
                  struct error *err);
void locator_free(struct locator *locator);
