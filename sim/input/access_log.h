/* Files of a server's log, plain or compressed, and folders of them. No error quotes a line. */
#pragma once

#include "base/arena.h"
#include "base/map.h"
#include "sim/input/log_line.h"

/* Start it with its first two members. */
struct log_reader {
    /* Is given every entry that is about a request, in the order of the files and their lines. */
    void (*take)(void *context, const struct log_entry *entry);
    void *context;

    uint64_t lines;
    uint64_t skipped_lines;
    uint64_t skipped_files; /* in a folder, that are no logs */
    struct map paths;       /* by the hash of a file's start */
    struct arena arena;
};

/* Whether a file has a request near its start, or one of a folder's first files has. */
bool access_log_recognises(const char *path);
/* It refuses a file that is no log, or that starts as one does that it has read. */
bool access_log_read(struct log_reader *reader, const char *path, struct error *err);
void log_reader_free(struct log_reader *reader);
