#include "protocols/erik/erik.h"

#include <inttypes.h>

#include "base/encoding.h"
#include "base/text.h"
#include "corpus/format/web.h"
#include "protocols/erik/tree.h"

struct erik_relay {
    struct publisher publisher;
    /* All that it has ever published, as a client may be midway through an older tree. */
    struct map by_hash;
    size_t count;
    struct erik_tree trees[];
};

void erik_add_url(struct buf *out, const struct corpus *corpus, const struct location *host)
{
    web_add_base_url(out, corpus, ERIK_RELAY_HOST);
    buf_printf(out, ERIK_INDEX_PATH "%s", host->name);
}

static bool relay_update(struct publisher *publisher, const struct listing *listing, int64_t now_s,
                         struct error *err)
{
    struct erik_relay *self = (struct erik_relay *)publisher;
    for (size_t i = 0; i < self->count; i++) {
        struct erik_tree *tree = &self->trees[i];
        if (!erik_tree_update(tree, listing->step, now_s, err))
            return false;
        for (size_t j = 0; j < tree->arrivals.count; j++) {
            const struct file *file = tree->arrivals.items[j];
            map_put(&self->by_hash, digest_span(&file->hash), file);
        }
    }
    return true;
}

static struct resource resource_of_buffer(struct file_set files, int64_t modified_s)
{
    SCOPED_MEMORY struct file_list framed = {0};
    struct digester digester;
    digester_start(&digester);
    for (size_t i = 0; i < files.count; i++) {
        if (object_of(files.items[i])->is_unframed)
            continue;
        digester_add(&digester, digest_span(&files.items[i]->hash));
        ARRAY_PUSH(&framed, files.items[i]);
    }
    /* No published object has this content, so the identifier cannot be an object's too. */
    digester_add(&digester, SPAN("an Erik buffer"));
    return (struct resource){.body = stream_of_objects(file_list_view(&framed)),
                             .size = file_set_bytes(file_list_view(&framed)),
                             .id = digester_finish(&digester),
                             .media_type = ERIK_OCTET_STREAM,
                             .modified_s = modified_s};
}

static struct resource resource_of_snapshot(const struct erik_tree *tree)
{
    SCOPED(listing_free) struct listing listing = {.prefix = tree->host->prefix};
    listing_seek(&listing, tree->step);
    return resource_of_buffer(listing_files(&listing), tree->modified_s);
}

static struct resource resource_of_segment_index(const struct erik_tree *tree)
{
    SCOPED(erik_message_free) struct erik_message message = erik_tree_segment_index(tree);
    struct buf bytes = {0};
    erik_encode(&bytes, &message);
    struct resource resource = {.size = bytes.len,
                                .id = digest_of(buf_span(&bytes)),
                                .media_type = ERIK_SEGMENT_INDEX_TYPE,
                                .modified_s = tree->segment_index_modified_s};
    resource.body = stream_owning(&bytes);
    return resource;
}

/* The tree that a path names after `prefix`, if it has an index; `rest` is what follows its name.
 */
static const struct erik_tree *tree_after(const struct erik_relay *self, const char *path,
                                          struct span prefix, struct span *rest)
{
    *rest = span_of_text(path);
    if (!span_equal(span_take(rest, prefix.len), prefix))
        return NULL;
    const struct span name = span_take_until(rest, '/');
    for (size_t i = 0; i < self->count; i++) {
        if (self->trees[i].index != NULL &&
            text_equal_fold(name, span_of_text(self->trees[i].host->name)))
            return &self->trees[i];
    }
    return NULL;
}

/* NULL unless the path is the hash of something that it has published. */
static const struct file *file_at(const struct erik_relay *self, const char *path)
{
    struct digest hash;
    struct span rest = span_of_text(path);
    if (!span_equal(span_take(&rest, strlen(ERIK_HASH_PATH)), SPAN(ERIK_HASH_PATH)) ||
        !base64url_decode(rest, hash.bytes, DIGEST_BYTES))
        return NULL;
    return map_get(&self->by_hash, digest_span(&hash));
}

/* The one of the nodes that an index or a branch lists which stands in this slot; or NULL. */
static const struct file *child_in(const struct file *list, const struct erik_slot *slot)
{
    if (list == NULL)
        return NULL;
    const struct file_set children = erik_children_of(erik_node_of(list));
    for (size_t i = 0; i < children.count; i++) {
        const struct erik_node *child = erik_node_of(children.items[i]);
        if (child != NULL && child->slot == slot)
            return children.items[i];
    }
    return NULL;
}

/*
 * An index gives only hashes, so a client cannot tell which of its nodes a new one replaces. It
 * offers its index, and the relay takes the node that stood in the same place under that.
 */
static const struct file *dictionary_for(const struct file *wanted, const struct file *offered)
{
    const struct erik_node *node = wanted != NULL ? erik_node_of(wanted) : NULL;
    const struct erik_node *index = offered != NULL ? erik_node_of(offered) : NULL;
    if (node == NULL || node->slot == NULL || index == NULL || index->slot != NULL)
        return offered;
    if (node->slot->branch != NULL)
        return child_in(child_in(offered, node->slot->branch), node->slot);
    return child_in(offered, node->slot);
}

static bool relay_recall(struct publisher *publisher, const char *path, const struct digest *hash,
                         struct resource *dictionary, struct error *err)
{
    (void)err;
    const struct erik_relay *self = (const struct erik_relay *)publisher;
    const struct file *offered = map_get(&self->by_hash, digest_span(hash));
    *dictionary = resource_of_file(dictionary_for(file_at(self, path), offered), ERIK_OCTET_STREAM);
    return true;
}

static struct resource resource_at(const struct erik_relay *self, const char *path)
{
    const struct file *file = file_at(self, path);
    if (file != NULL) {
        struct resource resource = resource_of_file(file, ERIK_OCTET_STREAM);
        resource.is_immutable = true;
        resource.dictionary_match = ERIK_HASH_PATH "*";
        return resource;
    }
    struct span rest = {0};
    const struct erik_tree *tree = tree_after(self, path, SPAN(ERIK_INDEX_PATH), &rest);
    if (tree != NULL && rest.len == 0) {
        struct resource index = resource_of_file(&tree->index->object.file, ERIK_INDEX_TYPE);
        index.dictionary_match = path;
        return index;
    }
    tree = tree_after(self, path, SPAN(ERIK_SEGMENT_INDEX_PATH), &rest);
    if (tree != NULL && rest.len == 0)
        return resource_of_segment_index(tree);
    tree = tree_after(self, path, SPAN(ERIK_SNAPSHOT_PATH), &rest);
    if (tree != NULL && rest.len == 0)
        return resource_of_snapshot(tree);

    uint64_t start_s = 0;
    tree = tree_after(self, path, SPAN(ERIK_SEGMENT_PATH), &rest);
    if (tree == NULL || !text_to_uint(rest, &start_s))
        return (struct resource){0};
    const struct erik_segment *segment = erik_tree_segment(tree, (int64_t)start_s);
    if (segment == NULL)
        return (struct resource){0};
    return resource_of_buffer(file_list_view(&segment->objects), segment->modified_s);
}

static bool relay_find(struct publisher *publisher, const char *path, struct resource *resource,
                       struct error *err)
{
    (void)err;
    *resource = resource_at((const struct erik_relay *)publisher, path);
    return true;
}

static bool list_by_hash(struct file_set files, struct path_visitor visitor, struct error *err)
{
    SCOPED(buf_free) struct buf path = {0};
    for (size_t i = 0; i < files.count; i++) {
        buf_add_text(&path, ERIK_HASH_PATH);
        base64url_encode(&path, digest_span(&files.items[i]->hash));
        if (!path_visit(visitor, &path, err))
            return false;
    }
    return true;
}

static bool list_tree(const struct erik_tree *tree, struct path_visitor visitor, struct error *err)
{
    static const char *const prefixes[] = {ERIK_SNAPSHOT_PATH, ERIK_SEGMENT_INDEX_PATH,
                                           ERIK_INDEX_PATH};
    SCOPED(listing_free) struct listing listing = {.prefix = tree->host->prefix};
    listing_seek(&listing, tree->step);
    if (!list_by_hash(listing_files(&listing), visitor, err) ||
        !list_by_hash(tree->index->children, visitor, err))
        return false;
    for (size_t i = 0; i < tree->branches.count; i++) {
        if (!list_by_hash(erik_children_of(tree->branches.items[i]->current), visitor, err))
            return false;
    }
    SCOPED(buf_free) struct buf path = {0};
    for (size_t i = 0; i < tree->segments.count; i++) {
        buf_printf(&path, ERIK_SEGMENT_PATH "%s/%" PRId64, tree->host->name,
                   tree->segments.items[i].start_s);
        if (!path_visit(visitor, &path, err))
            return false;
    }
    for (size_t i = 0; i < COUNT_OF(prefixes); i++) {
        buf_printf(&path, "%s%s", prefixes[i], tree->host->name);
        if (!path_visit(visitor, &path, err))
            return false;
    }
    return true;
}

static bool relay_list(struct publisher *publisher, struct path_visitor visitor, struct error *err)
{
    const struct erik_relay *self = (const struct erik_relay *)publisher;
    for (size_t i = 0; i < self->count; i++) {
        if (self->trees[i].index != NULL && !list_tree(&self->trees[i], visitor, err))
            return false;
    }
    return true;
}

static void relay_free(struct publisher *publisher)
{
    struct erik_relay *self = (struct erik_relay *)publisher;
    for (size_t i = 0; i < self->count; i++)
        erik_tree_free(&self->trees[i]);
    map_free(&self->by_hash);
    free(self);
}

struct publisher *erik_relay_new(const struct corpus *corpus, const struct parameters *parameters)
{
    struct erik_relay *self = xcalloc(1, sizeof *self + corpus->hosts.count * sizeof *self->trees);
    self->publisher = (struct publisher){.update = relay_update,
                                         .find = relay_find,
                                         .list = relay_list,
                                         .free = relay_free,
                                         .recall = relay_recall};
    self->count = corpus->hosts.count;
    for (size_t i = 0; i < self->count; i++)
        self->trees[i] = erik_tree_of(&corpus->hosts.items[i], parameters, false);
    return &self->publisher;
}
