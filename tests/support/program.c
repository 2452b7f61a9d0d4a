#include "tests/support/support.h"

#include <fcntl.h>
#include <signal.h>
#include <sys/prctl.h>
#include <sys/wait.h>
#include <unistd.h>

/* Tests read every table. One of the default output gives RPKISIM_PROGRAM in place of `rpkisim`. */
static bool has_details(const char *program, const char *command)
{
    return strcmp(program, "rpkisim") == 0 &&
           (strcmp(command, "run") == 0 || strcmp(command, "report") == 0);
}

struct program start_program(const char *line)
{
    static unsigned started;
    static char details[] = "--details";
    struct program program = {.out_path = text(".out-%u", started),
                              .errors_path = text(".errors-%u", started)};
    started++;
    char *words = strdup(line);
    char *arguments[128] = {0};
    char *rest = words;
    for (size_t i = 0; i + 2 < COUNT_OF(arguments) && rest != NULL; i++) {
        arguments[i] = strsep(&rest, " ");
        if (i == 1 && has_details(arguments[0], arguments[1]))
            arguments[++i] = details;
    }
    int input[2];
    const int out = open(program.out_path, O_WRONLY | O_CREAT | O_CLOEXEC, 0644);
    const int errors = open(program.errors_path, O_WRONLY | O_CREAT | O_CLOEXEC, 0644);
    CHECK(arguments[0] != NULL && out >= 0 && errors >= 0 && pipe2(input, O_CLOEXEC) == 0,
          "cannot start %s", line);
    program.pid = fork();
    if (program.pid == 0) {
        prctl(PR_SET_PDEATHSIG, SIGKILL);
        if (dup2(input[0], 0) == 0 && dup2(out, 1) == 1 && dup2(errors, 2) == 2)
            execvp(strcmp(arguments[0], "rpkisim") == 0 ? RPKISIM_PROGRAM : arguments[0],
                   arguments);
        _exit(127);
    }
    program.input = input[1];
    close(input[0]);
    close(out);
    close(errors);
    free(words);
    return program;
}

struct outcome finish_program(struct program program)
{
    int status = 0;
    close(program.input);
    CHECK(waitpid(program.pid, &status, 0) == program.pid, "lost a child");
    return (struct outcome){WIFEXITED(status) ? WEXITSTATUS(status) : 128 + WTERMSIG(status),
                            (const char *)read_whole(program.out_path).data,
                            (const char *)read_whole(program.errors_path).data};
}

struct outcome run_program(const char *line)
{
    return finish_program(start_program(line));
}

static const char *must_succeed(struct outcome outcome, const char *line)
{
    CHECK(outcome.status == 0, "%s: exit %d: %s%.2000s", line, outcome.status, outcome.errors,
          outcome.out);
    return outcome.out;
}

const char *must_run(const char *line)
{
    return must_succeed(run_program(line), line);
}

struct program start_records(const char *arguments)
{
    return start_program(text("rpkisim %s --format jsonl", arguments));
}

json_t *finish_records(struct program program, const char *arguments)
{
    json_t *records = json_array();
    for (struct span rest = span_of_text(must_succeed(finish_program(program), arguments));
         rest.len > 0;) {
        const struct span line = span_take_until(&rest, '\n');
        json_t *record =
            json_loadb((const char *)line.data, line.len, JSON_REJECT_DUPLICATES, NULL);
        CHECK(json_array_append_new(records, record) == 0, "not JSON: %.*s", SPAN_ARGS(line));
    }
    return records;
}

json_t *records_of(const char *arguments)
{
    static json_t *all;
    if (all == NULL)
        all = json_array();
    json_t *records = finish_records(start_records(arguments), arguments);
    json_array_append_new(all, records);
    return records;
}

const json_t *only_record(const char *arguments)
{
    const json_t *records = records_of(arguments);
    assert_int_equal(json_array_size(records), 1);
    return json_array_get(records, 0);
}

double number_in(const json_t *record, const char *field)
{
    const json_t *value = json_object_get(record, field);
    CHECK(json_is_number(value), "%s is not a number", field);
    return json_number_value(value);
}

const char *text_in(const json_t *record, const char *field)
{
    const char *value = json_string_value(json_object_get(record, field));
    CHECK(value != NULL, "%s is not text", field);
    return value;
}

const char *await_line(const struct program *program, const char *start)
{
    for (int tries = 0; tries < 6000; tries++) {
        const char *found = strstr((const char *)read_whole(program->out_path).data, start);
        if (found != NULL && strchr(found + strlen(start), '\n') != NULL) {
            found += strlen(start);
            return text("%.*s", (int)strcspn(found, "\n"), found);
        }
        usleep(20000);
    }
    stop_test(__FILE__, __LINE__,
              text("it never printed '%s': %s", start, read_whole(program->errors_path).data));
}
