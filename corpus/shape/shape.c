#include "corpus/shape/shape.h"

#include <inttypes.h>
#include <stdio.h>

#include "corpus/shape/measured.h"

static void add_ca(const struct shape_request *request, struct ca_outlines *outlines,
                   const char *name, uint32_t parent, uint32_t roas)
{
    struct ca_outline outline = {.host = request->host != NULL ? request->host : GENERATED_HOST,
                                 .parent = parent,
                                 .roas = roas};
    (void)snprintf(outline.name, sizeof outline.name, "%s", name);
    ARRAY_PUSH(outlines, outline);
}

static void outline_single_ca(const struct shape_request *request, struct ca_outlines *outlines)
{
    add_ca(request, outlines, "ta", NO_CA, 0);
    add_ca(request, outlines, "parent", 0, 0);
    add_ca(request, outlines, "child", 1, request->roas);
}

static void outline_many_cas(const struct shape_request *request, struct ca_outlines *outlines)
{
    add_ca(request, outlines, "ta", NO_CA, 0);
    for (uint32_t i = 0; i < request->cas; i++) {
        char name[16];
        (void)snprintf(name, sizeof name, "ca-%" PRIu32, i + 1);
        add_ca(request, outlines, name, 0,
               request->roas / request->cas + (i < request->roas % request->cas));
    }
}

static void outline_ripe(const struct shape_request *request, struct ca_outlines *outlines)
{
    measured_outline_ripe(request->scale, outlines);
}

static void outline_global(const struct shape_request *request, struct ca_outlines *outlines)
{
    measured_outline_global(request->scale, outlines);
}

static const struct shape shapes[] = {
    {.name = "single-ca", .outline = outline_single_ca},
    {.name = "many-cas", .takes_cas = true, .outline = outline_many_cas},
    {.name = "ripe", .scales = true, .outline = outline_ripe},
    {.name = "global",
     .scales = true,
     .caveat = "The global shape is fitted to a measured cache that may lack ARIN's trust anchor.",
     .outline = outline_global},
};

const struct shape *shape_at(size_t index)
{
    return index < COUNT_OF(shapes) ? &shapes[index] : NULL;
}

const struct shape *shape_find(const char *name)
{
    for (size_t i = 0; i < COUNT_OF(shapes); i++) {
        if (strcmp(shapes[i].name, name) == 0)
            return &shapes[i];
    }
    return NULL;
}

bool shape_outline(const struct shape_request *request, struct ca_outlines *outlines,
                   struct error *err)
{
    if (request->shape->scales &&
        !(request->scale >= MEASURED_LEAST_SCALE && request->scale <= MEASURED_MOST_SCALE))
        return fail(err, "the shape %s needs a scale from %g to %g", request->shape->name,
                    MEASURED_LEAST_SCALE, MEASURED_MOST_SCALE);
    request->shape->outline(request, outlines);
    return true;
}
