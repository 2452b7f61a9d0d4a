/* What changed between two results folders, or between two CCRs. */
#pragma once

#include "sim/record/sheet.h"

/* `{0}` is an empty one. */
struct differences {
    struct sheet sheet;
    struct buf table; /* the same for people */
    struct buf notes; /* sentences that go with it in any format, one to a line */
    bool has_regressed;
    struct error regression; /* says how */
};

/*
 * Matches cells on the axes that both folders have. A cell has regressed if it was ok and no longer
 * is, or if a figure rose by more than `most_increase`, which may be INFINITY. Matching none fails.
 */
bool compare_results(const char *old_folder, const char *new_folder, double most_increase,
                     struct differences *changes, struct error *err);
/* Compares each state apart. Only a difference in payloads is a regression. */
bool compare_ccrs(const char *old_path, const char *new_path, struct differences *changes,
                  struct error *err);

static inline void changes_free(struct differences *changes)
{
    sheet_free(&changes->sheet);
    buf_free(&changes->table);
    buf_free(&changes->notes);
}
