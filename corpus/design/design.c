#include "corpus/design/design.h"

static const struct design *const designs[] = {&standard_design, &no_crl_design, &irpki_design};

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

const struct design *design_behind(struct span bytes)
{
    for (size_t i = 0; i < COUNT_OF(designs); i++) {
        if (designs[i]->sniff != NULL && designs[i]->sniff(bytes) != OBJECT_OTHER)
            return designs[i];
    }
    return &standard_design;
}

enum object_type design_sniff(struct span bytes)
{
    const struct design *design = design_behind(bytes);
    return design->sniff != NULL ? design->sniff(bytes) : sniff_object_type(bytes);
}

enum der_extent design_measure(struct span bytes, size_t *len)
{
    const struct design *design = design_behind(bytes);
    return design->measure != NULL ? design->measure(bytes, len) : der_measure(bytes, len);
}

bool design_parse_manifest(struct span bytes, struct parsed_manifest *manifest, struct error *err)
{
    return design_behind(bytes)->manifest_format->parse(bytes, manifest, err);
}
