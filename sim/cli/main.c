#include "sim/cli/cli.h"

#include <fcntl.h>
#include <malloc.h>
#include <signal.h>
#include <unistd.h>

#include "base/text.h"
#include "sim/cli/build.h"

static const struct command_entry *find_command(const char *name, struct error *err)
{
    const struct command_entry *nearest = NULL;
    size_t least_distance = 3;
    for (size_t i = 0; command_at(i) != NULL; i++) {
        const size_t distance =
            text_distance(span_of_text(name), span_of_text(command_at(i)->name));
        if (distance < least_distance) {
            nearest = command_at(i);
            least_distance = distance;
        }
    }
    if (least_distance == 0)
        return nearest;
    if (nearest != NULL && text_is_near(span_of_text(name), least_distance))
        error_set(err, "unknown command '%s'; did you mean %s?", name, nearest->name);
    else if (name[0] == '-')
        error_set(err, "%s needs a command before it, as in: rpkisim run %s", name, name);
    else
        error_set(err, "unknown command '%s'; rpkisim --help lists the commands", name);
    return NULL;
}

static bool asks_for_help(const char *argument)
{
    return strcmp(argument, "--help") == 0 || strcmp(argument, "-h") == 0;
}

static enum exit_status show_help(const struct command_entry *command, struct error *err)
{
    struct buf text = {0};
    help_add(&text, command);
    return print_text(&text, err) ? EXIT_DONE : EXIT_RUN_FAILED;
}

static enum exit_status run_command(const struct command_entry *command, char *const *arguments,
                                    struct error *err)
{
    for (char *const *at = arguments; *at != NULL && strcmp(*at, "--") != 0; at++) {
        if (asks_for_help(*at))
            return show_help(command, err);
    }
    struct invocation invocation = {.settings = {.command = command->id}};
    const enum exit_status status = parse_arguments(command, arguments, &invocation, err)
                                        ? command->run(&invocation, err)
                                        : EXIT_BAD_INPUT;
    settings_free(&invocation.settings);
    ARRAY_FREE(&invocation.operands);
    return status;
}

static enum exit_status dispatch(char *const *arguments, struct error *err)
{
    if (arguments[0] == NULL) {
        error_set(err, "no command given; try rpkisim run, or rpkisim --help");
        return EXIT_BAD_INPUT;
    }
    if (strcmp(arguments[0], "--version") == 0) {
        struct buf text = {0};
        buf_add_text(&text, "rpkisim " RPKISIM_VERSION "\n");
        if (*build_commit() != '\0')
            buf_printf(&text, "commit %s, %s\n", build_commit(),
                       build_is_of_changed_tree() ? "with changes to the tree" : "unchanged");
        return print_text(&text, err) ? EXIT_DONE : EXIT_RUN_FAILED;
    }
    const bool is_help = asks_for_help(arguments[0]) || strcmp(arguments[0], "help") == 0;
    if (is_help && arguments[1] == NULL)
        return show_help(NULL, err);
    const struct command_entry *command = find_command(arguments[is_help ? 1 : 0], err);
    if (command == NULL)
        return EXIT_BAD_INPUT;
    return is_help ? show_help(command, err) : run_command(command, arguments + 1, err);
}

/* Otherwise a file that is opened later would take a closed stream's place, and get its output. */
static bool reserve_standard_streams(struct error *err)
{
    for (int fd = STDIN_FILENO; fd <= STDERR_FILENO; fd++) {
        /* Read-only, so that writing to it still fails. */
        if (fcntl(fd, F_GETFD) < 0 && open("/dev/null", O_RDONLY) != fd)
            return fail_errno(err, "/dev/null");
    }
    return true;
}

/*
 * zlib takes 256 KiB for each small body, and a large CA's manifest takes megabytes at each issue.
 * glibc would return that memory to the kernel every time.
 */
static void keep_freed_memory(void)
{
#ifdef __GLIBC__
    (void)mallopt(M_TRIM_THRESHOLD, 64 << 20);
    (void)mallopt(M_MMAP_THRESHOLD, 16 << 20);
#endif
}

int main(int argc, char **argv)
{
    struct error err = {{0}};
    /* A limit on file sizes is then an error like a full disk, which is cleaned up and reported. */
    (void)signal(SIGXFSZ, SIG_IGN);
    keep_freed_memory();
    /* In a zone that counts leap seconds, gmtime_r and timegm would count them too. */
    if (setenv("TZ", "UTC0", 1) != 0)
        memory_exhausted();
    const enum exit_status status =
        reserve_standard_streams(&err) ? dispatch(argv + (argc > 0), &err) : EXIT_RUN_FAILED;
    if (status != EXIT_DONE)
        print_notice("", err.message);
    return (int)status;
}
