/*
 * An experiment's records, with what says which experiment they are of, in memory and in a folder.
 */
#pragma once

#include "base/buf.h"
#include "base/map.h"
#include "sim/record/tables.h"
#include "sim/results/series.h"

/* Counts from 1; a whole experiment is shard 1 of 1. */
struct shard {
    uint64_t index;
    uint64_t count;
};

/* Start it with results_new. It owns all that it points to. */
struct results {
    const char *config;
    const char *title;     /* of its report; NULL for the usual one */
    const char *release;   /* of rpkisim */
    const char *commit;    /* of its build; empty if that is not known */
    bool is_tree_changed;  /* from that commit */
    const char *libraries; /* with their versions */
    const char *input; /* a hash of any real repository, profiles and workloads; otherwise empty */
    uint64_t cells;    /* in the whole matrix */
    struct shard shard;
    uint64_t shard_cells;
    struct sheet records; /* with their children */
    struct map by_cell;
    struct series_set series;
};

struct results results_new(void);
void results_free(struct results *results);

/* A second record of one cell is ignored. */
void results_add(struct results *results, const struct value *record);
/* Adds the records of `other`, with their child rows and series. */
void results_add_all(struct results *results, const struct results *other);
/* NULL if it has not run. */
const struct value *results_find_cell(const struct results *results, uint64_t cell);
bool results_has_cell(const struct results *results, uint64_t cell);
bool results_are_finished(const struct results *results);
bool results_are_of_this_release(const struct results *results);
/* Into the matrix's order. */
void results_sort(struct results *results);
/* Fails, and says how they differ, unless both are of one experiment, by whichever releases. */
bool results_check_same(const struct results *a, const struct results *b, struct error *err);

/* The CSV file of a folder that holds a table. */
const char *results_table_file(enum table table);
/*
 * Reads a folder of any release, finished or not. A last line that an interruption cut short is
 * dropped, and so are the rows of a cell whose record was never saved.
 */
bool results_load(struct results *results, const char *folder, struct error *err);
/*
 * The first of the files that results_begin or results_finish would replace; NULL if none is there.
 */
const char *results_find_clash(const char *folder);
/* Whether a path is that of the config which a results folder was saved with. */
bool results_is_saved_config(const char *path);

/* Makes the folder and locks it, until the descriptor is closed. -1 on failure. */
int results_lock(const char *folder, struct error *err);
/* Marks the folder as unfinished, with the records so far. Gives the journal for more; -1 on
 * failure. */
int results_begin(const struct results *results, const char *folder, struct error *err);
/* Saves a record that was added, with its child rows and any series. */
bool results_append(const struct results *results, const char *folder, int journal_fd,
                    const struct value *record, struct error *err);
/* Writes the sorted records and removes the journal. Any report comes first, as this ends the run.
 */
bool results_finish(const struct results *results, const char *folder, struct error *err);
