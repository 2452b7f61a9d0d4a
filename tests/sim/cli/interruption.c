/* By seccomp's notifications and not by ptrace, under which LeakSanitizer cannot run. */
#include "tests/sim/cli/interruption.h"

#include <errno.h>
#include <fcntl.h>
#include <linux/filter.h>
#include <linux/seccomp.h>
#include <poll.h>
#include <pthread.h>
#include <semaphore.h>
#include <signal.h>
#include <stdio.h>
#include <sys/eventfd.h>
#include <sys/ioctl.h>
#include <sys/prctl.h>
#include <sys/syscall.h>
#include <unistd.h>

enum call_kind { CALL_TAKES_SPACE, CALL_RENAMES, CALL_OTHER };

static const struct watched_call {
    int number;
    enum call_kind kind;
} watched_calls[] = {
    {SYS_openat, CALL_TAKES_SPACE},   {SYS_write, CALL_TAKES_SPACE},
    {SYS_pwrite64, CALL_TAKES_SPACE}, {SYS_mkdirat, CALL_TAKES_SPACE},
    {SYS_renameat2, CALL_RENAMES},    {SYS_unlinkat, CALL_OTHER},
    {SYS_utimensat, CALL_OTHER},
#ifdef SYS_renameat
    {SYS_renameat, CALL_RENAMES},
#endif
#ifdef SYS_rename
    {SYS_mkdir, CALL_TAKES_SPACE},    {SYS_rename, CALL_RENAMES},
    {SYS_unlink, CALL_OTHER},         {SYS_rmdir, CALL_OTHER},
#endif
};

/*
 * A filter cannot be taken off, so a thread of its own takes it and hands it down to the program.
 */
struct launcher {
    const char *line;
    pid_t thread_id;
    int listener;
    sem_t is_ready;
    int done_fd;
    struct outcome outcome;
};

/* -1 on failure. */
static int install_filter(void)
{
    enum { CALLS = COUNT_OF(watched_calls) };
    struct sock_filter code[CALLS + 3] = {
        BPF_STMT(BPF_LD | BPF_W | BPF_ABS, offsetof(struct seccomp_data, nr)),
        [CALLS + 1] = BPF_STMT(BPF_RET | BPF_K, SECCOMP_RET_ALLOW),
        [CALLS + 2] = BPF_STMT(BPF_RET | BPF_K, SECCOMP_RET_USER_NOTIF)};
    for (size_t i = 0; i < CALLS; i++)
        code[i + 1] = (struct sock_filter)BPF_JUMP(
            BPF_JMP | BPF_JEQ | BPF_K, (uint32_t)watched_calls[i].number, (uint8_t)(CALLS - i), 0);
    const struct sock_fprog program = {COUNT_OF(code), code};
    return prctl(PR_SET_NO_NEW_PRIVS, 1, 0, 0, 0) != 0
               ? -1
               : (int)syscall(SYS_seccomp, SECCOMP_SET_MODE_FILTER,
                              SECCOMP_FILTER_FLAG_NEW_LISTENER, &program);
}

static void *launch(void *context)
{
    struct launcher *launcher = context;
    launcher->thread_id = gettid();
    launcher->listener = install_filter();
    sem_post(&launcher->is_ready);
    if (launcher->listener >= 0)
        launcher->outcome = run_program(launcher->line);
    eventfd_write(launcher->done_fd, 1);
    return NULL;
}

static bool changes_a_file(const struct seccomp_notif *call)
{
    if (call->data.nr == SYS_openat)
        return (call->data.args[2] & O_CREAT) != 0;
    if (call->data.nr != SYS_write && call->data.nr != SYS_pwrite64)
        return true;
    const int fd = (int)call->data.args[0];
    char path[64];
    struct stat status;
    return fd > STDERR_FILENO && snprintf(path, sizeof path, "/proc/%u/fd/%d", call->pid, fd) > 0 &&
           stat(path, &status) == 0 && S_ISREG(status.st_mode);
}

static enum call_kind kind_of(const struct seccomp_notif *call)
{
    size_t at = 0;
    while (watched_calls[at].number != call->data.nr)
        at++;
    return watched_calls[at].kind;
}

static void answer_call(const struct launcher *launcher, struct interruption *interruption,
                        unsigned *changes)
{
    struct seccomp_notif call = {0};
    /* Both ioctls fail only if the caller has gone. */
    if (ioctl(launcher->listener, SECCOMP_IOCTL_NOTIF_RECV, &call) != 0)
        return;
    struct seccomp_notif_resp answer = {.id = call.id, .flags = SECCOMP_USER_NOTIF_FLAG_CONTINUE};
    const bool is_counted = !interruption->counts_only_renames || kind_of(&call) == CALL_RENAMES;
    if ((pid_t)call.pid != launcher->thread_id && changes_a_file(&call) &&
        (interruption->has_happened ? kind_of(&call) == CALL_TAKES_SPACE
                                    : is_counted && ++*changes == interruption->at)) {
        interruption->has_happened = true;
        answer = (struct seccomp_notif_resp){.id = call.id, .error = -ENOSPC};
        if (interruption->mishap == MISHAP_KILL)
            kill((pid_t)call.pid, SIGKILL);
    }
    ioctl(launcher->listener, SECCOMP_IOCTL_NOTIF_SEND, &answer);
}

struct outcome run_interrupted(const char *line, struct interruption *interruption)
{
    struct launcher launcher = {.line = line, .done_fd = eventfd(0, EFD_CLOEXEC)};
    pthread_t thread;
    CHECK(launcher.done_fd >= 0 && sem_init(&launcher.is_ready, 0, 0) == 0 &&
              pthread_create(&thread, NULL, launch, &launcher) == 0 &&
              sem_wait(&launcher.is_ready) == 0,
          "cannot start %s", line);
    interruption->has_happened = false;
    unsigned changes = 0;
    struct pollfd waits[] = {{launcher.done_fd, POLLIN, 0}, {launcher.listener, POLLIN, 0}};
    while (waits[0].revents == 0) {
        if (poll(waits, COUNT_OF(waits), -1) > 0 && (waits[1].revents & POLLIN))
            answer_call(&launcher, interruption, &changes);
    }
    /* First, so that a call which the thread makes as it ends cannot wait for an answer. */
    if (launcher.listener >= 0)
        close(launcher.listener);
    pthread_join(thread, NULL);
    sem_destroy(&launcher.is_ready);
    close(launcher.done_fd);
    if (launcher.listener < 0)
        skip_because("the kernel gives no seccomp notifications");
    return launcher.outcome;
}
