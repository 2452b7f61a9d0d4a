#include "protocols/erik/estimated_reader.h"

#include "corpus/catalogue/uri.h"

static struct erik_manifest describe(const struct file *manifest, struct erik_path path)
{
    return (struct erik_manifest){.file = *manifest,
                                  .facts = *object_of(manifest)->manifest,
                                  .object = manifest,
                                  .path = path};
}

static struct span slot_key(const struct erik_node *node)
{
    return span_of(&node->slot, sizeof node->slot);
}

static bool lists(const struct erik_node *node, const struct file *child)
{
    const struct file_set children = erik_children_of(node);
    const size_t at = erik_place_by_hash(children, &child->hash);
    return at < children.count && files_match(children.items[at], child);
}

/* NOLINTNEXTLINE(misc-no-recursion): a tree is at most two levels deep */
const struct erik_node *erik_held_in_place_of(const struct erik_estimated_reader *self,
                                              const struct erik_node *node)
{
    const struct erik_node *replaced = map_get(&self->replaced, slot_key(node));
    if (replaced != NULL)
        return replaced;
    const struct erik_slot *branch = node->slot->branch;
    const struct erik_node *above =
        branch != NULL ? erik_held_in_place_of(self, branch->current) : self->held_index;
    return lists(above, &node->object.file) ? node : NULL;
}

static void hold_manifest(struct erik_estimated_reader *self, const struct file *manifest,
                          struct erik_path path, bool is_incomplete)
{
    struct erik_manifest *held = arena_alloc(&self->walk.arena, 1, sizeof *held);
    *held = describe(manifest, path);
    held->is_incomplete = is_incomplete;
    ARRAY_PUSH(&self->walk.held.manifests, held);
}

static void hold_listed(struct erik_estimated_reader *self, const struct file *manifest,
                        struct erik_path path, bool is_incomplete)
{
    hold_manifest(self, manifest, path, is_incomplete);
    map_put(&self->held_by_folder, uri_folder(manifest->uri), manifest);
}

/* Shows the walk the manifests under a held node that have left the tree. */
/* NOLINTNEXTLINE(misc-no-recursion): a tree is at most two levels deep */
static void hold_departed(struct erik_estimated_reader *self, const struct erik_node *held,
                          const struct erik_node *latest)
{
    for (size_t i = 0, at = 0; i < erik_children_of(held).count; i++) {
        const struct file *child = held->children.items[i];
        if (erik_lists_next(erik_children_of(latest), &at, child))
            continue;
        const struct erik_node *node = erik_node_of(child);
        if (node == NULL) {
            hold_listed(self, child, (struct erik_path){.partition = held->object.file.hash},
                        false);
            continue;
        }
        self->walk.changes.largest_bytes =
            MAX_OF(self->walk.changes.largest_bytes, node->largest_manifest_bytes);
        map_put(&self->replaced, slot_key(node), node);
        hold_departed(self, node, node->slot->current);
    }
}

/* Shows the walk a manifest that lacks a file, if both the client and the relay have it. */
static void hold_incomplete(struct erik_estimated_reader *self, const struct file *manifest)
{
    const struct erik_slot *slot =
        erik_tree_partition(&self->host->tree, &object_of(manifest)->manifest->issuer);
    const struct erik_node *held =
        lists(slot->current, manifest) ? erik_held_in_place_of(self, slot->current) : NULL;
    if (!lists(held, manifest))
        return;
    struct erik_path path = {.partition = held->object.file.hash};
    if (slot->branch != NULL)
        path.branch = erik_held_in_place_of(self, slot->branch->current)->object.file.hash;
    hold_listed(self, manifest, path, true);
    for (; slot != NULL; slot = slot->branch)
        map_put(&self->incomplete, slot_key(slot->current), slot);
}

/* Adds the entries of an index or a branch that are new, or that lead to an incomplete manifest. */
static void show_entries(struct erik_estimated_reader *self, const struct erik_node *held,
                         const struct erik_node *latest, struct erik_message *message)
{
    for (size_t i = 0, at = 0; i < erik_children_of(latest).count; i++) {
        const struct file *child = latest->children.items[i];
        const bool is_held = erik_lists_next(erik_children_of(held), &at, child);
        if (is_held && map_get(&self->incomplete, slot_key(erik_node_of(child))) == NULL)
            continue;
        map_put(&self->shown, digest_span(&child->hash), child);
        ARRAY_PUSH(&message->entries,
                   ((struct erik_entry){.hash = child->hash, .size = child->size}));
    }
}

static void recall(struct erik_estimated_reader *self)
{
    const struct erik_estimated_host *host = self->host;
    self->held_index = erik_held_index(host, self->from);
    if (self->held_index != NULL) {
        self->walk.held.index = self->held_index->object.file.hash;
        self->walk.changes.manifests = self->held_index->manifest_count;
    }
    self->walk.held.synced_s = self->from->is_empty ? 0 : self->from->synced_s;
    if (self->held_index == host->tree.index && host->incomplete_manifests.count == 0)
        return;
    hold_departed(self, self->held_index, host->tree.index);
    for (size_t i = 0; i < host->incomplete_manifests.count; i++)
        hold_incomplete(self, host->incomplete_manifests.items[i]);
    show_entries(self, self->held_index, host->tree.index, &self->walk.index);
    for (size_t i = 0; i < self->from->kept.count; i++) {
        const struct file *file = self->from->kept.items[i];
        if (object_of(file)->manifest != NULL)
            hold_manifest(self, file, (struct erik_path){0}, true);
    }
}

static bool read_partition(struct erik_estimated_reader *self, const struct erik_node *partition,
                           struct erik_path path, struct error *err)
{
    struct erik_walk *walk = &self->walk;
    const struct file_set known = erik_children_of(erik_held_in_place_of(self, partition));
    const bool may_lack_files = self->host->incomplete_manifests.count > 0;
    for (size_t i = 0, at = 0; i < partition->children.count; i++) {
        const struct file *manifest = partition->children.items[i];
        const bool is_known = erik_lists_next(known, &at, manifest);
        if (is_known && !may_lack_files)
            continue;
        const struct erik_manifest *held = map_get(&walk->held_by_uri, span_of_text(manifest->uri));
        if (is_known && held == NULL)
            continue;
        const struct erik_manifest listed = describe(manifest, path);
        struct sync_result *result = self->estimate->result;
        if (held == NULL || !files_match(&held->file, manifest)) {
            inventory_add(&result->contents.needed, manifest);
            if (held != NULL && !manifest_supersedes(&listed.facts, &held->facts))
                result->detours.ignored_manifest = manifest;
        }
        if (!erik_walk_offer(walk, &listed, err))
            return false;
    }
    return true;
}

static bool read_node(struct erik_walk *walk, const struct erik_want *want, struct error *err)
{
    struct erik_estimated_reader *self = (struct erik_estimated_reader *)walk;
    const struct erik_node *node = map_get(&self->shown, digest_span(want->hash));
    if (node->kind == ERIK_PARTITION)
        return read_partition(self, node, erik_path_through(want), err);
    SCOPED(erik_message_free) struct erik_message branch = {0};
    show_entries(self, erik_held_in_place_of(self, node), node, &branch);
    return erik_walk_take_branch(walk, want, &branch, err);
}

/* The manifest that put the cache's files into this one's folder; NULL if there is none. */
static const struct file *predecessor_of(const struct erik_estimated_reader *self,
                                         const struct file *manifest)
{
    const struct erik_manifest *held =
        map_get(&self->walk.held_by_uri, span_of_text(manifest->uri));
    return held != NULL && file_set_find(self->from->kept, manifest->uri) == NULL
               ? held->object
               : map_get(&self->held_by_folder, uri_folder(manifest->uri));
}

/* The file of the same URI as `listed`, or NULL. Calls come in order of URI, from `*at` 0. */
static const struct file *next_namesake(struct paged_set files, size_t *at,
                                        const struct file *listed)
{
    for (; *at < files.count; ++*at) {
        const struct file *file = paged_at(files, *at);
        const int order = file == listed ? 0 : strcmp(file->uri, listed->uri);
        if (order > 0)
            return NULL;
        if (order == 0)
            return paged_at(files, (*at)++);
    }
    return NULL;
}

static bool read_manifest(struct erik_walk *walk, const struct erik_manifest *manifest,
                          struct span bytes, struct error *err)
{
    (void)bytes, (void)err;
    struct erik_estimated_reader *self = (struct erik_estimated_reader *)walk;
    const struct paged_set files = erik_files_of(manifest->object);
    const struct paged_set old = erik_files_of(predecessor_of(self, manifest->object));
    const bool may_lack_files = self->host->incomplete_manifests.count > 0;
    const struct paged_set buffered =
        paged_view(file_set_under(self->snapshot, uri_folder(manifest->object->uri)));
    for (size_t i = 0, at = 0, in_buffer = 0; i < files.count; i++) {
        const size_t same = may_lack_files ? 0 : paged_common_run(files, i, old, at);
        at += same;
        if ((i += same) == files.count)
            break;
        const struct file *listed = paged_at(files, i);
        const struct file *held = next_namesake(old, &at, listed);
        if (held != NULL && may_lack_files && erik_is_absent(held) &&
            (held != listed ||
             corpus_find(self->estimate->estimator->setup.corpus, &held->hash) == NULL))
            held = NULL;
        if (held == listed || object_of(listed)->is_unpublished)
            continue;
        const struct file *kept = file_set_find(self->from->kept, listed->uri);
        held = kept != NULL ? kept : held;
        if (!files_match(held, listed) && !erik_is_absent(listed))
            inventory_add(&self->estimate->result->contents.needed, listed);
        if (!files_match(next_namesake(buffered, &in_buffer, listed), listed))
            erik_walk_require(walk, listed, held);
    }
    return true;
}

void erik_estimated_reader_begin(struct erik_estimated_reader *self, const struct http_sync *sync,
                                 enum erik_strategy strategy)
{
    static const struct erik_reader reader = {.read_node = read_node,
                                              .read_manifest = read_manifest};
    self->walk = erik_walk_of(sync, &reader, span_of_text(self->host->tree.host->name), strategy);
    const struct corpus *corpus = self->estimate->estimator->setup.corpus;
    self->walk.lists_content_once = !corpus_is_real(corpus) && !corpus->by_hash.has_aliases;
    recall(self);
    erik_walk_begin(&self->walk);
}

void erik_estimated_reader_free(struct erik_estimated_reader *self)
{
    erik_walk_free(&self->walk);
    map_free(&self->held_by_folder);
    map_free(&self->replaced);
    map_free(&self->incomplete);
    map_free(&self->shown);
}
