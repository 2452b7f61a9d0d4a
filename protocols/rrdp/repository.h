/*
 * One repository's RRDP session as it moves on: its serials, and which deltas it lists. It knows
 * the size of each file without making it. The real publisher serves it, and the estimator reads
 * it.
 */
#pragma once

#include "protocols/rrdp/rrdp.h"
#include "protocols/rrdp/xml.h"

enum { RRDP_FIRST_SERIAL = 1 };
/* Served at one a minute, enough to be the dictionary of a client that polls hourly. */
enum { RECALLED_NOTIFICATIONS = 64 };
/* What a delta can be a dictionary for. */
#define RRDP_DELTA_MATCH "/*/delta.xml"

/* A snapshot or delta. */
struct rrdp_document {
    struct rrdp_header header;
    const struct step *step; /* that it leads to */
    /* Of a delta, while it is listed or the newest that is not. Some may be patches (codec.h). */
    struct file_changes changes;
    int64_t published_s;
    uint64_t size;
    uint64_t object_bytes[OBJECT_TYPE_COUNT]; /* of the elements of each type */
    bool is_hashed;                           /* the publisher hashes it when it first must */
    struct digest hash;
};

/* What all the repositories of one publisher have in common. */
struct rrdp_policy {
    const struct corpus *corpus;
    const struct retention *retentions; /* by host; NULL keeps deltas for four hours */
    struct rrdp_patcher *patcher;       /* NULL, or one without a codec, makes no patches */
};

/* A snapshot or delta that the notification no longer lists. */
struct rrdp_old_file {
    int64_t deleted_s;
    uint64_t size;
};

struct rrdp_repository {
    const struct location *location;
    struct buf folder_url;
    size_t path_start;       /* within that URL */
    const struct step *step; /* that it has last seen */
    uint64_t restarts;
    bool must_restart; /* its owner sets this, for a new session at the next update */
    uint64_t content;  /* a sum over its files, from which sessions are drawn */
    struct rrdp_document snapshot;
    int64_t session_start_s;
    /* Stays for a client that read the notification just before it changed. */
    struct rrdp_document previous_snapshot;
    ARRAY(struct rrdp_document) deltas; /* all of this session, oldest first */
    size_t first_listed;
    uint64_t listed_bytes;
    ARRAY(struct rrdp_old_file) old_files; /* oldest first */
    enum cause why_unlisted;               /* the newest delta that is not listed */
    struct listing listing;                /* of the snapshot that was last read */
};

/* It borrows the location, and has published nothing yet. */
void rrdp_repository_open(struct rrdp_repository *repository, const struct corpus *corpus,
                          const struct location *location);
/*
 * Moves to the next serial if its files have changed, in the time of those changes. Each archived
 * delta on the way has a serial of its own. One that is rsync-only never publishes.
 */
bool rrdp_repository_update(struct rrdp_repository *repository, const struct rrdp_policy *policy,
                            const struct step *step, int64_t now_s, struct error *err);
/* Of its snapshots and deltas, with the old ones that are not yet deleted. */
uint64_t rrdp_stored_bytes(const struct rrdp_repository *repository, int64_t now_s);
void rrdp_repository_free(struct rrdp_repository *repository);

/* Appends the URL of one of its documents, or for NULL that of its notification. */
void rrdp_add_document_url(struct buf *out, const struct rrdp_repository *repository,
                           const struct rrdp_document *document);
/* Appends a notification of `snapshot` and so many of the newest deltas, with their hashes as they
 * are. */
void rrdp_add_notification(struct buf *out, const struct rrdp_repository *repository,
                           const struct rrdp_document *snapshot, size_t delta_count);
/*
 * Replaces `out` with a document's elements. For a snapshot that takes the time of all its files.
 */
void rrdp_document_changes(struct rrdp_repository *repository, const struct rrdp_document *document,
                           struct file_changes *out);

static inline size_t rrdp_listed_count(const struct rrdp_repository *repository)
{
    return repository->deltas.count - repository->first_listed;
}
