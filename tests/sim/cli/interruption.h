/* Runs a program, and interrupts it at a chosen one of its system calls that change files. */
#pragma once

#include "tests/support/support.h"

enum mishap {
    MISHAP_KILL,      /* SIGKILL, before the call takes effect */
    MISHAP_FULL_DISK, /* ENOSPC for that call, and for every later write and new file or folder */
};

struct interruption {
    enum mishap mishap;
    unsigned at; /* counts from 1 */
    bool counts_only_renames;
    bool has_happened; /* false if the program ended first */
};

/* As run_program. Standard output and error are spared. It skips the test without seccomp. */
struct outcome run_interrupted(const char *line, struct interruption *interruption);
