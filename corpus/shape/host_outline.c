#include "corpus/shape/host_outline.h"

#include <inttypes.h>
#include <math.h>
#include <stdio.h>

#include "corpus/shape/zipf.h"

/* Fitted to the median publication point: this share of members has a ROA before any has two. */
#define HOLDER_SHARE 0.85
/* Fitted to the 95th percentile of CRLs: a CA with no more objects has revoked none of them. */
enum { QUIET_OBJECTS = 4 };

/* One hub and its members. */
struct hub_group {
    const struct host_model *model;
    struct ca_outlines *outlines;
    double scale; /* at most 1 */
    uint32_t number;
};

static uint32_t scaled(const struct hub_group *group, uint32_t count)
{
    return (uint32_t)lround(count * group->scale);
}

static uint32_t revoked_among(const struct host_model *model, uint32_t objects)
{
    return objects > QUIET_OBJECTS
               ? (uint32_t)lround((objects - QUIET_OBJECTS) * model->revoked_per_object)
               : 0;
}

static struct ca_outline outline_on(const struct host_model *model, const char *folder,
                                    uint32_t parent)
{
    return (struct ca_outline){
        .host = model->host, .parent = parent, .folder = folder, .layout = model->layout};
}

/* Whether an index is among `chosen` of `count`, evenly spaced. The first is the last chosen. */
static bool is_spaced(uint32_t index, uint32_t chosen, uint32_t count)
{
    return (uint64_t)(index + 1) * chosen / count > (uint64_t)index * chosen / count;
}

/* Fills in `roas`, which is zeroed, for each member, largest first. */
static void share_roas(const struct hub_group *group, uint32_t members, uint32_t *roas)
{
    uint32_t left = MAX_OF(scaled(group, group->model->roas), 1U);
    if (group->model->largest_roas > 0 && members > 1) {
        *roas = MIN_OF(scaled(group, group->model->largest_roas), left);
        left -= *roas++;
        members--;
    }
    const uint32_t holders = MIN_OF((uint32_t)(members * HOLDER_SHARE), left);
    for (uint32_t i = 0; i < holders; i++)
        roas[i] = 1;
    zipf_share((struct zipf){members, left - holders, group->model->steepness}, roas);
}

/* Their parents are the `parents` outlines that were added last. */
static void add_members(const struct hub_group *group, uint32_t members, uint32_t parents)
{
    const struct host_model *model = group->model;
    const uint32_t first_parent = (uint32_t)group->outlines->count - parents;
    const uint32_t aspas = scaled(group, model->aspas);
    const uint32_t stranded = scaled(group, model->stranded);
    uint32_t *roas = xcalloc(members, sizeof *roas);
    share_roas(group, members, roas);
    for (uint32_t i = 0; i < members; i++) {
        struct ca_outline outline =
            outline_on(model, model->member_folder, first_parent + i % parents);
        (void)snprintf(outline.name, sizeof outline.name, "%s-%" PRIu32, model->name,
                       group->number * members + i + 1);
        outline.roas = roas[i];
        outline.revoked = revoked_among(model, roas[i]);
        outline.has_aspa = is_spaced(i, aspas, members);
        outline.is_stranded = i + stranded >= members;
        ARRAY_PUSH(group->outlines, outline);
    }
    free(roas);
}

static void add_group(const struct hub_group *group, uint32_t parent)
{
    const struct host_model *model = group->model;
    const uint32_t members = scaled(group, model->members);
    const uint32_t branches =
        model->branches > 0 ? MIN_OF(MAX_OF(scaled(group, model->branches), 1U), members) : 0;
    const uint32_t hub_index = (uint32_t)group->outlines->count;

    struct ca_outline hub = outline_on(model, model->hub_folder, parent);
    if (group->number == 0)
        (void)snprintf(hub.name, sizeof hub.name, "%s", model->name);
    else
        (void)snprintf(hub.name, sizeof hub.name, "%s.%" PRIu32, model->name, group->number + 1);
    if (members == 0)
        share_roas(group, 1, &hub.roas);
    hub.revoked = revoked_among(model, branches > 0 ? branches : members + hub.roas);
    ARRAY_PUSH(group->outlines, hub);

    for (uint32_t i = 0; i < branches; i++) {
        struct ca_outline branch = outline_on(model, model->hub_folder, hub_index);
        (void)snprintf(branch.name, sizeof branch.name, "%s-b%" PRIu32, model->name,
                       group->number * branches + i + 1);
        branch.revoked = revoked_among(model, members / branches);
        ARRAY_PUSH(group->outlines, branch);
    }
    if (members > 0)
        add_members(group, members, MAX_OF(branches, 1U));
}

uint32_t host_outline(const struct host_model *model, double scale, uint32_t parent,
                      struct ca_outlines *outlines)
{
    if (model->anchor_folder != NULL) {
        struct ca_outline anchor = outline_on(model, model->anchor_folder, NO_CA);
        (void)snprintf(anchor.name, sizeof anchor.name, "%s-ta", model->name);
        parent = (uint32_t)outlines->count;
        ARRAY_PUSH(outlines, anchor);
    }
    const uint32_t hub = (uint32_t)outlines->count;
    const uint32_t groups = (uint32_t)ceil(scale);
    for (uint32_t i = 0; i < groups; i++)
        add_group(
            &(struct hub_group){
                .model = model, .outlines = outlines, .scale = scale / groups, .number = i},
            parent);
    return hub;
}
