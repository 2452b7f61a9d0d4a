/* Shapes: which CAs a generated repository has, and how its ROAs are shared among them. */
#pragma once

#include "corpus/shape/host_outline.h"

#define GENERATED_HOST "rpki.example.net"

struct shape_request {
    const struct shape *shape;
    uint32_t roas;
    uint32_t cas;     /* of a shape that takes them */
    const char *host; /* in its rsync URIs; NULL is GENERATED_HOST */
    double scale;     /* of a shape that scales, which ignores the three fields above */
    /* Of such a shape, the one host that publishes, as shape_host takes it; NULL for all. */
    const char *only_host;
    uint32_t repositories; /* of each host, as host_split takes it */
};

struct shape {
    const char *name;
    bool takes_cas; /* the number of them is asked for, and they share the ROAs */
    bool scales;    /* a file gives its hosts, and only its scale is asked for */
    void (*outline)(const struct shape_request *, struct ca_outlines *); /* unless it scales */
    const struct host_model *const *hosts;                               /* each after its parent */
    size_t host_count;
    const struct host_model *only_host; /* if set, the others merely certify it, or it them */
};

/* The shapes that need no file. NULL past the last. */
const struct shape *shape_at(size_t index);
/* NULL if none of those has that name. */
const struct shape *shape_find(const char *name);

/* About how many objects its CAs and their certificates come to, at scale 1. */
double host_model_objects(const struct host_model *model);
/* Whether a name is the host's, in full or up to its first dot, or what it stands for. */
bool host_model_is_called(const struct host_model *model, struct span name);
/* The host that is called so; NULL if the shape has none. */
const struct host_model *shape_host(const struct shape *shape, const char *name);
/* The same, but the message on failure gives the nearest name. */
const struct host_model *shape_need_host(const struct shape *shape, const char *name,
                                         struct error *err);

/* Appends to `outlines`, which the caller frees. They borrow from the shape. */
bool shape_outline(const struct shape_request *request, struct ca_outlines *outlines,
                   struct error *err);
