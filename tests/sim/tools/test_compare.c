#include "tests/support/support.h"

#include "corpus/format/payload_text.h"

#define RUN "rpkisim run --roas 50 --protocol rrdp --scenario initial,churn --force "

static void check_outcome(const char *arguments, int status, const char *out, const char *errors)
{
    const struct outcome outcome = run_program(text("rpkisim compare %s", arguments));
    CHECK(outcome.status == status, "%s: exit %d: %s", arguments, outcome.status, outcome.errors);
    CONTAINS(outcome.out, out);
    CONTAINS(outcome.errors, errors);
}

TEST(a_rise_past_the_limit_exits_1)
{
    must_run(RUN "--suite rsa-2048 --out old");
    must_run(RUN "--suite rsa-2048 --set client.compression=none --rtt 10ms --out new");
    const double before = number_in(json_array_get(records_of("report old"), 0), "wire_bytes");
    const double after = number_in(json_array_get(records_of("report new"), 0), "wire_bytes");
    const json_t *rows = records_of("compare old new");
    assert_int_equal(json_array_size(rows), 4);
    assert_string_equal(text_in(json_array_get(rows, 0), "figure"), "wire_bytes");
    check_near("the change", number_in(json_array_get(rows, 0), "change"), after / before - 1, 1e-5,
               0);
    check_outcome("old old --max-increase 0%", 0, "+0.0%", "");
    check_outcome("old new --max-increase 5%", 1, "worse", "2 of 2 cases got worse");
    must_run(RUN "--suite rsa-2048 --set client.keep-alive=false --out slightly");
    check_outcome("old slightly --max-increase 0%", 1, "worse", "got worse");
    check_outcome("old slightly --max-increase 20%", 0, "churn 10%", "");
    check_outcome("new old --max-increase 0%", 0, "-", "");
}

TEST(a_cell_that_stops_being_ok_exits_1)
{
    must_run(RUN "--suite rsa-2048 --out old");
    must_run(
        RUN
        "--suite rsa-2048 --set client.max-rrdp-file=100kB --set client.fallback=none --out new");
    check_outcome("old new", 1, "failed", "initial: ");
    check_outcome("new old", 0, "failed", "");
}

TEST(cells_without_a_partner_are_named_and_none_matched_is_an_error)
{
    must_run(RUN "--suite rsa-2048,ml-dsa-44 --out old");
    must_run(RUN "--suite ml-dsa-44,ml-dsa-65 --out new");
    must_run(RUN "--suite fn-dsa-512,ml-dsa-87 --out other");
    check_outcome("old new", 0, "ml-dsa-44", "only the old results have rsa-2048, initial");
    check_outcome("old new", 0, "ml-dsa-44", "only the new results have ml-dsa-65, churn 10%");
    check_outcome("old other", 2, "", "differ in suite");
    check_outcome("old absent", 2, "", "absent");
    const char *released = RPKISIM_SOURCE "/tests/released/93b4e18/results";
    check_outcome(text("%s %s", released, released), 0, "timeline", "");
}

TEST(two_designs_are_set_side_by_side)
{
    must_run(RUN "--suite rsa-2048 --out old");
    must_run(RUN "--suite ml-dsa-44 --out new");
    check_outcome("old new", 0, "churn 10%",
                  "suite: rsa-2048 in the old, and ml-dsa-44 in the new");
    check_outcome("old new --max-increase 150%", 1, "worse", "2 of 2 cases got worse");
    check_outcome("old new --max-increase 2000%", 0, "bytes", "");
    check_outcome("new old --max-increase 0.5%", 0, "bytes", "");
    check_outcome("old new --max-increase 1.5", 2, "", "write 1.5% or 150%");
}

#define HOURS "rpkisim run --roas 20 --suite rsa-2048 --protocol rrdp --duration 3h --force "

#define IDLE "rpkisim run --roas 20 --suite rsa-2048 --protocol rrdp --roa-rate 0% --reissue 7d "

/* Polling twice as often for half as long makes as many requests, at twice the rate. */
TEST(a_shorter_timeline_is_no_saving)
{
    must_run(IDLE "--duration 4h --poll 10min --out long");
    must_run(IDLE "--duration 2h --poll 10min --out short");
    must_run(IDLE "--duration 2h --poll 5min --out eager");
    check_outcome("short long --max-increase 20%", 0, "requests", "scaled to the old");
    check_outcome("long eager --max-increase 50%", 1, "worse", "got worse");
}

TEST(cells_are_paired_by_meaning)
{
    must_run(HOURS "--set publisher.delta-retention=2h,3h --set client.max-rrdp-file=1GB "
                   "--event outage@1h+30m --client-mix routinator:3,rpki-client:1 --out old");
    must_run(HOURS
             "--set client.max-rrdp-file=1000MB --set publisher.delta-retention=180min,7200s "
             "--event outage@60min+0.5h --client-mix routinator:75%,rpki-client:25% --out new");
    must_run(RUN "--suite rsa-2048 --set client.keep-alive=default,false --out plain");
    must_run(RUN "--suite rsa-2048 --set client.keep-alive=false,true --fault none --out spelled");
    assert_string_equal(run_program("rpkisim compare old new").errors, "");
    assert_string_equal(run_program("rpkisim compare plain spelled --max-increase 0").errors, "");
}

TEST(more_failed_polls_never_pass)
{
    must_run(HOURS "--out old");
    must_run(HOURS "--event outage@1h+1h --out new");
    check_outcome("old new --max-increase 500%", 1, "failed polls",
                  "of the polls fail, where 0% did");
    check_outcome("old new", 1, "worse", "1 of 1 cases got worse");
    check_outcome("new old", 0, "failed polls", "");
}

TEST(an_unfinished_run_never_passes)
{
    must_run(RUN "--suite rsa-2048 --out old");
    must_run(RUN "--suite rsa-2048 --out new");
    MUST(fs_write("new/unfinished.jsonl", span_of_text(must_run("head -n 1 new/results.jsonl")),
                  ERR));
    must_run("rm new/results.jsonl");
    check_outcome("old new", 1, "initial", "new is unfinished, with 1 of 2 cases");
    check_outcome("new old --max-increase 5%", 1, "initial", "new is unfinished");
}

TEST(seeds_are_paired_with_repeats)
{
    must_run(HOURS "--roa-rate 100% --seed 1..3 --out seeds");
    must_run(HOURS "--roa-rate 100% --repeat 4 --out repeats");
    must_run(HOURS "--roa-rate 100% --repeat 3 --compression none --out plain");
    check_outcome("seeds repeats --max-increase 0%", 0, "+0.0%", "are left out");
    const json_t *same = json_array_get(records_of("compare seeds repeats"), 0);
    assert_true(number_in(same, "seeds") == 3 && number_in(same, "change") == 0);
    const json_t *more = json_array_get(records_of("compare seeds plain"), 0);
    assert_true(0 < number_in(more, "change_min"));
    assert_true(number_in(more, "change_min") < number_in(more, "change"));
    assert_true(number_in(more, "change") < number_in(more, "change_max"));
}

TEST(ccrs_are_compared_state_by_state)
{
    must_run("rpkisim corpus --roas 5 --out rsa");
    must_run("rpkisim corpus --roas 5 --out rolled --scenario rollover");
    must_run("rpkisim corpus --roas 5 --out changed --scenario one-roa");
    static const char *const results[] = {"differs", "same", "same", "same", "same"};
    const json_t *rows = records_of("compare rsa/expected.ccr rolled/expected.ccr");
    for (size_t i = 0; i < COUNT_OF(results); i++)
        assert_string_equal(text_in(json_array_get(rows, i), "result"), results[i]);
    check_outcome("rsa/expected.ccr changed/expected.ccr --format csv", 1,
                  "ROA payloads,differs,4,1,1", "the ROA payloads differ");
    check_outcome("rsa/expected.ccr rsa/rpkisim.tal", 2, "", "not a CCR");
    check_outcome("rsa/expected.ccr rsa", 2, "", "not one of each");
}

TEST(payloads_are_read_as_validators_write_them)
{
    static const char *const files[] = {
        "ASN,IP Prefix,Max Length,Trust Anchor,Expires\nAS64496,2001:db8::/32,48,test,1\n",
        ("\xef\xbb\xbf\"ASN\",\"IP Prefix\",\"Max "
         "Length\"\r\n\"64496\",\"2001:DB8::/32\",\"48\"\r\n\r\n"),
        "as64496, 2001:db8::/32, 48",
        "\nASN,Prefix,Max,Name\rAS64496,2001:db8::/32,48,\"a,\nb\"\r,,,\r"};
    struct ccr_prefixes prefixes = {0};
    for (size_t i = 0; i < COUNT_OF(files); i++) {
        MUST(payloads_read_csv(span_of_text(files[i]), &prefixes, ERR) && prefixes.count == i + 1);
        assert_string_equal(payload_describe(&prefixes.items[i]).text,
                            "AS64496 2001:db8::/32, up to /48");
    }
    MUST_FAIL(payloads_read_csv(SPAN("ASN,Prefix\nAS1,192.0.2.0/24,33\n"), &prefixes, ERR),
              "line 2 has '33' in place of a maximum length");
    MUST_FAIL(payloads_read_csv(SPAN("AS1,192.0.2.0/24,23"), &prefixes, ERR), "line 1 has '23'");
    MUST_FAIL(payloads_read_csv(SPAN("AS1,192.0.2/24,24"), &prefixes, ERR), "in place of a prefix");
    MUST_FAIL(payloads_read_csv(SPAN("AS4294967296,192.0.2.0/24,24"), &prefixes, ERR),
              "in place of an AS number");
    MUST_FAIL(payloads_read_csv(SPAN("AS1;192.0.2.0/24;24"), &prefixes, ERR), "with commas");
    ARRAY_FREE(&prefixes);
}

RUN_TESTS(T(a_rise_past_the_limit_exits_1), T(a_cell_that_stops_being_ok_exits_1),
          T(cells_without_a_partner_are_named_and_none_matched_is_an_error),
          T(two_designs_are_set_side_by_side), T(a_shorter_timeline_is_no_saving),
          T(cells_are_paired_by_meaning), T(more_failed_polls_never_pass),
          T(an_unfinished_run_never_passes), T(seeds_are_paired_with_repeats),
          T(ccrs_are_compared_state_by_state), T(payloads_are_read_as_validators_write_them))
