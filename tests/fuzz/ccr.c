/* What is accepted must hold the hashes that it was checked against, and lie within the input. */
#include "tests/fuzz/targets.h"

#include "corpus/catalogue/uri.h"
#include "corpus/format/ccr.h"
#include "tests/fuzz/expect.h"

static bool lies_within(struct span part, struct span whole)
{
    return part.len == 0 ||
           (part.data >= whole.data && part.data + part.len <= whole.data + whole.len);
}

void fuzz_ccr(struct span input)
{
    struct ccr ccr = {0};
    struct error err;
    if (ccr_parse(input, &ccr, &err)) {
        EXPECT(ccr_has_magic(ccr.der));
        EXPECT(ccr.states[CCR_MANIFESTS].count == ccr.manifests.count);
        for (enum ccr_aspect aspect = 0; aspect < CCR_ASPECT_COUNT; aspect++)
            EXPECT(!ccr.states[aspect].is_present ||
                   memmem(ccr.der.data, ccr.der.len, ccr.states[aspect].hash.bytes, DIGEST_BYTES));
        for (size_t i = 0; i < ccr.manifests.count; i++) {
            const struct span location = ccr.manifests.items[i].location;
            EXPECT(lies_within(location, ccr.der));
            EXPECT(location.len == 0 || span_starts_with(location, SPAN(RSYNC_SCHEME)));
        }
    }
    ccr_free(&ccr);
}
