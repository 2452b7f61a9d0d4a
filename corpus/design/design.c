#include "corpus/design/design.h"

static const struct design *const designs[] = {&standard_design, &no_crl_design};

const struct design *design_at(size_t index)
{
    return index < COUNT_OF(designs) ? designs[index] : NULL;
}

const struct design *design_find(const char *name)
{
    for (size_t i = 0; i < COUNT_OF(designs); i++) {
        if (strcmp(designs[i]->name, name) == 0)
            return designs[i];
    }
    return NULL;
}

bool design_parse_manifest(struct span bytes, struct parsed_manifest *manifest, struct error *err)
{
    for (size_t i = 0; i < COUNT_OF(designs); i++) {
        if (designs[i]->manifest_format->recognises(bytes))
            return designs[i]->manifest_format->parse(bytes, manifest, err);
    }
    return fail(err, "not a well-formed manifest");
}
