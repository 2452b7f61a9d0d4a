/*
 * What each location has published since the baseline, in order. It answers "what changed
 * since then?" in the time of those changes, however large the repository.
 */
#pragma once

#include "corpus/catalogue/inventory.h"

struct journal_entry {
    struct file_change change;            /* both are NULL for a file that came and went unseen */
    const struct journal_entry *previous; /* under the same URI */
    uint32_t depth;                       /* of the step at which it was published */
    bool is_superseded;
};

/* How many objects one step brought. */
struct journal_mark {
    uint32_t depth; /* at which it was published */
    uint32_t count;
    int64_t time_s;  /* of the step itself */
    int64_t shown_s; /* from when clients could get it */
};

struct journal {
    ARRAY(struct journal_entry *) entries;
    ARRAY(struct journal_mark) marks;
    struct inventory inventory;
    uint64_t resized_bytes; /* by which its files have grown or shrunk, in all */
    struct listing listing; /* may lag behind */
};

/* One journal for each location. It borrows the corpus. */
struct journals {
    const struct locations *locations;
    struct journal *items;
    const struct step *step;
    int64_t now_s;     /* its owner sets this before an advance */
    struct map latest; /* from a URI to its entry */
    struct arena arena;
};

/* At the baseline. */
void journals_open(struct journals *journals, const struct corpus *corpus,
                   const struct locations *locations);
/* Moves on along one history. As a batch, the steps up to there are published as one. */
void journals_advance(struct journals *journals, const struct step *step, bool as_batch);
/* The files that one location has now, until the next advance. This takes the time of them all. */
struct file_set journals_files(struct journals *journals, size_t location);
void journals_free(struct journals *journals);

/* The index of the first entry that was published after this depth. */
size_t journal_since(const struct journal *journal, uint32_t depth);
/* What an entry, and those before it under its URI, mean to a cache of this depth. */
struct file_change journal_net_change(const struct journal_entry *entry, uint32_t depth);
/* Appends the changes of content that lead from one depth to a later one, in no order. */
void journals_add_changes(const struct journals *journals, size_t location, uint32_t from_depth,
                          uint32_t to_depth, struct file_changes *changes);
/* Whether an object that was published has since been replaced or withdrawn. */
bool journals_have_replaced(const struct journals *journals, const struct file *file);

/* How far some journals had come when something costly was derived from them. `{0}` is never. */
struct journal_stamp {
    uint64_t objects;
    uint64_t bytes;
    uint64_t entries;
    uint64_t resized_bytes;
};

struct journal_stamp journals_stamp(const struct journals *journals, size_t first, size_t count);
/* Whether more than this share of the objects, or of their bytes, changed between two stamps. */
bool journal_has_drifted(struct journal_stamp then, struct journal_stamp now, double share);
