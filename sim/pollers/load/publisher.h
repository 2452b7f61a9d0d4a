/*
 * Writes what a modelled timeline showed into the user's folder. RRDP's notification comes after
 * the files that it lists. For rsync a whole new tree is made, and a link is then turned to it.
 */
#pragma once

#include <stdatomic.h>

#include "sim/actors/publishers.h"
#include "sim/pollers/load/folder.h"

#define LOAD_CURRENT "current"

/*
 * Start it with the first two members, which it borrows. It is for one thread at a time, but any
 * may read `step`.
 */
struct load_publisher {
    const struct publishers *model;
    struct load_folder *folder;
    _Atomic(const struct step *) step; /* that the folder holds */

    size_t played; /* of the model's showings */
    struct origin origin;
    struct listing tree; /* as rsync's newest has it */
    ARRAY(struct written_file *) files;
    struct map by_name;
    struct arena arena;
};

/* It is freed whatever the outcome. */
bool load_publisher_open(struct load_publisher *publisher, struct error *err);
void load_publisher_free(struct load_publisher *publisher);

/* The date of the next showing; INT64_MAX after the last. */
int64_t load_publisher_next_s(const struct load_publisher *publisher);
/* Writes the state of this date, and none of those before it. */
bool load_publisher_show(struct load_publisher *publisher, int64_t date_s, struct error *err);
/* Removes what clients could no longer learn of at this time of CLOCK_MONOTONIC. */
bool load_publisher_prune(struct load_publisher *publisher, int64_t before_ns, struct error *err);
