#include "sim/tools/fit/intake.h"

#include <inttypes.h>

#include "corpus/catalogue/uri.h"

/* A withdrawal names no key, so a delta's changes go to the manifest of their folder. */
struct delta_folder {
    struct change_counts changes;
    struct issue *manifest; /* of several, the one with the most files */
};

struct intake {
    struct evidence *evidence;
    ARRAY(struct issues) caches; /* the manifests of each that has begun, the innermost last */
                                 /* Of the delta in progress: */
    bool is_in_delta;
    bool is_repeat; /* an archive may hold one delta twice */
    struct seen_session *session;
    struct rrdp_serial serial;
    int64_t newest_object_s;
    ARRAY(struct delta_folder *) folders; /* that have a manifest */
    struct map folders_by_uri;
    struct arena arena;
};

/* The key's value, which starts as `size` zeros. */
static void *find_or_add(struct map *map, struct arena *arena, struct span key, size_t size)
{
    void *value = map_get(map, key);
    if (value == NULL) {
        value = arena_alloc(arena, 1, size);
        map_put(map, span_of_text(arena_text(arena, key)), value);
    }
    return value;
}

static struct seen_session *find_session(struct evidence *evidence, const char *id)
{
    return find_or_add(&evidence->sessions_by_id, &evidence->arena, span_of_text(id),
                       sizeof(struct seen_session));
}

static void add_serial(struct evidence *evidence, struct seen_session *session,
                       struct rrdp_serial serial)
{
    if (session->serials.count == 0)
        ARRAY_PUSH(&evidence->sessions, session);
    ARRAY_PUSH(&session->serials, serial);
}

static bool take_cached(void *context, enum object_type type, struct span bytes, struct error *err)
{
    struct intake *self = context;
    return evidence_add_cached(self->evidence, type, bytes,
                               &self->caches.items[self->caches.count - 1], err);
}

static void end_cache(struct intake *self, const struct rrdp_position *snapshot)
{
    struct issues *manifests = &self->caches.items[--self->caches.count];
    const int64_t time_s = evidence_end_cache(self->evidence, manifests);
    for (size_t i = 0; i < manifests->count; i++)
        manifests->items[i]->ca->host->is_in_validators_cache |= snapshot->serial == 0;
    ARRAY_FREE(manifests);
    if (*snapshot->session != '\0')
        add_serial(self->evidence, find_session(self->evidence, snapshot->session),
                   (struct rrdp_serial){snapshot->serial, time_s, RRDP_SNAPSHOT});
}

static void begin_delta(struct intake *self, const struct rrdp_position *position)
{
    struct evidence *evidence = self->evidence;
    const char *name =
        arena_printf(&evidence->arena, "%s %" PRIu64, position->session, position->serial);
    self->is_repeat = map_get(&evidence->delta_names, span_of_text(name)) != NULL;
    map_put(&evidence->delta_names, span_of_text(name), name);
    self->session = find_session(evidence, position->session);
    self->serial = (struct rrdp_serial){position->serial, INT64_MIN, RRDP_DELTA};
    self->newest_object_s = INT64_MIN;
}

static void join_session(struct seen_host *host, struct seen_session *session)
{
    for (size_t i = host->sessions.count; i > 0; i--) {
        if (host->sessions.items[i - 1] == session)
            return;
    }
    ARRAY_PUSH(&host->sessions, session);
}

static bool take_manifest(struct intake *self, const struct rrdp_item *item,
                          struct delta_folder *folder, struct error *err)
{
    struct issue *issue = NULL;
    if (!evidence_add_manifest(self->evidence, item->content, &issue, err))
        return false;
    if (issue == NULL)
        return true;
    issue->is_in_delta = true;
    issue->is_first = !item->has_hash;
    self->serial.time_s = MAX_OF(self->serial.time_s, issue->time_s);
    if (folder->manifest == NULL)
        ARRAY_PUSH(&self->folders, folder);
    if (folder->manifest == NULL || issue->files > folder->manifest->files)
        folder->manifest = issue;
    return true;
}

static bool take_change(struct intake *self, const struct rrdp_item *item, struct error *err)
{
    if (!uri_check_file(span_of_text(item->uri), err))
        return false;
    struct seen_host *host = evidence_host(self->evidence, span_of_text(item->uri));
    if (host == NULL)
        return fail(err, "%s names no host", item->uri);
    struct delta_folder *folder =
        find_or_add(&self->folders_by_uri, &self->arena, uri_folder(item->uri), sizeof *folder);
    join_session(host, self->session);

    const enum object_type type = object_type_of(item->uri);
    const bool is_there = item->kind == RRDP_PUBLISH;
    changes_count(&folder->changes, type, item->has_hash || !is_there, is_there);
    changes_count(&host->delta_changes, type, item->has_hash || !is_there, is_there);
    if (is_there && type == OBJECT_MANIFEST) {
        host->delta_manifests++;
        return take_manifest(self, item, folder, err);
    }
    struct parsed_object *object = &self->evidence->parsed.object;
    struct error ignored;
    if (is_there && self->serial.time_s == INT64_MIN &&
        parse_object(item->content, object, &ignored))
        self->newest_object_s = MAX_OF(self->newest_object_s, object->time_s);
    return true;
}

static void forget_folders(struct intake *self)
{
    ARRAY_FREE(&self->folders);
    map_free(&self->folders_by_uri);
    arena_free(&self->arena);
}

static void end_delta(struct intake *self)
{
    if (self->serial.time_s == INT64_MIN)
        self->serial.time_s = self->newest_object_s;
    add_serial(self->evidence, self->session, self->serial);
    for (size_t i = 0; i < self->folders.count; i++) {
        const struct delta_folder *folder = self->folders.items[i];
        changes_add(&folder->manifest->changes, &folder->changes);
    }
    forget_folders(self);
}

static bool begin_event(void *context, const struct input_event *event, struct error *err)
{
    (void)err;
    struct intake *self = context;
    self->is_in_delta = event->kind == INPUT_DELTA;
    if (self->is_in_delta)
        begin_delta(self, &event->position);
    else
        ARRAY_PUSH(&self->caches, (struct issues){0});
    return true;
}

static bool take_item(void *context, const struct rrdp_item *item, const char *path,
                      struct error *err)
{
    (void)path;
    struct intake *self = context;
    if (!self->is_in_delta)
        return take_cached(self, object_type_of(item->uri), item->content, err);
    return self->is_repeat || take_change(self, item, err);
}

static bool end_event(void *context, const struct input_event *event, struct error *err)
{
    (void)err;
    struct intake *self = context;
    if (event->kind == INPUT_STATE)
        end_cache(self, &event->position);
    else if (!self->is_repeat)
        end_delta(self);
    return true;
}

static bool take_spooled(void *context, struct span bytes, struct error *err)
{
    return evidence_add_spooled(((struct intake *)context)->evidence, bytes, err);
}

static void take_ccr(void *context, const struct ccr *ccr)
{
    evidence_add_ccr(((struct intake *)context)->evidence, ccr);
}

static struct input_sink sink_of(struct intake *self)
{
    return (struct input_sink){.context = self,
                               .begin = begin_event,
                               .take = take_item,
                               .end = end_event,
                               .take_cached = take_cached,
                               .take_spooled = take_spooled,
                               .take_ccr = take_ccr};
}

static void intake_free(struct intake *self)
{
    for (size_t i = 0; i < self->caches.count; i++)
        ARRAY_FREE(&self->caches.items[i]);
    ARRAY_FREE(&self->caches);
    forget_folders(self);
}

bool intake_read(struct evidence *evidence, const struct input_plan *plan, struct error *err)
{
    SCOPED(intake_free) struct intake self = {.evidence = evidence};
    SCOPED(input_progress_end)
    struct input_progress progress = {.show = plan->show_progress, .parts = plan->count};
    struct input_sink sink = sink_of(&self);
    sink.progress = &progress;
    for (; progress.part < plan->count; progress.part++) {
        const struct input_part *part = &plan->items[progress.part];
        if (!part->read(part, &sink, err))
            return false;
    }
    return true;
}

bool intake_parse(struct evidence *evidence, struct span bytes, struct error *err)
{
    SCOPED(intake_free) struct intake self = {.evidence = evidence};
    const struct input_sink sink = sink_of(&self);
    return input_parse(&sink, bytes, err);
}
