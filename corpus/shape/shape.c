#include "corpus/shape/shape.h"

#include <inttypes.h>
#include <stdio.h>

#include "corpus/shape/measured.h"

static bool add_ca(const struct shape_request *request, struct ca_plans *plans, const char *name,
                   uint32_t parent, uint32_t roas)
{
    struct ca_plan plan = {.host = request->host != NULL ? request->host : GENERATED_HOST,
                           .parent = parent,
                           .roas = roas};
    (void)snprintf(plan.name, sizeof plan.name, "%s", name);
    return ARRAY_PUSH(plans, plan);
}

static bool plan_single_ca(const struct shape_request *request, struct ca_plans *plans)
{
    return add_ca(request, plans, "ta", NO_CA, 0) && add_ca(request, plans, "parent", 0, 0) &&
           add_ca(request, plans, "child", 1, request->roas);
}

static bool plan_many_cas(const struct shape_request *request, struct ca_plans *plans)
{
    bool ok = add_ca(request, plans, "ta", NO_CA, 0);
    for (uint32_t i = 0; ok && i < request->cas; i++) {
        char name[16];
        (void)snprintf(name, sizeof name, "ca-%" PRIu32, i + 1);
        ok = add_ca(request, plans, name, 0,
                    request->roas / request->cas + (i < request->roas % request->cas));
    }
    return ok;
}

static bool plan_ripe(const struct shape_request *request, struct ca_plans *plans)
{
    return measured_plan_ripe(request->scale, plans);
}

static bool plan_global(const struct shape_request *request, struct ca_plans *plans)
{
    return measured_plan_global(request->scale, plans);
}

static const struct {
    const char *name;
    bool (*plan)(const struct shape_request *, struct ca_plans *);
    bool is_scaled;
} shapes[SHAPE_COUNT] = {
    [SHAPE_SINGLE_CA] = {.name = "single-ca", .plan = plan_single_ca},
    [SHAPE_MANY_CAS] = {.name = "many-cas", .plan = plan_many_cas},
    [SHAPE_RIPE] = {"ripe", plan_ripe, true},
    [SHAPE_GLOBAL] = {"global", plan_global, true},
};

const char *shape_name(size_t shape)
{
    return shape < SHAPE_COUNT ? shapes[shape].name : NULL;
}

bool shape_plan(const struct shape_request *request, struct ca_plans *plans, struct error *err)
{
    if (shapes[request->shape].is_scaled &&
        !(request->scale >= MEASURED_LEAST_SCALE && request->scale <= MEASURED_MOST_SCALE))
        return fail(err, "the shape %s needs a scale from %g to %g", shapes[request->shape].name,
                    MEASURED_LEAST_SCALE, MEASURED_MOST_SCALE);
    return shapes[request->shape].plan(request, plans) || fail_memory(err);
}
