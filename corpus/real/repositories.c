#include "corpus/real/repositories.h"

#include "corpus/ca/host_split.h"
#include "corpus/catalogue/uri.h"

struct host_repositories {
    struct map numbers; /* by name */
    uint16_t count;
    struct ca_loads loads; /* of its folders, when it is split */
};

struct assignment {
    struct map names;   /* of repositories, by folder */
    struct map aliases; /* the archive's name for the repository that a URL names */
    struct map hosts;
    ARRAY(struct host_repositories *) host_list;
    struct arena arena;
};

static void assignment_free(struct assignment *self)
{
    for (size_t i = 0; i < self->host_list.count; i++) {
        map_free(&self->host_list.items[i]->numbers);
        ARRAY_FREE(&self->host_list.items[i]->loads);
    }
    ARRAY_FREE(&self->host_list);
    map_free(&self->hosts);
    map_free(&self->aliases);
    map_free(&self->names);
    arena_free(&self->arena);
}

static struct host_repositories *host_of(struct assignment *self, const char *uri)
{
    struct span path = span_of_text(uri_cache_path(uri));
    const struct span name = span_take_until(&path, '/');
    struct host_repositories *host = map_get(&self->hosts, name);
    if (host != NULL)
        return host;
    host = arena_alloc(&self->arena, 1, sizeof *host);
    map_put(&self->hosts, name, host);
    ARRAY_PUSH(&self->host_list, host);
    return host;
}

static bool name_folder(struct assignment *self, const char *uri, const char *name,
                        struct error *err)
{
    map_put(&self->names, uri_folder(uri), name);
    struct host_repositories *host = host_of(self, uri);
    if (map_get(&host->numbers, span_of_text(name)) != NULL)
        return true;
    if (++host->count == RSYNC_ONLY)
        return fail(err, "the host of %s has more RRDP repositories than the limit of %d", uri,
                    RSYNC_ONLY - 1);
    map_put(&host->numbers, span_of_text(name),
            arena_copy(&self->arena, &host->count, 1, sizeof host->count));
    return true;
}

static bool learn_from_delta(struct assignment *self, const struct step *step, struct error *err)
{
    for (size_t i = 0; step->delta != NULL && i < step->change_count; i++) {
        const char *uri = file_change_uri(&step->changes[i]);
        if (map_get(&self->names, uri_folder(uri)) == NULL &&
            !name_folder(self, uri, step->delta->repository, err))
            return false;
    }
    return true;
}

static bool names_a_repository(const struct authority *authority)
{
    return authority->folder_uri != NULL && authority->notification_url != NULL;
}

static bool learn_from_certificates(struct assignment *self, const struct lineage *lineage,
                                    struct error *err)
{
    for (size_t i = 0; i < lineage->cas.count; i++) {
        const struct authority *authority = &lineage->cas.items[i]->authority;
        if (!names_a_repository(authority))
            continue;
        const char *name = map_get(&self->names, uri_folder(authority->folder_uri));
        if (name != NULL)
            map_put(&self->aliases, span_of_text(authority->notification_url), name);
    }
    for (size_t i = 0; i < lineage->cas.count; i++) {
        const struct authority *authority = &lineage->cas.items[i]->authority;
        if (!names_a_repository(authority) ||
            map_get(&self->names, uri_folder(authority->folder_uri)) != NULL)
            continue;
        const char *name = map_get(&self->aliases, span_of_text(authority->notification_url));
        if (name == NULL)
            name =
                arena_text(&self->arena, uri_web_folder(span_of_text(authority->notification_url)));
        if (!name_folder(self, authority->folder_uri, name, err))
            return false;
    }
    return true;
}

static uint16_t number_of(struct assignment *self, const char *uri)
{
    const struct host_repositories *host = host_of(self, uri);
    if (host->count <= 1)
        return SOLE_REPOSITORY;
    const char *name = map_get(&self->names, uri_folder(uri));
    if (name == NULL)
        return 1;
    return *(const uint16_t *)map_get(&host->numbers, span_of_text(name));
}

bool repositories_assign(struct lineage *lineage, const struct step *last, struct error *err)
{
    SCOPED(assignment_free) struct assignment self = {0};
    SCOPED_MEMORY struct steps deltas = {0};
    steps_of_deltas(step_at_depth(last, 0), last, &deltas);
    for (size_t i = 0; i < deltas.count; i++) {
        if (!learn_from_delta(&self, deltas.items[i], err))
            return false;
    }
    if (self.names.count == 0)
        return true;
    if (!learn_from_certificates(&self, lineage, err))
        return false;
    for (size_t i = 0; i < lineage->entries.count; i++) {
        struct object *object = &lineage->entries.items[i]->product.object;
        object->repository = number_of(&self, object->file.uri);
    }
    for (size_t i = 0; i < lineage->cas.count; i++) {
        struct ca *ca = lineage->cas.items[i];
        if (ca->authority.folder_uri != NULL)
            ca->repository = number_of(&self, ca->authority.folder_uri);
    }
    return true;
}

struct folder {
    size_t load; /* its place among its host's */
    uint16_t repository;
};

/* Gives its folder's load, which it may add to `folders`. */
static struct ca_load *load_of(struct assignment *self, struct map *folders,
                               const struct object *object)
{
    struct ca_loads *loads = &host_of(self, object->file.uri)->loads;
    struct folder *folder = map_get(folders, uri_folder(object->file.uri));
    if (folder == NULL) {
        folder = arena_alloc(&self->arena, 1, sizeof *folder);
        *folder = (struct folder){loads->count, object->repository};
        map_put(folders, uri_folder(object->file.uri), folder);
        ARRAY_PUSH(loads, ((struct ca_load){.repository = &folder->repository}));
    }
    return &loads->items[folder->load];
}

static void follow_folder(const struct map *folders, const char *uri, uint16_t *repository)
{
    const struct folder *folder = uri != NULL ? map_get(folders, uri_folder(uri)) : NULL;
    if (folder != NULL)
        *repository = folder->repository;
}

void repositories_split(struct lineage *lineage, uint32_t per_host)
{
    if (per_host <= 1)
        return;
    SCOPED(assignment_free) struct assignment self = {0};
    SCOPED(map_free) struct map folders = {0};
    SCOPED(map_free) struct map weighed = {0};
    for (size_t i = 0; i < lineage->entries.count; i++) {
        const struct object *object = &lineage->entries.items[i]->product.object;
        struct ca_load *load = load_of(&self, &folders, object);
        load->is_reachable |= object->manifest != NULL;
        if (map_get(&weighed, span_of_text(object->file.uri)) == NULL)
            load->weight += object->file.size;
        map_put(&weighed, span_of_text(object->file.uri), object);
    }
    for (size_t i = 0; i < self.host_list.count; i++)
        host_split(&self.host_list.items[i]->loads, per_host);
    for (size_t i = 0; i < lineage->entries.count; i++) {
        struct object *object = &lineage->entries.items[i]->product.object;
        follow_folder(&folders, object->file.uri, &object->repository);
    }
    for (size_t i = 0; i < lineage->cas.count; i++) {
        struct ca *ca = lineage->cas.items[i];
        follow_folder(&folders, ca->authority.folder_uri, &ca->repository);
    }
}
