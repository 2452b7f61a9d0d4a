#include "corpus/shape/shape.h"

#include <inttypes.h>
#include <stdio.h>

#include "base/text.h"
#include "base/units.h"
#include "corpus/ca/host_split.h"

#define LEAST_SCALE 0.001
#define MOST_SCALE 100.0
/* Above the public RPKI at the largest scale. */
#define MOST_OBJECTS 1e8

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

static const struct shape shapes[] = {
    {.name = "single-ca", .outline = outline_single_ca},
    {.name = "many-cas", .takes_cas = true, .outline = outline_many_cas},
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

double host_model_objects(const struct host_model *model)
{
    return 3.0 * model->cas + model->roas + model->aspas + model->unused_certificates +
           2.0 * model->unreachable_cas + model->unreachable_roas;
}

bool host_model_is_called(const struct host_model *model, struct span name)
{
    return text_equal_fold(name, span_of_text(model->host)) ||
           text_equal_fold(name, span_of(model->host, strcspn(model->host, "."))) ||
           (model->stands_for != NULL && text_equal_fold(name, span_of_text(model->stands_for)));
}

const struct host_model *shape_host(const struct shape *shape, const char *name)
{
    const struct host_model *found = NULL;
    for (size_t i = 0; i < shape->host_count; i++) {
        const struct host_model *model = shape->hosts[i];
        if (shape->only_host != NULL && model != shape->only_host)
            continue;
        if (strcmp(model->host, name) == 0)
            return model;
        if (found == NULL && host_model_is_called(model, span_of_text(name)))
            found = model;
    }
    return found;
}

static const char *nearest_host(const struct shape *shape, struct span name)
{
    const char *nearest = NULL;
    size_t least_distance = SIZE_MAX;
    for (size_t i = 0; i < shape->host_count; i++) {
        const struct host_model *model = shape->hosts[i];
        const char *const names[] = {model->host, model->name, model->stands_for};
        for (size_t j = 0; j < COUNT_OF(names) && names[j] != NULL; j++) {
            const size_t distance = text_distance(name, span_of_text(names[j]));
            if (distance < least_distance) {
                nearest = names[j];
                least_distance = distance;
            }
        }
    }
    return text_is_near(name, least_distance) ? nearest : NULL;
}

const struct host_model *shape_need_host(const struct shape *shape, const char *name,
                                         struct error *err)
{
    const struct host_model *model = shape_host(shape, name);
    if (model != NULL)
        return model;
    const char *nearest = nearest_host(shape, span_of_text(name));
    error_set(err, "'%.200s': the shape %s has no such host", name, shape->name);
    if (shape->only_host != NULL)
        error_set(err, "%s, but only %s", err->message, shape->only_host->host);
    else if (nearest != NULL)
        error_set(err, "%s; did you mean %s?", err->message, nearest);
    else if (shape->host_count > 0)
        error_set(err, "%s; its first is %s", err->message, shape->hosts[0]->host);
    return NULL;
}

/* They are kept in memory. All other entries follow the number of objects. */
static double stated_crl_entries(const struct host_model *model)
{
    double entries = model->hub_revoked != REVOKED_AS_USUAL ? model->hub_revoked : 0;
    for (size_t i = 0; i < model->large_cas.count; i++) {
        if (model->large_cas.items[i].revoked != REVOKED_AS_USUAL)
            entries += model->large_cas.items[i].revoked;
    }
    return entries;
}

static bool check_scale(const struct shape *shape, double scale, struct error *err)
{
    if (!(scale >= LEAST_SCALE && scale <= MOST_SCALE))
        return fail(err, "the shape %s needs a scale from %g to %g", shape->name, LEAST_SCALE,
                    MOST_SCALE);
    double objects = 0;
    double entries = 0;
    for (size_t i = 0; i < shape->host_count; i++) {
        const struct host_model *model = shape->hosts[i];
        objects += host_model_objects(model);
        entries += stated_crl_entries(model);
    }
    if (entries * scale > MOST_OBJECTS)
        return fail(err, "at scale %g, the shape %s has more than the limit of %s revoked entries",
                    scale, shape->name, format_count((uint64_t)MOST_OBJECTS).text);
    return objects * scale <= MOST_OBJECTS ||
           fail(err, "at scale %g, the shape %s has more than the limit of %s objects", scale,
                shape->name, format_count((uint64_t)MOST_OBJECTS).text);
}

/* Takes the outlines from `first` on, which are one host's, and weighs each by its files. */
static void split_host(struct ca_outlines *outlines, size_t first, uint32_t repositories)
{
    /* Under RSA, an object has the bytes of about so many entries of a CRL. */
    enum { ENTRIES_PER_OBJECT = 50, MANIFEST_AND_CRL = 2 };
    SCOPED_MEMORY struct ca_loads loads = {0};
    for (size_t i = first; repositories > 1 && i < outlines->count; i++) {
        struct ca_outline *ca = &outlines->items[i];
        const uint64_t files = MANIFEST_AND_CRL + ca->roas + ca->has_aspa;
        const struct ca_load load = {
            .weight = ca->is_silent ? 0 : files + ca->revoked / ENTRIES_PER_OBJECT,
            .is_reachable = !ca->is_silent && !ca->is_stranded,
            .repository = &ca->repository};
        ARRAY_PUSH(&loads, load);
        if (ca->parent != NO_CA && ca->parent >= first)
            loads.items[ca->parent - first].weight += !ca->is_stranded;
    }
    host_split(&loads, repositories);
}

/* The others' CAs stay, silent, so that one host's objects are the same as among them. */
static void outline_hosts(const struct shape_request *request, const struct host_model *only,
                          struct ca_outlines *outlines)
{
    const struct shape *shape = request->shape;
    const uint32_t groups = host_group_count(request->scale);
    SCOPED_MEMORY uint32_t *tops = xcalloc(shape->host_count * groups, sizeof *tops);
    for (size_t i = 0; i < shape->host_count; i++) {
        const struct host_model *model = shape->hosts[i];
        const size_t first = outlines->count;
        host_outline(model, request->scale,
                     model->parent != NO_HOST ? &tops[model->parent * groups] : NULL,
                     &tops[i * groups], outlines);
        split_host(outlines, first, request->repositories);
        for (size_t j = first; only != NULL && model != only && j < outlines->count; j++)
            outlines->items[j].is_silent = true;
    }
}

bool shape_outline(const struct shape_request *request, struct ca_outlines *outlines,
                   struct error *err)
{
    const struct shape *shape = request->shape;
    if (!shape->scales) {
        const size_t first = outlines->count;
        shape->outline(request, outlines);
        split_host(outlines, first, request->repositories);
        return true;
    }
    const struct host_model *only = shape->only_host;
    if (request->only_host != NULL) {
        only = shape_need_host(shape, request->only_host, err);
        if (only == NULL)
            return false;
    }
    if (!check_scale(shape, request->scale, err))
        return false;
    outlines->is_excerpt = only != shape->only_host && shape->host_count > 1;
    outline_hosts(request, only, outlines);
    return true;
}
