/* A kill, a full disk or a closed pipe leaves nothing half-written that passes for whole. */
#include "tests/sim/cli/interruption.h"

#include <inttypes.h>
#include <signal.h>
#include <stdlib.h>
#include <unistd.h>

#include "base/encoding.h"
#include "base/text.h"

/* Its one step replaces a ROA, adds one and withdraws one. */
#define REPOSITORY "--suite p256 --roas 3 --churn 100% --churn-kind mixed"
#define RUN "rpkisim run --suite p256 --roas 3 --scenario initial --protocol rrdp,erik --jobs 1"
/* It has rows in the other tables too. */
#define TIMELINE                                                                                   \
    "rpkisim run --suite p256 --roas 3 --protocol rrdp,erik --duration 20min --warm-up 0s "        \
    "--fidelity sizes --client-mix fort:1,ideal:1 --clients 4 --repeat 2 --jobs 1"

static const enum mishap mishaps[] = {MISHAP_KILL, MISHAP_FULL_DISK};

static bool exists(const char *path)
{
    return access(path, F_OK) == 0;
}

static bool describe_entry(void *lines, const struct fs_entry *entry, struct error *err)
{
    if (*entry->relative == '\0')
        return true;
    buf_add_text(lines, entry->relative);
    /* A sync's own files tell when it ran. */
    if (!span_starts_with(span_of_text(entry->relative), SPAN(".rpkisim-")))
        buf_printf(lines, " %" PRId64 " ", (int64_t)entry->status->st_mtime);
    if (S_ISREG(entry->status->st_mode) && !text_ends_with(entry->relative, ".state")) {
        const struct digest hash = digest_of(read_whole(entry->path));
        hex_encode(lines, span_of(hash.bytes, 8));
    }
    buf_add_byte(lines, '\n');
    (void)err;
    return true;
}

/* Every name under a folder, with its mtime and a hash; or a file's text; or nothing. */
static const char *describe(const char *path)
{
    struct stat status;
    if (stat(path, &status) != 0)
        return "";
    if (!S_ISDIR(status.st_mode))
        return (const char *)read_whole(path).data;
    struct buf lines = {0};
    MUST(fs_walk(path, describe_entry, &lines, ERR));
    const char *description = text("%s", buf_text(&lines));
    buf_free(&lines);
    return description;
}

static bool are_alike(const char *a, const char *b)
{
    return strcmp(describe(a), describe(b)) == 0;
}

/* NULL stands for an absent folder. */
static void restore(const char *folder, const char *original)
{
    MUST(fs_remove_tree(folder, ERR));
    if (original != NULL)
        must_run(text("cp -a %s %s", original, folder));
}

/*
 * Moves on by `stride` points, and interrupts the line there. False once the line outruns them.
 * Strides are primes, so that they do not keep step with the calls that each file takes.
 */
static bool interrupt_next(const char *line, unsigned stride, struct interruption *interruption,
                           int *status)
{
    interruption->at += getenv("RPKISIM_TEST_EVERY_POINT") != NULL ? 1 : stride;
    const struct outcome outcome = run_interrupted(line, interruption);
    *status = outcome.status;
    if (!interruption->has_happened) {
        CHECK(outcome.status == 0 && interruption->at > 10, "%s: %s", line, outcome.errors);
    } else if (interruption->mishap == MISHAP_KILL) {
        assert_int_equal(outcome.status, 128 + SIGKILL);
    } else if (outcome.status != 0) {
        CHECK(outcome.status <= 2 && strstr(outcome.errors, "No space left") != NULL,
              "at %u: exit %d: %s", interruption->at, outcome.status, outcome.errors);
    }
    return interruption->has_happened;
}

/* --- sync --- */

static bool is_marked_unfinished(const char *cache)
{
    return strstr(describe(cache), ".next") != NULL;
}

/* `start` is the cache before the sync. Leaves the right cache in "right". */
static void interrupt_sync(const char *sync, const char *start, const char *published)
{
    restore("right", start);
    must_run(text("%s --cache right", sync));
    must_run(text("diff -r -x .rpkisim-* right %s/cache", published));
    const char *line = text("%s --cache cache", sync);
    for (size_t i = 0; i < COUNT_OF(mishaps); i++) {
        struct interruption interruption = {.mishap = mishaps[i]};
        int status = 0;
        const unsigned stride = mishaps[i] == MISHAP_FULL_DISK ? 29 : start == NULL ? 17 : 5;
        while (restore("cache", start), interrupt_next(line, stride, &interruption, &status)) {
            const char *objects = "cache/" GENERATED_HOST;
            const bool is_new = are_alike(objects, "right/" GENERATED_HOST);
            const bool is_old = start != NULL
                                    ? are_alike(objects, text("%s/" GENERATED_HOST, start))
                                    : !exists(objects);
            CHECK(is_new || (status != 0 && (is_old || is_marked_unfinished("cache"))),
                  "at %u, this passes for whole:\n%s", interruption.at, describe("cache"));
            /* Often the recovery is interrupted too. */
            if (interruption.at % 3 == 0)
                run_interrupted(line, &(struct interruption){.mishap = mishaps[i],
                                                             .at = 1 + interruption.at % 23});
            must_run(line);
            CHECK(are_alike("cache", "right"), "at %u, the next sync left\n%s\nand not\n%s",
                  interruption.at, describe("cache"), describe("right"));
        }
    }
}

static void interrupt_cold_and_incremental_syncs(const char *label)
{
    const struct program server = start_program("rpkisim serve " REPOSITORY);
    await_line(&server, "step    0");
    /* Certificates name the server, port and all. */
    const char *url = await_line(&server, "rrdp    ");
    const char *corpus = text("rpkisim corpus --force --base-url %.*s",
                              (int)(strlen(url) - strlen("/rrdp/notification.xml")), url);
    must_run(text("%s --out first --suite p256 --roas 3", corpus));
    must_run(text("%s --out second %s", corpus, REPOSITORY));
    const char *sync = text("rpkisim sync %s --ca-file %s", await_line(&server, label),
                            await_line(&server, "ca-file "));
    interrupt_sync(sync, NULL, "first");
    restore("before", "right");
    MUST(fs_write_all(server.input, SPAN("\n"), ERR));
    await_line(&server, "step    1");
    interrupt_sync(sync, "before", "second");
    MUST(kill(server.pid, SIGINT) == 0);
    assert_int_equal(finish_program(server).status, 0);
}

TEST(the_next_rrdp_sync_ends_with_the_right_cache)
{
    interrupt_cold_and_incremental_syncs("rrdp    ");
}

TEST(the_next_erik_sync_ends_with_the_right_cache)
{
    interrupt_cold_and_incremental_syncs("erik    ");
}

/* --- corpus --out --- */

/* Whether each part that is in "out" is that of `export`. */
static bool has_only_parts_of(const char *export, size_t *count)
{
    static const char *const parts[] = {"cache", "www", "rpkisim.tal"};
    bool is_alike = true;
    *count = 0;
    for (size_t i = 0; i < COUNT_OF(parts); i++) {
        const char *path = text("out/%s", parts[i]);
        *count += exists(path);
        is_alike &= !exists(path) || are_alike(path, text("%s/%s", export, parts[i]));
    }
    return is_alike;
}

TEST(an_export_is_never_part_old_and_part_new)
{
    const char *corpus = "rpkisim corpus --suite p256 --roas 1 --force";
    must_run(text("%s --out old", corpus));
    must_run(text("%s --seed 2 --out new", corpus));
    const char *line = text("%s --seed 2 --out out", corpus);
    /* Each file is renamed once as it is written; the parts move only after the last. */
    unsigned files = 0;
    for (const char *at = must_run("find new -type f"); *at != '\0'; at++)
        files += *at == '\n';
    const unsigned skipped = files - 2;
    for (size_t i = 0; i < COUNT_OF(mishaps); i++) {
        struct interruption interruption = {
            .mishap = mishaps[i], .at = skipped, .counts_only_renames = true};
        int status = 0;
        while (restore("out", "old"), interrupt_next(line, 1, &interruption, &status)) {
            size_t parts = 0;
            CHECK(has_only_parts_of("new", &parts) ||
                      (status != 0 && has_only_parts_of("old", &parts)),
                  "at %u, the parts do not go together", interruption.at);
            CHECK(parts == 3 || (mishaps[i] == MISHAP_KILL && !exists("out/cache")),
                  "at %u, a part is lost", interruption.at);
            if (parts < 3) {
                must_run(line);
                must_run("diff -r out new");
            }
        }
    }
}

/* --- run --out, and report --- */

TEST(results_are_whole_or_unfinished)
{
    static const char *const files[] = {"results.jsonl", "results.csv", "report.html"};
    must_run(TIMELINE " --out whole");
    const char *table = must_run("rpkisim report whole");
    for (size_t i = 0; i < COUNT_OF(mishaps); i++) {
        struct interruption interruption = {.mishap = mishaps[i]};
        int status = 0;
        while (restore("out", NULL),
               interrupt_next(TIMELINE " --out out", 3, &interruption, &status)) {
            for (size_t j = 0; j < COUNT_OF(files); j++) {
                const char *path = text("out/%s", files[j]);
                CHECK((status != 0 && !exists(path)) || are_alike(path, text("whole/%s", files[j])),
                      "at %u, %s is not whole", interruption.at, path);
            }
            const struct outcome report = run_program("rpkisim report out");
            CHECK(report.status == 2 || strcmp(report.out, table) == 0,
                  "at %u, report took a part for the whole", interruption.at);
            must_run(TIMELINE " --out out --resume");
            must_run("diff -r out whole");
        }
    }
}

TEST(a_report_never_passes_for_the_one_that_it_replaces)
{
    must_run(RUN " --rtt 10ms --out replaced");
    must_run(RUN " --rtt 20ms --out source");
    const char *line = "rpkisim report source --out out --force";
    for (size_t i = 0; i < COUNT_OF(mishaps); i++) {
        struct interruption interruption = {.mishap = mishaps[i]};
        int status = 0;
        while (restore("out", "replaced"), interrupt_next(line, 2, &interruption, &status)) {
            const struct outcome report = run_program("rpkisim report out --format jsonl");
            const char *named =
                are_alike("out/experiment.json", "source/experiment.json") ? "source" : "replaced";
            CHECK(report.status == 2 ||
                      (strcmp(report.out, describe(text("%s/results.jsonl", named))) == 0 &&
                       are_alike("out/config.yaml", text("%s/config.yaml", named))),
                  "at %u, the records or the config are not those of %s", interruption.at, named);
        }
    }
}

static void interrupt_redrawing(const char *folder)
{
    must_run(text("rpkisim report %s --out drawn --force", folder));
    const char *line = "rpkisim report out --out out";
    for (size_t i = 0; i < COUNT_OF(mishaps); i++) {
        struct interruption interruption = {.mishap = mishaps[i]};
        int status = 0;
        while (restore("out", folder), interrupt_next(line, 3, &interruption, &status)) {
            must_run(line);
            must_run("diff -r out drawn");
        }
    }
}

TEST(drawing_a_report_again_loses_no_row)
{
    must_run(TIMELINE " --out today");
    interrupt_redrawing("today");
    /* This one is migrated on the way. */
    must_run("cp -r " RPKISIM_SOURCE "/tests/released/030ddbc/results released");
    interrupt_redrawing("released");
}

/* --- Size limits, and standard output --- */

/* In the script, "$@" is the program under test with these arguments. */
static struct outcome run_in_shell(const char *script, const char *line)
{
    MUST(fs_write("script", span_of_text(script), ERR));
    return run_program(text("bash script %s%s", RPKISIM_PROGRAM, line + strlen("rpkisim")));
}

static void must_fail(const char *script, const char *line, const char *reason)
{
    const struct outcome outcome = run_in_shell(script, line);
    CHECK(outcome.status == 1, "%s: %s: exit %d: %s", script, line, outcome.status, outcome.errors);
    CONTAINS(outcome.errors, reason);
}

TEST(a_size_limit_is_an_error_that_names_the_file)
{
    const char *limited = "ulimit -f 2; \"$@\" >/dev/null";
    must_fail(limited, "rpkisim corpus --roas 3 --out limited", "File too large");
    assert_true(fs_is_vacant("limited"));
    must_fail(limited, RUN " --out limited", "unfinished.jsonl: cannot write: File too large");
    assert_false(exists("limited/results.jsonl"));
    must_run(RUN " --out limited --resume");
    assert_string_equal(describe("limited/results.jsonl"), must_run(RUN " --format jsonl"));
}

TEST(output_that_is_lost_is_a_failure)
{
    static const char *const lines[] = {RUN, "rpkisim model", "rpkisim suites", "rpkisim --help"};
    for (size_t i = 0; i < COUNT_OF(lines); i++) {
        must_fail("\"$@\" >/dev/full", lines[i], "standard output: cannot write: No space left");
        must_fail("\"$@\" >&-", lines[i], "standard output");
    }
    /* Rows that are cut off at the end of a line would look complete. */
    MUST(fs_write("rows", SPAN("earlier\n"), ERR));
    must_fail("ulimit -f 1; \"$@\" >>rows", RUN " --format jsonl", "File too large");
    assert_string_equal(describe("rows"), "earlier\n");
}

TEST(a_closed_pipe_costs_only_the_output)
{
    const char *unread = "exec 3> >(:); wait $!; \"$@\" >&3";
    assert_int_not_equal(run_in_shell(unread, RUN " --out piped").status, 0);
    assert_string_equal(describe("piped/results.jsonl"), must_run(RUN " --format jsonl"));

    const struct program server = start_program("rpkisim serve " REPOSITORY);
    await_line(&server, "step    0");
    const char *sync = text("rpkisim sync %s --ca-file %s --cache", await_line(&server, "rrdp    "),
                            await_line(&server, "ca-file "));
    must_run(text("%s heard", sync));
    must_fail(unread, text("%s unheard", sync), "standard output: cannot write: Broken pipe");
    assert_true(are_alike("unheard", "heard"));
    /* A file that it opens must not take the place of a stream that is closed. */
    must_fail("\"$@\" >&-", text("%s closed", sync), "standard output");
    assert_true(are_alike("closed", "heard"));
    MUST(kill(server.pid, SIGINT) == 0);
    assert_int_equal(finish_program(server).status, 0);
}

RUN_TESTS(T(the_next_rrdp_sync_ends_with_the_right_cache),
          T(the_next_erik_sync_ends_with_the_right_cache),
          T(an_export_is_never_part_old_and_part_new), T(results_are_whole_or_unfinished),
          T(a_report_never_passes_for_the_one_that_it_replaces),
          T(drawing_a_report_again_loses_no_row), T(a_size_limit_is_an_error_that_names_the_file),
          T(output_that_is_lost_is_a_failure), T(a_closed_pipe_costs_only_the_output))
