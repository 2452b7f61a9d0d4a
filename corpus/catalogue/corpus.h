/*
 * A corpus is a catalogue of immutable object versions, and histories of timestamped transactions
 * that all start from one baseline. It holds no object bytes: they are regenerated or re-read on
 * demand. One thread builds it; after that, any number may read it.
 *
 * The corpus owns every object, step and name that it hands out.
 */
#pragma once

#include "base/arena.h"
#include "base/buf.h"
#include "base/cap.h"
#include "base/hash_memo.h"
#include "base/map.h"
#include "base/spool.h"
#include "corpus/catalogue/file_index.h"

enum {
    KEY_ID_BYTES = 20,
    MANIFEST_NUMBER_BYTES = 20,
    /* Above the largest public object under the largest suite, and above validators' own caps. */
    OBJECT_MAX_BYTES = 64 << 20,
    /* 2020-01-01: the mtime of every folder, and of files whose time cannot be parsed. */
    CONSTANT_MTIME_S = 1577836800,
};

struct key_id {
    uint8_t bytes[KEY_ID_BYTES];
};

static inline struct span key_id_span(const struct key_id *id)
{
    return span_of(id->bytes, KEY_ID_BYTES);
}

/* Big-endian, so that memcmp orders them. */
struct manifest_number {
    uint8_t bytes[MANIFEST_NUMBER_BYTES];
};

void manifest_number_add(struct manifest_number *number, uint64_t rise);

/* That a CA's certificate names this manifest, from some time on. The list runs from the newest. */
struct manifest_name {
    const struct manifest_name *older;
    int64_t from_s;
    const char *uri;
};

struct manifest_facts {
    struct key_id issuer;
    struct manifest_number number;
    int64_t this_update_s;
    int64_t next_update_s;
    uint64_t entry_count;              /* known only for a product */
    const struct manifest_name *names; /* of a projected one whose CA's certificate was seen */
};

/* By number, and then by thisUpdate. Numbers start afresh under another key. */
bool manifest_supersedes(const struct manifest_facts *offered, const struct manifest_facts *held);

/*
 * Which of its host's RRDP repositories a CA publishes in. Most hosts have only the first; others
 * are numbered from 1. What is published by rsync alone is kept together as one more.
 */
enum { SOLE_REPOSITORY = 0, RSYNC_ONLY = UINT16_MAX };

/* One version of one file. Whoever made it embeds this first in a struct of its own. */
struct object {
    struct file file;
    /* Set only for a manifest that parses, and stands where its certificate says that it does. */
    const struct manifest_facts *manifest;
    /* Not exactly one ASN.1 element, so it cannot stand in a concatenation of objects. */
    bool is_unframed : 1;
    bool is_stand_in : 1; /* for one that a real history names, but never shows */
    /* Its CA keeps it, but its design has no such file. No step has it, nor a manifest's bytes. */
    bool is_unpublished : 1;
    bool is_parsed : 1; /* or generated */
    uint8_t signatures;
    uint16_t repository;
    float verify_us; /* for all its signatures; NAN if a suite has no figure */
    /* Appends the object's bytes to `out`. */
    bool (*render)(const struct object *object, struct buf *out, struct error *err);
};

/* Every file in a step or a listing is an object. */
static inline const struct object *object_of(const struct file *file)
{
    return (const struct object *)file;
}

static inline bool object_read(const struct file *file, struct buf *out, struct error *err)
{
    return object_of(file)->render(object_of(file), out, err);
}

/* The RRDP file that a step of a real history was read from. It is published as one delta again. */
struct archived_delta {
    const char *repository; /* HOST/PATH, the folder of its notification */
    uint64_t bytes;
    uint64_t missing;    /* serials that the archive lacks before it */
    struct cap listed;   /* deltas, by the notification of its time, if the archive has any */
    uint32_t line_chars; /* at which its base64 is broken; 0 if it is not */
    bool starts_session; /* of its repository alone */
};
/*
 * Which of two manifests of one key is current: the one that its certificate names. Failing that
 * the later, as numbers start afresh under a new name (draft-ietf-sidrops-manifest-numbers).
 */
bool manifest_outranks(const struct file *a, const struct file *b, int64_t time_s);
/* When its CA's certificate next names another manifest; INT64_MAX if never. */
int64_t manifest_next_renaming_s(const struct manifest_facts *facts, int64_t time_s);

/* A transaction. The baseline has no parent, and adds every file. */
struct step {
    const struct step *parent;
    uint32_t depth;
    uint32_t rsa_keys;        /* made in its history so far */
    uint32_t session_changes; /* of RRDP, in a real history so far */
    int64_t time_s;
    const struct file_change *changes; /* sorted by URI */
    size_t change_count;
    const struct archived_delta *delta; /* or NULL */
};

struct steps {
    ARRAY_MEMBERS(const struct step *);
};

/*
 * A host that publishes in some step, or one of its rsync modules or RRDP repositories. A
 * repository has its host's prefix and name, and of the files there those that bear its number.
 */
struct location {
    const char *prefix;   /* rsync://HOST/ or rsync://HOST/MODULE/ */
    uint32_t first_depth; /* of the step in which it appears */
    const char *name;     /* HOST, without any port, or MODULE */
    uint32_t host;        /* its index among the corpus's hosts */
    bool is_repository;
    uint16_t repository;
    ARRAY(uint32_t) modules; /* of a repository: the indexes of those that have its files */
    const struct stand_in_count *stand_ins; /* of a host of a real history; or NULL */
};

static inline bool location_is_rsync_only(const struct location *location)
{
    return location->repository == RSYNC_ONLY;
}

/* For a file that lies under its prefix. */
static inline bool location_admits(const struct location *location, uint16_t repository)
{
    return !location->is_repository || location->repository == repository;
}

/* Whether the URI lies under its prefix. */
static inline bool location_holds(const struct location *location, const char *uri)
{
    return span_starts_with(span_of_text(uri), span_of_text(location->prefix));
}

static inline bool location_is_on(const struct location *module, const struct location *host)
{
    return location_holds(host, module->prefix);
}

static inline bool location_has(const struct location *location, const struct file *file)
{
    return location_admits(location, object_of(file)->repository) &&
           location_holds(location, file->uri);
}

bool location_uses_module(const struct location *repository, size_t module);
/* Replaces `out` with those of a corpus's files that it has. */
void location_select(const struct location *location, struct file_set files, struct file_list *out);

/* In order of appearance. */
struct locations {
    ARRAY_MEMBERS(struct location);
};

/* How many have appeared by this step. Nobody knows of the others yet, so nobody polls them. */
size_t locations_known(const struct locations *locations, const struct step *step);

struct corpus {
    struct arena arena;
    struct arena uris; /* apart from the rest, so that they need no padding */
    struct file_index by_hash;
    ARRAY(struct file_change *) change_lists; /* of its steps */
    uint64_t seed;
    /* Sets its RRDP sessions apart from those of other histories with this baseline; often 0. */
    uint64_t history_id;
    /* Where the web tree is served, without a final slash. NULL: at https://HOST. */
    const char *base_url;
    const struct step *baseline;
    struct locations hosts;
    struct locations modules;
    struct locations repositories;
    /* Of a generated repository: their certificates, which stand outside the modules. */
    struct file_list trust_anchors;
    bool has_valid_anchor; /* they are really signed, and so validators accept them */
    bool is_excerpt;       /* one host of several, whose URLs are as they are among the others */
    uint32_t ca_count;
    uint32_t top_ca_count; /* of a real one: those in the tier of trust anchors */

    /* Its builder may set these four before it starts. The corpus owns the other corpora. */
    struct signer *signer;   /* borrowed; NULL for filler */
    struct corpus *imported; /* of which this one is a projection */
    struct corpus *source;   /* or of which it is a reshaping */
    size_t threads;          /* that one piece of work on it may use */
    /* Holds what is really signed, and imported objects that have no file of their own. */
    struct spool spool;
    /* For publishers and samplers, which make the same documents of it in run after run. */
    struct hash_memo *document_hashes;
};

/* Only then may it have files that no manifest lists, or that are listed and absent. */
static inline bool corpus_is_real(const struct corpus *corpus)
{
    return (corpus->source != NULL ? corpus->source : corpus)->imported != NULL;
}

struct corpus *corpus_new(uint64_t seed, const char *base_url);
void corpus_free(struct corpus *corpus);

/* Adds a step after `parent`, or the baseline if that is NULL. It sorts `changes` and takes their
 * memory over, which leaves them empty. */
struct step *corpus_add_step(struct corpus *corpus, const struct step *parent, int64_t time_s,
                             struct file_changes *changes, struct error *err);
/* Gives a step the sessions and the delta of the one that it was derived from. */
void corpus_inherit(struct corpus *corpus, struct step *step, const struct step *source);
/* Any object with this content, in any step; NULL if there is none. */
const struct file *corpus_find(const struct corpus *corpus, const struct digest *hash);

/* The published files as of one step. `{0}` stands before the baseline. */
struct listing {
    const struct step *step;
    struct file_list files;
    const char *prefix;              /* borrowed; if set, it lists only the files under it */
    const struct location *location; /* likewise, only those that it has */
};

/* Before the baseline. It borrows the location. */
static inline struct listing listing_of(const struct location *location)
{
    return (struct listing){.prefix = location->prefix, .location = location};
}

/* The step on the way to `step` that has this depth. */
const struct step *step_at_depth(const struct step *step, uint32_t depth);
/*
 * Replaces `out` with the changes of content under `prefix` that lead from one step to any other,
 * sorted by URI. NULL stands before the baseline. It takes the time of the steps between.
 */
void step_changes_between(const struct step *from, const struct step *to, const char *prefix,
                          struct file_changes *out);
/* The same for the files of one location. */
void location_changes_between(const struct location *location, const struct step *from,
                              const struct step *to, struct file_changes *out);
/*
 * Replaces `out` with the steps at which RRDP publishes on its way to `to`, oldest first: any
 * archived deltas after `from`, which may be NULL, and `to` itself.
 */
void steps_of_deltas(const struct step *from, const struct step *to, struct steps *out);
/* Whether the step is an archived delta that is the first of a new session of this repository. */
bool step_starts_session(const struct step *step, const struct location *repository);
/* Moves to any step, in one pass over its files. */
void listing_seek(struct listing *listing, const struct step *step);
void listing_free(struct listing *listing);

static inline struct file_set listing_files(const struct listing *listing)
{
    return file_list_view(&listing->files);
}
