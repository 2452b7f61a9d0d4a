/* Shapes: which CAs a generated repository has, and how its ROAs are shared among them. */
#pragma once

#include "corpus/shape/generate.h"

#define GENERATED_HOST "rpki.example.net"

struct shape_request {
    const struct shape *shape;
    uint32_t roas;
    uint32_t cas;     /* of a shape that takes them */
    const char *host; /* in its rsync URIs; NULL is GENERATED_HOST */
    double scale;     /* of a shape that scales, which ignores the three fields above */
};

struct shape {
    const char *name;
    bool takes_cas;     /* the number of them is asked for, and they share the ROAs */
    bool scales;        /* it follows a measured repository, and only its scale is asked for */
    const char *caveat; /* a sentence for reports; or NULL */
    void (*outline)(const struct shape_request *, struct ca_outlines *);
};

/* NULL past the last. */
const struct shape *shape_at(size_t index);
/* NULL if there is none of that name. */
const struct shape *shape_find(const char *name);
/* Appends to `outlines`, which the caller frees. */
bool shape_outline(const struct shape_request *request, struct ca_outlines *outlines,
                   struct error *err);
