/*
 * A cache lacks whatever its validator could not fetch or did not accept. So a file that is absent
 * from one has been withdrawn only if nothing that is there still leads to it.
 */
#pragma once

#include "corpus/catalogue/corpus.h"

struct absences {
    uint64_t carried_files;
    uint64_t carried_cas;
    uint64_t late_cas; /* that the state before certified, but lacked */
};

/*
 * Appends to the sorted `cache` the files of the state before that it lacks, and that still stand:
 * those that a manifest lists, and the manifests that listed certificates name. A CA whose parent
 * is not in the data stands if a child of it is there, or if its whole host is absent. A
 * snapshot has the last word on the hosts that it holds.
 */
bool absence_fill(struct file_set before, struct file_list *cache, bool is_snapshot,
                  struct absences *absences, struct error *err);
