/* A manifest means most among the files that it lists, so the input is a whole repository. */
#include "tests/fuzz/targets.h"

#include "base/text.h"
#include "corpus/catalogue/uri.h"
#include "corpus/format/parse.h"
#include "tests/fuzz/expect.h"
#include "tests/fuzz/projection.h"

static void check_names(struct span bytes)
{
    struct parsed_manifest manifest = {0};
    struct error err;
    const bool is_manifest = parse_manifest(bytes, &manifest, &err);
    for (size_t i = 0; is_manifest && i < manifest.entries.count; i++) {
        const struct span name = manifest.entries.items[i].name;
        EXPECT(name.len > 0 && !span_equal(name, SPAN(".")) && !span_equal(name, SPAN("..")));
        EXPECT(memchr(name.data, '/', name.len) == NULL && memchr(name.data, 0, name.len) == NULL);
    }
    parsed_manifest_free(&manifest);
}

static bool add_files(struct importer *importer, struct span input, struct error *err)
{
    bool ok = true;
    while (ok && input.len > 0) {
        char uri[URI_MAX_BYTES + 1];
        if (!text_copy(uri, sizeof uri, span_take_until(&input, '\n')))
            return fail(err, "the URI is too long");
        size_t len = 0;
        const bool is_framed = der_measure(input, &len) == DER_WHOLE;
        const struct span bytes = span_take(&input, is_framed ? len : input.len);
        check_names(bytes);
        ok = importer_add(importer, uri, bytes, NULL, err);
    }
    return ok;
}

void fuzz_manifest(struct span input)
{
    project_input(input, add_files);
}
