/* What a paper takes from a run: means with intervals, LaTeX, and charts with their data. */
#include "tests/support/support.h"

#include <math.h>

#include "base/rng.h"
#include "base/statistics.h"
#include "sim/report/analysis/crossing.h"
#include "sim/report/analysis/means.h"
#include "sim/report/output/render.h"
#include "tests/support/report.h"

static void add_sample(struct sheet *sheet, const char *protocol, double churn, uint64_t seed,
                       double bytes)
{
    struct record record = record_new();
    record.of[FIELD_SEED] = value_integer(seed);
    record.of[FIELD_SUITE] = value_text("rsa-2048");
    record.of[FIELD_SCENARIO] = value_text("churn");
    record.of[FIELD_CHURN] = value_real(churn);
    record.of[FIELD_PROTOCOL] = value_text(protocol);
    record_set_wire(&record, (uint64_t)llround(bytes), 0);
    record_set_outcome(&record, NULL);
    MUST(sheet_add_row(sheet, record.of));
}

/* The two-sided 5% points of Student's t, from the NIST/SEMATECH handbook, section 1.3.6.7.2. */
TEST(margins_follow_the_published_table)
{
    static const double points[][2] = {{1, 12.706}, {2, 4.303},  {4, 2.776},
                                       {9, 2.262},  {30, 2.042}, {100, 1.984}};
    for (size_t i = 0; i < COUNT_OF(points); i++) {
        const size_t count = (size_t)points[i][0] + 1;
        check_near("t", margin_of_mean(sqrt((double)count), count), points[i][1], 0, 0.001);
    }
}

static double draw_normal(struct rng *rng)
{
    return sqrt(-2 * log(1 - rng_fraction(rng))) * cos(2 * M_PI * rng_fraction(rng));
}

/* In 2,000 trials, the share that cover scatters by 0.5%. The normal's 1.96 would cover 70% to 92%.
 */
TEST(intervals_cover_a_known_mean_19_times_in_20)
{
    enum { TRIALS = 2000 };
    static const uint64_t seed_counts[] = {2, 3, 5, 10};
    struct rng rng = {1};
    for (size_t i = 0; i < COUNT_OF(seed_counts); i++) {
        struct sheet sheet = record_sheet();
        struct analysis analysis;
        double covered = 0;
        for (uint64_t n = 0; n < TRIALS * seed_counts[i]; n++)
            add_sample(&sheet, "rrdp", (double)(n % TRIALS), n / TRIALS,
                       1e6 + 1e5 * draw_normal(&rng));
        analysis_open(&analysis, &sheet);
        assert_int_equal(analysis.rows.count, TRIALS);
        for (size_t trial = 0; trial < TRIALS; trial++) {
            const struct value *row = analysis.rows.items[trial];
            covered +=
                fabs(value_number(row[FIELD_WIRE_BYTES]) - 1e6) <= row[FIELD_WIRE_BYTES].margin;
        }
        check_near("coverage", covered / TRIALS, 0.95, 0, 0.015);
        analysis_free(&analysis);
        sheet_free(&sheet);
    }
}

/* Three samples, `step` apart, have a margin of 4.303 / sqrt(3) = 2.484 steps. */
static void add_three(struct sheet *sheet, const char *protocol, double churn, double mean,
                      double step)
{
    for (uint64_t seed = 0; seed < 3; seed++)
        add_sample(sheet, protocol, churn, seed, mean + step * ((double)seed - 1));
}

/*
 * Where the two move against each other, their differences are 200 apart, for a margin of 497.
 * Where they move together, a far smaller lead is certain.
 */
TEST(no_winner_is_named_where_the_lead_is_within_noise)
{
    struct sheet sheet = record_sheet();
    add_three(&sheet, "rrdp", 0.1, 10000, 100);
    add_three(&sheet, "erik", 0.1, 10490, -100);
    CONTAINS(section_of(&sheet, SECTION_BYTES), "| 10.0 kB ±2.5% |  | 10.5 kB ±2.4% |");
    CONTAINS(section_of(&sheet, SECTION_FINDINGS),
             "no protocol is the cheapest: the lead is within noise");
    add_three(&sheet, "rrdp", 0.2, 10000, 100);
    add_three(&sheet, "erik", 0.2, 10100, 100);
    CONTAINS(section_of(&sheet, SECTION_BYTES), "| **10.0 kB ±2.5%\\*** |  | 10.1 kB ±2.5% |");
    CONTAINS(section_of(&sheet, SECTION_FINDINGS), "rrdp is the cheapest in 1 of 2 cases");
    sheet_free(&sheet);
}

/*
 * Lines 10,000 x apart meet at 0.5. Each has a margin of some 2,500, but their differences are only
 * about 200 apart. That is a margin of 497, which moves the crossing by 0.05 either way.
 */
TEST(a_crossing_of_means_has_an_interval_and_noise_makes_none)
{
    struct sheet sheet = record_sheet();
    for (int tenths = 2; tenths <= 8; tenths += 2) {
        const double erik = 15000 + 1000 * tenths;
        add_three(&sheet, "rrdp", tenths / 10.0, 20000, 1000);
        add_three(&sheet, "erik", tenths / 10.0, erik, 0.06 * erik);
        add_three(&sheet, "rsync", tenths / 10.0, tenths < 5 ? 19000 : 21000, 5000);
    }
    assert_string_equal(section_of(&sheet, SECTION_BYTE_CROSSINGS),
                        "- erik is cheaper than rrdp up to a churn of about 50% (95% interval: 45% "
                        "to 55%), and more expensive beyond.\n");
    sheet_free(&sheet);
}

TEST(five_seeds_make_one_chart_with_error_bars_and_five_records)
{
    CONTAINS(must_run("rpkisim run --roas 100 --shape many-cas --suite rsa-2048 --scenario churn "
                      "--churn 5%,20% --protocol rrdp,erik --seed 1..5 --out seeds"),
             "means of 5 seeds");
    assert_string_equal(must_run("wc -l seeds/results.jsonl"), "20 seeds/results.jsonl\n");
#define CHART "seeds/charts/bytes-by-churn"
    assert_string_equal(only_file("seeds/charts/bytes-by*.csv"), CHART ".csv");
    assert_string_equal(must_run("grep -c class=.interval " CHART ".svg"), "4\n");
    const char *data = (const char *)read_whole(CHART ".csv").data;
    CONTAINS(data, "suite,churn,protocol,outcome,wire_bytes,wire_bytes_margin,samples\n");
    const char *mean =
        must_run("jq -s map(select(.churn==0.2)|select(.protocol==\"erik\").wire_bytes)"
                 "|add/length|round seeds/results.jsonl");
    CONTAINS(data, text("rsa-2048,0.2,erik,ok,%.*s,", (int)strlen(mean) - 1, mean));

    const char *print = (const char *)read_whole(CHART "-print.svg").data;
    CONTAINS(print, "width=\"85mm\"");
    CONTAINS(print, "stroke-dasharray=\"6 3\"");
    for (const char *at = print; (at = strstr(at + 1, "=\"#")) != NULL;)
        CHECK(at[6] == '"' ? at[3] == at[4] && at[4] == at[5]
                           : strncmp(at + 3, at + 5, 2) == 0 && strncmp(at + 3, at + 7, 2) == 0,
              "%.12s is not grey", at);

    /* The name stays when the report gains other charts. */
    must_run("rpkisim run --roas 100 --shape many-cas --suite rsa-2048 --scenario initial,churn "
             "--churn 5%,20% --protocol rrdp --out seeds --force");
    CONTAINS((const char *)read_whole(CHART ".csv").data, "wire_bytes\n");
}

TEST(repeats_of_a_timeline_are_the_same_samples_as_seeds)
{
#define DAY                                                                                        \
    "rpkisim run --roas 100 --duration 3h --roa-rate 50% --fidelity sizes --suite "                \
    "rsa-2048,ml-dsa-44 "
    must_run(DAY "--seed 1..3 --out seeds-3");
    must_run(DAY "--repeat 3 --out repeats");
    must_run(DAY "--seed 1,2 --repeat 2 --out both");
    CONTAINS((const char *)read_whole("repeats/tables/bill.md").data, "±");
    must_run("diff seeds-3/tables/bill.md repeats/tables/bill.md");
    must_run("diff seeds-3/tables/bill.md both/tables/bill.md");
}

TEST(times_under_loss_give_their_spread)
{
#define LOSSY                                                                                      \
    "run --roas 200 --suite rsa-2048 --scenario initial --protocol rrdp --rtt 50ms --loss 2%"
    const json_t *record = only_record(LOSSY);
    assert_true(number_in(record, "time_p10_ms") < number_in(record, "time_ms"));
    assert_true(number_in(record, "time_ms") < number_in(record, "time_p90_ms"));
    CONTAINS(
        must_run("rpkisim " LOSSY),
        text(" to %s)", quantity_format(QUANTITY_DURATION, number_in(record, "time_p90_ms")).text));
}

/* The text of the page that a table makes. */
static const char *typeset(const char *table)
{
    need_program("pdflatex");
    need_program("pdftotext");
    MUST(fs_write("table.tex", span_of_text(table), ERR) &&
         fs_write("paper.tex",
                  SPAN("\\documentclass{article}\\usepackage{booktabs}\\pdfpagewidth=80cm\n"
                       "\\begin{document}\\input{table}\\end{document}\n"),
                  ERR));
    must_run("pdflatex -interaction=nonstopmode -halt-on-error -no-shell-escape paper.tex");
    return must_run("pdftotext -layout paper.pdf -");
}

TEST(latex_compiles)
{
    CONTAINS(
        typeset(must_run("rpkisim run --roas 20 --seed 1,2 --rtt 50ms --loss 1% --format latex")),
        "erik-prefetch");
    CONTAINS(typeset(must_run(DAY "--vary each --poll 10min,1h "
                                  "--protocol rrdp --price-per-gb 1 --format latex --out day")),
             "poll=1h");
    CONTAINS(typeset((const char *)read_whole("day/tables/bill.tex").data), "ml-dsa-44");
    CONTAINS(typeset(must_run("rpkisim suites --format latex")), "ml-dsa-65");
    CONTAINS(typeset(must_run("rpkisim model --format latex")), "one-roa");
}

TEST(text_stays_text_in_latex)
{
    static const char *const names[] = {"[1em]\\input{x}&#$%", "*<a>|--b", "}\\end{tabular}",
                                        "\\\\x"};
    struct sheet sheet = record_sheet();
    struct buf table = {0};
    for (size_t i = 0; i <= COUNT_OF(names); i++) {
        add_sample(&sheet, "rrdp", 0.1, 1, 1000);
        /* These are typeset with glyphs that a PDF's text does not give back. */
        const char *name = i < COUNT_OF(names) ? names[i] : "^^5c_~`'\"é\xef\xbf\xbd";
        sheet.rows.items[i][FIELD_SUITE] = sheet.rows.items[i][FIELD_FROM] = value_text(name);
    }
    render_sheet(&table, FORMAT_LATEX, &sheet);
    const char *page = typeset(buf_text(&table));
    for (size_t i = 0; i < COUNT_OF(names); i++)
        CONTAINS(page, names[i]);
    CONTAINS(page, "5c");
    buf_free(&table);
    sheet_free(&sheet);
}

TEST(the_citation_and_the_method_name_this_release)
{
    CONTAINS((const char *)read_whole(RPKISIM_SOURCE "/CITATION.cff").data,
             "\nversion: " RPKISIM_VERSION "\n");
    must_run("rpkisim run --roas 20 --rtt 20ms,80ms --seed 1,2 --out cited");
    const char *method = (const char *)read_whole("cited/method.txt").data;
    CONTAINS(method, "We used rpkisim " RPKISIM_VERSION);
    CONTAINS(method, "a round trip of 20 ms and 80 ms");
    CONTAINS(method, "means of 2 independent runs, with 95% confidence intervals");
}

RUN_TESTS(T(margins_follow_the_published_table), T(intervals_cover_a_known_mean_19_times_in_20),
          T(no_winner_is_named_where_the_lead_is_within_noise),
          T(a_crossing_of_means_has_an_interval_and_noise_makes_none),
          T(five_seeds_make_one_chart_with_error_bars_and_five_records),
          T(repeats_of_a_timeline_are_the_same_samples_as_seeds),
          T(times_under_loss_give_their_spread), T(latex_compiles), T(text_stays_text_in_latex),
          T(the_citation_and_the_method_name_this_release))
