/* A value means what it says: 0 is not none, and a timer is as long as it is given. */
#include "tests/support/archives.h"

#include "sim/config/profile.h"

#define SMALL "--shape many-cas --cas 24 --roas 48 --suite rsa-2048 "
#define CHEAP "--protocol rrdp --fidelity sizes --compression none --poll 1h --jobs 1 "
#define BUSY "run " SMALL CHEAP "--roa-rate 100%% --duration 4h --warm-up 0s "

static double fallbacks(const char *more)
{
    return number_in(only_record(text(BUSY "%s", more)), "snapshot_fallbacks");
}

static void write_text(const char *path, const char *content)
{
    MUST(fs_write(path, span_of_text(content), ERR));
}

TEST(a_cap_of_no_deltas_leaves_only_the_snapshot)
{
    static const char *const keys[] = {"client.max-deltas", "client.max-listed-deltas",
                                       "publisher.max-deltas", "publisher.delta-retention"};
    for (size_t i = 0; i < COUNT_OF(keys); i++) {
        const json_t *records = records_of(text(BUSY "--set %s=0,none", keys[i]));
        CHECK(number_in(json_array_get(records, 0), "snapshot_fallbacks") >= 3, "%s", keys[i]);
        CHECK(number_in(json_array_get(records, 1), "snapshot_fallbacks") == 0, "%s", keys[i]);
    }
}

TEST(zero_is_refused_where_it_could_only_mean_none)
{
    static const char *const zeros[] = {"client.max-rrdp-file=0B", "client.max-object=0.4B",
                                        "client.timeout=0s",       "client.concurrency=0",
                                        "publisher.reissue=0s",    "cdn.max-object=0"};
    for (size_t i = 0; i < COUNT_OF(zeros); i++)
        MUST_FAIL(profiles_override(&(struct profiles){0}, zeros[i], ERR), "cannot be 0");
    MUST(profiles_override(&(struct profiles){0}, "client.timeout=none client.retries=0", ERR));
}

TEST(files_of_version_1_keep_their_meaning_and_are_told_so)
{
    static const struct {
        const char *flag, *version_key, *body;
    } files[] = {
        {"--client", "profile-version", "max-deltas: 0\n"},
        {"--publisher", "profile-version", "max-deltas: {value: 0, assumed: x}\n"},
        {"--workload uniform", "config-version", "set: {client.max-deltas: [0]}\n"},
    };
    for (size_t i = 0; i < COUNT_OF(files); i++) {
        const char *more = text("%s mine.yaml", files[i].flag);
        write_text("mine.yaml", files[i].body);
        CONTAINS(run_program(text("rpkisim " BUSY "%s --dry-run", more)).errors, "read as none");
        assert_true(fallbacks(more) == 0);
        write_text("mine.yaml", text("%s: 2\n%s", files[i].version_key, files[i].body));
        assert_string_equal(run_program(text("rpkisim " BUSY "%s --dry-run", more)).errors, "");
        assert_true(fallbacks(more) >= 3);
    }
}

static double manifests(const char *flags)
{
    return number_in(only_record(text("run " CHEAP "%s", flags)), "published_manifests");
}

/* 24 CAs and their trust anchor */
TEST(a_timer_keeps_its_mean_among_bursts_and_ticks)
{
    check_near("bursts",
               manifests(SMALL "--roa-rate 0% --duration 18h --warm-up 2h --reissue 90min "
                               "--set publisher.reissue-burst=1h"),
               25 * 12, 0.06, 0);
    check_near("ticks",
               manifests(SMALL "--roa-rate 0% --duration 1h --warm-up 0s --reissue 90s "
                               "--set publisher.reissue-spread=0s"),
               25 * 40, 0.06, 0);
}

TEST(fit_keeps_different_timers_apart)
{
    struct generated_history *history =
        generate_history(SMALL "--roa-rate 0% --duration 24h --set publisher.reissue=6h "
                               "--set publisher.other-timers=30min:8%+2h:12%+20h:20%");
    write_deltas(history, "timers", true);
    free_history(history);
    const json_t *fitted = only_record("fit timers --out fitted.yaml");
    const double issued = 2 * 48 + 3 * 12 + 5 * 1.2 + 15 * 4;
    check_near("seen", number_in(fitted, "manifests_issued"), issued, 0.1, 0);
    check_near("usual", number_in(fitted, "reissue_s"), 6 * 3600, 0.1, 0);
    check_near("again", manifests(SMALL "--workload fitted.yaml --duration 24h"), issued, 0.1, 0);
}

TEST(a_timer_that_an_earlier_fit_lengthened_is_as_it_was_seen)
{
    write_text("old.yaml",
               "workload-version: 1\nrepositories:\n- hosts: [\"*\"]\n"
               "  reissue: {value: 150min, measured: plus the 30 min that a burst cuts}\n"
               "  reissue-spread: none\n  reissue-burst: 1h\n");
    check_near("manifests", manifests(SMALL "--workload old.yaml --duration 12h --warm-up 2h"),
               25 * 6, 0.03, 0);
}

TEST(cas_whose_crls_are_missing_still_publish)
{
    must_run("rpkisim corpus " SMALL "--scenario initial --out whole");
    const char *flags =
        "--from whole/cache --suite original --reissue 1h --duration 4h --warm-up 0s";
    const double expected = manifests(flags);
    assert_true(expected >= 25 * 3);
    must_run("find whole/cache -name *.crl -delete");
    check_near("manifests", manifests(flags), expected, 0.05, 0);
    must_run(text("rpkisim run %s --protocol all --poll 1h --jobs 1 --max-ca-objects 3", flags));
}

TEST(scale_acts_on_a_real_history)
{
    static const char *const shapes[] = {"--shape many-cas --cas 40 --roas 120", "--roas 120"};
    static const char *const fields[] = {"repo_bytes", "published_delta_bytes"};
    for (size_t i = 0; i < COUNT_OF(shapes); i++) {
        struct generated_history *history =
            generate_history(text("%s --suite rsa-2048 --roa-rate 100%% --duration 4h --reissue 1h "
                                  "--set publisher.delta-interval=30min",
                                  shapes[i]));
        write_deltas(history, text("real%zu", i), true);
        free_history(history);
        const json_t *records = records_of(text(
            "run --from real%zu --scenario timeline --suite ml-dsa-44 " CHEAP "--scale 1,0.5,2.5",
            i));
        for (size_t j = 0; j < COUNT_OF(fields) - i; j++) {
            const double whole = number_in(json_array_get(records, 0), fields[j]);
            check_near(fields[j], number_in(json_array_get(records, 1), fields[j]), 0.5 * whole,
                       0.2, 0);
            check_near(fields[j], number_in(json_array_get(records, 2), fields[j]), 2.5 * whole,
                       0.1, 0);
        }
    }
}

RUN_TESTS(T(scale_acts_on_a_real_history), T(a_cap_of_no_deltas_leaves_only_the_snapshot),
          T(zero_is_refused_where_it_could_only_mean_none),
          T(files_of_version_1_keep_their_meaning_and_are_told_so),
          T(a_timer_keeps_its_mean_among_bursts_and_ticks), T(fit_keeps_different_timers_apart),
          T(a_timer_that_an_earlier_fit_lengthened_is_as_it_was_seen),
          T(cas_whose_crls_are_missing_still_publish))
