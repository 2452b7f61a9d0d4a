#include "protocols/rsync/receiver.h"

void rsync_receiver_start(struct rsync_receiver *receiver, const struct rsync_setup *setup)
{
    *receiver = (struct rsync_receiver){.setup = setup,
                                        .staging = {.base = setup->store},
                                        .sent = RSYNC_INDEXES_INIT,
                                        .received = RSYNC_INDEXES_INIT,
                                        .tokens = {.compresses = setup->compresses}};
}

void rsync_receiver_free(struct rsync_receiver *receiver)
{
    staging_free(&receiver->staging);
    map_free(&receiver->still_listed);
    arena_free(&receiver->folder_names);
    arena_free(&receiver->names);
    ARRAY_FREE(&receiver->folders);
    ARRAY_FREE(&receiver->listed);
    buf_free(&receiver->last_entry.path);
    buf_free(&receiver->basis);
    buf_free(&receiver->content);
    rsync_tokens_free(&receiver->tokens);
}

/* Files before folders, and each by name. */
static int compare_listed(const void *left, const void *right)
{
    const struct rsync_listed *a = left;
    const struct rsync_listed *b = right;
    return a->is_folder != b->is_folder ? ORDER_OF(a->is_folder, b->is_folder)
                                        : strcmp(a->file.uri, b->file.uri);
}

static void add_listed(struct rsync_receiver *receiver, const struct rsync_entry *entry,
                       struct buf *uri)
{
    buf_clear(uri);
    buf_add_text(uri, receiver->setup->module->prefix);
    buf_add(uri, entry->path);
    if (entry->is_folder)
        buf_add_byte(uri, '/');
    struct arena *names = entry->is_folder ? &receiver->folder_names : &receiver->names;
    const struct rsync_listed listed = {{.uri = arena_text(names, buf_span(uri)),
                                         .size = (uint32_t)entry->size,
                                         .mtime_s = entry->mtime_s},
                                        entry->is_folder};
    ARRAY_PUSH(&receiver->listed, listed);
}

bool rsync_receiver_take_list(struct rsync_receiver *receiver, struct span list, struct error *err)
{
    struct rsync_in in = {.rest = list};
    const bool is_top = receiver->folders.count == 0;
    if (is_top)
        ARRAY_PUSH(&receiver->folders, receiver->setup->module->prefix);
    const int64_t number =
        is_top ? 0 : RSYNC_FIRST_FOLDER - (int64_t)rsync_take_index(&in, &receiver->received);
    if (number < 0 || (size_t)number >= receiver->folders.count)
        return fail(err, "rsync: a list of no folder");

    receiver->first_index += (int32_t)receiver->listed.count;
    receiver->listed.count = 0;
    receiver->next = 0;
    arena_free(&receiver->names);
    const struct rsync_listed folder = {{.uri = receiver->folders.items[number]}, true};
    receiver->held_here =
        file_set_under(store_files(receiver->setup->store), span_of_text(folder.file.uri));
    ARRAY_PUSH(&receiver->listed, folder);
    SCOPED(buf_free) struct buf uri = {0};
    struct rsync_entry entry;
    while (rsync_take_entry(&in, &receiver->last_entry, &entry))
        add_listed(receiver, &entry, &uri);
    if (in.rest.len > 0)
        in.failed |= rsync_take_index(&in, &receiver->received) != RSYNC_END_OF_LISTS;
    const size_t fixed = is_top ? 2 : 1; /* the folder itself, and "." */
    if (in.failed || receiver->listed.count < fixed)
        return fail(err, "rsync: a malformed file list");

    array_sort(receiver->listed.items + fixed, receiver->listed.count - fixed,
               sizeof *receiver->listed.items, compare_listed);
    for (size_t i = fixed; i < receiver->listed.count; i++) {
        const struct rsync_listed *listed = &receiver->listed.items[i];
        if (listed->is_folder)
            ARRAY_PUSH(&receiver->folders, listed->file.uri);
    }
    return true;
}

static void put_item(struct rsync_receiver *receiver, unsigned flags, struct buf *out)
{
    const int32_t offset = (int32_t)(receiver->asked - receiver->listed.items);
    rsync_put_index(out, &receiver->sent, receiver->first_index + offset);
    rsync_put_fixed(out, flags, 2);
}

static bool ask_for_file(struct rsync_receiver *receiver, const struct file *held, struct buf *out,
                         struct error *err)
{
    const struct vault *vault = receiver->setup->vault;
    struct rsync_blocks blocks = {0};
    buf_clear(&receiver->basis);
    if (held != NULL) {
        if (!vault->get(vault->context, &held->hash, &receiver->basis, err))
            return false;
        blocks = rsync_blocks_for(receiver->basis.len, receiver->is_retry);
    }
    put_item(receiver, RSYNC_ITEM_TRANSFER | (held == NULL ? RSYNC_ITEM_IS_NEW : 0), out);
    rsync_put_blocks(out, &blocks);
    return rsync_add_signature(out, buf_span(&receiver->basis), &blocks, err);
}

/* A store has no empty folders, but for the module's own once it has been synced. */
static bool has_folder(const struct rsync_receiver *receiver)
{
    return receiver->first_index == 0 ? receiver->setup->store != NULL
                                      : receiver->held_here.count > 0;
}

bool rsync_receiver_ask(struct rsync_receiver *receiver, struct buf *out, unsigned *purpose,
                        struct error *err)
{
    while (receiver->next < receiver->listed.count) {
        const bool is_own_folder = receiver->next == 0;
        receiver->asked = &receiver->listed.items[receiver->next++];
        const struct file *listed = &receiver->asked->file;
        if (is_own_folder && (receiver->setup->recreates_folders || !has_folder(receiver))) {
            *purpose = PURPOSE_METADATA;
            put_item(receiver, RSYNC_ITEM_LOCAL_CHANGE | RSYNC_ITEM_IS_NEW, out);
            return true;
        }
        if (receiver->asked->is_folder)
            continue;
        const struct file *held = file_set_find(receiver->held_here, listed->uri);
        if (held != NULL)
            map_put(&receiver->still_listed, span_of_text(held->uri), held);
        if (held == NULL || held->size != listed->size || held->mtime_s != listed->mtime_s ||
            receiver->setup->fault == FAULT_TOUCH) {
            *purpose = object_type_of(listed->uri);
            return ask_for_file(receiver, held, out, err);
        }
    }
    return true;
}

bool rsync_receiver_take_answer(struct rsync_receiver *receiver, struct span answer,
                                struct error *err)
{
    struct rsync_in in = {.rest = answer};
    rsync_take_index(&in, &receiver->received);
    if (!(rsync_take_fixed(&in, 2) & RSYNC_ITEM_TRANSFER))
        return true;
    const struct rsync_blocks blocks = rsync_take_blocks(&in);
    buf_clear(&receiver->content);
    if (!rsync_take_tokens(&in, &receiver->tokens, buf_span(&receiver->basis), blocks.length,
                           &receiver->content, err))
        return false;

    const struct span content = buf_span(&receiver->content);
    struct file file = receiver->asked->file;
    uint8_t checksum[RSYNC_CHECKSUM_BYTES];
    rsync_file_checksum(content, checksum);
    if (!span_equal(rsync_take(&in, sizeof checksum), span_of(checksum, sizeof checksum))) {
        if (receiver->is_retry)
            return fail(err, "rsync: %s failed its checksum twice", file.uri);
        receiver->is_retry = true;
        receiver->retries++;
        receiver->next--;
        return true;
    }
    receiver->is_retry = false;
    file.hash = digest_of(content);
    file.size = (uint32_t)content.len;
    const struct vault *vault = receiver->setup->vault;
    if (!vault->put(vault->context, &file.hash, content, err))
        return false;
    return staging_put(&receiver->staging, &file, err);
}

struct store *rsync_receiver_commit(struct rsync_receiver *receiver)
{
    const struct file_set held = store_files(receiver->setup->store);
    for (size_t i = 0; i < held.count; i++) {
        if (map_get(&receiver->still_listed, span_of_text(held.items[i]->uri)) != NULL)
            continue;
        receiver->deletions++;
        staging_remove(&receiver->staging, held.items[i]->uri);
    }
    return staging_commit(&receiver->staging, SPAN(""));
}
