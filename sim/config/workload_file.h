/* A workload as its file has it: how each repository that it names publishes. */
#pragma once

#include "base/arena.h"
#include "base/array.h"
#include "sim/config/profile.h"

struct workload_entry {
    ARRAY(const char *) hosts; /* "*" stands for all that no entry names */
    struct profiles profiles;  /* but for the client's */
};

struct workload_file {
    ARRAY(struct workload_entry) entries; /* at least one */
    struct arena arena;
};

/* `name` is a built-in workload or a path. `file` is freed whatever the outcome. */
bool workload_file_read(const char *name, struct workload_file *file, struct error *err);
void workload_file_free(struct workload_file *file);
/* The entry that names a host; NULL if none does. */
struct workload_entry *workload_file_find(const struct workload_file *file, struct span host);
