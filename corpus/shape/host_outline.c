#include "corpus/shape/host_outline.h"

#include <inttypes.h>
#include <math.h>
#include <stdio.h>

#include "base/units.h"
#include "corpus/shape/zipf.h"

/* Calibrated to the median manifest: this share of members has a ROA before any has two. */
#define HOLDER_SHARE 0.85
/* Calibrated to the median CRL: a CA with no more objects has revoked none of them. */
enum { QUIET_OBJECTS = 4 };
/* Assumed: certificates last a year, and so one that is revoked has half of that left. */
#define USUAL_EXPIRY_PER_DAY (1.0 / 180)
/* With the longest names, this many keep a manifest within the limit for one object. */
enum { MOST_LISTED = 500000 };

/* For rsync-only members on a host that also has RRDP: a module of their own. */
#define RSYNC_ONLY_FOLDER "rsync-only/*/"

/* One hub and its members. */
struct hub_group {
    const struct host_model *model;
    struct ca_outlines *outlines;
    double scale; /* at most 1 */
    uint32_t number;
    uint32_t parent;
    uint32_t top; /* its first outline */
    uint32_t branches;
    uint32_t members;
};

static bool has_anchor(const struct host_model *model)
{
    return model->parent == NO_HOST;
}

static bool has_hub(const struct host_model *model)
{
    return model->cas - has_anchor(model) > model->top_cas;
}

static uint32_t member_count(const struct host_model *model)
{
    return model->cas - has_anchor(model) - has_hub(model) - model->branches;
}

static bool blame(const char **key, const char *name)
{
    *key = name;
    return false;
}

static bool check_tree(const struct host_model *model, const char **key, struct error *err)
{
    if (has_anchor(model) && model->cas < 2)
        return fail(err, "a host without a parent has at least 2: a trust anchor, and one below") ||
               blame(key, "cas");
    const uint32_t below_anchor = model->cas - has_anchor(model);
    if (model->top_cas > below_anchor)
        return fail(err, "there are only %s CAs to certify", format_count(below_anchor).text) ||
               blame(key, "top-cas");
    const uint32_t below_hub = below_anchor - model->top_cas;
    if (model->branches > below_hub / 2)
        return fail(err, "each needs a member, and only %s CAs stand below the hub",
                    format_count(below_hub).text) ||
               blame(key, "branches");
    if (model->hub_members > below_hub - model->branches)
        return fail(err, "only %s members stand below the hub",
                    format_count(below_hub - model->branches).text) ||
               blame(key, "hub-members");
    if (model->hub_members > 0 && model->branches == 0)
        return fail(err, "it needs branches; without them the hub certifies every member") ||
               blame(key, "hub-members");
    const bool has_revoked = model->hub_revoked != REVOKED_AS_USUAL;
    if ((has_revoked || model->hub_expiring >= 0) && !has_hub(model))
        return fail(err,
                    "this host has no hub, as no CA stands below its top CAs; use large-cas") ||
               blame(key, has_revoked ? "hub-revoked" : "hub-expiring");
    return true;
}

static bool check_objects(const struct host_model *model, const char **key, struct error *err)
{
    const uint32_t members = member_count(model);
    if (model->aspas > members)
        return fail(err, "a member has at most one, and there are %s members",
                    format_count(members).text) ||
               blame(key, "aspas");
    if (model->large_cas.count > members)
        return fail(err, "it lists more than the host's %s members", format_count(members).text) ||
               blame(key, "large-cas");
    uint64_t listed = 0;
    for (size_t i = 0; i < model->large_cas.count; i++)
        listed += model->large_cas.items[i].roas;
    if (listed > model->roas)
        return fail(err, "they have %s ROAs, and the host only %s", format_count(listed).text,
                    format_count(model->roas).text) ||
               blame(key, "large-cas");
    const uint64_t each = model->most_roas > 0 ? model->most_roas : MOST_LISTED;
    const uint64_t room = listed + (members - model->large_cas.count) * each;
    if (model->roas > room)
        return fail(err, "the host's CAs hold at most %s", format_count(room).text) ||
               blame(key, "roas");
    if (model->unreachable_roas > 0 && model->unreachable_cas == 0)
        return fail(err, "it needs unreachable-cas to hold them") || blame(key, "unreachable-roas");
    return true;
}

static bool check_repositories(const struct host_model *model, const char **key, struct error *err)
{
    if (model->rsync_only_cas > member_count(model) && model->rsync_only_cas != model->cas)
        return fail(err, "expected all %s of the host's CAs, or at most its %s members",
                    format_count(model->cas).text, format_count(member_count(model)).text) ||
               blame(key, "rsync-only-cas");
    const uint32_t over_rrdp = model->cas - model->rsync_only_cas;
    if (model->repositories > MAX_OF(over_rrdp, 1U))
        return fail(err, "each needs a CA, and the host has %s with RRDP",
                    format_count(over_rrdp).text) ||
               blame(key, "repositories");
    for (size_t i = 0; i < model->large_cas.count; i++) {
        if (model->large_cas.items[i].repository > model->repositories)
            return fail(err, "one names repository %s, and the host has only %s",
                        format_count(model->large_cas.items[i].repository).text,
                        format_count(model->repositories).text) ||
                   blame(key, "large-cas");
    }
    return true;
}

bool host_model_check(const struct host_model *model, const char **key, struct error *err)
{
    return check_tree(model, key, err) && check_objects(model, key, err) &&
           check_repositories(model, key, err);
}

static uint32_t scaled(const struct hub_group *group, uint32_t count)
{
    return (uint32_t)lround(count * group->scale);
}

/* What the host has any of, it keeps one of. */
static uint32_t scaled_to_one(const struct hub_group *group, uint32_t count)
{
    return MAX_OF(scaled(group, count), (uint32_t)(count > 0));
}

static uint32_t revoked_among(const struct hub_group *group, uint32_t known, uint32_t objects)
{
    if (known != REVOKED_AS_USUAL)
        return scaled(group, known);
    if (objects <= QUIET_OBJECTS)
        return 0;
    return (uint32_t)lround((objects - QUIET_OBJECTS) * group->model->revoked_per_object);
}

static struct ca_outline outline_on(const struct host_model *model, const char *folder,
                                    uint32_t parent)
{
    return (struct ca_outline){
        .host = model->host, .parent = parent, .folder = folder, .layout = &model->layout};
}

/* The CA at `index` among the `count` of its kind that each group has. */
static void give_name(const struct hub_group *group, struct ca_outline *outline, const char *kind,
                      uint32_t index, uint32_t count)
{
    (void)snprintf(outline->name, sizeof outline->name, "%s-%s%" PRIu32, group->model->name, kind,
                   group->number * count + index + 1);
}

/* Whether an index is among `chosen` of `count`, evenly spaced. The first is the last chosen. */
static bool is_spaced(uint32_t index, uint32_t chosen, uint32_t count)
{
    return (uint64_t)(index + 1) * chosen / count > (uint64_t)index * chosen / count;
}

/* Fills in `roas`, which is zeroed, for each of `cas`, largest first. */
static void spread_roas(const struct host_model *model, uint32_t total, uint32_t cas,
                        uint32_t *roas)
{
    const uint32_t holders = MIN_OF((uint32_t)(cas * HOLDER_SHARE), total);
    const uint32_t most = model->most_roas > 0 ? model->most_roas : MOST_LISTED;
    for (uint32_t i = 0; i < holders; i++)
        roas[i] = 1;
    zipf_share((struct zipf){cas, total - holders, most, (uint8_t)model->steepness}, roas);
}

/* The same for the members. Where too few are left for a host's large CAs, the first has more. */
static void share_roas(const struct hub_group *group, uint32_t *roas)
{
    const struct large_cas *large = &group->model->large_cas;
    const uint32_t known = (uint32_t)MIN_OF(large->count, group->members);
    uint32_t left = scaled_to_one(group, group->model->roas);
    for (uint32_t i = 0; i < known; i++) {
        roas[i] = MIN_OF(scaled(group, large->items[i].roas), left);
        left -= roas[i];
    }
    if (known == group->members)
        roas[0] += left;
    else
        spread_roas(group->model, left, group->members - known, roas + known);
}

static void add_hub(const struct hub_group *group)
{
    const struct host_model *model = group->model;
    struct ca_outline hub = outline_on(model, model->hub_folder, group->parent);
    if (group->number == 0)
        (void)snprintf(hub.name, sizeof hub.name, "%s", model->name);
    else
        (void)snprintf(hub.name, sizeof hub.name, "%s.%" PRIu32, model->name, group->number + 1);
    if (group->members == 0)
        hub.roas = scaled_to_one(group, model->roas);
    ARRAY_PUSH(group->outlines, hub);
    for (uint32_t i = 0; i < group->branches; i++) {
        struct ca_outline branch = outline_on(model, model->hub_folder, group->top);
        give_name(group, &branch, "b", i, group->branches);
        ARRAY_PUSH(group->outlines, branch);
    }
}

/* Each kind of parent has members of all sizes. */
static void choose_parents(const struct hub_group *group, struct ca_outline *members)
{
    const struct host_model *model = group->model;
    const uint32_t count = group->members;
    const uint32_t outside =
        has_hub(model) ? MIN_OF(scaled(group, model->top_cas - 1), count) : count;
    const uint32_t inside = count - outside;
    const uint32_t at_hub =
        group->branches > 0 ? MIN_OF(scaled(group, model->hub_members), inside) : inside;
    uint32_t below_hub = 0;
    uint32_t below_branches = 0;
    for (uint32_t i = 0; i < count; i++) {
        if (is_spaced(i, outside, count))
            members[i].parent = group->parent;
        else if (is_spaced(below_hub++, at_hub, inside) || group->branches == 0)
            members[i].parent = group->top;
        else
            members[i].parent = group->top + 1 + below_branches++ % group->branches;
    }
}

static void add_members(const struct hub_group *group)
{
    const struct host_model *model = group->model;
    const uint32_t aspas = scaled(group, model->aspas);
    SCOPED_MEMORY uint32_t *roas = xcalloc(group->members, sizeof *roas);
    share_roas(group, roas);
    for (uint32_t i = 0; i < group->members; i++) {
        struct ca_outline outline = outline_on(model, model->member_folder, NO_CA);
        const bool is_large = i < model->large_cas.count;
        give_name(group, &outline, "", i, group->members);
        outline.roas = roas[i];
        outline.revoked = revoked_among(
            group, is_large ? model->large_cas.items[i].revoked : REVOKED_AS_USUAL, roas[i]);
        outline.has_aspa = is_spaced(i, aspas, group->members);
        ARRAY_PUSH(group->outlines, outline);
    }
    choose_parents(group, group->outlines->items + group->outlines->count - group->members);
}

/* The hub's CRL and its branches' follow the members that each has. */
static void give_parents_crls(const struct hub_group *group)
{
    struct ca_outline *parents = group->outlines->items + group->top;
    SCOPED_MEMORY uint32_t *children = xcalloc(1 + group->branches, sizeof *children);
    for (size_t i = group->top; i < group->outlines->count; i++) {
        if (group->outlines->items[i].parent >= group->top)
            children[group->outlines->items[i].parent - group->top]++;
    }
    for (uint32_t i = 0; i <= group->branches; i++)
        parents[i].revoked =
            revoked_among(group, i == 0 ? group->model->hub_revoked : REVOKED_AS_USUAL,
                          children[i] + parents[i].roas);
}

/* CAs that publish without a certificate, and CAs that have one and publish nothing. */
static void add_strays(const struct hub_group *group)
{
    const struct host_model *model = group->model;
    const uint32_t unreachable = scaled(group, model->unreachable_cas);
    SCOPED_MEMORY uint32_t *roas = xcalloc(unreachable, sizeof *roas);
    spread_roas(model, scaled(group, model->unreachable_roas), unreachable, roas);
    for (uint32_t i = 0; i < unreachable; i++) {
        struct ca_outline outline = outline_on(model, model->member_folder, group->top);
        give_name(group, &outline, "u", i, unreachable);
        outline.roas = roas[i];
        outline.revoked = revoked_among(group, REVOKED_AS_USUAL, roas[i]);
        outline.is_stranded = true;
        ARRAY_PUSH(group->outlines, outline);
    }
    const uint32_t unused = scaled(group, model->unused_certificates);
    for (uint32_t i = 0; i < unused; i++) {
        struct ca_outline outline = outline_on(model, model->member_folder, group->top);
        give_name(group, &outline, "s", i, unused);
        outline.is_silent = true;
        ARRAY_PUSH(group->outlines, outline);
    }
}

/* The figure that the host gives for one of the group's CAs, whose members follow any branches. */
static double own_expiring(const struct hub_group *group, size_t place)
{
    const struct host_model *model = group->model;
    if (place == 0 && has_hub(model))
        return model->hub_expiring;
    const size_t first_member = has_hub(model) + group->branches;
    if (place < first_member ||
        place - first_member >= MIN_OF(model->large_cas.count, group->members))
        return EXPIRING_AS_USUAL;
    return model->large_cas.items[place - first_member].expiring;
}

static double expiry_per_day(const struct hub_group *group, double expiring, uint64_t revoked)
{
    if (expiring < 0 || revoked == 0)
        return USUAL_EXPIRY_PER_DAY;
    return expiring * group->scale / (double)revoked;
}

/* The CRLs that have no figure of their own share the host's, by their entries. */
static void give_expiries(const struct hub_group *group)
{
    struct ca_outline *cas = group->outlines->items + group->top;
    const size_t count = group->outlines->count - group->top;
    uint64_t sharing = 0;
    for (size_t i = 0; i < count; i++)
        sharing += own_expiring(group, i) < 0 ? cas[i].revoked : 0;
    for (size_t i = 0; i < count; i++) {
        const double own = own_expiring(group, i);
        cas[i].expiry_per_day = own < 0 ? expiry_per_day(group, group->model->expiring, sharing)
                                        : expiry_per_day(group, own, cas[i].revoked);
    }
}

static uint16_t repository_in_turn(const struct host_model *model, uint32_t turn)
{
    if (model->rsync_only_cas == model->cas)
        return RSYNC_ONLY;
    if (model->repositories <= 1)
        return SOLE_REPOSITORY;
    return (uint16_t)(1 + turn % model->repositories);
}

/*
 * CAs take the repositories in turn, and the last members are the rsync-only ones. A stray stays
 * with its parent, so that no repository is empty or named by no certificate.
 */
static void choose_repositories(const struct hub_group *group)
{
    const struct host_model *model = group->model;
    struct ca_outline *cas = group->outlines->items + group->top;
    const uint32_t first_member = has_hub(model) + group->branches;
    const uint32_t reached = first_member + group->members;
    const uint32_t rsync_only =
        model->rsync_only_cas < model->cas
            ? MIN_OF(scaled_to_one(group, model->rsync_only_cas), group->members)
            : 0;
    uint32_t turn = group->number == 0 && has_anchor(model);
    for (uint32_t i = 0; i < reached - rsync_only; i++) {
        const bool is_large = i >= first_member && i - first_member < model->large_cas.count;
        const uint32_t named = is_large ? model->large_cas.items[i - first_member].repository : 0;
        cas[i].repository = repository_in_turn(model, named > 0 ? named - 1 : turn++);
    }
    for (uint32_t i = reached - rsync_only; i < reached; i++) {
        cas[i].repository = RSYNC_ONLY;
        cas[i].folder = RSYNC_ONLY_FOLDER;
    }
    for (size_t i = reached; i < group->outlines->count - group->top; i++) {
        cas[i].repository = cas->repository;
        if (rsync_only == reached)
            cas[i].folder = RSYNC_ONLY_FOLDER;
    }
}

static void add_group(struct hub_group *group)
{
    const struct host_model *model = group->model;
    group->members = has_hub(model) ? scaled(group, member_count(model))
                                    : scaled_to_one(group, member_count(model));
    group->branches = MIN_OF(scaled_to_one(group, model->branches), group->members);
    if (has_hub(model))
        add_hub(group);
    if (group->members > 0)
        add_members(group);
    if (has_hub(model))
        give_parents_crls(group);
    add_strays(group);
    choose_repositories(group);
    give_expiries(group);
}

uint32_t host_group_count(double scale)
{
    return (uint32_t)ceil(scale);
}

void host_outline(const struct host_model *model, double scale, const uint32_t *parent_tops,
                  uint32_t *tops, struct ca_outlines *outlines)
{
    const uint32_t anchor_index = (uint32_t)outlines->count;
    if (parent_tops == NULL) {
        struct ca_outline anchor = outline_on(model, model->anchor_folder, NO_CA);
        (void)snprintf(anchor.name, sizeof anchor.name, "%s-ta", model->name);
        anchor.repository = repository_in_turn(model, 0);
        ARRAY_PUSH(outlines, anchor);
    }
    const uint32_t groups = host_group_count(scale);
    for (uint32_t i = 0; i < groups; i++) {
        tops[i] = (uint32_t)outlines->count;
        add_group(&(struct hub_group){.model = model,
                                      .outlines = outlines,
                                      .scale = scale / groups,
                                      .number = i,
                                      .parent = parent_tops != NULL ? parent_tops[i] : anchor_index,
                                      .top = tops[i]});
    }
}
