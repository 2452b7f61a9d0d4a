/*
 * Turns the files of a real repository into steps of a corpus, one state at a time. Files are
 * carried as they are, whatever they hold. One that did not change keeps its object and mtime.
 */
#pragma once

#include "corpus/catalogue/corpus.h"
#include "corpus/real/absence.h"
#include "corpus/real/hearsay.h"

struct importer;

/* The corpus must be empty, and outlive the importer. */
struct importer *importer_new(struct corpus *corpus);
void importer_free(struct importer *importer);

/*
 * For each element of a delta whose state before is not known exactly: the hash that it replaces or
 * withdraws, or NULL. A state must have been ended, if only an empty one.
 */
void importer_claim(struct importer *importer, const char *uri, const struct digest *replaced);
const struct hearsay *importer_hearsay(const struct importer *importer);
/* NULL before the first. */
const struct step *importer_last_step(const struct importer *importer);

/* From now on it passes over the files of other hosts. It borrows the name; NULL is all. */
void importer_keep_host(struct importer *importer, const char *host);
/* Whether it would take a file. */
bool importer_wants(const struct importer *importer, const char *uri);
/* Fails if it has passed over files and taken none, and then names a host that it has seen. */
bool importer_check_host(const struct importer *importer, struct error *err);

/*
 * Adds a file to the state in progress. With a `path`, the bytes are read from there again when
 * they are needed; without one, they are kept in the corpus's spool file. A URI that comes twice
 * must have the same content each time.
 */
bool importer_add(struct importer *importer, const char *uri, struct span bytes, const char *path,
                  struct error *err);

/* Makes the state in progress a change to the one before, whose other files then stay. */
void importer_keep_others(struct importer *importer);
/* In such a state. The file must be one of importer_files. */
bool importer_withdraw(struct importer *importer, const struct file *file, struct error *err);

/* Once a whole state's files are in, adds those that absence.h finds to be still there. */
bool importer_carry_over(struct importer *importer, bool is_snapshot, struct absences *absences,
                         struct error *err);

/* What a state's files do not show. */
struct state_facts {
    int64_t now_s;   /* no state stands later, and the last stands at it; 0 for no such time */
    int64_t start_s; /* of the replay of loose objects; or 0 */
    bool is_last;
    bool starts_session; /* of RRDP, in place of that of the state before */
};

/*
 * Ends the state in progress. Its step stands at the data's own time: as data_time.h has it, or
 * without any manifest at the latest mtime. NULL on failure.
 */
const struct step *importer_end_state(struct importer *importer, struct state_facts facts,
                                      struct error *err);
/*
 * An element of an archived delta, which is applied whatever the file held before; NULL withdraws
 * it. Such a step costs only the time of its changes. A state must have been ended.
 */
bool importer_change(struct importer *importer, const char *uri, const struct span *content,
                     struct error *err);
/* Ends those changes. It copies `delta`, which may be NULL, but not its text. NULL on failure. */
const struct step *importer_end_delta(struct importer *importer, int64_t time_s,
                                      const struct archived_delta *delta, struct error *err);
/* Gives the last step, and makes it the state that importer_files has and the next one follows. */
const struct step *importer_catch_up(struct importer *importer);
/* Makes a new baseline of the files as they stand, even of none. NULL on failure. */
const struct step *importer_start_over(struct importer *importer, int64_t time_s,
                                       struct error *err);

/* Whether any state has been ended, even one without files. */
bool importer_has_state(const struct importer *importer);
/* The files of the state that was ended last, before any archived deltas. */
struct file_set importer_files(const struct importer *importer);

/* Whether an importer found the file to be an object in DER, and if a manifest, in its place. */
bool imported_is_ordinary(const struct file *file);
