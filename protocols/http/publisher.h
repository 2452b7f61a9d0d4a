/*
 * The serving side of an HTTP protocol, for every host of a corpus. It does no I/O and reads no
 * clock. It borrows the corpus, and is for one thread at a time.
 */
#pragma once

#include "base/cap.h"
#include "base/stream.h"
#include "corpus/catalogue/corpus.h"
#include "protocols/common/parameters.h"
#include "protocols/common/sync_result.h"

struct resource {
    /* The caller closes it. It stays good across updates, but not past the publisher's end. */
    struct stream *body;
    uint64_t size;
    struct digest id; /* the same only for the same bytes */
    const char *media_type;
    bool is_immutable;
    int64_t modified_s;
    /*
     * The URL pattern of what it can be a dictionary for; NULL if nothing. It may be the path that
     * was asked for.
     */
    const char *dictionary_match;
};

struct path_visitor {
    bool (*visit)(void *context, const char *path, struct error *err);
    void *context;
};

/* How long it lists deltas. The two least outrank the two caps. */
struct retention {
    struct cap age_s;
    struct cap count;
    int64_t least_age_s;
    uint64_t least_count;
    /* Krill's count is no limit while the least age alone keeps more. */
    bool most_count_lapses;
    int64_t old_file_s;   /* how long a snapshot or delta stays on disk once it is not listed */
    bool follows_archive; /* where that tells how many were listed, it replaces all the above */
};

struct publisher {
    /*
     * Publishes what has changed, in the time of those changes. Last-Modified counts seconds, so
     * two updates that change something must be a second apart at least.
     */
    bool (*update)(struct publisher *self, const struct listing *listing, int64_t now_s,
                   struct error *err);
    /* Leaves `resource->body` NULL if there is nothing at this path of the web tree. */
    bool (*find)(struct publisher *self, const char *path, struct resource *resource,
                 struct error *err);
    /* Visits every path that a client could learn of now. */
    bool (*list)(struct publisher *self, struct path_visitor visitor, struct error *err);
    void (*free)(struct publisher *self);
    /*
     * Gives the body, size and id of what it has published with this SHA-256, as a dictionary for
     * a path that it serves. Leaves the body NULL if it has forgotten. It may give a file that this
     * one lists instead (see struct dictionary). May itself be NULL.
     */
    bool (*recall)(struct publisher *self, const char *path, const struct digest *hash,
                   struct resource *dictionary, struct error *err);
    /*
     * These two are NULL for a protocol without deltas and sessions. They act at the next update.
     * It borrows the retentions, of which there is one for each host.
     */
    void (*retain)(struct publisher *self, const struct retention *by_host);
    void (*restart)(struct publisher *self, size_t source);
    /* Why it dropped the newest of a source's unlisted deltas. NULL without deltas. */
    enum cause (*why_unlisted)(struct publisher *self, size_t source);
};

/* A body of objects, one after another. It copies the set. */
struct stream *stream_of_objects(struct file_set objects);
/* One object as a resource; `{0}` for NULL. */
struct resource resource_of_file(const struct file *file, const char *media_type);

/* Visits the path in `path`, and empties it. */
bool path_visit(struct path_visitor visitor, struct buf *path, struct error *err);
