/* Holds what an external client left behind against what was published. */
#pragma once

#include "corpus/catalogue/corpus.h"

/* A later one outranks an earlier one. */
enum finding {
    FINDING_RIGHT,
    FINDING_UNREADABLE,  /* there is nothing in a known layout to judge */
    FINDING_OUT_OF_DATE, /* or incomplete, or absent */
    FINDING_CORRUPT,     /* it has what was never published */
};

struct inspection {
    enum finding finding;
    struct error reason; /* unless it is right */
};

/*
 * `keeps_only_listed` is for a client that may leave out what no current manifest lists. Whatever
 * is wrong with the folder is a finding; false means that it could not be judged here.
 */
bool inspect_cache(const char *folder, const struct corpus *corpus, const struct listing *listing,
                   bool keeps_only_listed, struct inspection *inspection, struct error *err);
/* The same for a file of ROA payloads. */
bool inspect_payloads(const char *path, const struct listing *listing,
                      struct inspection *inspection, struct error *err);
