/* Shapes: which CAs a generated repository has, and how its ROAs are shared among them. */
#pragma once

#include "corpus/shape/generate.h"

#define GENERATED_HOST "rpki.example.net"

enum shape { SHAPE_SINGLE_CA, SHAPE_MANY_CAS, SHAPE_RIPE, SHAPE_GLOBAL, SHAPE_COUNT };

struct shape_request {
    enum shape shape;
    uint32_t roas;
    uint32_t cas;     /* the children of SHAPE_MANY_CAS */
    const char *host; /* in its rsync URIs; NULL is GENERATED_HOST */
    double scale;     /* of the measured shapes, which ignore the three fields above */
};

/* NULL past the last. */
const char *shape_name(size_t shape);
/* Appends to `outlines`, which the caller frees. */
bool shape_outline(const struct shape_request *request, struct ca_outlines *outlines,
                   struct error *err);
