#include "netem/io/process.h"

#include <errno.h>
#include <fcntl.h>
#include <signal.h>
#include <sys/mman.h>
#include <sys/prctl.h>
#include <sys/wait.h>
#include <unistd.h>

#include "base/clock.h"
#include "base/fs.h"
#include "base/text.h"

bool process_find(const char *program, struct buf *path)
{
    if (strchr(program, '/') != NULL) {
        buf_add_text(path, program);
        return access(program, X_OK) == 0;
    }
    const char *given = getenv("PATH");
    SCOPED(buf_free) struct buf folders = {0};
    buf_printf(&folders, "%s:/usr/sbin:/sbin", given != NULL ? given : "/usr/bin:/bin");
    for (struct span rest = buf_span(&folders); rest.len > 0;) {
        const struct span folder = span_take_until(&rest, ':');
        buf_clear(path);
        buf_printf(path, "%.*s/%s", SPAN_ARGS(folder), program);
        if (folder.len > 0 && access(buf_text(path), X_OK) == 0)
            return true;
    }
    return false;
}

bool process_check_installed(const char *program, const char *package, struct error *err)
{
    SCOPED(buf_free) struct buf path = {0};
    return process_find(program, &path) ||
           fail(err, "the program %s is missing; install the package %s", program, package);
}

/* Between fork and exec, only what is safe in a signal handler. */
static _Noreturn void become(const char *path, char *const *arguments, int input_fd, int output_fd,
                             pid_t parent)
{
    /* An empty environment: rsync would take a proxy, or a command to connect with, from it. */
    char *const environment[] = {NULL};
    sigset_t none;
    sigemptyset(&none);
    if (input_fd < 0)
        input_fd = open("/dev/null", O_RDONLY | O_CLOEXEC);
    if (prctl(PR_SET_PDEATHSIG, SIGKILL) == 0 && getppid() == parent &&
        sigprocmask(SIG_SETMASK, &none, NULL) == 0 && dup2(input_fd, STDIN_FILENO) >= 0 &&
        dup2(output_fd, STDOUT_FILENO) >= 0 && dup2(output_fd, STDERR_FILENO) >= 0)
        execve(path, arguments, environment);
    _exit(127);
}

bool process_start(struct process *process, const char *const *arguments, int input_fd,
                   struct error *err)
{
    SCOPED(buf_free) struct buf path = {0};
    *process = (struct process){-1, -1};
    if (!process_find(arguments[0], &path))
        return fail(err, "the program %s is missing", arguments[0]);
    const char *program = buf_text(&path);
    /* execve only reads the arguments, but does not say so in its types. */
    char *const *words;
    memcpy(&words, &arguments, sizeof words);
    const pid_t parent = getpid();
    process->output_fd = memfd_create("output", MFD_CLOEXEC);
    if (process->output_fd < 0)
        return fail_errno(err, "cannot start %s", arguments[0]);
    process->pid = fork();
    if (process->pid == 0)
        become(program, words, input_fd, process->output_fd, parent);
    if (process->pid > 0)
        return true;
    error_set_errno(err, "cannot start %s", arguments[0]);
    close(process->output_fd);
    return false;
}

int64_t process_cpu_ns(const struct rusage *usage)
{
    return (usage->ru_utime.tv_sec + usage->ru_stime.tv_sec) * NS_PER_S +
           (usage->ru_utime.tv_usec + usage->ru_stime.tv_usec) * 1000;
}

int64_t process_queued_ns(pid_t pid)
{
    SCOPED(buf_free) struct buf path = {0};
    SCOPED(buf_free) struct buf text = {0};
    if (pid == 0)
        buf_add_text(&path, "/proc/thread-self/schedstat");
    else
        buf_printf(&path, "/proc/%ld/schedstat", (long)pid);
    if (!fs_read(buf_text(&path), sink_into(&text), &(struct error){0}))
        return 0;
    struct span rest = buf_span(&text);
    uint64_t queued_ns = 0;
    span_take_until(&rest, ' ');
    return text_to_uint(span_take_until(&rest, ' '), &queued_ns) ? (int64_t)queued_ns : 0;
}

void process_await_output(const struct process *process, struct buf *output)
{
    siginfo_t ended;
    while (waitid(P_PID, (id_t)process->pid, &ended, WEXITED | WNOWAIT) < 0 && errno == EINTR)
        continue;
    char start[8192];
    const ssize_t len = pread(process->output_fd, start, sizeof start, 0);
    buf_add(output, span_of(start, len > 0 ? (size_t)len : 0));
}

bool process_finish(struct process *process, int64_t *cpu_ns, struct error *err)
{
    int status = -1;
    struct rusage usage = {0};
    while (wait4(process->pid, &status, 0, &usage) < 0 && errno == EINTR)
        continue;
    *cpu_ns += process_cpu_ns(&usage);
    char output[400];
    const ssize_t len = pread(process->output_fd, output, sizeof output, 0);
    close(process->output_fd);
    struct span said = text_trim(span_of(output, len > 0 ? (size_t)len : 0));
    said = span_take_until(&said, '\n');
    if (status == 0)
        return true;
    if (said.len > 0)
        return fail(err, "%.*s", SPAN_ARGS(said));
    return fail(err, "it ended with wait status %d", status);
}

static bool run_on_file(const char *const *arguments, int input_fd, struct error *err)
{
    struct process process;
    int64_t cpu_ns = 0;
    if (lseek(input_fd, 0, SEEK_SET) != 0)
        return fail_errno(err, "%s", arguments[0]);
    if (!process_start(&process, arguments, input_fd, err))
        return false;
    return process_finish(&process, &cpu_ns, err) || fail_in(err, "%s", arguments[0]);
}

bool process_run(const char *const *arguments, struct span input, struct error *err)
{
    const int fd = memfd_create("input", MFD_CLOEXEC);
    if (fd < 0)
        return fail_errno(err, "cannot start %s", arguments[0]);
    const bool ok = fs_write_all(fd, input, err) && run_on_file(arguments, fd, err);
    close(fd);
    return ok;
}
