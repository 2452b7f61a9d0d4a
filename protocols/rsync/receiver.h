/*
 * The client's end. It takes one folder's list, then asks for each file whose size or mtime
 * differs from its own, one at a time; what was never listed it deletes.
 */
#pragma once

#include "protocols/rsync/rsync.h"
#include "protocols/rsync/tokens.h"

struct rsync_listed {
    struct file file; /* without a hash; a folder's URI ends in a slash */
    bool is_folder;
};

struct rsync_receiver {
    const struct rsync_setup *setup;
    struct staging staging;
    struct map still_listed; /* the store's files that were listed, by URI */
    struct arena folder_names;
    ARRAY(const char *) folders; /* URIs, by number */
    struct rsync_last_entry last_entry;
    struct rsync_indexes sent;
    struct rsync_indexes received;
    struct rsync_tokens tokens;

    /* The list in hand */
    struct arena names;
    struct file_set held_here;         /* in its folder, and below */
    ARRAY(struct rsync_listed) listed; /* by index, from the folder itself on */
    int32_t first_index;
    size_t next;

    /* The request in flight */
    const struct rsync_listed *asked;
    bool is_retry;
    struct buf basis;
    struct buf content;

    uint64_t retries;
    uint64_t deletions;
};

void rsync_receiver_start(struct rsync_receiver *receiver, const struct rsync_setup *setup);
void rsync_receiver_free(struct rsync_receiver *receiver);

bool rsync_receiver_take_list(struct rsync_receiver *receiver, struct span list, struct error *err);
/* Appends the next request that the list calls for, if any, and says what it is for. */
bool rsync_receiver_ask(struct rsync_receiver *receiver, struct buf *out, unsigned *purpose,
                        struct error *err);
bool rsync_receiver_take_answer(struct rsync_receiver *receiver, struct span answer,
                                struct error *err);
/* The caller releases the store. */
struct store *rsync_receiver_commit(struct rsync_receiver *receiver);
