/* Other programs, started without a shell. Each is killed if the thread that started it ends. */
#pragma once

#include <sys/resource.h>
#include <sys/types.h>

#include "base/buf.h"

struct process {
    pid_t pid;
    int output_fd; /* a nameless file with all that it has printed */
};

/* `arguments` ends with NULL. `input_fd` becomes its standard input; -1 gives it none. */
bool process_start(struct process *process, const char *const *arguments, int input_fd,
                   struct error *err);
/* Waits for its end, and appends the start of what it printed. process_finish still follows. */
void process_await_output(const struct process *process, struct buf *output);
/*
 * Waits for it, and adds its CPU time. If it failed, the message has the start of what it printed.
 */
bool process_finish(struct process *process, int64_t *cpu_ns, struct error *err);
/* User and system time together. */
int64_t process_cpu_ns(const struct rusage *usage);
/* How long it has waited for a processor, or 0 if that is unknown. A pid of 0 is this thread. */
int64_t process_queued_ns(pid_t pid);
/* process_start and process_finish, with `input` as its standard input. */
bool process_run(const char *const *arguments, struct span input, struct error *err);

/* Fills an empty `path` with where a program is: as it is given, or in PATH or sbin. */
bool process_find(const char *program, struct buf *path);
/* Fails, and names the package to install, if a program is in neither PATH nor sbin. */
bool process_check_installed(const char *program, const char *package, struct error *err);
