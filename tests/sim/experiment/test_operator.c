/* The month's bill, mixes of protocols, knobs, and the page that sums them up. */
#include "tests/support/support.h"

#include <unistd.h>

#include "sim/experiment/bill.h"
#include "sim/experiment/price.h"
#include "tests/support/report.h"

#define HOUR "run --roas 50 --suite rsa-2048 --duration 1h --poll 10min --fidelity sizes"

/*
 * 200 minutes are 40 periods, and a month is 216 of those. In period i, counted from 1, host a
 * sends i * 3 MB: 2.46 GB in all. Host b sends 600 MB in each of the first two, and nothing more.
 * Transit drops the top 5%, which is two periods, and bills the next.
 */
TEST(a_bill_is_as_worked_out_by_hand)
{
    struct engine engine = {0};
    struct servers *servers = servers_new(&engine, 2, NULL);
    MUST(servers != NULL);
    servers_meter_periods(servers, 12000);
    for (size_t i = 0; i < 40; i++) {
        servers->items[0].meter.periods.bytes[i] = 3e6 * (double)(i + 1);
        servers->items[1].meter.periods.bytes[i] = i < 2 ? 600e6 : 0;
    }
    servers->accounts[0].in_all = (struct server_usage){2.46e9, 40000};
    servers->accounts[1].in_all = (struct server_usage){1.2e9, 10000};
    const struct server_conditions limits[] = {{.rate_bps = 1e9}, {.rate_bps = 1e9}};
    const struct bill_basis basis = {servers, servers, limits, 12000, false};
    const struct billed_usage none = {0};
    const struct billed_usage of_a = bill_add_server(none, &basis, 0, false);
    const struct billed_usage of_both = bill_add_server(of_a, &basis, 1, false);
    struct record record = record_new();
    record.of[FIELD_PRICE_PER_GB] = value_real(0.05);
    record.of[FIELD_PRICE_PER_MILLION_REQUESTS] = value_real(0.75);
    struct record hosts[] = {record, record};
    bill_record(&record, none, of_both, bill_p95(&basis, 0, 2));
    bill_record(&hosts[0], none, of_a, bill_p95(&basis, 0, 1));
    bill_record(&hosts[1], of_a, of_both, bill_p95(&basis, 1, 1));
    price_month(&record, &(struct child_rows){0});
    price_month(&hosts[1], &(struct child_rows){0});

    assert_int_equal(record.of[FIELD_MONTHLY_EGRESS_BYTES].integer, 790560000000);
    assert_int_equal(record.of[FIELD_MONTHLY_REQUESTS].integer, 10800000);
    /* 790.56 GB at 0.05 are 39.528, and 10.8 million requests at 0.75 are 8.1. */
    check_near("cost", record.of[FIELD_MONTHLY_COST].real, 47.628, 1e-9, 0);
    /* Together, b's two periods are the top, and a's 120 MB in 300 s is next. */
    assert_int_equal(record.of[FIELD_SERVER_P95_BPS].integer, 3200000);
    assert_int_equal(hosts[0].of[FIELD_SERVER_P95_BPS].integer, 3040000);
    assert_int_equal(hosts[1].of[FIELD_SERVER_P95_BPS].integer, 0);
    check_near("b's cost", hosts[1].of[FIELD_MONTHLY_COST].real, 12.96 + 1.62, 1e-9, 0);
    servers_free(servers);
}

/* With nothing published, 600 clients make one equal poll a second, so every period is alike. */
TEST(a_steady_timeline_has_its_mean_rate_as_its_percentile)
{
    const json_t *record = only_record(
        HOUR " --protocol rrdp --clients 600 --roa-rate 0% --warm-up 0s --price-per-gb 2");
    const double poll_bytes = number_in(record, "wire_down") / 6;
    check_near("requests", number_in(record, "server_requests"), 3600, 0, 0);
    check_near("rate", number_in(record, "server_p95_bps"), 8 * poll_bytes, 0.02, 0);
    check_near("cost", number_in(record, "monthly_cost"), 2 * poll_bytes * 30 * 86400 / 1e9, 0.01,
               0);
}

TEST(a_mix_of_protocols_costs_the_sum_of_its_parts)
{
    const json_t *mix = only_record(HOUR " --clients 1000 --protocol-mix rrdp:90,rsync:10");
    const json_t *rrdp = only_record(HOUR " --clients 900 --protocol rrdp");
    const json_t *rsync = only_record(HOUR " --clients 100 --protocol rsync");
    assert_string_equal(text_in(mix, "protocol"), "mix");
    static const char *const totals[] = {"server_egress_bytes", "server_requests"};
    for (size_t i = 0; i < COUNT_OF(totals); i++)
        check_near(totals[i], number_in(mix, totals[i]),
                   number_in(rrdp, totals[i]) + number_in(rsync, totals[i]), 0.01, 0);
}

TEST(each_knob_is_tried_alone)
{
    const json_t *records = records_of(HOUR " --vary each --protocol rrdp,rsync --clients 10,20,40 "
                                            "--set publisher.delta-interval=default,10min");
    const char *knobs = "";
    for (size_t i = 0; i < json_array_size(records); i++) {
        const json_t *record = json_array_get(records, i);
        knobs = text("%s[%s %g %s]", knobs, text_in(record, "knob"), number_in(record, "clients"),
                     text_in(record, "protocol"));
    }
    assert_string_equal(knobs, "[baseline 10 rrdp][protocol=rsync 10 rsync][clients=20 20 rrdp]"
                               "[clients=40 40 rrdp][publisher.delta-interval=10min 10 rrdp]");
}

static void add_knob(struct sheet *sheet, const char *knob, const char *suite, uint64_t egress_gb,
                     uint64_t delay_s, double failed_polls)
{
    struct record record = record_new();
    record.of[FIELD_CELL] = value_integer(sheet->rows.count);
    record.of[FIELD_KNOB] = value_text(knob);
    record.of[FIELD_SUITE] = value_text(suite);
    record.of[FIELD_SCENARIO] = value_text("timeline");
    record.of[FIELD_PROTOCOL] = value_text("rrdp");
    record.of[FIELD_MONTHLY_EGRESS_BYTES] = value_integer(egress_gb * 1000000000);
    record.of[FIELD_DELAY_MEDIAN_S] = value_integer(delay_s);
    record.of[FIELD_FAILED_POLLS] = value_real(failed_polls);
    record_set_outcome(&record, NULL);
    MUST(sheet_add_row(sheet, record.of));
}

TEST(knobs_are_ranked_beside_their_delay_and_suites_are_not_knobs)
{
    struct sheet sheet = record_sheet();
    add_knob(&sheet, "baseline", "ml-dsa-44", 400, 300, 0);
    add_knob(&sheet, "worse", "ml-dsa-44", 500, 240, 0);
    add_knob(&sheet, "breaks", "ml-dsa-44", 4, 300, 3);
    add_knob(&sheet, "better", "ml-dsa-44", 100, 1800, 0);
    add_knob(&sheet, "suite=rsa-2048", "rsa-2048", 80, 300, 0);
    CONTAINS(section_of(&sheet, SECTION_KNOBS), "| baseline | - | 400 GB | 5 min |\n"
                                                "| better | saves 75% | 100 GB | +25 min |\n"
                                                "| worse | adds 25% | 500 GB | -1 min |\n"
                                                "| breaks# | saves 99% | 4.00 GB | the same |\n");
    assert_null(strstr(section_of(&sheet, SECTION_KNOBS), "rsa-2048"));
    CONTAINS(section_of(&sheet, SECTION_BILL), "| ml-dsa-44 | 400 GB | 5.0× |\n");
    CONTAINS(page_of(&sheet, "knobs", RPKISIM_VERSION), ">better: saves 75%, delay +25 min<");
    sheet_free(&sheet);
}

static const char *printed(const char *folder)
{
    need_program("chromium");
    need_program("pdfinfo");
    must_run(text("chromium --headless --disable-gpu --disable-background-networking "
                  "--disable-component-update --proxy-server=127.0.0.1:1 --user-data-dir=profile %s"
                  "--no-pdf-header-footer --print-to-pdf=page.pdf %s/report.html",
                  geteuid() == 0 ? "--no-sandbox " : "", folder));
    CONTAINS(must_run("pdfinfo page.pdf"), "Pages:           1\n");
    return must_run("pdftotext page.pdf -");
}

TEST(the_operators_page_prints_as_one)
{
    must_run(text("rpkisim run operator --from %s --duration 3h --seed 1 --out operator",
                  data_path("caches/roa-net.tar.gz")));
    static const char *const parts[] = {"rsa-2048", "ml-dsa-65", "What breaks first",
                                        "baseline", "5,000",     "0.1%"};
    const char *page = printed("operator");
    for (size_t i = 0; i < COUNT_OF(parts); i++)
        CONTAINS(page, parts[i]);
    assert_null(strstr(page, "Records"));
}

/* Every part of it is as long as it may be: twelve bills, four breaks, five knobs, and each caveat.
 */
TEST(a_crowded_page_prints_as_one_too)
{
    must_run("rpkisim run --shape global --scale 0.002 --fidelity sizes --duration 1h --warm-up 0s "
             "--client all --set client.max-rrdp-file=100kB --protocol rrdp,erik --seed 1,2 "
             "--suite rsa-2048,ml-dsa-44 --out wide");
    const char *page = printed("wide");
    CONTAINS(page, "lines of 24");
    CONTAINS(strstr(page, "rsa-2048"), "rsa-2048\nml-dsa-44\n");
    must_run("rpkisim run --shape global --scale 0.002 --fidelity sizes --duration 1h --warm-up 0s "
             "--vary each --client-mix routinator:1,fort:1,rpki-prover:1 --clients 6 "
             "--set client.max-rrdp-file=100kB --protocol rrdp --suite all --cdn none,generic "
             "--poll 10min,5min,20min,30min,1h,2h --price-per-gb 1 --out tall");
    const char *tall = printed("tall");
    CONTAINS(tall, "lines of 7");
    CONTAINS(tall, "percentile");
}

RUN_TESTS(T(a_bill_is_as_worked_out_by_hand),
          T(a_steady_timeline_has_its_mean_rate_as_its_percentile),
          T(a_mix_of_protocols_costs_the_sum_of_its_parts), T(each_knob_is_tried_alone),
          T(knobs_are_ranked_beside_their_delay_and_suites_are_not_knobs),
          T(the_operators_page_prints_as_one), T(a_crowded_page_prints_as_one_too))
