/* Runs of `rpkisim measure`. Each skips the test where this user may not make namespaces. */
#pragma once

#include "tests/support/support.h"

struct measured_run {
    struct outcome outcome;
    const json_t *records; /* they last until the next run */
};

/* `arguments` may hold "--" and a command. */
struct measured_run measure(const char *arguments);
/* The only record of a run that must end with this status. */
const json_t *measure_one(const char *arguments, int status);
/* Writes a shell script, which a command can then name as ./NAME. */
void write_script(const char *name, const char *lines);
