#include "tests/support/measured.h"

#include "tests/support/report.h"
#include <dirent.h>
#include <signal.h>
#include <sys/prctl.h>
#include <sys/wait.h>
#include <unistd.h>

#define SYNC(url) RPKISIM_PROGRAM " sync " url " --cache {cache} --ca-file {ca-file}"
#define RSYNC "rsync -rtOz --delete --no-motd {rsync} {cache}"
#define SMALL "--roas 5 "

/*
 * Timing decides whether the server's first three writes share TLS records, of 22 B each, and an
 * ECDSA signature varies by a few bytes. So two emulated idle polls can differ by just over 2%.
 */
enum { TIMING_BYTES = 2 * 22 + 4 };

static void check_against_emulation(const char *protocol, const char *command)
{
    const char *repository = text("--suite rsa-2048 --roas 200 --protocol %s", protocol);
    const json_t *emulated = records_of(text("run --mode emu %s", repository));
    const struct measured_run run = measure(text("%s -- %s", repository, command));
    assert_int_equal(run.outcome.status, 0);
    assert_int_equal(json_array_size(run.records), 4);
    for (size_t i = 0; i < 4; i++) {
        const json_t *record = json_array_get(run.records, i);
        const json_t *expected = json_array_get(emulated, i);
        assert_string_equal(text_in(record, "mode"), "external");
        assert_string_equal(text_in(record, "verified"), "cache");
        check_near(text("%s, %s", protocol, text_in(record, "scenario")),
                   number_in(record, "wire_bytes"), number_in(expected, "wire_bytes"), 0.02,
                   TIMING_BYTES);
        check_near("the ideal", number_in(record, "ideal_wire_bytes"),
                   number_in(expected, "wire_bytes"), 0.03, 0);
        assert_int_equal(number_in(record, "requests"), number_in(expected, "requests"));
        assert_int_equal(number_in(record, "connections"), 1);
        static const char *const habits[] = {"needless_snapshots", "unconditional_requests",
                                             "uncompressed_bytes", "unreused_connections"};
        for (size_t j = 0; j < COUNT_OF(habits); j++)
            assert_int_equal(json_integer_value(json_object_get(record, habits[j])), 0);
    }
}

TEST(our_own_client_and_rsync_cost_what_emulation_says)
{
    /* The emulator's client is pinned to this key share, and a system may prefer a longer one. */
    MUST(fs_write(
        "openssl.cnf",
        SPAN(
            "openssl_conf = a\n[a]\nssl_conf = b\n[b]\nsystem_default = c\n[c]\nGroups = X25519\n"),
        ERR));
    /* Nothing listens on port 1, so a client that was handed this would fail. */
    MUST(setenv("RSYNC_PROXY", "127.0.0.1:1", 1) == 0);
    check_against_emulation("rsync", RSYNC);
    check_against_emulation("rrdp", "env OPENSSL_CONF=openssl.cnf " SYNC("{rrdp}"));
    check_against_emulation("erik", "env OPENSSL_CONF=openssl.cnf " SYNC("{erik}"));
}

static void check_fails(const char *flags, const char *script, const char *reason)
{
    write_script("client", script);
    const json_t *record =
        measure_one(text(SMALL "%s -- ./client {rsync} {cache} {output}", flags), 1);
    assert_string_equal(text_in(record, "outcome"), "failed");
    CONTAINS(text_in(record, "reason"), reason);
}

#define FETCH "rsync -rt --delete $1 $2; "
#define A_ROA "$(find $2 -name '*.roa' | head -1)"

TEST(a_wrong_cache_a_crash_and_a_hang_fail)
{
    check_fails("--scenario initial", FETCH "rm " A_ROA,
                "the cache lacks rsync://rpki.example.net/repo/child/");
    check_fails("--scenario initial", FETCH "echo >>" A_ROA, "never published");
    check_fails("--scenario initial", "rsync $1", "the cache lacks");
    check_fails("--scenario one-roa", "rsync -rt --ignore-existing $1 $2", "another version");
    check_fails("--churn 50% --churn-kind withdraw --scenario churn", "rsync -rt $1 $2",
                "still holds");
    check_fails("--scenario initial", "true", "never connected");
    check_fails("--scenario unchanged", "exit 3", "on the baseline: it exited with status 3");
    check_fails("--scenario initial", FETCH "kill -SEGV $$", "crashed, with signal 11");
    check_fails("--scenario initial --timeout 1s", FETCH "sleep 600", "it hung");
    write_script("client", "seq 100000; echo last words >&2; exit 1");
    const char *output =
        text_in(measure_one(SMALL "--scenario initial -- ./client", 1), "client_output");
    CONTAINS(output, "99999 | 100000 | last words");
    assert_true(strlen(output) < 1000);
}

TEST(a_cache_that_cannot_be_read_is_not_verified)
{
    write_script("client", "rsync -rt $1 $3 && cat $(find $3 -type f) >$2/objects.db");
    write_script("validator", "./client $1 $2 $3 && mkdir -p $2/rpki.example.net/ta && "
                              "rsync $(grep ^rsync: $4) $2/rpki.example.net/ta/");
    static const char *const commands[] = {"./client {rsync} {cache} {output}",
                                           "rsync -rt {rsync} {output}"};
    for (size_t i = 0; i < COUNT_OF(commands); i++) {
        const json_t *record = measure_one(text(SMALL "--scenario initial -- %s", commands[i]), 0);
        assert_string_equal(text_in(record, "outcome"), "not verified");
        assert_true(number_in(record, "wire_down") > number_in(record, "repo_bytes"));
        assert_int_equal(number_in(record, "uncompressed_bytes"), number_in(record, "repo_bytes"));
    }
    const json_t *record =
        measure_one(SMALL "--scenario initial -- ./validator {rsync} {cache} {output} {tal}", 0);
    CONTAINS(text_in(record, "reason"), "no object in a known layout");
}

TEST(the_median_of_two_runs_lies_between_them)
{
    write_script("client", FETCH "if [ -e ran ]; then sleep 0.5; fi; touch ran");
    const json_t *record =
        measure_one(SMALL "--scenario initial --repeat 2 -- ./client {rsync} {cache}", 0);
    const double shortest_ms = number_in(record, "time_min_ms");
    const double longest_ms = number_in(record, "time_max_ms");
    assert_true(longest_ms >= 500);
    /* Each time is rounded to a tenth. */
    check_near("time", number_in(record, "time_ms"), (shortest_ms + longest_ms) / 2, 0, 0.11);
}

TEST(payloads_are_checked)
{
    must_run("rpkisim corpus " SMALL "--out same");
    must_run("rpkisim corpus " SMALL "--out other --scenario one-roa");
    const char *flags = "--scenario initial --payloads {output}/vrps";
    write_script("client", FETCH "cp same/expected.ccr $3/vrps");
    assert_string_equal(
        text_in(measure_one(text(SMALL "%s -- ./client {rsync} {cache} {output}", flags), 0),
                "verified"),
        "cache and payloads");
    check_fails(flags, FETCH "cp other/expected.ccr $3/vrps", "lack 1 of 5, and have 1 too many");
    check_fails(flags, FETCH "echo ASN,Prefix,Length >$3/vrps", "lack 5 of 5");
    check_fails(flags, FETCH "echo '{}' >$3/vrps", "the JSON has no list named");
    check_fails(flags, FETCH, "it wrote no vrps");
}

TEST(the_report_says_why_a_client_was_slow)
{
    write_script(
        "client",
        "curl -sS $(curl -sS $1 | sed -n 's/.*<snapshot uri=\"\\([^\"]*\\).*/\\1/p') >/dev/null\n"
        "curl -sS -o /dev/null \"$1/=a,<b>\"");
    const json_t *record =
        measure_one("--roas 100 --scenario unchanged --rtt 30ms --out slow -- ./client {rrdp}", 0);
    assert_int_equal(number_in(record, "needless_snapshots"), 1);
    assert_int_equal(number_in(record, "unconditional_requests"), 1);
    assert_int_equal(number_in(record, "unreused_connections"), 2);
    assert_true(number_in(record, "uncompressed_bytes") > number_in(record, "repo_bytes"));
    /* Three connections in turn, each with two handshakes and a request. */
    assert_true(number_in(record, "time_ms") > 9 * 30);
    check_near("the ideal time", number_in(record, "ideal_time_ms"), 3 * 30, 0, 10);
    assert_true(number_in(record, "client_cpu_ms") > 0);
    const char *log = (const char *)read_whole("slow/requests/0.csv").data;
    CONTAINS(log, ",1,HTTP/2,rpki.example.net,/rrdp/notification.xml,200,false,identity,");
    CONTAINS(log, ",3,HTTP/2,rpki.example.net,/rrdp/notification.xml/%3Da%2C%3Cb%3E,404,");
    CONTAINS(must_run("rpkisim report slow --by request --format csv"),
             ",3,HTTP/2,rpki.example.net,/rrdp/notification.xml/%3Da%2C%3Cb%3E,404,");
    const char *table = must_run("rpkisim report slow --out again");
    const char *page = (const char *)read_whole("again/report.html").data;
    static const char *const sentences[] = {"1 snapshot that it did not need", "no conditional GET",
                                            "no compression", "could have reused"};
    for (size_t i = 0; i < COUNT_OF(sentences); i++) {
        CONTAINS(table, sentences[i]);
        CONTAINS(page, sentences[i]);
    }
    CONTAINS((const char *)read_whole(only_file("again/charts/waterfall*-print.svg")).data,
             "2: snapshot.xml");
    assert_int_equal(number_in(measure_one("slow/config.yaml", 0), "needless_snapshots"), 1);
}

TEST(the_peak_of_memory_is_the_clients_own)
{
    write_script("client", FETCH "dd if=/dev/zero of=/dev/null bs=$3 count=1");
    const double small =
        number_in(measure_one("--roas 5000 --scenario initial -- ./client {rsync} {cache} 1", 0),
                  "client_peak_bytes");
    const double large =
        number_in(measure_one(SMALL "--scenario initial -- ./client {rsync} {cache} 100MB", 0),
                  "client_peak_bytes");
    assert_true(small < 15e6);
    check_near("a buffer of 100 MB", large, 100e6, 0.05, 0);
}

TEST(a_fault_costs_a_second_run_as_it_does_a_simulated_client)
{
    static const char *const runs[][2] = {{"cut", RSYNC},
                                          {"404", RSYNC},
                                          {"503", SYNC("{rrdp}")},
                                          {"stale", SYNC("{rrdp}")},
                                          {"mid-publish", SYNC("{erik}")}};
    for (size_t i = 0; i < COUNT_OF(runs); i++) {
        const json_t *record = measure_one(
            text("--roas 50 --scenario churn --fault %s -- %s", runs[i][0], runs[i][1]), 0);
        assert_string_equal(text_in(record, "outcome"), "ok");
        assert_string_equal(text_in(record, "fallback"), "next-poll");
        assert_true(number_in(record, "faults") >= 1);
    }
    const json_t *record =
        measure_one("--roas 50 --scenario churn --fault changed-delta -- " SYNC("{rrdp}"), 0);
    assert_int_equal(number_in(record, "requests"), number_in(record, "ideal_requests"));
    assert_int_equal(number_in(record, "needless_snapshots"), 0);
    assert_string_equal(
        text_in(measure_one(SMALL "--scenario churn --fault corrupt -- " RSYNC, 0), "outcome"),
        "unsupported");
}

TEST(every_host_is_there_without_root_and_nothing_else_is)
{
    measure_one(SMALL "--scenario initial -- " RSYNC, 0);
    must_run("cp " RPKISIM_PROGRAM " program");
    write_script("client",
                 "cache=$1; shift\n"
                 "[ \"$(ip -o link | wc -l) $(ip route show default)\" = '2 ' ] || exit 9\n"
                 "for url; do mkdir -p $cache/${url#rsync://} && rsync -rt $url "
                 "$cache/${url#rsync://} & done; wait");
    const char *out =
        must_run(text("%s./program measure --shape global --scale 0.001 --scenario initial --rtt "
                      "2ms --format jsonl -- ./client {cache} {rsync}",
                      geteuid() == 0 ? "setpriv --reuid=65534 --regid=65534 --clear-groups " : ""));
    CONTAINS(out, "\"verified\":\"cache\"");
    CONTAINS(out, "\"connections\":75,");
}

static size_t count_processes_named(const char *name)
{
    size_t count = 0;
    DIR *all = opendir("/proc");
    for (const struct dirent *entry; all != NULL && (entry = readdir(all)) != NULL;) {
        struct buf line = {0};
        char path[300];
        (void)snprintf(path, sizeof path, "/proc/%s/cmdline", entry->d_name);
        count += fs_read(path, sink_into(&line), ERR) && line.len > 0 &&
                 memmem(line.data, line.len, name, strlen(name)) != NULL;
        buf_free(&line);
    }
    MUST(all != NULL && closedir(all) == 0);
    return count;
}

/* A namespace lasts only as long as a process in it, since none is given a name. */
TEST(ctrl_c_and_sigkill_leave_nothing_even_of_a_client_that_detaches)
{
    measure_one(SMALL "--scenario initial -- " RSYNC, 0);
    char folder[4096];
    MUST(prctl(PR_SET_CHILD_SUBREAPER, 1) == 0 && getcwd(folder, sizeof folder) != NULL);
    /* Every process of the run has this folder among its arguments. */
    const char *temporary = text("%s/temporary", folder);
    write_script("stubborn", "trap '' INT TERM HUP; while :; do sleep 1; done");
    write_script("client", "setsid ./stubborn $2 & rsync -rt $1 $2");
    static const int signals[] = {SIGINT, SIGKILL};
    for (size_t i = 0; i < COUNT_OF(signals); i++) {
        MUST(fs_remove_tree(temporary, ERR) && fs_make_folders(temporary, ERR));
        const struct program program = start_program(text(
            "env --default-signal TMPDIR=%s " RPKISIM_PROGRAM
            " measure --roas 100 --scenario initial --rate 20kbit -- ./client {rsync} {cache} %s",
            temporary, temporary));
        /* The program, its sandbox, the first process, two scripts, the daemon and rsync. */
        for (int tries = 0; count_processes_named(temporary) < 7; tries++, usleep(10000))
            CHECK(tries < 6000, "the transfer never began");
        MUST(kill(program.pid, signals[i]) == 0);
        assert_int_equal(finish_program(program).status, 128 + signals[i]);
        for (int tries = 0;
             signals[i] == SIGKILL && count_processes_named(temporary) > 0 && tries < 1000; tries++)
            usleep(waitpid(-1, NULL, WNOHANG) > 0 ? 0 : 10000);
        assert_int_equal(count_processes_named(temporary), 0);
        assert_true(signals[i] == SIGKILL || fs_is_vacant(temporary));
    }
}

TEST(a_command_that_cannot_work_is_refused_at_once)
{
    MUST(fs_write("line.yaml", SPAN("command: rsync -rt {rsync} {cache}\n"), ERR) &&
         fs_write("bare.yaml", SPAN("command: [rsync, {rsync}]\n"), ERR));
    static const char *const refusals[][2] = {
        {"--rtt 5ms", "needs a command"},
        {"-- no-such-program", "is missing"},
        {"line.yaml", "without a shell"},
        {"bare.yaml", "put quotes around"},
        {"-- true {ca_file}", "did you mean {ca-file}"},
        {"--protocol erik -- true {rrdp}", "has no {erik}"},
        {"--sign filler -- true {tal}", "needs real or anchor"},
        {"--from . -- true {tals}", "need a generated repository"},
        {"--payloads csv -- true", "in {output}"},
        {"--duration 7d --poll 10s -- true", "lengthen --poll"}};
    for (size_t i = 0; i < COUNT_OF(refusals); i++) {
        const struct outcome outcome = run_program(text("rpkisim measure %s", refusals[i][0]));
        assert_int_equal(outcome.status, 2);
        CONTAINS(outcome.errors, refusals[i][1]);
    }
}

RUN_TESTS(T(our_own_client_and_rsync_cost_what_emulation_says),
          T(a_wrong_cache_a_crash_and_a_hang_fail), T(a_cache_that_cannot_be_read_is_not_verified),
          T(the_median_of_two_runs_lies_between_them), T(payloads_are_checked),
          T(the_report_says_why_a_client_was_slow), T(the_peak_of_memory_is_the_clients_own),
          T(a_fault_costs_a_second_run_as_it_does_a_simulated_client),
          T(every_host_is_there_without_root_and_nothing_else_is),
          T(ctrl_c_and_sigkill_leave_nothing_even_of_a_client_that_detaches),
          T(a_command_that_cannot_work_is_refused_at_once))
