/* What tests share. Text that these functions return lasts until the test program ends. */
#pragma once

#include <setjmp.h>
#include <stdarg.h>
#include <stddef.h>
#include <stdint.h>

#include <cmocka.h>
#include <jansson.h>
#include <sys/types.h>

#undef fail /* the project has its own */
#undef fail_msg

#include "base/fs.h"
#include "corpus/shape/shape.h"
#include "sim/sync/in_process.h"

#define TEST(name) static void name(void **state __attribute__((unused)))
#define RUN_TESTS(...)                                                                             \
    int main(void)                                                                                 \
    {                                                                                              \
        const struct CMUnitTest tests[] = {__VA_ARGS__};                                           \
        return cmocka_run_group_tests(tests, enter_scratch_folder, leave_scratch_folder);          \
    }
#define T cmocka_unit_test

/* Tests run in a folder of their own, so they name their files with relative paths. */
int enter_scratch_folder(void **state);
int leave_scratch_folder(void **state);

_Noreturn void stop_test(const char *file, int line, const char *message);
const char *text(const char *format, ...) PRINTF_LIKE(1, 2);

/* For the `err` argument of the call inside MUST or MUST_FAIL. */
struct error *last_error(void);
#define ERR last_error()
#define CHECK(condition, ...)                                                                      \
    ((condition) ? (void)0 : stop_test(__FILE__, __LINE__, text(__VA_ARGS__)))
#define MUST(call) CHECK(call, "%s: %s", #call, ERR->message)
#define CONTAINS(whole, part) CHECK(strstr(whole, part) != NULL, "'%s' lacks '%s'", whole, part)
#define MUST_FAIL(call, part)                                                                      \
    do {                                                                                           \
        CHECK(!(call), "%s succeeded", #call);                                                     \
        CONTAINS(ERR->message, part);                                                              \
    } while (0)
/* Within a share of `expected`, or within `slack`, whichever is more. */
void check_near(const char *what, double actual, double expected, double share, double slack);

/*
 * The model's requests follow libcurl 7. Version 8 sends more HTTP/2 window updates, so emulation
 * with it may send this share more. It is 0 with version 7.
 */
double libcurl_upward_excess(void);

/* Skips the test visibly; in CI, fails it. */
void skip_because(const char *reason);
/* Skips the test unless a program that `./quickstart test` does not install is on the PATH. */
void need_program(const char *name);
/* A path under $RPKISIM_TEST_DATA. It skips the test if that folder is absent. */
const char *data_path(const char *relative);
struct span read_whole(const char *path);

/* --- Programs --- */

struct outcome {
    int status; /* 128 and up for a signal */
    const char *out;
    const char *errors;
};

struct program {
    pid_t pid;
    int input; /* a pipe to its standard input */
    const char *out_path;
    const char *errors_path;
};

/* Splits `line` at spaces; a first word "rpkisim" is the program under test. */
struct program start_program(const char *line);
/* The rest of the line that has `start`, once the program has printed one. */
const char *await_line(const struct program *program, const char *start);
struct outcome finish_program(struct program program);
struct outcome run_program(const char *line);
/* Its standard output; it must succeed. */
const char *must_run(const char *line);
/* The records that `rpkisim ARGUMENTS --format jsonl` prints, as an array. */
json_t *records_of(const char *arguments);
/* The same in two steps, so that runs can go side by side. The caller releases this array. */
struct program start_records(const char *arguments);
json_t *finish_records(struct program program, const char *arguments);
/* The record of an experiment that has one cell. */
const json_t *only_record(const char *arguments);
double number_in(const json_t *record, const char *field);
const char *text_in(const json_t *record, const char *field);

/* --- Repositories --- */

struct corpus *generated_corpus(struct shape_request request, const char *suite, uint64_t seed);
/* Reads real states, of which `last` is the final step. */
struct corpus *imported_corpus(const char *const *paths, size_t count, const struct step **last);
/* Up to `most` replacements, additions, withdrawals, reissues and rollovers, ten minutes after
 * `step`. */
const struct step *random_step(struct corpus *corpus, const struct step *step, uint64_t most);
/* Few partitions as often as many, at either depth, with segments that soon run out. */
struct parameters random_erik(uint64_t seed);
/* A vault that really keeps what a client gives it. */
struct vault memory_vault(void);
/* Syncs in process, as the ideal client would. */
struct sync_result sync_once(struct store_set *stores, struct origin *origin, bool compresses);
