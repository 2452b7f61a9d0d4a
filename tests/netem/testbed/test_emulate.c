#include "tests/support/support.h"

#include <errno.h>
#include <signal.h>
#include <sys/prctl.h>
#include <sys/wait.h>
#include <unistd.h>

/* The first half of the records of each scenario is simulated, and the second emulated. */
static void compare_modes(const char *arguments, size_t protocols)
{
    const json_t *records = records_of(text("run --mode sim,emu %s", arguments));
    assert_true(json_array_size(records) >= 2 * protocols);
    for (size_t i = 0; i < json_array_size(records); i++) {
        if (i / protocols % 2 == 1)
            continue;
        const json_t *simulated = json_array_get(records, i);
        const json_t *emulated = json_array_get(records, i + protocols);
        const char *protocol = text_in(emulated, "protocol");
        const bool is_rsync = strcmp(protocol, "rsync") == 0;
        assert_string_equal(text_in(emulated, "wire_basis"), "counted");
        assert_int_equal(number_in(simulated, "requests"), number_in(emulated, "requests"));
        assert_int_equal(number_in(simulated, "needed_bytes"), number_in(emulated, "needed_bytes"));
        if (!is_rsync)
            assert_int_equal(number_in(simulated, "payload_bytes"),
                             number_in(emulated, "payload_bytes"));
        static const char *const fields[] = {"wire_down", "wire_up"};
        for (size_t j = 0; j < COUNT_OF(fields); j++)
            check_near(text("%s, %s, %s", protocol, text_in(emulated, "scenario"), fields[j]),
                       number_in(simulated, fields[j]), number_in(emulated, fields[j]),
                       is_rsync ? 0.05 : 0.016 + (j == 1 ? libcurl_upward_excess() : 0),
                       is_rsync ? 300 : 220);
    }
}

TEST(simulated_and_emulated_syncs_cost_the_same)
{
    /* Nothing listens on port 1, so a run that heeded these would fail. */
    MUST(setenv("https_proxy", "http://127.0.0.1:1", 1) == 0 &&
         setenv("RSYNC_PROXY", "127.0.0.1:1", 1) == 0);
    compare_modes("--suite rsa-2048 --compression none,standard", 4);
    compare_modes("--suite ml-dsa-65 --shape many-cas --cas 20 --roas 200", 4);
    compare_modes("--suite ml-dsa-65 --roas 200 --http 1.1 --concurrency 1 --protocol "
                  "rrdp,erik,erik-prefetch",
                  3);
}

TEST(so_do_those_from_a_nonstandard_relay)
{
    compare_modes(
        "--suite rsa-2048 --shape many-cas --cas 40 --roas 80 --churn 50% --set erik.depth=2 "
        "--set erik.partitions=1000 --protocol erik,erik-prefetch,erik-adaptive",
        3);
}

TEST(so_do_replays_over_several_hosts)
{
    must_run("rpkisim corpus --roas 20 --out a");
    must_run("rpkisim corpus --roas 20 --out b --scenario churn");
    MUST(fs_write("b/cache/other.example/m/x.roa", SPAN("x"), ERR));
    compare_modes("--from a/cache --from b/cache --from b/cache", 4);
    compare_modes(
        text("--from %s --scenario initial,unchanged", data_path("rrdp/ripe-snapshot.xml")), 4);
}

#define SHAPED "--mode emu --suite rsa-2048 --roas 100 --shaper builtin"

static void need_namespaces(void)
{
    const struct outcome outcome =
        run_program("rpkisim run " SHAPED " --scenario unchanged --protocol rrdp --link lan");
    if (outcome.status == 2 && strstr(outcome.errors, "user namespaces") != NULL)
        skip_because("this user may not make network namespaces");
}

/* A link can only slow a run down, so these bounds hold on any machine. */
TEST(the_built_in_shaper_delays_limits_and_drops_without_root)
{
    need_namespaces();
    must_run("cp " RPKISIM_PROGRAM " program");
    const char *out = must_run(
        text("%s./program run " SHAPED " --scenario initial --protocol rsync,rrdp --rtt 40ms "
             "--rate 2Mbit --repeat 2 --format jsonl",
             geteuid() == 0 ? "setpriv --reuid=65534 --regid=65534 --clear-groups " : ""));
    for (size_t i = 0; i < 2; i++, out = strchr(out, '\n') + 1) {
        json_t *record = json_loads(out, JSON_DISABLE_EOF_CHECK, NULL);
        assert_string_equal(text_in(record, "shaper"), "builtin");
        assert_true(number_in(record, "time_min_ms") >
                    3 * 40 + number_in(record, "wire_down") * 8 / 2000);
        /* Each time is rounded to a tenth. */
        check_near("the median of two", number_in(record, "time_ms"),
                   (number_in(record, "time_min_ms") + number_in(record, "time_max_ms")) / 2, 0,
                   0.11);
        assert_true(number_in(record, "packets_down") >= number_in(record, "wire_down") / 1448);
        assert_true(number_in(record, "ip_down") >=
                    number_in(record, "wire_down") + 52 * number_in(record, "packets_down"));
        json_decref(record);
    }
    compare_modes("--suite rsa-2048 --roas 50 --http 1.1 --protocol erik --rtt 40ms", 1);
    const json_t *lossy = json_array_get(
        records_of("run " SHAPED " --scenario initial --protocol erik --rtt 2ms --loss 5%"), 0);
    assert_true(number_in(lossy, "retransmissions") > 0);
    const json_t *unshaped =
        json_array_get(records_of("run --mode emu --suite rsa-2048 --roas 1 --protocol rrdp"), 0);
    assert_true(json_is_true(json_object_get(unshaped, "cpu_limited")));
}

TEST(real_rsync_gets_the_profiles_flags)
{
    const char *run = "--shape many-cas --roas 100 --suite rsa-2048 --protocol rsync --client";
    compare_modes(text("%s rpki-client --churn-kind mixed", run), 1);
    compare_modes(text("%s " RPKISIM_SOURCE
                       "/configs/clients/older/rpki-client-8.2.yaml --scenario unchanged",
                       run),
                  1);
}

TEST(an_idle_erik_poll_of_many_hosts_has_the_same_bytes)
{
    if (libcurl_upward_excess() > 0)
        skip_because("the model resets streams as libcurl 7 does");
    compare_modes(
        "--suite rsa-2048 --shape global --scale 0.001 --scenario unchanged --protocol erik", 1);
}

TEST(each_repository_of_a_host_has_its_own_connection)
{
    const char *shape = "shape-version: 1\nhosts:\n"
                        "- {name: a.test, cas: 7, roas: 20, repositories: 4, rsync-only-cas: 1}\n";
    MUST(fs_write("several.yaml", span_of_text(shape), ERR));
    const json_t *records =
        records_of("run --shape ./several.yaml --suite rsa-2048 --protocol rrdp "
                   "--scenario initial,unchanged --mode sim,emu");
    assert_int_equal(json_array_size(records), 4);
    for (size_t i = 0; i < json_array_size(records); i++) {
        const json_t *record = json_array_get(records, i);
        assert_string_equal(text_in(record, "outcome"), "ok");
        assert_int_equal(number_in(record, "connections"), 4 + 1);
    }
}

/* A link can only slow a run down: one at a time, each of three hosts needs three round trips. */
TEST(a_profiles_limit_on_repositories_holds_over_sockets)
{
    need_namespaces();
    for (unsigned i = 0; i < 3; i++) {
        must_run(
            text("rpkisim corpus --roas 1 --force --out host --seed %u --rsync-host h%u.example",
                 i + 1, i));
        must_run("cp -r host/cache .");
    }
    const char *run = "run --from cache --scenario unchanged --mode emu --rtt 100ms --set "
                      "client.repositories=1 --set client.rsync-repositories=1 --protocol";
    assert_true(number_in(only_record(text("%s rrdp", run)), "time_ms") > 3 * 3 * 100);
    assert_true(number_in(only_record(text("%s rsync", run)), "time_ms") > 3 * 8 * 100);
    assert_string_equal(text_in(only_record(text("%s rrdp --fault 503", run)), "outcome"),
                        "unsupported");
}

static pid_t first_child_of(pid_t pid)
{
    struct buf children = {0};
    fs_read(text("/proc/%d/task/%d/children", pid, pid), sink_into(&children), ERR);
    const pid_t child = (pid_t)strtol(buf_text(&children), NULL, 10);
    buf_free(&children);
    return child;
}

/* The process group of a run, once its rsync client has forked a receiver. */
static pid_t await_transfer(pid_t parent)
{
    for (int tries = 0; tries < 6000; tries++, usleep(10000)) {
        const pid_t run = first_child_of(parent);
        if (run > 0 && first_child_of(first_child_of(run)) > 0)
            return run;
    }
    stop_test(__FILE__, __LINE__, "the transfer never began");
}

/* A namespace lasts only as long as a process in it, since none is given a name. */
TEST(a_run_that_is_interrupted_or_killed_leaves_nothing)
{
    need_namespaces();
    MUST(prctl(PR_SET_CHILD_SUBREAPER, 1) == 0 && fs_make_folders("temporary", ERR));
    static const int signals[] = {SIGINT, SIGKILL};
    for (size_t i = 0; i < COUNT_OF(signals); i++) {
        const struct program program =
            start_program("env --default-signal TMPDIR=temporary " RPKISIM_PROGRAM " run " SHAPED
                          " --scenario initial --protocol rsync --rtt 10ms --rate 20kbit");
        const pid_t group = await_transfer(program.pid);
        assert_false(fs_is_vacant("temporary"));
        MUST(kill(program.pid, signals[i]) == 0);
        assert_int_equal(finish_program(program).status, 128 + signals[i]);
        for (int tries = 0; signals[i] == SIGKILL && kill(-group, 0) == 0 && tries < 1000; tries++)
            usleep(waitpid(-group, NULL, WNOHANG) > 0 ? 0 : 10000);
        assert_true(kill(-group, 0) != 0 && errno == ESRCH);
        assert_true(signals[i] == SIGKILL || fs_is_vacant("temporary"));
    }
}

RUN_TESTS(T(real_rsync_gets_the_profiles_flags),
          T(an_idle_erik_poll_of_many_hosts_has_the_same_bytes),
          T(each_repository_of_a_host_has_its_own_connection),
          T(a_profiles_limit_on_repositories_holds_over_sockets),
          T(simulated_and_emulated_syncs_cost_the_same), T(so_do_those_from_a_nonstandard_relay),
          T(so_do_replays_over_several_hosts),
          T(the_built_in_shaper_delays_limits_and_drops_without_root),
          T(a_run_that_is_interrupted_or_killed_leaves_nothing))
