/* What the manifests of a repository say, set against the files that it really holds. */
#pragma once

#include "corpus/catalogue/corpus.h"

/*
 * Lists the manifests that are current at `time_s`: for each issuer's key the one that outranks
 * the others, if it has not passed its nextUpdate. `out` is replaced, in the order of `files`.
 */
void current_manifests(struct file_set files, int64_t time_s, struct file_list *out);

/* How far a client gets that learns of files only from the current manifests. */
struct reach {
    /* Those manifests, and the files that stand as they list them. */
    struct file_list reached;
    /* Entries whose file is absent or has other content; their size is zero. */
    struct file_list missing;
    struct arena arena;
};

/* `reach` must start as `{0}`, and is freed whatever the outcome. Both lists come sorted. */
bool reach_find(struct file_set files, int64_t time_s, struct reach *reach, struct error *err);
void reach_free(struct reach *reach);

struct survey {
    uint64_t objects;
    uint64_t bytes;
    uint64_t objects_by_type[OBJECT_TYPE_COUNT];
    uint64_t bytes_by_type[OBJECT_TYPE_COUNT];
    uint64_t ber;
    uint64_t empty;
    uint64_t unparsed; /* and not empty */
    uint64_t unlisted; /* beyond the reach of the current manifests */
    uint64_t missing;
    uint64_t current_manifests;
    uint64_t early_manifests; /* dated after the time of the survey */
    const struct file *first_early[3];
    uint64_t expired_manifests;
    uint64_t small_manifests; /* current, and under the 1,000 B that Erik's syntax asks for */
    uint64_t misplaced_manifests;
    /* The first of those, and where its certificate says that it stands. */
    const struct file *misplaced;
    char misplaced_location[256];
    /* The first manifest that counts as unparsed, and why: it may be past a limit, or unsafe. */
    const struct file *refused_manifest;
    struct error refusal;
};

/* Reads the current manifests, and every file that is out of the ordinary. */
bool survey_take(struct file_set files, int64_t time_s, struct survey *survey, struct error *err);
