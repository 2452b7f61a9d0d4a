/* Workloads against the public figures that they come from, and as files that users write. */
#include "tests/support/archives.h"

#include "base/utc.h"
#include "protocols/rrdp/xml.h"

#define TIMELINE "run --suite rsa-2048 --fidelity sizes --protocol rrdp "
/* Sampling the compression takes most of a small timeline's time. */
#define PLAIN_TIMELINE TIMELINE "--compression none "

/* What was put into deltas after the warm-up. */
struct tally {
    double deltas;
    double delta_bytes;
    double issued[OBJECT_TYPE_COUNT];
    double long_manifests;
    double most_bytes; /* of one delta */
};

static struct tally tally_of(const struct generated_history *history, const char *prefix,
                             uint64_t long_entries)
{
    const int64_t start_s = history->last->time_s - history->matrix.cells.items->duration_s;
    SCOPED(buf_free) struct buf scratch = {0};
    struct tally tally = {0};
    for (const struct step *step = history->last; step->time_s > start_s; step = step->parent) {
        double bytes = 0;
        for (size_t i = 0; i < step->change_count; i++) {
            const struct file *file = step->changes[i].after;
            if (strncmp(file_change_uri(&step->changes[i]), prefix, strlen(prefix)) != 0)
                continue;
            bytes += (double)rrdp_change_bytes(&step->changes[i], &scratch);
            if (file == NULL)
                continue;
            const struct manifest_facts *manifest = object_of(file)->manifest;
            tally.issued[object_type_of(file->uri)]++;
            tally.long_manifests += manifest != NULL && manifest->entry_count >= long_entries;
        }
        tally.deltas += bytes > 0;
        tally.delta_bytes += bytes;
        tally.most_bytes = MAX_OF(tally.most_bytes, bytes);
    }
    return tally;
}

/* A calibration: these figures were in view when the workload's values were chosen. */
TEST(a_measured_day_is_as_those_of_the_third_quarter_of_2026)
{
    /* In 92 days, by The Global RPKI Report, Vol. 1 No. 1 (Job Snijders, CC BY 4.0). */
    static const struct {
        const char *name;
        double deltas, manifests, certificates, roas_and_aspas;
    } real[] = {{"arin", 18e3, 935774, 3160, 414536},    {"ripe", 23e3, 5502213, 2559, 35076},
                {"apnic", 34e3, 433859, 3208, 14532},    {"br", 129e3, 449861, 29682, 10537},
                {"lacnic", 48e3, 154802, 291, 3011},     {"amazon", 0, 15519, 0, 28773},
                {"afrinic", 11e3, 134444, 113, 6758},    {"idnic", 202e3, 280838, 26, 612},
                {"ripe-paas", 37e3, 61324, 6810, 15389}, {"cnnic", 38e3, 43003, 67, 1728},
                {"jpnic", 46e3, 379418, 2149, 250},      {"arin-rps", 13e3, 18103, 331, 2333},
                {"twnic", 36e3, 48276, 64, 177}};
    struct generated_history *history =
        generate_history("--shape global --suite rsa-2048 --warm-up 1d --duration 1d");
    for (size_t i = 0; i < COUNT_OF(real); i++) {
        const char *name = real[i].name;
        const struct tally day = tally_of(history, text("rsync://%s.", name), 0);
        if (real[i].deltas > 0)
            check_near(text("%s's deltas", name), day.deltas, real[i].deltas / 92, 0.15, 0);
        check_near(text("%s's manifests", name), day.issued[OBJECT_MANIFEST],
                   real[i].manifests / 92, 0.1, 0);
        check_near(text("%s's certificates", name), day.issued[OBJECT_CERTIFICATE],
                   real[i].certificates / 92, 0.1, 2);
        /* A long burst on either side of midnight sways a day of a few hundred or less. */
        if (real[i].roas_and_aspas / 92 >= 300)
            check_near(text("%s's ROAs", name), day.issued[OBJECT_ROA], real[i].roas_and_aspas / 92,
                       0.1, 0);
    }
    const double bytes = tally_of(history, "", 0).delta_bytes;
    check_near("a day of September", bytes, 54.6 * (1 << 30) / 30, 0.1, 0);
    check_near("registro.br's percentage",
               100 * tally_of(history, "rsync://br.", 0).delta_bytes / bytes, 62.5, 0, 7.5);
    /* Its parent's reissue of 2.5 MB may fall into the same delta. */
    assert_in_range((uint64_t)tally_of(history, "rsync://ripe.", 0).most_bytes, 8000000, 14500000);
    free_history(history);
}

TEST(quiet_and_busy_take_the_long_lists_to_the_ends_of_their_ranges)
{
    static const struct {
        const char *options;
        uint64_t entries; /* that only one manifest has */
        double reissues;  /* a day */
    } ends[] = {{"--host arin --workload quiet", 2000, 1},
                {"--host arin --workload measured", 2000, 4},
                {"--host arin --workload busy", 2000, 29},
                {"--host br --workload busy", 100, 323},
                {"--host br --workload quiet", 100, 136}};
    for (size_t i = 0; i < COUNT_OF(ends); i++) {
        struct generated_history *history = generate_history(
            text("--shape global --scale 0.05 --suite p256 --warm-up 1d --duration 1d %s",
                 ends[i].options));
        check_near(ends[i].options, tally_of(history, "", ends[i].entries).long_manifests,
                   ends[i].reissues, 0.1, 1);
        free_history(history);
    }
}

TEST(a_small_scale_keeps_the_share_of_long_lists)
{
    /* registro.br's parent sends 2.8 MB 323 times a day, which a third more makes in base64. */
    struct generated_history *history = generate_history(
        "--shape global --host br --scale 0.01 --suite rsa-2048 --warm-up 0s --duration 1d");
    check_near("a day's deltas", tally_of(history, "", 0).delta_bytes / 0.01, 2.8e6 * 323 * 4 / 3,
               0.15, 0);
    free_history(history);
}

static double manifests_in(const char *options)
{
    return number_in(only_record(text(PLAIN_TIMELINE "%s", options)), "published_manifests");
}

TEST(a_shapes_keys_outrank_the_workload_and_options_outrank_both)
{
    MUST(fs_write("own.yaml",
                  SPAN("shape-version: 1\nhosts:\n- {name: own.example.net, cas: 20, roas: 1, "
                       "unreachable-cas: 10,\n   reissue: 1h, reissue-spread: 0s}\n"),
                  ERR) &&
         fs_write("rare.yaml",
                  SPAN("workload-version: 1\nrepositories:\n"
                       "- {hosts: own.example.net, reissue: 12h, unreachable-reissue: 3h}\n"),
                  ERR));
    const char *own = "--shape own.yaml --duration 6h --warm-up 3h";
    assert_int_equal(manifests_in(text("%s --roa-rate 0%%", own)), 30 * 6);
    assert_int_equal(manifests_in(text("%s --workload rare.yaml", own)), 20 * 6 + 10 * 2);
    assert_int_equal(manifests_in(text("%s --roa-rate 0%% --reissue 2h", own)), 30 * 3);

    MUST(fs_write("typo.yaml", SPAN("hosts:\n- name: own.example.net\n  reisue: 1h\n"), ERR));
    CONTAINS(run_program("rpkisim run --shape typo.yaml").errors,
             "typo.yaml:3: no workload has a field reisue; did you mean reissue?");
}

TEST(one_entry_changes_each_host_that_it_names)
{
    MUST(fs_write("two.yaml",
                  SPAN("workload-version: 1\nextends: measured\nrepositories:\n"
                       "- {hosts: [rpkica.twnic.tw, nic.ad.jp], reissue: 1min, reissue-spread: 0s,"
                       " delta-interval: 10min}\n"),
                  ERR));
    static const char *const hosts[] = {"twnic", "jpnic"};
    for (size_t i = 0; i < COUNT_OF(hosts); i++) {
        const json_t *record = only_record(
            text(PLAIN_TIMELINE
                 "--shape global --scale 0.02 --host %s --workload two.yaml --duration 2h",
                 hosts[i]));
        assert_int_equal(number_in(record, "published_deltas"), 12);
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
            if (!span_starts_with(line, SPAN("  ")) || strchr(words, ':') == NULL)
                continue;
            CHECK(strstr(words, ", measured: \"") != NULL || strstr(words, ", assumed: \"") != NULL,
                  "%s has no source", words);
            values++;
        }
        assert_true(values > 3);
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
        "--shape global --host apnic --scale 0.2 --client routinator",
        /* With fewer CAs, chance alone parts two days by more than the tolerance. */
        "--shape many-cas --cas 15000 --roas 15000 --reissue 3d --roa-rate 0%"};
    for (size_t i = 0; i < COUNT_OF(experiments); i++) {
        const char *options =
            text("%s --set publisher.delta-retention=24h --clients 3 --compression none",
                 experiments[i]);
        check_near(experiments[i], bytes_of(text("%s --duration 1d", options)),
                   bytes_of(text("%s --duration 3d", options)) -
                       bytes_of(text("%s --duration 2d", options)),
                   0.04, 0);
    }
}

TEST(a_long_timer_is_kept_for_a_month)
{
    const json_t *record =
        only_record(PLAIN_TIMELINE "--shape many-cas --cas 199 --roas 199 --roa-rate "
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
        PLAIN_TIMELINE
        "--shape global --scale 0.02 --workload slow.yaml --duration 4h --poll 10s --rtt 1ms");
    /* Nine objects in ten are RIPE NCC's, and wait for anything up to 1,200 s. */
    check_near("the median", number_in(record, "delay_median_s"), 560, 0.1, 0);
}

TEST(older_options_keep_their_meaning)
{
    const char *ripe = PLAIN_TIMELINE "--shape ripe --scale 0.01 --duration 1h";
    const json_t *rate = only_record(text("%s --roa-rate 1%%", ripe));
    assert_string_equal(text_in(rate, "workload"), "uniform");
    assert_string_equal(text_in(rate, "publisher"), "bcp");
    const json_t *publisher = only_record(text("%s --publisher krill", ripe));
    assert_string_equal(text_in(publisher, "workload"), "measured");
    assert_int_equal(number_in(publisher, "warmed_up_s"), 2 * HOUR_S); /* its retention */
    CONTAINS(run_program(text("rpkisim %s --workload busy --roa-rate 1%%", ripe)).errors,
             "--roa-rate has no effect");

    static const char *const choices[] = {"--shape single-ca,ripe", "--shape ripe",
                                          "--shape ripe --workload uniform,quiet",
                                          "--shape ripe --roa-rate 5%"};
    for (size_t i = 0; i < COUNT_OF(choices); i++) {
        must_run(text("rpkisim " PLAIN_TIMELINE "%s --scale 0.01 --duration 1h --out first --force",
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
    const json_t *record = only_record(
        PLAIN_TIMELINE
        "--shape global --scale 0.002 --workload ranks.yaml --warm-up 0s --duration 2h");
    assert_int_equal(number_in(record, "published_deltas"), 2 + 12);
    const json_t *alone =
        records_of(PLAIN_TIMELINE "--shape global --scale 0.002 --workload "
                                  "ranks.yaml --warm-up 0s --duration 2h --host arin,ripe,br");
    static const double deltas[] = {2, 12, 0};
    for (size_t i = 0; i < COUNT_OF(deltas); i++)
        assert_int_equal(number_in(json_array_get(alone, i), "published_deltas"), deltas[i]);

    /* A real host's name outranks that: this entry is for RIPE NCC, though it is not the largest.
     */
    MUST(fs_write("named.yaml",
                  SPAN("workload-version: 1\nrepositories:\n- {hosts: rpki.ripe.net, reissue: "
                       "1min, reissue-spread: 0s}\n"
                       "- {hosts: rpki.arin.nte}\n- {hosts: '*', reissue: none}\n"),
                  ERR));
    const char *named = PLAIN_TIMELINE
        "--shape global --scale 0.002 --workload named.yaml --warm-up 0s --duration 2h";
    assert_int_equal(number_in(only_record(named), "published_deltas"), 120);
    CONTAINS(run_program(text("rpkisim %s", named)).errors,
             "the entry for rpki.arin.nte has no effect");
}

TEST(a_bad_file_is_refused_with_its_line)
{
    static const char *const cases[][3] = {
        {"workload", "workload-version: 3\n",
         "bad.yaml:1: this release of rpkisim reads up to version 2"},
        {"workload", "repositories: [{hosts: a}]\n", "lacks 'workload-version: 2'"},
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
        PLAIN_TIMELINE
        "--shape many-cas --cas 3000 --roas 30000 --roa-rate 50% --duration 3h --poll 1h "
        "--publisher krill --set publisher.delta-interval=60s,10s");
    assert_string_equal(text_in(json_array_get(records, 0), "limit"), "max-deltas");
    assert_int_equal(number_in(json_array_get(records, 1), "snapshot_fallbacks"), 0);
}

TEST(krill_lists_six_deltas_however_old_they_are)
{
    const json_t *records = records_of(
        PLAIN_TIMELINE "--shape many-cas --cas 100 --roas 1000 --roa-rate 20% --duration 24h "
                       "--poll 6h,7h --publisher krill --set publisher.delta-interval=1h");
    assert_int_equal(number_in(json_array_get(records, 0), "snapshot_fallbacks"), 0);
    assert_true(number_in(json_array_get(records, 1), "snapshot_fallbacks") > 0);
}

RUN_TESTS(T(a_measured_day_is_as_those_of_the_third_quarter_of_2026),
          T(quiet_and_busy_take_the_long_lists_to_the_ends_of_their_ranges),
          T(a_small_scale_keeps_the_share_of_long_lists),
          T(a_shapes_keys_outrank_the_workload_and_options_outrank_both),
          T(one_entry_changes_each_host_that_it_names),
          T(every_built_in_value_is_measured_or_assumed), T(the_first_day_is_as_the_third),
          T(a_long_timer_is_kept_for_a_month),
          T(hosts_batch_at_their_own_intervals_with_real_bytes_too),
          T(a_delay_includes_the_wait_for_its_own_hosts_batch), T(older_options_keep_their_meaning),
          T(a_host_that_a_file_does_not_name_takes_the_entry_of_its_rank),
          T(a_bad_file_is_refused_with_its_line), T(a_users_own_files_act_as_the_same_overrides_do),
          T(krills_limit_on_deltas_lapses_when_they_come_fast),
          T(krill_lists_six_deltas_however_old_they_are))
