/* The numbers, file-list entries and block parameters of rsync's protocol. */
#pragma once

#include "base/buf.h"

/* Reads from a span. Once `failed` is set every read gives zero, so callers check once. */
struct rsync_in {
    struct span rest;
    bool failed;
};

struct span rsync_take(struct rsync_in *in, size_t len);

/* Little-endian, in `len` bytes. */
void rsync_put_fixed(struct buf *out, uint64_t value, size_t len);
uint64_t rsync_take_fixed(struct rsync_in *in, size_t len);

/* In at least `least` bytes; the first one's leading ones count those that follow beyond it. */
void rsync_put_varying(struct buf *out, uint64_t value, size_t least);
uint64_t rsync_take_varying(struct rsync_in *in, size_t least);

/*
 * A file's number is sent as the step from the last of its sign. Each direction has one of these.
 */
struct rsync_indexes {
    int32_t last_positive;
    int32_t last_negative;
};

#define RSYNC_INDEXES_INIT ((struct rsync_indexes){-1, 1})

enum rsync_special_index {
    RSYNC_DONE = -1,
    RSYNC_END_OF_LISTS = -2,
    RSYNC_DELETION_COUNTS = -3,
    RSYNC_FIRST_FOLDER = -101, /* and downwards: the list of that folder follows */
};

void rsync_put_index(struct buf *out, struct rsync_indexes *indexes, int32_t index);
int32_t rsync_take_index(struct rsync_in *in, struct rsync_indexes *indexes);

/* The flags that follow an index. */
enum rsync_item_flag {
    RSYNC_ITEM_LOCAL_CHANGE = 1 << 14,
    RSYNC_ITEM_IS_NEW = 1 << 13,
    RSYNC_ITEM_TRANSFER = 1 << 15,
};

struct rsync_entry {
    struct span path; /* within the module; "." for the module itself */
    bool is_folder;
    uint64_t size;
    int64_t mtime_s;
};

/* An entry leaves out what it shares with the one before. `{0}` starts a connection. */
struct rsync_last_entry {
    struct buf path;
    uint32_t mode;
    int64_t mtime_s;
};

void rsync_put_entry(struct buf *out, struct rsync_last_entry *last,
                     const struct rsync_entry *entry);
void rsync_put_end_of_list(struct buf *out);
/* False at the end of the list, or on failure. The path is good until the next call. */
bool rsync_take_entry(struct rsync_in *in, struct rsync_last_entry *last,
                      struct rsync_entry *entry);

/* How a client's old file is cut into blocks; all zero if it has none. */
struct rsync_blocks {
    uint32_t count;
    uint32_t length;
    uint32_t strong_length; /* of each block's checksum, after its 4-byte rolling one */
    uint32_t remainder;
};

enum { RSYNC_CHECKSUM_BYTES = 16 };

/* A retry uses whole checksums, which cannot match falsely again. */
struct rsync_blocks rsync_blocks_for(uint64_t file_size, bool is_retry);
void rsync_put_blocks(struct buf *out, const struct rsync_blocks *blocks);
struct rsync_blocks rsync_take_blocks(struct rsync_in *in);

/* The xxh128 of a whole file. */
void rsync_file_checksum(struct span content, uint8_t checksum[RSYNC_CHECKSUM_BYTES]);
