#include "netem/testbed/sandbox.h"

#include <errno.h>
#include <fcntl.h>
#include <poll.h>
#include <signal.h>
#include <sys/mman.h>
#include <sys/prctl.h>
#include <sys/signalfd.h>
#include <sys/wait.h>
#include <unistd.h>

#include "base/array.h"
#include "base/fs.h"

struct task_report {
    bool is_complete;
    bool ok;
    struct error error;
    _Alignas(max_align_t) uint8_t result[];
};

static void end_group(int signal_number)
{
    (void)signal_number;
    kill(0, SIGKILL);
}

bool sandbox_follow_parent(struct error *err)
{
    const pid_t parent = getppid();
    sigset_t none;
    sigemptyset(&none);
    if (sigaction(SIGTERM, &(struct sigaction){.sa_handler = end_group}, NULL) != 0 ||
        sigaction(SIGPIPE, &(struct sigaction){.sa_handler = SIG_IGN}, NULL) != 0 ||
        sigprocmask(SIG_SETMASK, &none, NULL) != 0 || prctl(PR_SET_PDEATHSIG, SIGTERM) != 0 ||
        getppid() != parent)
        return fail_errno(err, "cannot tie the run to its parent");
    return true;
}

static _Noreturn void run_task(const struct sandbox_task *task, const char *folder, pid_t parent,
                               struct task_report *report)
{
    struct error *err = &report->error;
    if (setpgid(0, 0) != 0)
        error_set_errno(err, "cannot make a process group");
    else if (sandbox_follow_parent(err) && getppid() == parent)
        report->ok = task->run(task->context, folder, report->result, err);
    report->is_complete = true;
    _exit(0);
}

static sigset_t ending_signals(void)
{
    static const int numbers[] = {SIGINT, SIGTERM, SIGHUP, SIGQUIT};
    sigset_t signals;
    sigemptyset(&signals);
    for (size_t i = 0; i < COUNT_OF(numbers); i++) {
        struct sigaction action;
        if (sigaction(numbers[i], NULL, &action) == 0 && action.sa_handler != SIG_IGN)
            sigaddset(&signals, numbers[i]);
    }
    return signals;
}

static bool supervise(const struct sandbox_task *task, const char *folder, int signal_fd,
                      struct task_report *report, struct error *err)
{
    /* The pipe closes when the task's process ends. */
    int alive[2];
    if (pipe2(alive, O_CLOEXEC) != 0)
        return fail_errno(err, "cannot start the run");
    const pid_t parent = getpid();
    const pid_t child = fork();
    if (child == 0)
        run_task(task, folder, parent, report);
    close(alive[1]);
    struct pollfd watched[] = {{alive[0], POLLIN, 0}, {signal_fd, POLLIN, 0}};
    if (child < 0) {
        error_set_errno(err, "cannot start the run");
        close(alive[0]);
        return false;
    }
    setpgid(child, child);
    while (poll(watched, COUNT_OF(watched), -1) < 0 && errno == EINTR)
        continue;
    kill(-child, SIGKILL);
    while (waitpid(-child, NULL, 0) > 0 || errno == EINTR)
        continue;
    close(alive[0]);
    if (watched[1].revents != 0)
        return fail(err, "interrupted");
    if (!report->is_complete)
        return fail(err, "the process of an emulated run died");
    *err = report->error;
    memcpy(task->result, report->result, task->result_size);
    return report->ok;
}

static bool run_in_folder(const struct sandbox_task *task, int signal_fd,
                          struct task_report *report, struct error *err)
{
    /* As a subreaper, this process can wait for the task's own children too. */
    if (signal_fd < 0 || prctl(PR_SET_CHILD_SUBREAPER, 1) != 0)
        return fail_errno(err, "cannot start the run");
    SCOPED(buf_free) struct buf folder = {0};
    if (!fs_make_temporary_folder(&folder, err))
        return false;
    struct error ignored;
    const bool has_run = supervise(task, buf_text(&folder), signal_fd, report, err);
    const bool is_removed = fs_remove_tree(buf_text(&folder), has_run ? err : &ignored);
    return has_run && is_removed;
}

bool sandbox_run(const struct sandbox_task *task, struct error *err)
{
    const size_t size = sizeof(struct task_report) + task->result_size;
    struct task_report *report =
        mmap(NULL, size, PROT_READ | PROT_WRITE, MAP_SHARED | MAP_ANONYMOUS, -1, 0);
    if (report == MAP_FAILED)
        memory_exhausted();
    const sigset_t signals = ending_signals();
    sigset_t before;
    sigprocmask(SIG_BLOCK, &signals, &before);
    /* It is polled but never read, so that a signal is still pending at the end. */
    const int signal_fd = signalfd(-1, &signals, SFD_CLOEXEC);
    const bool ok = run_in_folder(task, signal_fd, report, err);
    if (signal_fd >= 0)
        close(signal_fd);
    munmap(report, size);
    sigprocmask(SIG_SETMASK, &before, NULL);
    return ok;
}
