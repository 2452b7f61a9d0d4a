/* What a run shows without --details: one table, what went wrong, and a few charts. */
#include "tests/support/support.h"

#define BRIEF RPKISIM_PROGRAM " "
#define SMALL "run --roas 20 --suite rsa-2048,ml-dsa-65 --protocol rrdp,erik --jobs 1 "
#define HOUR SMALL "--fidelity sizes --duration 1h --warm-up 0s "

/* Each table here has one line of headings, which starts with `first`. */
static size_t count_tables(const char *screen, const char *first)
{
    size_t count = 0;
    for (const char *at = screen; (at = strstr(at + 1, text("\n\n%s  ", first))) != NULL;)
        count++;
    return count;
}

static const char *charts_in(const char *folder)
{
    return must_run(text("env LC_ALL=C ls -I *-print.svg -I *.csv %s/charts", folder));
}

TEST(each_kind_of_run_prints_the_one_table_that_answers_it)
{
    static const char *const runs[][2] = {
        {SMALL "--scenario initial", "fewest bytes"},
        {SMALL "--scenario initial --link continental", "fastest"},
        {SMALL "--scenario churn --churn 5%,50%", "Crossings in bytes"},
        {HOUR "--clients 1", "What one client sees"},
        {HOUR "--price-per-gb 0.05", "The servers' month"}};
    for (size_t i = 0; i < COUNT_OF(runs); i++) {
        const char *screen = must_run(text(BRIEF "%s", runs[i][0]));
        CONTAINS(screen, runs[i][1]);
        assert_int_equal(count_tables(screen, "suite"), 1);
        assert_true(count_tables(must_run(text(BRIEF "%s --details", runs[i][0])), "suite") > 1);
    }
}

TEST(a_price_without_a_bill_is_explained)
{
    CONTAINS(must_run(BRIEF HOUR "--price-per-gb 0.05 --event migration@10min+20min"),
             "No month is given where a migration");
}

TEST(a_broken_cap_is_printed_and_drawn)
{
    const char *screen = must_run(
        BRIEF HOUR "--client fort,routinator --set client.max-rrdp-file=128KiB --out capped");
    CONTAINS(screen, "cannot start");
    CONTAINS(screen, "Limits broken");
    const char *table = (const char *)read_whole("capped/tables/snapshots.md").data;
    CONTAINS(table, "| starts | starts |\n| ml-dsa-65 |");
    CONTAINS(table, "FORT refuses a snapshot of more than 131 kB.");
    CONTAINS((const char *)read_whole("capped/charts/snapshot.svg").data,
             "Routinator stops at 131 kB");
}

TEST(a_folder_drawn_again_keeps_only_the_few_charts)
{
    must_run(BRIEF HOUR "--workload quiet,measured,busy --out day --details");
    CONTAINS(charts_in("day"), "\npoll-bytes-ml-dsa-65-workload-busy.svg\n");
    must_run(BRIEF "report day --out day");
    assert_string_equal(charts_in("day"),
                        "bytes.svg\negress.svg\nparts.svg\npoll-bytes.svg\npoll-cycle.svg\n");
    /* Two suites and two protocols make four bars, from twelve records. */
    assert_string_equal(must_run("grep -c height=\"12.0\" day/charts/bytes.svg"), "4\n");
    assert_string_equal(must_run("grep -c ,ok, day/charts/bytes.csv"), "12\n");
}

RUN_TESTS(T(each_kind_of_run_prints_the_one_table_that_answers_it),
          T(a_price_without_a_bill_is_explained), T(a_broken_cap_is_printed_and_drawn),
          T(a_folder_drawn_again_keeps_only_the_few_charts))
