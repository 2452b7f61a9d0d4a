#include "tests/fuzz/targets.h"

#include <unistd.h>

#include "sim/config/shape_file.h"
#include "tests/fuzz/expect.h"
#include "tests/fuzz/memory_file.h"

enum { MOST_CAS = 20000 };

/* Whatever is read has a tree, and at scale 1 that has the file's counts. */
static void check_outlines(const struct shape *shape)
{
    uint64_t cas = 0;
    uint64_t roas = 0;
    for (size_t i = 0; i < shape->host_count; i++) {
        const struct host_model *host = shape->hosts[i];
        EXPECT(host->parent == NO_HOST || host->parent < i);
        cas += (uint64_t)host->cas + host->unreachable_cas + host->unused_certificates;
        roas += (uint64_t)host->roas + host->unreachable_roas;
    }
    const struct shape_request request = {.shape = shape, .scale = cas > MOST_CAS ? 0.001 : 1};
    SCOPED_MEMORY struct ca_outlines outlines = {0};
    if (!shape_outline(&request, &outlines, &(struct error){0}))
        return;
    for (size_t i = 0; i < outlines.count; i++) {
        EXPECT(outlines.items[i].parent == NO_CA || outlines.items[i].parent < i);
        roas -= outlines.items[i].roas;
    }
    EXPECT(cas > MOST_CAS || (outlines.count == cas && roas == 0));
}

void fuzz_shape(struct span input)
{
    const struct memory_file source = memory_file_with(input);
    struct arena arena = {0};
    const struct shape *shape = shape_file_read(source.path, &arena, &(struct error){0});
    if (shape != NULL)
        check_outlines(shape);
    arena_free(&arena);
    close(source.fd);
}
