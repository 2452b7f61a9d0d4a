#include "tests/fuzz/targets.h"

#include "corpus/catalogue/uri.h"
#include "corpus/design/design.h"
#include "tests/fuzz/expect.h"
#include "tests/fuzz/projection.h"

static bool add_object(struct importer *importer, struct span input, struct error *err)
{
    return importer_add(importer, "rsync://rpki.example.net/repo/object", input, NULL, err);
}

static void check_as_any_design(struct span input)
{
    SCOPED(parsed_manifest_free) struct parsed_manifest manifest = {0};
    struct error err;
    size_t len = 0;
    const enum der_extent extent = design_measure(input, &len);
    EXPECT(extent != DER_WHOLE || (len > 0 && len <= input.len));
    if (!design_parse_manifest(input, &manifest, &err))
        return;
    EXPECT(extent == DER_WHOLE && len == input.len && design_sniff(input) == OBJECT_MANIFEST);
    for (size_t i = 0; i < manifest.entries.count; i++)
        EXPECT(uri_is_segment(manifest.entries.items[i].name));
}

void fuzz_object(struct span input)
{
    check_as_any_design(input);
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
