/* Workloads against the public figures that they come from, and as files that users write. */
#include "tests/support/archives.h"

#include <stdio.h>

#include "base/utc.h"

#define TIMELINE "run --suite rsa-2048 --fidelity sizes --protocol rrdp "

/* What one host put into its deltas. */
struct tally {
    double deltas;
    double objects;
    double roas_at_start;
    double roas_added;
    double roas_withdrawn;
    double roas_replaced;
    double timer_gaps; /* between manifests that changed only with their CRL */
    double timer_gaps_s;
    double large_manifests; /* of the largest CA of ARIN, or the parent of RIPE NCC */
};

static void count_change(struct tally *tally, const struct file_change *change, bool is_warm)
{
    const bool is_roa = object_type_of(file_change_uri(change)) == OBJECT_ROA;
    if (!is_warm) {
        tally->roas_at_start += is_roa * ((change->after != NULL) - (change->before != NULL));
        return;
    }
    tally->objects += change->after != NULL;
    tally->roas_added += is_roa && change->before == NULL;
    tally->roas_withdrawn += is_roa && change->after == NULL;
    tally->roas_replaced += is_roa && change->before != NULL && change->after != NULL;
    if (change->before == NULL || change->after == NULL ||
        object_of(change->after)->manifest == NULL)
        return;
    const struct manifest_facts *manifest = object_of(change->after)->manifest;
    tally->large_manifests +=
        manifest->entry_count >= (strstr(change->after->uri, "//arin.") != NULL ? 40000 : 20000);
    /* A manifest that lists only its CRL has nothing else to change. */
    if (manifest->entry_count == 1) {
        tally->timer_gaps++;
        tally->timer_gaps_s +=
            (double)(manifest->this_update_s - object_of(change->before)->manifest->this_update_s);
    }
}

/* Publishes so many days of `global` after one of warm-up. The last tally is of all hosts. */
static struct tally *tally_global(const char *workload, int days)
{
    struct generated_history *history = generate_history(text(
        "--shape global --suite p256 --workload %s --warm-up 1d --duration %dd", workload, days));
    static const char *const large[] = {"arin", "ripe", "apnic", "br", "lacnic", "afrinic"};
    struct tally *tallies = calloc(COUNT_OF(large) + 1, sizeof *tallies);
    const int64_t start_s = history->repository.corpus->baseline->time_s + DAY_S;
    for (const struct step *step = history->last; step != NULL; step = step->parent) {
        for (size_t host = 0; host <= COUNT_OF(large); host++) {
            char prefix[64] = "";
            if (host < COUNT_OF(large))
                (void)snprintf(prefix, sizeof prefix, "rsync://%s.", large[host]);
            bool has_delta = false;
            for (size_t i = 0; i < step->change_count; i++) {
                if (strncmp(file_change_uri(&step->changes[i]), prefix, strlen(prefix)) != 0)
                    continue;
                count_change(&tallies[host], &step->changes[i], step->time_s > start_s);
                has_delta = step->time_s > start_s;
            }
            tallies[host].deltas += has_delta;
        }
    }
    free_history(history);
    return tallies;
}

/* A calibration: these figures were in view when the workload's assumed values were chosen. */
TEST(measured_has_the_public_deltas_timers_and_churn)
{
    enum { DAYS = 3 };
    /* Payloads are those of the host's trust anchor, added and removed in 30 days. */
    static const struct {
        const char *name;
        double deltas;
        double timer_h; /* 0: not known */
        double payloads, added, removed;
    } real[] = {
        {"ARIN", 138, 24, 265308, 6232, 2578},  {"RIPE NCC", 186, 9, 357361, 12136, 5828},
        {"APNIC", 1430, 0, 292427, 4489, 2474}, {"registro.br", 1490, 18, 44408, 2202, 1371},
        {"LACNIC", 502, 0, 44408, 2202, 1371},  {"AFRINIC", 100, 0, 30108, 806, 559}};
    struct tally *tallies = tally_global("measured", DAYS);
    for (size_t i = 0; i < COUNT_OF(real); i++) {
        const struct tally *tally = &tallies[i];
        check_near(text("%s's deltas", real[i].name), tally->deltas / DAYS, real[i].deltas, 0.09,
                   0);
        if (real[i].timer_h > 0)
            check_near(text("%s's timer", real[i].name),
                       tally->timer_gaps_s / tally->timer_gaps / HOUR_S, real[i].timer_h, 0.002, 0);
        /* The share of its payloads, as ROAs. One long burst sways a few hundred or less. */
        if (tally->roas_added + tally->roas_withdrawn >= 300)
            check_near(text("%s's churn", real[i].name),
                       (tally->roas_added + tally->roas_withdrawn) / DAYS / tally->roas_at_start *
                           1e6,
                       (real[i].added + real[i].removed) / 30 / real[i].payloads * 1e6, 0.1, 0);
    }
    check_near("ARIN's renewals", tallies[0].roas_replaced / DAYS, 3150, 0.1, 0);
    check_near("the reissues of RIPE NCC's parent", tallies[1].large_manifests / DAYS, 50, 0.1, 0);
    const struct tally *all = &tallies[COUNT_OF(real)];
    const double payloads_per_roa = 989612 / all->roas_at_start;
    check_near("payloads added", all->roas_added / DAYS * payloads_per_roa, 862, 0.1, 0);
    check_near("payloads removed", all->roas_withdrawn / DAYS * payloads_per_roa, 427, 0.1, 0);
    /* A validation. The RPKI of February 2026 held a tenth fewer objects than `global`. */
    check_near("objects issued in a day", 0.9 * all->objects / DAYS, 177190, 0.08, 0);
    free(tallies);
}

TEST(quiet_and_busy_take_the_largest_ca_to_the_ends_of_its_range)
{
    static const struct {
        const char *workload;
        double reissues;
    } ends[] = {{"quiet", 1}, {"busy", 138}};
    for (size_t i = 0; i < COUNT_OF(ends); i++) {
        struct tally *tallies = tally_global(ends[i].workload, 1);
        check_near(ends[i].workload, tallies[0].large_manifests, ends[i].reissues, 0.15, 1);
        assert_in_range((uint64_t)tallies[0].deltas, 100, 152);
        free(tallies);
    }
}

TEST(every_built_in_value_is_measured_or_assumed)
{
    static const char *const names[] = {"measured", "quiet", "busy"};
    for (size_t i = 0; i < COUNT_OF(names); i++) {
        size_t values = 0;
        for (struct span rest =
                 read_whole(text(RPKISIM_SOURCE "/configs/workloads/%s.yaml", names[i]));
             rest.len > 0;) {
            const struct span line = span_take_until(&rest, '\n');
            const char *words = text("%.*s", SPAN_ARGS(line));
            if (!span_starts_with(line, SPAN("  ")))
                continue;
            CHECK(strstr(words, ", measured: \"") != NULL || strstr(words, ", assumed: \"") != NULL,
                  "%s has no source", words);
            values++;
        }
        assert_true(values > 5);
    }
}

static double bytes_of(const char *options)
{
    return number_in(only_record(text(TIMELINE "%s", options)), "wire_bytes");
}

TEST(the_first_day_is_as_the_third)
{
    /* With a delta every minute, Routinator finds too many listed once 500 minutes have passed. */
    static const char *const experiments[] = {
        "--shape many-cas --cas 2000 --roas 4000 --client routinator",
        "--shape global --scale 0.1 --client routinator",
        "--shape many-cas --cas 1000 --roas 2000 --reissue 3d --roa-rate 0%"};
    for (size_t i = 0; i < COUNT_OF(experiments); i++) {
        const char *options =
            text("%s --set publisher.delta-retention=24h --clients 3", experiments[i]);
        check_near(experiments[i], bytes_of(text("%s --duration 1d", options)),
                   bytes_of(text("%s --duration 3d", options)) -
                       bytes_of(text("%s --duration 2d", options)),
                   0.04, 0);
    }
}

TEST(a_long_timer_is_kept_for_a_month)
{
    const json_t *record = only_record(TIMELINE "--shape many-cas --cas 199 --roas 199 --roa-rate "
                                                "0% --reissue 7d --duration 31d --poll 1d");
    check_near("manifests", number_in(record, "published_manifests"), 200 * 31.0 / 7, 0.05, 0);
    check_near("objects", number_in(record, "published_objects"), 2 * 200 * 31.0 / 7, 0.05, 0);
}

TEST(hosts_batch_at_their_own_intervals_with_real_bytes_too)
{
    const json_t *records = records_of("run --shape global --scale 0.005 --suite rsa-2048 "
                                       "--duration 2h --warm-up 1h --fidelity bytes,sizes");
    for (size_t i = 0; i < 4; i++) {
        const json_t *counted = json_array_get(records, i);
        assert_string_equal(text_in(counted, "workload"), "measured");
        assert_string_equal(text_in(counted, "outcome"), "ok");
        check_near(text_in(counted, "protocol"),
                   number_in(json_array_get(records, i + 4), "wire_bytes"),
                   number_in(counted, "wire_bytes"), 0.01, 0);
    }
}

TEST(a_delay_includes_the_wait_for_its_own_hosts_batch)
{
    MUST(fs_write("slow.yaml",
                  SPAN("workload-version: 1\nrepositories:\n"
                       "- {hosts: ripe.example.net, delta-interval: 20min, reissue: 1h}\n"
                       "- {hosts: '*', reissue: 20h}\n"),
                  ERR));
    const json_t *record = only_record(
        TIMELINE
        "--shape global --scale 0.02 --workload slow.yaml --duration 4h --poll 10s --rtt 1ms");
    /* Nine objects in ten are RIPE NCC's, and wait for anything up to 1,200 s. */
    check_near("the median", number_in(record, "delay_median_s"), 560, 0.1, 0);
}

TEST(older_options_keep_their_meaning)
{
    const char *ripe = TIMELINE "--shape ripe --scale 0.01 --duration 1h";
    const json_t *rate = only_record(text("%s --roa-rate 1%%", ripe));
    assert_string_equal(text_in(rate, "workload"), "uniform");
    assert_string_equal(text_in(rate, "publisher"), "bcp");
    const json_t *publisher = only_record(text("%s --publisher krill", ripe));
    assert_string_equal(text_in(publisher, "workload"), "measured");
    assert_int_equal(number_in(publisher, "warmed_up_s"), 3 * HOUR_S);
    CONTAINS(run_program(text("rpkisim %s --workload busy --roa-rate 1%%", ripe)).errors,
             "--roa-rate has no effect");

    static const char *const choices[] = {"--shape single-ca,ripe", "--shape ripe",
                                          "--shape ripe --workload uniform,quiet",
                                          "--shape ripe --roa-rate 5%"};
    for (size_t i = 0; i < COUNT_OF(choices); i++) {
        must_run(text("rpkisim " TIMELINE "%s --scale 0.01 --duration 1h --out first --force",
                      choices[i]));
        must_run("rpkisim run first/config.yaml --out second --force");
        must_run("diff -r first second");
    }
}

TEST(a_host_that_a_file_does_not_name_takes_the_entry_of_its_rank)
{
    MUST(fs_write(
        "ranks.yaml",
        SPAN("workload-version: 1\nrepositories:\n"
             "- {hosts: [first.test], reissue: 1min, reissue-spread: 0s, delta-interval: 1h}\n"
             "- {hosts: [second.test], reissue: 1min, reissue-spread: 0s, delta-interval: 10min}\n"
             "- {hosts: [rest.test], reissue: none}\n"),
        ERR));
    const json_t *record =
        only_record(TIMELINE "--shape global --scale 0.002 --workload ranks.yaml --duration 2h");
    assert_int_equal(number_in(record, "published_deltas"), 2 + 12);

    /* A real host's name outranks that: this entry is for RIPE NCC, though it is not the largest.
     */
    MUST(fs_write("named.yaml",
                  SPAN("workload-version: 1\nrepositories:\n- {hosts: rpki.ripe.net, reissue: "
                       "1min, reissue-spread: 0s}\n"
                       "- {hosts: rpki.arin.nte}\n- {hosts: '*', reissue: none}\n"),
                  ERR));
    const char *named = TIMELINE "--shape global --scale 0.002 --workload named.yaml --duration 2h";
    assert_int_equal(number_in(only_record(named), "published_deltas"), 120);
    CONTAINS(run_program(text("rpkisim %s", named)).errors,
             "the entry for rpki.arin.nte has no effect");
}

TEST(a_bad_file_is_refused_with_its_line)
{
    static const char *const cases[][3] = {
        {"workload", "workload-version: 2\n",
         "bad.yaml:1: this release of rpkisim reads version 1"},
        {"workload", "repositories: [{hosts: a}]\n", "lacks 'workload-version: 1'"},
        {"workload", "workload-version: 1\n", "names no repository"},
        {"workload", "repositories:\n- hosts: a\n  reisue: 1h\n",
         "bad.yaml:3: no workload has a field reisue; did you mean reissue?"},
        {"workload", "repositories:\n- hosts: a\n- hosts: A\n", "bad.yaml:3: A has another entry"},
        {"workload", "repositories:\n- reissue: 1h\n", "starts with its hosts"},
        {"workload", "repositories:\n- hosts: a\n  reissue: {assumed: why}\n",
         "reissue has no value"},
        {"workload", "extends: bad.yaml\n", "a built-in workload"},
        {"client", "poll: 1h\npoll: 2h\n", "--client: bad.yaml:2: poll is repeated"},
        {"client", "poll: [1h, 2h]\n", "expected one value"},
        {"publisher", "poll: 1h\n", "--publisher: bad.yaml:1: no publisher has a field poll"},
    };
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        MUST(fs_write("bad.yaml", span_of_text(cases[i][1]), ERR));
        const struct outcome outcome =
            run_program(text("rpkisim run --duration 1h --%s bad.yaml", cases[i][0]));
        assert_int_equal(outcome.status, 2);
        CONTAINS(outcome.errors, cases[i][2]);
    }
}

TEST(a_users_own_files_act_as_the_same_overrides_do)
{
    MUST(fs_write("client.yaml", SPAN("poll: 20min\ncompression: none\n"), ERR) &&
         fs_write("publisher.yaml", SPAN("profile-version: 1\ndelta-interval: 1h\n"), ERR) &&
         fs_write("workload.yaml",
                  SPAN("workload-version: 1\nextends: measured\nrepositories:\n"
                       "- {hosts: rpki.ripe.net, certificate-changes: 10%}\n"),
                  ERR));
    const char *ripe = "--shape ripe --scale 0.01 --duration 3h";
    const double expected =
        bytes_of(text("%s --publisher bcp --set client.poll=20min --set client.compression=none "
                      "--set publisher.delta-interval=1h --set workload.certificate-changes=10%%",
                      ripe));
    assert_true(expected != bytes_of(ripe));
    const char *files = text("%s --publisher publisher.yaml --workload workload.yaml", ripe);
    assert_true(expected == bytes_of(text("%s --client client.yaml", files)));
    assert_true(expected == bytes_of(text("%s --client-mix client.yaml:1", files)));
}

TEST(krills_limit_on_deltas_lapses_when_they_come_fast)
{
    /* An hourly client needs 60 deltas, or 360, of which 120 are under 20 minutes old. */
    const json_t *records = records_of(
        TIMELINE "--shape many-cas --cas 3000 --roas 30000 --roa-rate 50% --duration 3h --poll 1h "
                 "--publisher krill --set publisher.delta-interval=60s,10s");
    assert_string_equal(text_in(json_array_get(records, 0), "limit"), "max-deltas");
    assert_int_equal(number_in(json_array_get(records, 1), "snapshot_fallbacks"), 0);
}

RUN_TESTS(T(measured_has_the_public_deltas_timers_and_churn),
          T(quiet_and_busy_take_the_largest_ca_to_the_ends_of_its_range),
          T(every_built_in_value_is_measured_or_assumed), T(the_first_day_is_as_the_third),
          T(a_long_timer_is_kept_for_a_month),
          T(hosts_batch_at_their_own_intervals_with_real_bytes_too),
          T(a_delay_includes_the_wait_for_its_own_hosts_batch), T(older_options_keep_their_meaning),
          T(a_host_that_a_file_does_not_name_takes_the_entry_of_its_rank),
          T(a_bad_file_is_refused_with_its_line), T(a_users_own_files_act_as_the_same_overrides_do),
          T(krills_limit_on_deltas_lapses_when_they_come_fast))
