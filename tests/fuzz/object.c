#include "tests/fuzz/targets.h"

#include "corpus/format/parse.h"
#include "tests/fuzz/expect.h"
#include "tests/fuzz/projection.h"

static bool add_object(struct importer *importer, struct span input, struct error *err)
{
    return importer_add(importer, "rsync://rpki.example.net/repo/object", input, NULL, err);
}

void fuzz_object(struct span input)
{
    struct parsed_object parsed = {0};
    struct error err;
    size_t len = 0;
    const enum object_type sniffed = sniff_object_type(input);
    const enum der_extent extent = der_measure(input, &len);
    if (parse_object(input, &parsed, &err)) {
        EXPECT(extent == DER_WHOLE && len == input.len);
        EXPECT(sniffed == parsed.type);
        project_input(input, add_object);
    }
    parsed_object_free(&parsed);
}
