/* A generated history, written out in the forms in which users find real ones. */
#pragma once

#include "tests/support/support.h"

#include "sim/workload/repository.h"

struct generated_history {
    struct settings settings;
    struct matrix matrix;
    struct repository repository;
    const struct step *last;  /* as RRDP shows it */
    int64_t delta_interval_s; /* that all of its hosts have in common */
};

/* `flags` are those of `run`, each with a value, and must give one history. It has no warm-up
 * unless they ask for one. Free the result. */
struct generated_history *generate_history(const char *flags);
void free_history(struct generated_history *history);
/* The last step that is at most so long after the baseline. */
const struct step *step_after_s(const struct generated_history *history, int64_t elapsed_s);
/* The last of the steps after `from` that go into one delta. `from` must not be the last step. */
const struct step *delta_end(const struct generated_history *history, const struct step *from);

/* FOLDER/HOST/snapshot.xml of the baseline, if asked for, and FOLDER/HOST/SERIAL.xml of each delta.
 */
void write_deltas(const struct generated_history *history, const char *folder, bool has_snapshot);
/* NAME-initstate.tar.zst, as two validators saw the baseline, and NAME-rpkispool.tar.zst. */
void write_rpkispool(const struct generated_history *history, const char *name);
void write_rpkispool_between(const struct step *first, const struct step *last, const char *name);
/* Replaces a file with its zstd, whose window is 2^27. */
void compress_as_rpkispool(const char *plain_path, const char *path);
/* FOLDER/HOST/MODULE/... */
void write_cache(const struct step *step, const char *folder);
/* A CCR of manifests alone. They are in the order of their URIs, which the draft forbids. */
void write_ccr(const struct step *step, const char *path);
