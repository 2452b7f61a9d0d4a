/* Plans over years, held against direct runs whose sizes and shares are worked out here. */
#include "tests/support/support.h"

#include <math.h>

#define BRIEF                                                                                      \
    "--protocol rrdp --fidelity sizes --duration 20min --warm-up 0s --poll 10min --compression "   \
    "none"
#define MANY_CAS "run --shape many-cas --suite ml-dsa-44 " BRIEF
#define SMALL MANY_CAS " --roas 40 --cas 8"

/* A terminal's paragraphs, each on one line. */
static const char *unwrapped(const char *line)
{
    SCOPED(buf_free) struct buf out = {0};
    for (const char *at = must_run(line); *at != '\0'; at++) {
        const bool is_space = *at == ' ' || *at == '\n';
        if (!is_space || (at[1] != ' ' && at[1] != '\n'))
            buf_add_byte(&out, is_space ? ' ' : (uint8_t)*at);
    }
    return text("%s", buf_text(&out));
}

static double month_after(const char *report, const char *words)
{
    CONTAINS(report, words);
    return strtod(strstr(report, words) + strlen(words), NULL);
}

static double snapshot_of(const char *arguments)
{
    return number_in(only_record(arguments), "largest_snapshot_bytes");
}

/* SMALL, growing by 20% a year, and migrating in two. */
static double small_snapshot(double month, const char *migration)
{
    const double factor = pow(1.2, month / 12);
    return snapshot_of(text(MANY_CAS " --roas %.0f --cas %.0f --migration %s --migrated %.15g%%",
                            40 * factor, 8 * factor, migration, 100 * fmin(month / 24, 1)));
}

TEST(a_year_is_the_direct_run_of_its_size_and_share)
{
    static const char *const pairs[][2] = {
        {"--roas 100 --year 2 --growth 20%", "--roas 144"},
        {"--shape many-cas --roas 40 --cas 8 --year 1 --growth 50% --migration-years 4",
         "--shape many-cas --roas 60 --cas 12 --migration mixed --migrated 25%"},
        {"--shape ripe --scale 0.001 --year 0.5 --growth 300% --migration-years 1 --retire-year 2",
         "--shape ripe --scale 0.002 --migration parallel --migrated 50%"},
        {"--roas 30 --year 2 --migration-years 1 --retire-year 2", "--roas 30"}};
    static const char *const fields[] = {"repo_bytes", "wire_bytes", "server_storage_bytes",
                                         "repo_objects"};
    for (size_t i = 0; i < COUNT_OF(pairs); i++) {
        const json_t *year = only_record(text("run --suite p256 " BRIEF " %s", pairs[i][0]));
        const json_t *direct = only_record(text("run --suite p256 " BRIEF " %s", pairs[i][1]));
        for (size_t j = 0; j < COUNT_OF(fields); j++)
            check_near(pairs[i][0], number_in(year, fields[j]), number_in(direct, fields[j]), 0, 0);
    }
}

/* No year that is run is over the cap. */
TEST(a_cap_is_passed_and_regained_between_two_years)
{
    const double cap = 1.03e6;
    const char *report =
        unwrapped("rpkisim " SMALL " --year 0,3 --growth 20% --migration-years 2 "
                  "--retire-year 2.5 --client fort --set client.max-rrdp-file=1.03MB --out both");
    const double passed = month_after(report, "Your snapshot passes FORT's cap in month ");
    assert_true(small_snapshot(passed, "parallel") > cap);
    for (int month = 0; month < passed; month++)
        assert_true(small_snapshot(month, "parallel") <= cap);
    assert_true(month_after(report, "falls back under it in month ") == 30);
    assert_true(small_snapshot(29, "parallel") > cap);
    assert_true(small_snapshot(30, "none") <= cap);
    CONTAINS(unwrapped("rpkisim report both"), text("passes FORT's cap in month %.0f,", passed));
    CONTAINS((const char *)read_whole("both/report.html").data, "cap: FORT");
}

TEST(one_byte_decides_the_month)
{
    const double bytes = small_snapshot(7, "mixed");
    const char *plan = "rpkisim " SMALL " --year 1 --growth 20% --migration-years 2 --client fort";
    const char *words = "passes FORT's cap in month ";
    const char *under = unwrapped(text("%s --set client.max-rrdp-file=%.0fB", plan, bytes - 1));
    const char *level = unwrapped(text("%s --set client.max-rrdp-file=%.0fB", plan, bytes));
    assert_true(month_after(under, words) == 7);
    assert_true(month_after(level, words) > 7);
}

/* The direct runs move real bytes, and the validator itself says whether they fit. */
static void check_validator_agrees(const char *repository, double scale, const char *cap)
{
    const char *run = text("run %s --suite ml-dsa-44 --scenario initial --protocol rrdp --client "
                           "rpki-client --compression none --set client.max-rrdp-file=%s",
                           repository, cap);
    const double passed = month_after(
        unwrapped(
            text("rpkisim %s --scale %g --year 0,1 --growth 30%% --migration-years 1", run, scale)),
        "passes rpki-client's cap in month ");
    for (int before = 0; before < 2; before++) {
        const double year = (passed - before) / 12;
        const json_t *direct =
            only_record(text("%s --scale %.15g --migration mixed --migrated %.15g%%", run,
                             scale * pow(1.3, year), 100 * year));
        assert_int_equal(json_is_null(json_object_get(direct, "limit")), before);
    }
}

TEST(a_validator_meets_its_cap_in_that_month_of_a_shape)
{
    check_validator_agrees("--shape ripe", 0.001, "1MB");
}

TEST(a_validator_meets_its_cap_in_that_month_of_a_real_cache)
{
    check_validator_agrees(text("--from %s", data_path("caches/roa-net.tar.gz")), 1, "1MB");
}

TEST(without_a_validator_every_one_is_named)
{
    const char *report = unwrapped("rpkisim " SMALL " --growth 20%");
    CONTAINS(report, "stays under FORT's cap through month 36. That cap is 2.00 GB.");
    CONTAINS(report, "Routinator has no cap.");
}

TEST(a_year_in_which_clients_are_leaving_has_no_bill)
{
    const json_t *years =
        records_of(SMALL " --year 0,2 --migration-years 2 --client rpki-client --clients 10 "
                         "--set client.max-rrdp-file=300kB --price-per-gb 1");
    assert_true(number_in(json_array_get(years, 0), "monthly_cost") > 0);
    assert_true(json_is_null(json_object_get(json_array_get(years, 1), "monthly_cost")));
    CONTAINS(text_in(json_array_get(years, 1), "no_month_reason"), "still leaving RRDP");
}

/*
 * With a delta every 10 minutes, 35 minutes list 4. Old files that stay for 2 hours add 12
 * snapshots and 12 deltas. Only manifests and CRLs change, so all of a kind are of about one size.
 */
TEST(storage_is_the_tree_and_the_snapshots_and_deltas_that_are_kept)
{
    static const struct {
        const char *options;
        double snapshots;
        double deltas;
    } cases[] = {{"--protocol rrdp", 13, 16},
                 {"--protocol rrdp --set publisher.old-file-retention=25min", 4, 7},
                 {"--protocol rrdp --set publisher.old-file-retention=0s", 1, 4},
                 {"--protocol-mix rrdp:1,rsync:1 --clients 2", 13, 16}};
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        const json_t *cell = only_record(text("run --roas 100 --suite ml-dsa-44 --fidelity sizes "
                                              "--duration 1h --warm-up 3h --roa-rate 0%% "
                                              "--reissue 10min --set publisher.reissue-spread=0s "
                                              "--set publisher.delta-interval=10min "
                                              "--set publisher.delta-retention=35min %s",
                                              cases[i].options));
        const double delta = number_in(cell, "published_delta_bytes") / 6;
        check_near(cases[i].options, number_in(cell, "server_storage_bytes"),
                   number_in(cell, "repo_bytes") +
                       cases[i].snapshots * number_in(cell, "largest_snapshot_bytes") +
                       cases[i].deltas * delta,
                   0, delta / 2);
    }
}

TEST(a_plan_that_cannot_be_is_refused)
{
    static const char *const cases[][2] = {
        {"--migration-years 3 --retire-year 2", "before every CA has moved"},
        {"--shape ripe --growth 900%", "by year 3, it takes --scale past the limit of 100"},
        {"--growth 900%", "takes --roas past the limit of 900,000"}};
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        const struct outcome outcome = run_program(text("rpkisim run --dry-run %s", cases[i][0]));
        assert_int_equal(outcome.status, 2);
        CONTAINS(outcome.errors, cases[i][1]);
    }
}

RUN_TESTS(T(a_year_is_the_direct_run_of_its_size_and_share),
          T(a_cap_is_passed_and_regained_between_two_years), T(one_byte_decides_the_month),
          T(a_validator_meets_its_cap_in_that_month_of_a_shape),
          T(a_validator_meets_its_cap_in_that_month_of_a_real_cache),
          T(without_a_validator_every_one_is_named),
          T(a_year_in_which_clients_are_leaving_has_no_bill),
          T(storage_is_the_tree_and_the_snapshots_and_deltas_that_are_kept),
          T(a_plan_that_cannot_be_is_refused))
