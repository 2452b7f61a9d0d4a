#include "netem/testbed/confined.h"

#include <errno.h>
#include <fcntl.h>
#include <poll.h>
#include <sched.h>
#include <signal.h>
#include <sys/mman.h>
#include <sys/mount.h>
#include <sys/prctl.h>
#include <sys/resource.h>
#include <sys/syscall.h>
#include <sys/wait.h>
#include <unistd.h>

#include "base/array.h"
#include "base/clock.h"
#include "netem/io/process.h"

/*
 * A child inherits its parent's peak memory, and this process may be large. So the new namespace's
 * first process starts setsid, which is small, and that starts the program. These are their
 * numbers.
 */
enum { LAUNCHER_PID = 2, PROGRAM_PID = 3 };

struct launch {
    const struct confined_setup *setup;
    char *const *arguments; /* of setsid */
    char *const *environment;
    int output_fd;
    /* The first process writes these, in shared memory. */
    struct confined_result result;
    int failure; /* an errno */
    bool has_ended;
};

/* glibc's fork takes locks that another thread may have held when this process was copied. */
static pid_t copy_process(unsigned long namespaces)
{
    return (pid_t)syscall(SYS_clone, namespaces | SIGCHLD, NULL, NULL, NULL, NULL);
}

static bool replace_host_names(const struct confined_setup *setup)
{
    if (mount(NULL, "/", NULL, MS_REC | MS_PRIVATE, NULL) != 0 ||
        mount(setup->hosts_file, "/etc/hosts", NULL, MS_BIND, NULL) != 0)
        return false;
    /* These may be absent. Where a container refuses a new /proc, /proc/self still works. */
    (void)mount(setup->resolver_file, "/etc/nsswitch.conf", NULL, MS_BIND, NULL);
    (void)mount("tmpfs", "/run/nscd", "tmpfs", 0, NULL);
    (void)mount("proc", "/proc", "proc", MS_NOSUID | MS_NODEV | MS_NOEXEC, NULL);
    return true;
}

static bool prepare_process(const struct launch *launch)
{
    static const int changed_signals[] = {SIGTERM, SIGPIPE, SIGXFSZ};
    for (size_t i = 0; i < COUNT_OF(changed_signals); i++)
        (void)signal(changed_signals[i], SIG_DFL);
    if (prctl(PR_SET_PDEATHSIG, SIGKILL) != 0 ||
        prctl(PR_CAP_AMBIENT, PR_CAP_AMBIENT_CLEAR_ALL, 0, 0, 0) != 0 ||
        dup2(open("/dev/null", O_RDONLY | O_CLOEXEC), STDIN_FILENO) < 0 ||
        dup2(launch->output_fd, STDOUT_FILENO) < 0 || dup2(launch->output_fd, STDERR_FILENO) < 0)
        return false;
    closefrom(STDERR_FILENO + 1);
    return replace_host_names(launch->setup);
}

/* When this process ends, the kernel kills all others in its namespace. */
static _Noreturn void run_first_process(struct launch *launch)
{
    struct confined_result *result = &launch->result;
    const pid_t launcher = prepare_process(launch) ? copy_process(0) : -1;
    if (launcher == 0)
        execve(launch->arguments[0], launch->arguments, launch->environment);
    if (launcher <= 0) {
        launch->failure = errno;
        _exit(1);
    }
    struct rusage usage;
    for (pid_t pid = 0;
         pid != PROGRAM_PID && (pid = wait4(-1, &result->wait_status, 0, &usage)) > 0;) {
        result->end_ns = clock_ns(CLOCK_MONOTONIC);
        launch->has_ended = pid == PROGRAM_PID;
        if (pid == LAUNCHER_PID) {
            result->start_ns = result->end_ns;
            continue;
        }
        result->cpu_ns += process_cpu_ns(&usage);
        result->peak_bytes = MAX_OF(result->peak_bytes, (uint64_t)usage.ru_maxrss * 1024);
    }
    _exit(0);
}

/* Reads until every process of the namespace has ended. False at the deadline. */
static bool follow_output(int fd, int64_t deadline_ns, char *tail, size_t capacity)
{
    size_t len = 0;
    for (int64_t left_ms; (left_ms = (deadline_ns - clock_ns(CLOCK_MONOTONIC)) / NS_PER_MS) > 0;) {
        char chunk[1 << 14];
        if (poll(&(struct pollfd){fd, POLLIN, 0}, 1, (int)MIN_OF(left_ms, INT32_MAX)) <= 0)
            continue;
        const ssize_t got = read(fd, chunk, sizeof chunk);
        if (got <= 0)
            return true;
        const size_t added = MIN_OF((size_t)got, capacity - 1);
        const size_t kept = MIN_OF(len, capacity - 1 - added);
        memmove(tail, tail + len - kept, kept);
        for (len = kept; len < kept + added; len++) {
            const char byte = chunk[(size_t)got - (kept + added - len)];
            tail[len] = (char)(byte != '\0' ? byte : ' ');
        }
        tail[len] = '\0';
    }
    return false;
}

static bool supervise(struct launch *launch, struct confined_result *result, struct error *err)
{
    struct confined_result *shared = &launch->result;
    int output[2];
    if (pipe2(output, O_CLOEXEC) != 0)
        return fail_errno(err, "cannot start the command");
    launch->output_fd = output[1];
    shared->start_ns = clock_ns(CLOCK_MONOTONIC);
    const int64_t deadline_ns = shared->start_ns + launch->setup->timeout_ms * NS_PER_MS;
    const pid_t first = copy_process(CLONE_NEWPID | CLONE_NEWNS);
    if (first == 0)
        run_first_process(launch);
    if (first < 0) {
        error_set_errno(err, "cannot make namespaces for the command");
        close(output[0]);
        close(output[1]);
        return false;
    }
    close(output[1]);
    shared->has_timed_out =
        !follow_output(output[0], deadline_ns, shared->output_end, sizeof shared->output_end);
    kill(first, SIGKILL);
    while (waitpid(first, NULL, 0) < 0 && errno == EINTR)
        continue;
    close(output[0]);
    *result = *shared;
    if (result->has_timed_out)
        result->end_ns = deadline_ns;
    if (launch->has_ended || result->has_timed_out)
        return true;
    errno = launch->failure;
    return fail_errno(err, "cannot start the command in its own namespaces");
}

bool confined_run(const struct confined_setup *setup, struct confined_result *result,
                  struct error *err)
{
    SCOPED(buf_free) struct buf launcher = {0};
    SCOPED(buf_free) struct buf program = {0};
    if (!process_find("setsid", &launcher))
        return fail(err, "the program setsid is missing; install the package util-linux");
    if (!process_find(setup->arguments[0], &program))
        return fail(err, "the program %s is missing", setup->arguments[0]);
    struct launch *launch =
        mmap(NULL, sizeof *launch, PROT_READ | PROT_WRITE, MAP_SHARED | MAP_ANONYMOUS, -1, 0);
    if (launch == MAP_FAILED)
        memory_exhausted();
    SCOPED_MEMORY ARRAY(const char *) words = {0};
    ARRAY_PUSH(&words, buf_text(&launcher));
    ARRAY_PUSH(&words, "--fork");
    ARRAY_PUSH(&words, "--");
    ARRAY_PUSH(&words, buf_text(&program));
    for (size_t i = 0; setup->arguments[i] != NULL; i++)
        ARRAY_PUSH(&words, setup->arguments[i + 1]);
    launch->setup = setup;
    /* execve only reads these, but does not say so in its types. */
    memcpy(&launch->arguments, &words.items, sizeof launch->arguments);
    memcpy(&launch->environment, &setup->environment, sizeof launch->environment);
    const bool ok = supervise(launch, result, err);
    munmap(launch, sizeof *launch);
    return ok;
}
