#include "protocols/rsync/sender.h"

#include "base/rng.h"

/* One entry of a folder. */
struct child {
    struct span uri;
    const struct file *file;  /* NULL for a folder */
    struct file_set contents; /* of a folder */
    uint64_t rank;
};

struct children {
    ARRAY_MEMBERS(struct child);
};

void rsync_sender_start(struct rsync_sender *sender, const struct rsync_setup *setup)
{
    const struct span prefix = span_of_text(setup->module->prefix);
    const struct rsync_folder top = {prefix, file_set_under(setup->published, prefix), 0};
    *sender = (struct rsync_sender){.module_prefix = prefix,
                                    .order = setup->order,
                                    .folder_count = 1,
                                    .sent = RSYNC_INDEXES_INIT,
                                    .received = RSYNC_INDEXES_INIT,
                                    .tokens = {.compresses = setup->compresses}};
    ARRAY_PUSH(&sender->unlisted, top);
}

void rsync_sender_free(struct rsync_sender *sender)
{
    ARRAY_FREE(&sender->unlisted);
    ARRAY_FREE(&sender->by_index);
    ARRAY_FREE(&sender->pieces);
    buf_free(&sender->last_entry.path);
    buf_free(&sender->content);
    rsync_tokens_free(&sender->tokens);
}

/* A name keeps its rank from one sync to the next, as it does in ext4's hashed folders. */
static uint64_t rank_of(const struct rsync_order *order, struct span uri)
{
    if (order->rank != NULL)
        return order->rank(order->context, uri);
    struct rng rng = rng_for(order->seed, "folder order", rng_entity(uri), 0);
    return rng_next(&rng);
}

/* Files come in rsync's order among files, and folders in its order among folders. */
static void find_children(const struct rsync_sender *sender, const struct rsync_folder *folder,
                          struct children *children)
{
    for (size_t at = 0; at < folder->files.count;) {
        file_set_prefetch(folder->files, at);
        const struct file *file = folder->files.items[at];
        const char *slash = strchr(file->uri + folder->prefix.len, '/');
        struct child child = {.uri = span_of_text(file->uri), .file = file};
        if (slash != NULL) {
            child = (struct child){.uri = span_of(file->uri, (size_t)(slash - file->uri))};
            child.contents = file_set_leading(
                (struct file_set){folder->files.items + at, folder->files.count - at},
                span_of(file->uri, child.uri.len + 1));
        }
        at += slash != NULL ? child.contents.count : 1;
        child.rank = rank_of(&sender->order, child.uri);
        ARRAY_PUSH(children, child);
    }
}

/* Both ends number a list alike: the folder itself, "." in the first, files, and then folders. */
static void number_children(struct rsync_sender *sender, bool is_top,
                            const struct children *children)
{
    ARRAY_PUSH(&sender->by_index, NULL);
    if (is_top)
        ARRAY_PUSH(&sender->by_index, NULL);
    for (size_t i = 0; i < children->count; i++) {
        if (children->items[i].file != NULL)
            ARRAY_PUSH(&sender->by_index, children->items[i].file);
        else
            sender->folder_count++;
    }
    int32_t number = sender->folder_count;
    for (size_t i = children->count; i > 0; i--) {
        const struct child *child = &children->items[i - 1];
        if (child->file != NULL)
            continue;
        const struct rsync_folder folder = {span_of(child->uri.data, child->uri.len + 1),
                                            child->contents, --number};
        ARRAY_PUSH(&sender->unlisted, folder);
        ARRAY_PUSH(&sender->by_index, NULL);
    }
}

static int compare_ranks(const void *a, const void *b)
{
    return ORDER_OF(((const struct child *)a)->rank, ((const struct child *)b)->rank);
}

static void put_child(struct rsync_sender *sender, struct span path, const struct file *file,
                      struct buf *out)
{
    enum { FOLDER_BYTES = 4096 }; /* any size up to 8 MiB costs the same three bytes */
    const struct rsync_entry entry = {.path = path,
                                      .is_folder = file == NULL,
                                      .size = file ? file->size : FOLDER_BYTES,
                                      .mtime_s = file ? file->mtime_s : CONSTANT_MTIME_S};
    rsync_put_entry(out, &sender->last_entry, &entry);
}

/* Most folders are too small for find_children to look ahead in. */
static void prefetch_folder(const struct rsync_folder *folder)
{
    enum { MOST_FILES = 16 };
    for (size_t i = 0; i < MIN_OF(folder->files.count, (size_t)MOST_FILES); i++)
        __builtin_prefetch(folder->files.items[i]);
}

void rsync_sender_list(struct rsync_sender *sender, struct buf *out)
{
    const struct rsync_folder folder = sender->unlisted.items[--sender->unlisted.count];
    const bool is_top = folder.number == 0;
    SCOPED_MEMORY struct children children = {0};
    if (sender->unlisted.count > 0)
        prefetch_folder(&sender->unlisted.items[sender->unlisted.count - 1]);
    find_children(sender, &folder, &children);
    number_children(sender, is_top, &children);

    if (is_top)
        put_child(sender, SPAN("."), NULL, out);
    else
        rsync_put_index(out, &sender->sent, RSYNC_FIRST_FOLDER - folder.number);
    ARRAY_SORT(&children, compare_ranks);
    for (size_t i = 0; i < children.count; i++) {
        struct span path = children.items[i].uri;
        span_take(&path, sender->module_prefix.len);
        put_child(sender, path, children.items[i].file, out);
    }
    rsync_put_end_of_list(out);
    if (!rsync_sender_has_lists(sender))
        rsync_put_index(out, &sender->sent, RSYNC_END_OF_LISTS);
}

bool rsync_sender_answer(struct rsync_sender *sender, struct span request, struct buf *out,
                         struct error *err)
{
    struct rsync_in in = {.rest = request};
    const int32_t index = rsync_take_index(&in, &sender->received);
    const uint64_t flags = rsync_take_fixed(&in, 2);
    rsync_put_index(out, &sender->sent, index);
    rsync_put_fixed(out, flags, 2);
    if (!(flags & RSYNC_ITEM_TRANSFER))
        return true;

    const struct rsync_blocks blocks = rsync_take_blocks(&in);
    const struct span signature =
        rsync_take(&in, (size_t)blocks.count * (4 + (size_t)blocks.strong_length));
    if (in.failed || index < 0 || (size_t)index >= sender->by_index.count ||
        sender->by_index.items[index] == NULL)
        return fail(err, "rsync: a request for no file");
    rsync_put_blocks(out, &blocks);
    buf_clear(&sender->content);
    if (!object_read(sender->by_index.items[index], &sender->content, err) ||
        !rsync_match(buf_span(&sender->content), &blocks, signature, &sender->pieces, err) ||
        !rsync_put_tokens(out, &sender->tokens, &sender->pieces, err))
        return false;
    uint8_t checksum[RSYNC_CHECKSUM_BYTES];
    rsync_file_checksum(buf_span(&sender->content), checksum);
    buf_add(out, span_of(checksum, sizeof checksum));
    return true;
}
