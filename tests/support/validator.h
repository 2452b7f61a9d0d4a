/* Debian's validators against `serve --sign real`. They are given its TAL, and no other. */
#pragma once

#include "tests/support/support.h"

struct served {
    struct program program;
    const char *ca_file;
    const char *tal;
    const char *rsync_host;
    unsigned step;
};

enum validator { VALIDATOR_RPKI_CLIENT, VALIDATOR_FORT };

/* Skips the test unless both are installed. */
void need_validators(void);
struct served serve_signed(const char *flags);
void served_advance(struct served *served);
void served_stop(struct served *served);

/* One run into a cache that lasts. Gives sorted lines of AS,PREFIX,MAX_LENGTH, each once. */
const char *validate(enum validator validator, const struct served *served, bool uses_rrdp,
                     const char *cache);
