#include "sim/tools/fit/rrdp_input.h"

#include <inttypes.h>

#include "corpus/catalogue/uri.h"

/* A withdrawal names no key, so a delta's changes go to the manifest of their folder. */
struct folder {
    struct change_counts changes;
    struct issue *manifest; /* of several, the one with the most files */
};

struct rrdp_reading {
    struct evidence *evidence;
    struct seen_session *session; /* NULL if the file is passed over */
    struct rrdp_serial serial;
    int64_t newest_object_s;
    struct issues manifests; /* of a snapshot */
    ARRAY(struct folder *) folders;
    struct map folders_by_uri;
    struct arena arena;
};

static struct seen_session *find_session(struct evidence *evidence, const char *id)
{
    struct seen_session *session = map_get(&evidence->sessions_by_id, span_of_text(id));
    if (session != NULL)
        return session;
    session = arena_alloc(&evidence->arena, 1, sizeof *session);
    ARRAY_PUSH(&evidence->sessions, session);
    map_put(&evidence->sessions_by_id, span_of_text(arena_text(&evidence->arena, span_of_text(id))),
            session);
    return session;
}

static bool take_header(void *context, const struct rrdp_header *header, struct error *err)
{
    struct rrdp_reading *self = context;
    struct evidence *evidence = self->evidence;
    (void)err;
    const struct rrdp_position *position = &header->position;
    if (header->kind == RRDP_DELTA) {
        const char *name =
            arena_printf(&evidence->arena, "%s %" PRIu64, position->session, position->serial);
        if (map_get(&evidence->delta_names, span_of_text(name)) != NULL)
            return true;
        map_put(&evidence->delta_names, span_of_text(name), name);
    }
    self->serial = (struct rrdp_serial){position->serial, INT64_MIN, header->kind};
    self->newest_object_s = INT64_MIN;
    if (header->kind != RRDP_NOTIFICATION)
        self->session = find_session(evidence, position->session);
    return true;
}

static struct folder *find_folder(struct rrdp_reading *self, const char *uri)
{
    struct folder *folder = map_get(&self->folders_by_uri, uri_folder(uri));
    if (folder != NULL)
        return folder;
    folder = arena_alloc(&self->arena, 1, sizeof *folder);
    ARRAY_PUSH(&self->folders, folder);
    map_put(&self->folders_by_uri, span_of_text(arena_text(&self->arena, uri_folder(uri))), folder);
    return folder;
}

static void join_session(struct seen_host *host, struct seen_session *session)
{
    for (size_t i = host->sessions.count; i > 0; i--) {
        if (host->sessions.items[i - 1] == session)
            return;
    }
    ARRAY_PUSH(&host->sessions, session);
}

static bool take_manifest(struct rrdp_reading *self, const struct rrdp_item *item,
                          struct folder *folder, struct error *err)
{
    struct issue *issue = NULL;
    if (!evidence_add_manifest(self->evidence, item->content, &issue, err))
        return false;
    if (issue == NULL)
        return true;
    issue->is_in_delta = true;
    issue->is_first = !item->has_hash;
    self->serial.time_s = MAX_OF(self->serial.time_s, issue->time_s);
    if (folder->manifest == NULL || issue->files > folder->manifest->files)
        folder->manifest = issue;
    return true;
}

static bool take_change(struct rrdp_reading *self, const struct rrdp_item *item, struct error *err)
{
    if (!uri_check_file(span_of_text(item->uri), err))
        return false;
    struct seen_host *host = evidence_host(self->evidence, span_of_text(item->uri));
    if (host == NULL)
        return fail(err, "%s names no host", item->uri);
    struct folder *folder = find_folder(self, item->uri);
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

static bool take_item(void *context, const struct rrdp_item *item, struct error *err)
{
    struct rrdp_reading *self = context;
    if (self->session == NULL)
        return true;
    return self->serial.kind == RRDP_DELTA
               ? take_change(self, item, err)
               : evidence_add_cached(self->evidence, object_type_of(item->uri), item->content,
                                     &self->manifests, err);
}

/* This also frees the reading. */
static void finish(struct rrdp_reading *self)
{
    if (self->serial.kind == RRDP_SNAPSHOT)
        self->serial.time_s = evidence_end_cache(self->evidence, &self->manifests);
    else if (self->serial.time_s == INT64_MIN)
        self->serial.time_s = self->newest_object_s;
    for (size_t i = 0; i < self->folders.count; i++) {
        const struct folder *folder = self->folders.items[i];
        if (folder->manifest != NULL)
            changes_add(&folder->manifest->changes, &folder->changes);
    }
    ARRAY_FREE(&self->manifests);
    ARRAY_FREE(&self->folders);
    map_free(&self->folders_by_uri);
    arena_free(&self->arena);
    if (self->session != NULL)
        ARRAY_PUSH(&self->session->serials, self->serial);
}

bool rrdp_input_read(struct evidence *evidence, const char *path, struct error *err)
{
    struct rrdp_reading self = {.evidence = evidence};
    const bool ok =
        rrdp_parse_file(path, (struct rrdp_handler){take_header, take_item, &self}, err);
    finish(&self);
    return ok;
}

bool rrdp_input_parse(struct evidence *evidence, struct span xml, struct error *err)
{
    struct rrdp_reading self = {.evidence = evidence};
    struct rrdp_parser *parser =
        rrdp_parser_new((struct rrdp_handler){take_header, take_item, &self});
    const bool ok = rrdp_parser_feed(parser, xml, err) && rrdp_parser_finish(parser, err);
    rrdp_parser_free(parser);
    finish(&self);
    return ok;
}
