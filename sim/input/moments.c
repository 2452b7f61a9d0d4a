#include "sim/input/moments.h"

#include "base/rng.h"
#include "base/utc.h"
#include "corpus/format/parse.h"
#include "corpus/real/data_time.h"

enum {
    /* A daily archive is then nearer to those of its own day than to any other. */
    MOMENT_S = 12 * HOUR_S,
    MOST_TIERS = 32,
};

/* A publication point, by hashes of its folder and of the one that holds its certificate. */
struct point {
    uint64_t folder;
    uint64_t parent;
    uint64_t descendants; /* counted only for those that have no parent here */
};

/* What the manifests of one part show. */
struct outline {
    struct input_part part;
    ARRAY(struct point) points; /* by folder; empty if it is no state, or cannot be read */
    uint64_t top;
    int64_t time_s;
    const struct outline *next; /* of its moment, from the newest */
};

struct outlining {
    struct outline *outline;
    bool has_begun;
    struct validities validities;
    struct parsed_manifest parsed;
};

static uint64_t hash_folder(struct span uri)
{
    while (uri.len > 0 && uri.data[uri.len - 1] != '/')
        uri.len--;
    return rng_entity(uri);
}

static bool begin_outline(void *context, const struct input_event *event, struct error *err)
{
    struct outlining *self = context;
    if (self->has_begun || event->kind != INPUT_STATE)
        return fail(err, "it is not one state");
    self->has_begun = true;
    return true;
}

static bool outline_object(void *context, enum object_type type, struct span bytes,
                           struct error *err)
{
    struct outlining *self = context;
    const struct parsed_manifest *parsed = &self->parsed;
    if (type != OBJECT_MANIFEST || !parse_manifest(bytes, &self->parsed, err))
        return true;
    const struct point point = {.folder = hash_folder(parsed->object.location),
                                .parent = hash_folder(parsed->object.issuer_location)};
    ARRAY_PUSH(&self->outline->points, point);
    ARRAY_PUSH(&self->validities,
               ((struct validity){parsed->facts.this_update_s, parsed->facts.next_update_s}));
    return true;
}

static bool outline_item(void *context, const struct rrdp_item *item, const char *path,
                         struct error *err)
{
    (void)path;
    return outline_object(context, object_type_of(item->uri), item->content, err);
}

static bool refuse_spooled(void *context, struct span bytes, struct error *err)
{
    (void)context, (void)bytes;
    return fail(err, "it is not one state");
}

static void pass_ccr(void *context, const struct ccr *ccr)
{
    (void)context, (void)ccr;
}

static bool pass_event(void *context, const struct input_event *event, struct error *err)
{
    (void)context, (void)event, (void)err;
    return true;
}

static int compare_points(const void *left, const void *right)
{
    return ORDER_OF(((const struct point *)left)->folder, ((const struct point *)right)->folder);
}

static struct point *find_point(const struct outline *outline, uint64_t folder)
{
    return bsearch(&(struct point){.folder = folder}, outline->points.items, outline->points.count,
                   sizeof(struct point), compare_points);
}

static uint64_t find_largest_top(const struct outline *outline)
{
    const struct point *largest = outline->points.items;
    for (size_t i = 0; i < outline->points.count; i++) {
        struct point *top = &outline->points.items[i];
        for (size_t tier = 0; tier < MOST_TIERS && find_point(outline, top->parent) != NULL; tier++)
            top = find_point(outline, top->parent);
        if (++top->descendants > largest->descendants)
            largest = top;
    }
    return largest->folder;
}

/* Whatever is wrong with the part is told when it is read in earnest. */
static bool draw_outline(struct outline *outline, struct input_progress *progress)
{
    struct outlining self = {.outline = outline};
    const struct input_sink sink = {.context = &self,
                                    .begin = begin_outline,
                                    .take = outline_item,
                                    .end = pass_event,
                                    .take_cached = outline_object,
                                    .take_spooled = refuse_spooled,
                                    .take_ccr = pass_ccr,
                                    .progress = progress};
    struct error ignored;
    const bool ok =
        outline->part.read(&outline->part, &sink, &ignored) && outline->points.count > 0;
    if (ok) {
        ARRAY_SORT(&outline->points, compare_points);
        outline->top = find_largest_top(outline);
        outline->time_s = data_time_s(&self.validities, INT64_MIN);
    } else {
        ARRAY_FREE(&outline->points);
    }
    ARRAY_FREE(&self.validities);
    parsed_manifest_free(&self.parsed);
    return ok;
}

/* Reads the parts of a moment as one event. Of two files with one URI, the newer part's counts. */
struct joining {
    const struct input_sink *sink;
    struct omissions omissions;
    struct map uris;
    struct arena arena;
};

static bool join_item(void *context, const struct rrdp_item *item, const char *path,
                      struct error *err)
{
    struct joining *self = context;
    if (map_get(&self->uris, span_of_text(item->uri)) != NULL) {
        self->omissions.copies++;
        return true;
    }
    const char *uri = arena_text(&self->arena, span_of_text(item->uri));
    map_put(&self->uris, span_of_text(uri), uri);
    return self->sink->take(self->sink->context, item, path, err);
}

static bool join_cached(void *context, enum object_type type, struct span bytes, struct error *err)
{
    const struct input_sink *sink = ((struct joining *)context)->sink;
    return sink->take_cached(sink->context, type, bytes, err);
}

static void join_ccr(void *context, const struct ccr *ccr)
{
    const struct input_sink *sink = ((struct joining *)context)->sink;
    sink->take_ccr(sink->context, ccr);
}

static bool join_omissions(void *context, const struct input_event *event, struct error *err)
{
    (void)err;
    struct omissions *sum = &((struct joining *)context)->omissions;
    sum->strays += event->omissions.strays;
    sum->copies += event->omissions.copies;
    sum->older_copies += event->omissions.older_copies;
    return true;
}

static bool read_moment(const struct input_part *part, const struct input_sink *sink,
                        struct error *err)
{
    struct joining self = {.sink = sink};
    struct input_sink inner = {.context = &self,
                               .begin = pass_event,
                               .take = join_item,
                               .end = join_omissions,
                               .progress = sink->progress};
    if (sink->take_cached != NULL) {
        inner.take_cached = join_cached;
        inner.take_spooled = refuse_spooled;
        inner.take_ccr = join_ccr;
    }
    struct input_event event = part->event;
    bool ok = sink->begin(sink->context, &event, err);
    for (const struct outline *at = part->detail; ok && at != NULL; at = at->next)
        ok = at->part.read(&at->part, &inner, err);
    event.omissions = self.omissions;
    map_free(&self.uris);
    arena_free(&self.arena);
    return ok && (sink->end(sink->context, &event, err) || fail_in(err, "%s", event.path));
}

static bool fits_moment(const struct outline *moment, const struct outline *outline)
{
    for (const struct outline *at = moment; at != NULL; at = at->next) {
        if (at->points.count == 0 || llabs(at->time_s - outline->time_s) >= MOMENT_S)
            return false;
        if (find_point(at, outline->top) != NULL || find_point(outline, at->top) != NULL)
            return false;
    }
    return true;
}

static int compare_times(const void *left, const void *right)
{
    return ORDER_OF(((const struct outline *)left)->time_s,
                    ((const struct outline *)right)->time_s);
}

static struct input_part part_of(const struct outline *moment, struct input_plan *plan)
{
    if (moment->next == NULL)
        return moment->part;
    const char *paths = moment->part.event.path;
    for (const struct outline *at = moment->next; at != NULL; at = at->next)
        paths = arena_printf(&plan->arena, "%s + %s", at->part.event.path, paths);
    ARRAY_PUSH(&plan->warnings,
               arena_printf(&plan->arena,
                            "%s are different trees of about one time, and are read as one state",
                            paths));
    return (struct input_part){.event.path = paths, .read = read_moment, .detail = moment};
}

/* Replaces the plan's first parts, which these outline, if any two are of one moment. */
static void join_outlines(struct outline *outlines, size_t count, struct input_plan *plan)
{
    SCOPED_MEMORY ARRAY(const struct outline *) moments = {0};
    array_sort_stable(outlines, count, sizeof *outlines, compare_times);
    for (size_t i = 0; i < count; i++) {
        if (i > 0 && fits_moment(&outlines[i - 1], &outlines[i]))
            outlines[i].next = moments.items[--moments.count];
        ARRAY_PUSH(&moments, &outlines[i]);
    }
    if (moments.count == count)
        return;
    for (size_t i = 0; i < moments.count; i++)
        plan->items[i] = part_of(moments.items[i], plan);
    memmove(plan->items + moments.count, plan->items + count,
            (plan->count - count) * sizeof *plan->items);
    plan->count -= count - moments.count;
}

static bool may_be_joined(const struct input_part *part)
{
    return part->event.kind == INPUT_STATE && part->event.position.serial == 0;
}

void moments_join(struct input_plan *plan)
{
    size_t count = 0;
    size_t candidates = 0;
    for (; count < plan->count && (plan->needs_no_order || may_be_joined(&plan->items[count]));
         count++)
        candidates += may_be_joined(&plan->items[count]);
    if (candidates < 2)
        return;

    SCOPED(input_progress_end)
    struct input_progress progress = {.show = plan->show_progress, .parts = count};
    struct outline *outlines = arena_alloc(&plan->arena, count, sizeof *outlines);
    size_t taken = 0;
    for (; taken < count; taken++) {
        struct outline *outline = &outlines[taken];
        outline->part = plan->items[taken];
        progress.part = taken;
        const bool is_state = may_be_joined(&outline->part) && draw_outline(outline, &progress);
        if (!is_state && !plan->needs_no_order)
            break;
    }
    join_outlines(outlines, taken, plan);
    for (size_t i = 0; i < taken; i++)
        ARRAY_FREE(&outlines[i].points);
}
