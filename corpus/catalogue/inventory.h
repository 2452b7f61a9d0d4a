/* Sums over a set of objects. */
#pragma once

#include "corpus/catalogue/corpus.h"

struct inventory {
    uint64_t objects;
    uint64_t bytes;
    uint64_t unparsed;
    uint64_t signatures;
    uint64_t untimed;           /* objects whose suites have no published time */
    double verify_us;           /* for the others */
    const struct file *largest; /* that was ever added */
    uint64_t most_entries;      /* of any manifest, likewise */
};

void inventory_add(struct inventory *inventory, const struct file *file);
void inventory_merge(struct inventory *inventory, const struct inventory *other);
void inventory_remove(struct inventory *inventory, const struct file *file);
