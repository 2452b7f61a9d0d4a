/* An operator's answer in one sentence: how the bill grows, and what one setting takes back. */
#pragma once

#include "sim/report/analysis/analysis.h"

/* It owns its text. Both are empty unless the experiment tries knobs on a timeline. */
struct headline {
    struct buf sentence;
    struct buf details; /* the sums and the knobs that the sentence means, as one paragraph */
};

struct headline headline_of(const struct analysis *analysis);
void headline_free(struct headline *headline);
