/* The daemon's end: it lists a module one folder at a time, and answers requests for files. */
#pragma once

#include "protocols/rsync/rsync.h"
#include "protocols/rsync/tokens.h"

struct rsync_folder {
    struct span prefix; /* of the URIs of its files, with the final slash */
    struct file_set files;
    int32_t number;
};

struct rsync_sender {
    struct span module_prefix;
    struct rsync_order order;
    ARRAY(struct rsync_folder) unlisted; /* a stack, for a depth-first walk */
    int32_t folder_count;
    struct file_list by_index; /* NULL where an index stands for a folder */
    struct rsync_last_entry last_entry;
    struct rsync_indexes sent;
    struct rsync_indexes received;
    struct rsync_tokens tokens;
    struct rsync_pieces pieces;
    struct buf content;
};

/* It borrows from `setup`. */
void rsync_sender_start(struct rsync_sender *sender, const struct rsync_setup *setup);
void rsync_sender_free(struct rsync_sender *sender);

static inline bool rsync_sender_has_lists(const struct rsync_sender *sender)
{
    return sender->unlisted.count > 0;
}

/* Each appends to `out`. */
void rsync_sender_list(struct rsync_sender *sender, struct buf *out);
bool rsync_sender_answer(struct rsync_sender *sender, struct span request, struct buf *out,
                         struct error *err);
