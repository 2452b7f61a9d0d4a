#include "sim/pollers/load/publisher.h"

#include <inttypes.h>
#include <stdio.h>
#include <unistd.h>

#include "base/clock.h"
#include "base/fs.h"
#include "corpus/catalogue/tree.h"
#include "corpus/catalogue/uri.h"

#define NEXT_LINK LOAD_CURRENT ".next"

/* One of RRDP's, or a whole tree of rsync's. */
struct written_file {
    const char *name;
    struct digest id;
    bool is_immutable;
    int64_t mtime_s;
    bool is_listed;      /* in the state that is being written */
    int64_t unlisted_ns; /* when it ceased to be listed; 0 while it is */
    bool is_removed;
};

static const struct published_setup *setup_of(const struct load_publisher *publisher)
{
    return &publishers_usual(publisher->model)->setup;
}

static struct written_file *list_file(struct load_publisher *publisher, const char *name)
{
    struct written_file *file = map_get(&publisher->by_name, span_of_text(name));
    if (file == NULL) {
        file = arena_alloc(&publisher->arena, 1, sizeof *file);
        *file = (struct written_file){.name = arena_text(&publisher->arena, span_of_text(name))};
        map_put(&publisher->by_name, span_of_text(file->name), file);
        ARRAY_PUSH(&publisher->files, file);
    }
    file->is_listed = true;
    file->is_removed = false;
    return file;
}

/* Servers tell versions apart by the second, and several may fall into one. */
static bool date_later(struct written_file *file, const char *path, struct error *err)
{
    struct stat status;
    if (stat(path, &status) != 0)
        return fail_errno(err, "%s", path);
    file->mtime_s = MAX_OF(status.st_mtime, file->mtime_s + 1);
    return file->mtime_s == status.st_mtime || fs_set_mtime(path, file->mtime_s, err);
}

static bool write_resource(void *context, const char *web_path, struct error *err)
{
    struct load_publisher *publisher = context;
    struct written_file *file = list_file(publisher, web_path + 1);
    struct resource resource;
    if (file->is_immutable)
        return true;
    if (!site_find(&publisher->origin.site, web_path, &resource, err))
        return false;
    if (resource.body == NULL)
        return fail(err, "nothing is published at %s", web_path);
    SCOPED(buf_free) struct buf text = {0};
    const char *path = load_folder_path(publisher->folder, file->name, &text);
    bool ok = true;
    if (!digest_equal(&resource.id, &file->id))
        ok = load_folder_claim(publisher->folder, file->name, err) &&
             fs_write_stream(path, resource.body, err) && date_later(file, path, err);
    stream_close(resource.body);
    file->id = resource.id;
    file->is_immutable = resource.is_immutable;
    return ok;
}

static bool turn_link(struct load_folder *folder, const char *tree, struct error *err)
{
    SCOPED(buf_free) struct buf next = {0};
    SCOPED(buf_free) struct buf current = {0};
    if (!load_folder_claim(folder, NEXT_LINK, err) || !load_folder_claim(folder, LOAD_CURRENT, err))
        return false;
    if (symlink(tree, load_folder_path(folder, NEXT_LINK, &next)) != 0 ||
        rename(buf_text(&next), load_folder_path(folder, LOAD_CURRENT, &current)) != 0)
        return fail_errno(err, "cannot make the link %s/" LOAD_CURRENT, folder->root);
    return true;
}

static bool write_tree(struct load_publisher *publisher, const struct step *step, struct error *err)
{
    struct load_folder *folder = publisher->folder;
    SCOPED(arena_free) struct arena text = {0};
    const char *name = arena_printf(&text, LOAD_VERSIONS "/%" PRIu32, step->depth);
    list_file(publisher, name);
    if (step == publisher->step)
        return true;
    SCOPED_MEMORY struct file_changes changes = {0};
    SCOPED(listing_free) struct listing before = publisher->tree;
    publisher->tree = (struct listing){0};
    listing_seek(&publisher->tree, step);
    file_set_diff(listing_files(&before), listing_files(&publisher->tree), &changes);
    for (size_t i = 0; i < changes.count; i++) {
        const char *path = uri_cache_path(file_change_uri(&changes.items[i]));
        if (!load_folder_claim(folder, arena_printf(&text, "%s/%s", name, path), err))
            return false;
    }
    const char *root = arena_printf(&text, "%s/%s", folder->root, name);
    if (before.step != NULL && !tree_link(arena_printf(&text, "%s/" LOAD_VERSIONS "/%" PRIu32,
                                                       folder->root, before.step->depth),
                                          root, err))
        return false;
    return tree_update(root, changes.items, changes.count, err) && turn_link(folder, name, err);
}

bool load_publisher_open(struct load_publisher *publisher, struct error *err)
{
    const struct published_setup *setup = setup_of(publisher);
    if (!origin_open(&publisher->origin, setup->corpus, setup->protocol, &setup->parameters, NULL,
                     err))
        return false;
    origin_retain(&publisher->origin, setup->retentions);
    return true;
}

void load_publisher_free(struct load_publisher *publisher)
{
    origin_free(&publisher->origin);
    listing_free(&publisher->tree);
    ARRAY_FREE(&publisher->files);
    map_free(&publisher->by_name);
    arena_free(&publisher->arena);
}

int64_t load_publisher_next_s(const struct load_publisher *publisher)
{
    if (publisher->played == publisher->model->shown.count)
        return INT64_MAX;
    return publisher->model->shown.items[publisher->played].date_s;
}

bool load_publisher_show(struct load_publisher *publisher, int64_t date_s, struct error *err)
{
    struct origin *origin = &publisher->origin;
    while (load_publisher_next_s(publisher) <= date_s) {
        const struct showing *showing = &publisher->model->shown.items[publisher->played++];
        if (showing->step == NULL)
            origin_restart(origin, showing->restarted_host);
        else if (!origin_publish(origin, showing->step, showing->date_s, err))
            return false;
    }
    const bool is_written =
        protocol_is_http(setup_of(publisher)->protocol)
            ? site_list(&origin->site, (struct path_visitor){write_resource, publisher}, err)
            : write_tree(publisher, origin->listing.step, err);
    if (!is_written)
        return false;
    publisher->step = origin->listing.step;
    const int64_t now_ns = clock_ns(CLOCK_MONOTONIC);
    for (size_t i = 0; i < publisher->files.count; i++) {
        struct written_file *file = publisher->files.items[i];
        if (file->is_listed)
            file->unlisted_ns = 0;
        else if (file->unlisted_ns == 0)
            file->unlisted_ns = now_ns;
        file->is_listed = false;
    }
    return true;
}

bool load_publisher_prune(struct load_publisher *publisher, int64_t before_ns, struct error *err)
{
    for (size_t i = 0; i < publisher->files.count; i++) {
        struct written_file *file = publisher->files.items[i];
        if (file->unlisted_ns == 0 || file->unlisted_ns >= before_ns || file->is_removed)
            continue;
        *file = (struct written_file){.name = file->name, .is_removed = true};
        if (!load_folder_remove(publisher->folder, file->name, err))
            return false;
    }
    return true;
}
