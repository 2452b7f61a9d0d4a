/* Gives a fuzzer's bytes a path, for code that reads only files. */
#pragma once

#include "base/span.h"

struct memory_file {
    int fd; /* the caller closes it, which ends the path */
    char path[32];
};

struct memory_file memory_file_with(struct span content);
