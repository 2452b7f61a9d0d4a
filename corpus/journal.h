/*
 * What each host or module has published since the baseline, in order. It answers "what changed
 * since then?" in the time of those changes, however large the repository.
 */
#pragma once

#include "corpus/inventory.h"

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
    int64_t time_s; /* of the step itself */
};

struct journal {
    ARRAY(struct journal_entry *) entries;
    ARRAY(struct journal_mark) marks;
    struct inventory inventory;
};

/* One journal for each location. It borrows the corpus. */
struct journals {
    const struct locations *locations;
    struct journal *items;
    const struct step *step;
    struct listing listing; /* may lag behind `step` */
    struct map latest;      /* from a URI to its entry */
    struct arena arena;
};

/* At the baseline. They are freed whatever the outcome. */
bool journals_open(struct journals *journals, const struct corpus *corpus,
                   const struct locations *locations, struct error *err);
/* Moves on along one history. As a batch, the steps up to there are published as one. */
bool journals_advance(struct journals *journals, const struct step *step, bool as_batch,
                      struct error *err);
/* The files that one location has now, until the next advance. This takes the time of all files. */
bool journals_files(struct journals *journals, size_t location, struct file_set *files,
                    struct error *err);
void journals_free(struct journals *journals);

/* The index of the first entry that was published after this depth. */
size_t journal_since(const struct journal *journal, uint32_t depth);
/* What an entry means to a cache of this depth. False if nothing, or if a later entry says it. */
bool journal_net_change(const struct journal_entry *entry, uint32_t depth, struct file_change *net);
