/* A mix as users write it: NAME:WEIGHT,... A weight may end with @INTERVAL. */
#pragma once

#include "base/error.h"
#include "base/span.h"

enum { MOST_MIX_PARTS = 8 };

struct mix {
    struct span names[MOST_MIX_PARTS]; /* into the text */
    double shares[MOST_MIX_PARTS];     /* which add up to 1 */
    int64_t polls_s[MOST_MIX_PARTS];   /* 0 where none is given */
    size_t count;
};

/* For its messages, `plural` says what the names are of, and `example` is a good mix. */
bool mix_parse(struct span text, const char *plural, const char *example, struct mix *mix,
               struct error *err);
