/* A tar can only be read from its start, so this takes passes: to list the files and read the
 * manifests, to compare copies if there are any, and to import. */
#include "sim/input/validator_cache.h"

#include "base/text.h"
#include "corpus/catalogue/uri.h"
#include "corpus/format/parse.h"
#include "sim/input/locator.h"
#include "sim/input/members.h"
#include "sim/input/routinator.h"

struct cached_file {
    const char *name;
    const char *stated_uri;        /* a manifest's own */
    const char *uri;               /* NULL once it is left out */
    struct cached_file *next_link; /* with the same bytes, which come only once in a tar */
    /* If another candidate has its URI: */
    bool has_rival;
    int64_t time_s;
    struct digest hash;
};

struct cache_reading {
    const struct input_sink *sink;
    struct omissions *omissions;
    struct locator locator;
    ARRAY(struct cached_file *) candidates;
    struct map by_name;
    struct map listed;       /* the names of files that a manifest lists, despite their extension */
    struct buf last_of_node; /* the last such member's name after the node, and its bytes */
    struct parsed_manifest parsed;
    struct arena arena;
};

static bool note_manifest(struct cache_reading *self, struct cached_file *manifest,
                          const struct member *member, struct span bytes, struct error *err)
{
    struct error ignored;
    if (!parse_manifest(bytes, &self->parsed, &ignored))
        return routinator_refuse_store(member->path != NULL ? member->path : member->name, err);
    const char *slash = strrchr(manifest->name, '/');
    const struct span folder =
        span_of(manifest->name, slash != NULL ? (size_t)(slash + 1 - manifest->name) : 0);
    manifest->stated_uri = arena_text(&self->arena, self->parsed.object.location);
    for (size_t i = 0; i < self->parsed.entries.count; i++) {
        const struct span entry = self->parsed.entries.items[i].name;
        if (name_has_rpki_extension(entry))
            continue;
        const char *name =
            arena_printf(&self->arena, "%.*s%.*s", SPAN_ARGS(folder), SPAN_ARGS(entry));
        map_put(&self->listed, span_of_text(name), name);
    }
    return true;
}

static struct cached_file *candidate_named(const struct cache_reading *self, const char *name)
{
    return map_get(&self->by_name, span_of_text(name));
}

/* Whether it is an object in a tar, named NODE/FQDN/... as in an rpkispool's initstate. */
static bool is_of_node(const struct member *member)
{
    struct span rest = span_of_text(member->name);
    const struct span node = span_take_until(&rest, '/');
    const struct span host = span_take_until(&rest, '/');
    return member->path == NULL && member->same_as == NULL && name_has_rpki_extension(rest) &&
           memchr(node.data, '.', node.len) == NULL && memchr(host.data, '.', host.len) != NULL;
}

/* An initstate has each object from over a dozen nodes in a row, and only one is worth listing. */
static bool repeats_last_node(struct cache_reading *self, const char *name, struct span bytes)
{
    const char *tail = strchr(name, '/');
    const struct span key = span_of(tail, strlen(tail) + 1);
    struct span last = buf_span(&self->last_of_node);
    if (span_equal(span_take(&last, key.len), key) && span_equal(last, bytes))
        return true;
    buf_clear(&self->last_of_node);
    buf_add(&self->last_of_node, key);
    buf_add(&self->last_of_node, bytes);
    return false;
}

static bool list_member(void *context, const struct member *member, struct error *err)
{
    struct cache_reading *self = context;
    input_count_file(self->sink);
    struct cached_file *original =
        member->same_as != NULL ? candidate_named(self, member->same_as) : NULL;
    if (*member->name == '\0' || (member->same_as != NULL && original == NULL)) {
        self->omissions->strays++;
        return true;
    }
    const bool is_manifest = original == NULL && object_type_of(member->name) == OBJECT_MANIFEST;
    struct span bytes = {0};
    if ((is_manifest || is_of_node(member)) && !member_read(member, &bytes, err))
        return false;
    if (candidate_named(self, member->name) != NULL ||
        (is_of_node(member) && repeats_last_node(self, member->name, bytes))) {
        self->omissions->copies++;
        return true;
    }
    struct cached_file *candidate = arena_alloc(&self->arena, 1, sizeof *candidate);
    candidate->name = arena_text(&self->arena, span_of_text(member->name));
    map_put(&self->by_name, span_of_text(candidate->name), candidate);
    ARRAY_PUSH(&self->candidates, candidate);

    struct span start;
    if (original != NULL) {
        candidate->stated_uri = original->stated_uri;
        candidate->next_link = original->next_link;
        original->next_link = candidate;
    } else if (text_ends_with(member->name, ".bin")) {
        return member_peek(member, ROUTINATOR_MAGIC_BYTES, &start, err) &&
               routinator_refuse_archive(start, err);
    } else if (is_manifest && !note_manifest(self, candidate, member, bytes, err)) {
        return false;
    }
    if (candidate->stated_uri != NULL)
        locator_learn(&self->locator, candidate->name, candidate->stated_uri);
    return true;
}

/* Hidden files are what file managers and unfinished transfers leave behind. */
static bool is_object(const struct cache_reading *self, const char *name, const char *uri)
{
    return *uri != '\0' &&
           ((name_has_rpki_extension(span_of_text(name)) && *uri_name(uri) != '.') ||
            map_get(&self->listed, span_of_text(name)) != NULL);
}

/* Gives each object its URI, and drops the other candidates from the list. */
static bool locate(struct cache_reading *self, struct error *err)
{
    SCOPED(buf_free) struct buf uri = {0};
    size_t kept = 0;
    for (size_t i = 0; i < self->candidates.count; i++) {
        struct cached_file *candidate = self->candidates.items[i];
        if (!locator_find(&self->locator, candidate->name, &uri, err))
            return false;
        if (is_object(self, candidate->name, buf_text(&uri))) {
            candidate->uri = arena_text(&self->arena, buf_span(&uri));
            self->candidates.items[kept++] = candidate;
        }
    }
    self->omissions->strays += self->candidates.count - kept;
    self->candidates.count = kept;
    return true;
}

/* By URI, and then the newest first. The hash keeps a tie from depending on a tar's order. */
static int compare_candidates(const void *left, const void *right)
{
    const struct cached_file *a = *(const struct cached_file *const *)left;
    const struct cached_file *b = *(const struct cached_file *const *)right;
    int order = strcmp(a->uri, b->uri);
    if (order == 0)
        order = ORDER_OF(b->time_s, a->time_s);
    return order != 0 ? order : memcmp(a->hash.bytes, b->hash.bytes, DIGEST_BYTES);
}

/* The first candidate that needs this member's bytes, to be compared or imported; or NULL. */
static struct cached_file *first_in_need(const struct cache_reading *self,
                                         const struct member *member, bool to_compare)
{
    struct cached_file *at = member->same_as == NULL ? candidate_named(self, member->name) : NULL;
    while (at != NULL && !(to_compare ? at->has_rival : at->uri != NULL))
        at = at->next_link;
    return at;
}

static bool date_member(void *context, const struct member *member, struct error *err)
{
    struct cache_reading *self = context;
    struct cached_file *at = first_in_need(self, member, true);
    struct span bytes;
    struct error ignored;
    if (at == NULL)
        return true;
    if (!member_read(member, &bytes, err))
        return false;
    const bool is_dated = parse_object(bytes, &self->parsed.object, &ignored);
    for (const struct digest hash = digest_of(bytes); at != NULL; at = at->next_link) {
        at->time_s = is_dated ? self->parsed.object.time_s : INT64_MIN;
        at->hash = hash;
    }
    return true;
}

/* Whether any two candidates have one URI. */
static bool mark_rivals(struct cache_reading *self)
{
    bool has_rivals = false;
    ARRAY_SORT(&self->candidates, compare_candidates);
    struct cached_file **items = self->candidates.items;
    for (size_t i = 1; i < self->candidates.count; i++) {
        if (strcmp(items[i - 1]->uri, items[i]->uri) == 0)
            has_rivals = items[i - 1]->has_rival = items[i]->has_rival = true;
    }
    return has_rivals;
}

/* A validator keeps its last valid copy beside a newer one. The newer is what is published. */
static void keep_newest(struct cache_reading *self)
{
    ARRAY_SORT(&self->candidates, compare_candidates);
    const struct cached_file *kept = NULL;
    for (size_t i = 0; i < self->candidates.count; i++) {
        struct cached_file *candidate = self->candidates.items[i];
        if (kept == NULL || strcmp(kept->uri, candidate->uri) != 0) {
            kept = candidate;
            continue;
        }
        const bool is_same = digest_equal(&kept->hash, &candidate->hash);
        self->omissions->copies += is_same;
        self->omissions->older_copies += !is_same;
        candidate->uri = NULL;
    }
}

static bool import_member(void *context, const struct member *member, struct error *err)
{
    const struct cache_reading *self = context;
    const struct cached_file *at = first_in_need(self, member, false);
    struct span bytes = {0};
    input_count_file(self->sink);
    if (at != NULL && !member_read(member, &bytes, err))
        return false;
    for (; at != NULL; at = at->next_link) {
        const struct rrdp_item item = {.kind = RRDP_PUBLISH, .uri = at->uri, .content = bytes};
        if (at->uri != NULL && !self->sink->take(self->sink->context, &item, member->path, err))
            return false;
    }
    return true;
}

static void cache_reading_free(struct cache_reading *self)
{
    locator_free(&self->locator);
    ARRAY_FREE(&self->candidates);
    map_free(&self->by_name);
    map_free(&self->listed);
    buf_free(&self->last_of_node);
    parsed_manifest_free(&self->parsed);
    arena_free(&self->arena);
}

bool validator_cache_read(const struct input_sink *sink, const char *path, enum source_form form,
                          struct omissions *omissions, struct error *err)
{
    SCOPED(cache_reading_free)
    struct cache_reading self = {.sink = sink, .omissions = omissions};
    if (!members_walk(path, form, (struct member_visitor){list_member, &self}, err) ||
        !locate(&self, err))
        return false;
    if (mark_rivals(&self)) {
        if (!members_walk(path, form, (struct member_visitor){date_member, &self}, err))
            return false;
        keep_newest(&self);
    }
    return members_walk(path, form, (struct member_visitor){import_member, &self}, err);
}
