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
 * Pairs cases as pairing.h says, and fails if it can pair none. One has regressed if a seed's
 * outcome got worse, if more polls failed, or if a figure's mean rose by more than `most_increase`,
 * which may be INFINITY. A folder that lacks some of its cells counts as a regression too.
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
