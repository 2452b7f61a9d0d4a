/* Holds what an external client left behind against what was published. */
#pragma once

#include "sim/config/command.h"

/* A later one outranks an earlier one. */
enum finding {
    FINDING_RIGHT,
    FINDING_UNREADABLE,  /* nothing is in a known layout, or only payloads can tell */
    FINDING_OUT_OF_DATE, /* or incomplete, or absent */
    FINDING_CORRUPT,     /* it has what was never published */
};

struct inspection {
    enum finding finding;
    struct error reason; /* unless it is right */
};

/* What a client's cache is held to. */
struct cache_duty {
    enum { KEEPS_ALL, KEEPS_LISTED, KEEPS_CERTIFIED } keeps;
    bool may_have_leftovers; /* files that were published once, and that it need not keep */
};

struct cache_duty cache_duty_of(const struct settings *settings, const struct protocol *protocol);

/* Whatever is wrong with the folder is a finding; false means that it could not be judged here. */
bool inspect_cache(const char *folder, const struct corpus *corpus, const struct listing *listing,
                   struct cache_duty duty, struct inspection *inspection, struct error *err);
/* The same for a file of ROA payloads. */
bool inspect_payloads(const char *path, const struct listing *listing,
                      struct inspection *inspection, struct error *err);
