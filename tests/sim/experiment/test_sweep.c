#include "tests/support/support.h"

#include <signal.h>
#include <unistd.h>

#define SWEEP                                                                                      \
    "run --roas 30 --suite rsa-2048,ml-dsa-65 --scenario one-roa,churn --churn 7%..100%:log3 "     \
    "--rtt 0.5ms,80ms"

static void same_file(const char *a, const char *b, const char *name)
{
    must_run(text("cmp %s/%s %s/%s", a, name, b, name));
}

static void refused(const char *arguments, const char *reason)
{
    const struct outcome outcome = run_program(text("rpkisim %s", arguments));
    CHECK(outcome.status == 2, "%s: exit %d", arguments, outcome.status);
    CONTAINS(outcome.errors, reason);
}

static void check_axis(const char *flag, const char *field, const double *expected, size_t count)
{
    const json_t *records =
        records_of(text("run --suite rsa-2048 --scenario churn --protocol rrdp %s", flag));
    assert_int_equal(json_array_size(records), count);
    for (size_t i = 0; i < count; i++)
        assert_true(number_in(json_array_get(records, i), field) == expected[i]);
}

TEST(ranges_are_linear_logarithmic_or_stepped)
{
    check_axis("--roas 5 --churn 0.1%..100%:log4", "churn", (const double[]){0.001, 0.01, 0.1, 1},
               4);
    check_axis("--roas 5 --churn 0..30%:lin4,50%", "churn", (const double[]){0, 0.1, 0.2, 0.3, 0.5},
               5);
    check_axis("--roas 5 --rtt 10ms..55ms:20ms", "rtt_ms", (const double[]){10, 30, 50}, 3);
    check_axis("--roas 2..4", "roas", (const double[]){2, 3, 4}, 3);
    assert_string_equal(
        must_run(
            "rpkisim run --scenario churn --churn 0.1%..100%:log20 --rtt 10ms..50ms:5 --dry-run"),
        "1200 cells\n");
    refused("run --churn 1%...5%:3", "two dots");
    refused("run --churn 0..1%:log5", "zero");
    refused("run --churn 1%..5%", ":linN");
}

/* Erik needs exactly the changed ROAs, and a manifest and a CRL for each CA that they are in. */
TEST(churn_can_be_shaped)
{
    static const struct {
        const char *flags;
        double repo_objects;
        double needed_objects;
    } cases[] = {
        {"churn --churn 30% --churn-spread concentrated", 132, 30 + 2 * 3},
        {"churn --churn 100%", 132, 100 + 2 * 10},
        {"churn --churn 30% --churn-spread concentrated --churn-kind add", 162, 30 + 2 * 3},
        {"churn --churn 30% --churn-spread concentrated --churn-kind withdraw", 102, 2 * 3},
        {"churn --churn 30% --churn-spread concentrated --churn-kind mixed", 132, 20 + 2 * 3},
        {"churn --churn 0 --reissue-share 100%", 132, 2 * 11},
        {"one-roa --reissue-share 27%", 132, 3 + 2 * 3},
    };
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        const json_t *record =
            json_array_get(records_of(text("run --suite rsa-2048 --shape many-cas --cas 10 --roas "
                                           "100 --protocol erik --scenario %s",
                                           cases[i].flags)),
                           0);
        assert_int_equal(number_in(record, "repo_objects"), cases[i].repo_objects);
        assert_int_equal(number_in(record, "needed_objects"), cases[i].needed_objects);
    }
    /* ca-1 has two ROAs and the others one, so its manifest is an entry longer. */
    const json_t *hits = records_of(
        "run --suite rsa-2048 --shape many-cas --cas 3 --roas 4 --protocol erik --scenario one-roa "
        "--compression none --target-ca median,largest,ca-1");
    const double largest = number_in(json_array_get(hits, 1), "payload_manifest");
    check_near("largest", largest, number_in(json_array_get(hits, 0), "payload_manifest") + 70, 0,
               4);
    assert_true(largest == number_in(json_array_get(hits, 2), "payload_manifest"));
    refused("run --target-ca parent", "'parent'");
}

TEST(a_bad_config_is_named_with_its_line)
{
    static const char *const cases[][2] = {
        {"roas: 5\nsiute: rsa-2048\n", "bad.yaml:2: unknown option siute; did you mean suite?"},
        {"roas: 5\n\nroas: 6\n", "bad.yaml:3: roas is repeated; it is on line 1"},
        {"suite:\n  - rsa-2048\n  - ml-dsa-56\n",
         "bad.yaml:3: suite: 'ml-dsa-56': did you mean ml-dsa-65?"},
        {"churn: 5\n", "bad.yaml:1: churn: '5'"},
        {"roas: &n 5\ncas: *n\n", "bad.yaml:2"},
        {"roas: [5\n", "bad YAML"},
        {"config-version: 3\n", "version 2"},
        {"", "bad.yaml:1"},
        {"seed: 1\nsuite: original\n", "bad.yaml:2: suite: 'original'"},
        {"target-ca: larget\n", "bad.yaml:1: target-ca: 'larget'"},
    };
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        MUST(fs_write("bad.yaml", span_of_text(cases[i][0]), ERR));
        refused("run bad.yaml --roas 7", cases[i][1]);
    }
}

TEST(the_saved_config_repeats_the_experiment_and_nothing_is_overwritten)
{
    const struct outcome first = run_program("rpkisim " SWEEP " --out whole");
    assert_int_equal(first.status, 0);
    assert_null(strchr(first.errors, '\r'));
    assert_string_equal(must_run("rpkisim run whole/config.yaml --out again --jobs 1"), first.out);
    must_run("diff -r whole again");
    assert_string_equal(must_run("rpkisim run whole/config.yaml --suite rsa-2048 --dry-run"),
                        "32 cells\n");
    refused("run --roas 3 --out again", "--force");
    refused("run --roas 3 --out again --resume", "another experiment");
    must_run("diff -r whole again");
    const char *stale = must_run("grep -m1 ^charts/cheapest again/report-files.txt");
    MUST(fs_write("again/charts/mine.svg", SPAN("mine"), ERR));
    must_run("rpkisim run --roas 3 --out again --force");
    assert_int_equal(access("again/charts/mine.svg", F_OK), 0);
    assert_int_not_equal(access(text("again/%.*s", (int)strlen(stale) - 1, stale), F_OK), 0);
    CONTAINS((const char *)read_whole("again/config.yaml").data, "roas: 3\n");
}

TEST(a_terminal_gets_a_progress_bar)
{
    MUST(fs_write("job", SPAN(RPKISIM_PROGRAM " run --roas 3\n"), ERR) && chmod("job", 0755) == 0);
    const char *screen = must_run("script -qec ./job /dev/null");
    CONTAINS(screen, "] 1 of 48 cases, about ");
}

TEST(shards_under_gnu_parallel_merge_into_the_unsharded_result)
{
    need_program("parallel");
    must_run("rpkisim " SWEEP " --out unsharded");
    must_run("parallel " RPKISIM_PROGRAM
             " run unsharded/config.yaml --shard {}/3 --out shard-{} ::: 1 2 3");
    must_run("rpkisim report shard-3 shard-1 shard-2 --out merged");
    must_run("diff -r unsharded merged");
    refused("report shard-2 --out none", "missing shards: 1/3, 3/3");
    refused("report shard-1 shard-2 shard-2 shard-3", "both hold shard 2");
    must_run("rpkisim " SWEEP " --seed 2 --shard 3/3 --out other");
    refused("report shard-1 shard-2 other",
            "other is of another experiment than shard-1: one has 'seed: 1'");
    refused("run --shard 0/3", "--shard");
}

TEST(a_real_repository_that_changed_is_another_experiment)
{
    must_run("rpkisim corpus --roas 3 --out real");
    must_run("rpkisim run --from real/cache --shard 1/2 --out real-1");
    must_run("rpkisim corpus --roas 4 --out real --force");
    must_run("rpkisim run --from real/cache --shard 2/2 --out real-2");
    refused("report real-1 real-2", "repositories");
}

TEST(a_killed_run_resumes_to_the_whole_result)
{
    const char *line = "rpkisim run --roas 200 --suite ml-dsa-65 --scenario churn --churn "
                       "10%..100%:lin10 --jobs 1";
    must_run(text("%s --out uninterrupted", line));
    const struct program program = start_program(text("%s --out cut", line));
    struct stat journal = {0};
    for (int tries = 0; tries < 60000 && journal.st_size < 8000; tries++, usleep(1000))
        stat("cut/unfinished.jsonl", &journal);
    MUST(kill(program.pid, SIGKILL) == 0);
    assert_int_equal(finish_program(program).status, 128 + SIGKILL);
    assert_int_not_equal(access("cut/results.jsonl", F_OK), 0);
    must_run("truncate -s -100 cut/unfinished.jsonl");
    refused("report cut", "unfinished");

    const struct outcome resumed = run_program(text("%s --out cut --resume", line));
    assert_int_equal(resumed.status, 0);
    assert_null(strstr(resumed.errors, "resuming: 0 of"));
    same_file("uninterrupted", "cut", "results.jsonl");
    same_file("uninterrupted", "cut", "report.html");
}

TEST(threads_change_no_result_of_many_repositories)
{
    const char *line = "rpkisim run --shape global --scale 0.005 --suite rsa-2048 --format csv "
                       "--compression none,dictionary --scenario initial,churn --link metro";
    assert_string_equal(must_run(text("%s --jobs 1", line)), must_run(text("%s --jobs 4", line)));
}

TEST(records_that_an_editor_saved_give_the_same_report)
{
    static const char *const edits[] = {"truncate -s -1", "sed -i 1s/^/\\xef\\xbb\\xbf/",
                                        "sed -i s/$/\\r/", "sed -i G"};
    must_run("rpkisim run --roas 3 --suite p256 --out as-written");
    must_run("cp -r as-written edited");
    for (size_t i = 0; i < COUNT_OF(edits); i++) {
        must_run("cp as-written/results.jsonl edited");
        must_run(text("%s edited/results.jsonl", edits[i]));
        must_run("rm edited/report.html");
        must_run("rpkisim report edited --out edited");
        same_file("as-written", "edited", "report.html");
    }
}

TEST(the_ready_experiments_are_valid)
{
    static const char *const configs[][2] = {
        {"draft", "96"}, {"churn", "160"}, {"repository-size", "168"}, {"wan", "252"}};
    for (size_t i = 0; i < COUNT_OF(configs); i++)
        assert_string_equal(
            must_run(
                text("rpkisim run " RPKISIM_SOURCE "/configs/%s.yaml --dry-run", configs[i][0])),
            text("%s cells\n", configs[i][1]));
}

RUN_TESTS(T(ranges_are_linear_logarithmic_or_stepped), T(churn_can_be_shaped),
          T(a_bad_config_is_named_with_its_line),
          T(the_saved_config_repeats_the_experiment_and_nothing_is_overwritten),
          T(a_terminal_gets_a_progress_bar),
          T(shards_under_gnu_parallel_merge_into_the_unsharded_result),
          T(a_real_repository_that_changed_is_another_experiment),
          T(a_killed_run_resumes_to_the_whole_result),
          T(threads_change_no_result_of_many_repositories),
          T(records_that_an_editor_saved_give_the_same_report), T(the_ready_experiments_are_valid))
