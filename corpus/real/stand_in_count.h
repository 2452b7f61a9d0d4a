/* How much of a real history's first state is stood in for. */
#pragma once

#include "corpus/catalogue/corpus.h"

struct stand_in_count {
    uint64_t objects;
    uint64_t bytes;
    uint64_t all_bytes;  /* with those of real objects */
    uint64_t silent_cas; /* that a stand-in certifies, and that have no manifest in any state */
};

/* Notes in a projected corpus what each of its hosts has. */
void stand_in_count_hosts(struct corpus *corpus);
/* Of the host with this prefix, or of all for NULL. `{0}` if the corpus was not counted. */
struct stand_in_count stand_in_count_of(const struct corpus *corpus, const char *host_prefix);
