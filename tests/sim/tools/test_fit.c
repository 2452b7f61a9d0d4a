/* `fit`, on real data and on histories that were generated under a known workload. */
#include "tests/support/archives.h"
#include "tests/support/forged.h"

#include "base/utc.h"

#define FOUR_DAYS "--shape many-cas --cas 60 --roas 1500 --duration 4d "

static void check_null(const json_t *record, const char *field)
{
    CHECK(json_is_null(json_object_get(record, field)), "%s is not null", field);
}

static const char *text_of_file(const char *path)
{
    return (const char *)read_whole(path).data;
}

/* Against what was written out: each step for an rpkispool, and each batch of them for deltas. */
static void check_counts(const json_t *record, const struct generated_history *history)
{
    const bool is_deltas = strcmp(text_in(record, "evidence"), "deltas") == 0;
    struct file_changes changes = {0};
    double deltas = 0;
    double manifests = 0;
    double roas[2][2] = {{0}}; /* by whether there is a file before, and after */
    for (const struct step *from = history->repository.corpus->baseline; from != history->last;) {
        const struct step *to =
            is_deltas ? delta_end(history, from) : step_at_depth(history->last, from->depth + 1);
        step_changes_between(from, to, "rsync://", &changes);
        for (size_t i = 0; i < changes.count; i++) {
            const struct file_change *change = &changes.items[i];
            const enum object_type type = object_type_of(file_change_uri(change));
            manifests += type == OBJECT_MANIFEST && change->after != NULL;
            roas[change->before != NULL][change->after != NULL] += type == OBJECT_ROA;
        }
        deltas += changes.count > 0;
        from = to;
    }
    ARRAY_FREE(&changes);
    if (is_deltas)
        check_near("deltas", number_in(record, "deltas"), deltas, 0, 0);
    check_near("manifests", number_in(record, "manifests_issued"), manifests, 0, 0);
    check_near("added", number_in(record, "roas_added"), roas[0][1], 0, 0);
    check_near("replaced", number_in(record, "roas_replaced"), roas[1][1], 0, 0);
    check_near("withdrawn", number_in(record, "roas_withdrawn"), roas[1][0], 0, 0);
}

struct known_workload {
    const char *flags;
    double roa_rate;
    double reissue_s;
    double burst_s;
    double delta_interval_s; /* 0 if changes are too rare to show it */
};

static const json_t *check_fit(const char *paths, const struct known_workload *known)
{
    const json_t *record = only_record(text("fit %s", paths));
    check_near(text("roa_rate of %s", paths), number_in(record, "roa_rate"), known->roa_rate, 0.06,
               0);
    check_near(text("reissue_s of %s", paths), number_in(record, "reissue_s"), known->reissue_s,
               0.1, 0);
    check_near("span_s", number_in(record, "span_s"), 4 * DAY_S, 0.02, 0);
    check_near("reissue_burst_s", number_in(record, "reissue_burst_s"), known->burst_s, 0, 0);
    return record;
}

TEST(deltas_and_rpkispools_give_back_the_workload_that_made_them)
{
    static const struct known_workload workloads[] = {
        {"--roa-rate 4% --churn-kind mixed", 0.04, 18 * HOUR_S, 0, 0},
        {"--roa-rate 10% --publisher ripe", 0.1, 9 * HOUR_S, HOUR_S, 0},
        {"--roa-rate 3% --reissue 2h --set publisher.delta-interval=10min", 0.03, 2 * HOUR_S, 0,
         600},
    };
    for (size_t i = 0; i < COUNT_OF(workloads); i++) {
        const struct known_workload *known = &workloads[i];
        struct generated_history *history = generate_history(text(FOUR_DAYS "%s", known->flags));
        write_deltas(history, text("all-%zu", i), true);
        write_deltas(history, text("deltas-%zu", i), false);
        write_rpkispool(history, "day");
        const json_t *record = check_fit(text("all-%zu", i), known);
        assert_int_equal(json_integer_value(json_object_get(record, "delta_interval_s")),
                         known->delta_interval_s);
        check_counts(record, history);
        check_counts(check_fit(text("deltas-%zu", i), known), history);
        check_counts(check_fit("day-rpkispool.tar.zst day-initstate.tar.zst", known), history);
        check_fit("day-rpkispool.tar.zst", known);
        free_history(history);
    }
}

static double rrdp_bytes(const char *flags)
{
    return number_in(
        only_record(
            text("run --fidelity sizes --protocol rrdp --duration 2d --clients 3 %s", flags)),
        "wire_bytes");
}

TEST(rrdp_costs_the_same_under_a_fitted_workload)
{
    MUST(fs_write("arin.yaml",
                  SPAN("workload-version: 1\nrepositories:\n- {hosts: '*', delta-interval: 5min, "
                       "reissue: 24h, reissue-spread: 0s,\n"
                       "   reissue-burst: 1h, manifest-life: 48h, roas-added: 1%, roas-withdrawn: "
                       "0.5%, burst-size: 4,\n"
                       "   renewal-rate: 1.5%, renewal-interval: 2h, largest-ca-reissues: 12, "
                       "certificate-changes: 5%}\n"),
                  ERR));
    static const char *const cases[][2] = {
        {"--shape ripe --scale 0.02", "--workload measured"},
        {"--shape ripe --scale 0.02 --set publisher.delta-retention=4h", "--roa-rate 5%"},
        {"--shape many-cas --cas 200 --roas 4000", "--workload arin.yaml"},
        {"--shape single-ca --roas 2000", "--workload arin.yaml"},
        {"--shape single-ca --roas 1000", "--roa-rate 3%"}};
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        const char *shape = text("--suite rsa-2048 %s", cases[i][0]);
        const double expected = rrdp_bytes(text("%s %s", shape, cases[i][1]));
        struct generated_history *history =
            generate_history(text("%s %s --duration 4d", shape, cases[i][1]));
        const char *const inputs[] = {text("known-%zu", i),
                                      "known-initstate.tar.zst known-rpkispool.tar.zst"};
        write_deltas(history, inputs[0], true);
        write_rpkispool(history, "known");
        free_history(history);
        for (size_t j = 0; j < COUNT_OF(inputs); j++) {
            must_run(text("rpkisim fit %s --out fitted.yaml --force", inputs[j]));
            check_near(text("%s %s from %s", cases[i][0], cases[i][1], inputs[j]),
                       rrdp_bytes(text("%s --workload fitted.yaml", shape)), expected, 0.15, 0);
        }
    }
}

/* One host's timer outlasts the day, and the other renews in batches and has a busy largest CA. */
TEST(a_day_of_a_tree_gives_each_host_its_manifests_and_bytes_back)
{
    write_text(
        "two.yaml",
        "shape-version: 2\nhosts:\n- {name: a.example.net, cas: 300, roas: 900}\n"
        "- {name: b.example.net, parent: a, cas: 100, roas: 900, large-cas: [{roas: 500}]}\n");
    write_text(
        "day.yaml",
        "workload-version: 2\nrepositories:\n"
        "- {hosts: [a.example.net], reissue: 50h, roas-replaced: 2%, certificate-changes: 2%}\n"
        "- {hosts: [b.example.net], reissue: 24h, reissue-spread: 0s, manifest-life: 48h,\n"
        "   renewal-rate: 20%, renewal-interval: 6h, largest-ca-reissues: 48}\n");
    const char *day = "--shape ./two.yaml --suite rsa-2048 --duration 24h";
    must_run(text("rpkisim corpus %s --workload day.yaml --out tree", day));
    must_run("rpkisim fit tree/rpkiviews --out tree.yaml");
    CONTAINS(text_of_file("tree.yaml"), "renewal-interval: {value: 6h, measured");
    const char *run = text(
        "run %s --warm-up 0s --protocol rrdp --fidelity sizes --clients 1 --poll 12h --by host",
        day);
    const json_t *made = records_of(text("%s --workload day.yaml", run));
    const json_t *fitted = records_of(text("%s --workload tree.yaml", run));
    assert_int_equal(json_array_size(made), 2);
    static const char *const fields[] = {"published_manifests", "published_delta_bytes"};
    for (size_t host = 0; host < 2; host++) {
        for (size_t i = 0; i < COUNT_OF(fields); i++)
            check_near(fields[i], number_in(json_array_get(fitted, host), fields[i]),
                       number_in(json_array_get(made, host), fields[i]), 0.1, 0);
    }
}

/* One day is what users download. Its gaps from the initstate are cut short by the clock's start.
 */
TEST(one_day_of_an_rpkispool_shows_the_timer_and_the_largest_ca)
{
    struct generated_history *history =
        generate_history("--shape many-cas --cas 200 --roas 2000 --duration 1d --roa-rate 1%");
    write_rpkispool(history, "one");
    const json_t *record = only_record("fit one-initstate.tar.zst one-rpkispool.tar.zst");
    check_near("reissue_s", number_in(record, "reissue_s"), 18 * HOUR_S, 0.1, 0);
    free_history(history);

    history = generate_history("--roas 200 --duration 1d --roa-rate 20%");
    write_rpkispool(history, "one");
    record = only_record("fit one-initstate.tar.zst one-rpkispool.tar.zst");
    check_near("bursts", number_in(record, "largest_ca_bursts"), number_in(record, "bursts"), 0, 0);
    check_near("reissues", number_in(record, "largest_ca_manifests"), 200 * 0.2, 0, 15);
    check_null(record, "burst_size");
    free_history(history);
}

TEST(the_file_says_what_was_measured_and_is_not_replaced_unasked)
{
    struct generated_history *history =
        generate_history(FOUR_DAYS "--roa-rate 5% --publisher ripe");
    write_deltas(history, "rrdp", true);
    CONTAINS(must_run("rpkisim fit rrdp --out w.yaml"), "The CAs with the largest manifests");
    const char *yaml = text_of_file("w.yaml");
    CONTAINS(yaml, "workload-version: 2\nrepositories:\n- hosts: [rpki.example.net]\n");
    CONTAINS(yaml, "  manifest-life: {value: 24h, measured: \"");
    CONTAINS(yaml, "  reissue-burst: {value: 1h, measured: \"");
    CONTAINS(yaml, "  roas-added: {value: 0%, measured: \"");
    CONTAINS(yaml, "  certificate-changes: {value: 0%, assumed: \"");
    check_refusal(run_program("rpkisim fit rrdp --out w.yaml"), "--force");
    check_refusal(run_program("rpkisim fit rrdp --out rrdp --force"), "not a regular file");

    must_run("tar -czf packed rrdp");
    must_run("rpkisim fit packed rrdp/rpki.example.net/2.xml --out w.yaml --force");
    assert_string_equal(text_of_file("w.yaml"), yaml);
    free_history(history);
}

TEST(missing_deltas_are_told_and_do_not_thin_the_rate)
{
    struct generated_history *history = generate_history(FOUR_DAYS "--roa-rate 5%");
    write_deltas(history, "holed", true);
    for (int serial = 100; serial < 300; serial++)
        MUST(fs_remove_tree(text("holed/rpki.example.net/%d.xml", serial), ERR));
    CONTAINS(run_program("rpkisim fit holed").errors, "serials without a delta: 200;");
    check_near("roa_rate", number_in(only_record("fit holed"), "roa_rate"), 0.05, 0.1, 0);
    free_history(history);
}

TEST(days_without_an_rpkispool_are_told_and_do_not_thin_the_rate)
{
    struct generated_history *history = generate_history(FOUR_DAYS "--roa-rate 20%");
    write_rpkispool_between(step_after_s(history, 0), step_after_s(history, DAY_S), "1");
    write_rpkispool_between(step_after_s(history, 3 * DAY_S), history->last, "4");
    const char *spools = "1-initstate.tar.zst 1-rpkispool.tar.zst 4-rpkispool.tar.zst";
    CONTAINS(run_program(text("rpkisim fit %s", spools)).errors, "days without an rpkispool: 2;");
    for (int has_both = 0; has_both < 2; has_both++) {
        const json_t *record =
            only_record(text("fit %s%s", spools, has_both ? " 4-initstate.tar.zst" : ""));
        check_near("roa_rate", number_in(record, "roa_rate"), 0.2, 0.1, 0);
        check_near("reissue_s", number_in(record, "reissue_s"), 18 * HOUR_S, 0.1, 0);
    }
    free_history(history);
}

/* The states are further apart than the timer, so its gaps show only by the manifests' numbers. */
TEST(caches_and_ccrs_show_the_timer_in_any_order)
{
    struct generated_history *history = generate_history(
        "--shape many-cas --cas 200 --roas 1000 --duration 4d --roa-rate 3% --reissue 8h");
    for (int day = 2; day <= 4; day++) {
        write_cache(step_after_s(history, day * DAY_S), text("cache-%d", day));
        write_ccr(step_after_s(history, day * DAY_S), text("ccrs/%d", 9 - day));
    }
    const json_t *caches = only_record("fit cache-4 cache-2 cache-3");
    check_near("roa_rate", number_in(caches, "roa_rate"), 0.03, 0.15, 0);
    check_near("reissue_s", number_in(caches, "reissue_s"), 8 * HOUR_S, 0.1, 0);
    check_near("span_s", number_in(caches, "span_s"), 2 * DAY_S, 0.01, 0);
    must_run("find cache-4 -path */ca-1?? -prune -exec rm -r {} +");
    const json_t *partial = only_record("fit cache-3 cache-4");
    CHECK(number_in(partial, "manifests_issued") < 110, "the cache lacks no CA");
    check_near("partial roa_rate", number_in(partial, "roa_rate"), 0.03, 0.25, 0);
    const json_t *ccrs = only_record("fit ccrs");
    check_near("reissue_s", number_in(ccrs, "reissue_s"), 8 * HOUR_S, 0.1, 0);
    assert_int_equal(number_in(ccrs, "manifests_issued"), 2 * 201);
    check_null(ccrs, "roa_rate");
    check_null(ccrs, "roas_added");
    /* The median of 200 even ages has a standard error of 7%. */
    check_near("ages", number_in(only_record("fit cache-4"), "reissue_s"), 8 * HOUR_S, 0.2, 0);
    free_history(history);
}

TEST(too_little_evidence_gives_counts_and_a_warning_but_no_rate)
{
    must_run("rpkisim corpus --out before --roas 100 --scenario initial");
    must_run(
        "rpkisim corpus --out after --roas 100 --scenario churn --churn 30% --churn-kind mixed");
    static const char *const inputs[] = {"before/cache after/cache", "after/www"};
    for (size_t i = 0; i < COUNT_OF(inputs); i++) {
        const json_t *record = only_record(text("fit %s", inputs[i]));
        assert_int_equal(number_in(record, "manifests_issued"), 1);
        assert_int_equal(number_in(record, "roas_added"), 10);
        assert_int_equal(number_in(record, "roas_replaced"), 10);
        assert_int_equal(number_in(record, "roas_withdrawn"), 10);
        check_null(record, "roa_rate");
        check_null(record, "reissue_s");
        CONTAINS(run_program(text("rpkisim fit %s --out thin.yaml --force", inputs[i])).errors,
                 "no roa_rate: the history is shorter than 6 hours");
        CONTAINS(text_of_file("thin.yaml"), "roas-replaced: {value: 0.128%, assumed: ");
    }
}

/* The figures were counted by a separate program, from the same cache. */
TEST(twnic_has_the_counts_of_its_cache)
{
    MUST(fs_write("twnic", read_whole(data_path("caches/twnic.tar.gz")), ERR));
    const json_t *record = only_record("fit twnic");
    assert_string_equal(text_in(record, "host"), "rpkica.twnic.tw");
    assert_int_equal(number_in(record, "roas_issued_30d"), 34);
    assert_int_equal(number_in(record, "roas_issued_90d"), 502);
    assert_int_equal(number_in(record, "roas_issued_365d"), 4363);
    assert_int_equal(number_in(record, "bursts"), 122);
    assert_int_equal(number_in(record, "largest_ca_roas"), 882);
    assert_int_equal(number_in(record, "largest_ca_bursts"), 0);
    assert_int_equal(number_in(record, "manifest_life_s"), 48 * HOUR_S);
    check_near("roa_rate", number_in(record, "roa_rate"), 0.00128, 0.005, 0);
    check_near("burst_size", number_in(record, "burst_size"), 4.1, 0, 0.05);
    /* Most of its CAs reissue together, so their ages say nothing of the timer. */
    check_null(record, "reissue_s");
    check_null(record, "deltas");
    CONTAINS(run_program("rpkisim fit twnic").errors, "It cannot show deltas, withdrawals");
}

TEST(a_known_host_keeps_its_retention)
{
    must_run("rpkisim corpus --suite rsa-2048 --shape ripe --scale 0.002 --out known");
    must_run("rpkisim fit known/cache --out known.yaml");
    /* RIPE NCC keeps deltas until they outweigh the snapshot. */
    CONTAINS(text_of_file("known.yaml"), "delta-retention: {value: none, assumed");
    must_run("rpkisim run --workload known.yaml --dry-run");
}

TEST(what_is_no_evidence_is_refused)
{
    write_text("empty/notes.txt", "nothing");
    check_refusal(run_program("rpkisim fit empty"), "empty: it holds no manifests");
    check_refusal(run_program("rpkisim fit empty/notes.txt"), "not a cache, an RRDP");
    write_text("blank.xml", "");
    check_refusal(run_program("rpkisim fit blank.xml"), "blank.xml: the file is empty");
    check_refusal(run_program("rpkisim fit absent"), "absent: No such file");
    write_text("broken/7.xml", RRDP_ROOT("delta") "<publish uri='rsync://h/m/a.roa'>");
    check_refusal(run_program("rpkisim fit broken"), "broken/7.xml");
    write_text("bare.xml", RRDP_ROOT("delta") "</delta>");
    check_refusal(run_program("rpkisim fit bare.xml"), "nothing to measure");

    struct generated_history *history = generate_history("--roas 50 --duration 1d");
    write_rpkispool(history, "cut");
    must_run("truncate -s -3000 cut-initstate.tar.zst");
    check_refusal(run_program("rpkisim fit cut-initstate.tar.zst"), "cut-initstate.tar.zst: ");
    free_history(history);
}

TEST(a_zstd_bomb_meets_its_limit)
{
    struct generated_history *history = generate_history("--roas 1");
    write_cache(history->last, "bomb");
    must_run("truncate -s 140M bomb/zeros.log");
    must_run("tar -cf bomb.tar bomb");
    compress_as_rpkispool("bomb.tar", "bomb.tar.zst");
    check_refusal(run_program("rpkisim fit bomb.tar.zst"), "limit of 2000 times");
    free_history(history);
}

RUN_TESTS(T(rrdp_costs_the_same_under_a_fitted_workload),
          T(a_day_of_a_tree_gives_each_host_its_manifests_and_bytes_back),
          T(a_zstd_bomb_meets_its_limit),
          T(deltas_and_rpkispools_give_back_the_workload_that_made_them),
          T(one_day_of_an_rpkispool_shows_the_timer_and_the_largest_ca),
          T(the_file_says_what_was_measured_and_is_not_replaced_unasked),
          T(missing_deltas_are_told_and_do_not_thin_the_rate),
          T(days_without_an_rpkispool_are_told_and_do_not_thin_the_rate),
          T(caches_and_ccrs_show_the_timer_in_any_order),
          T(too_little_evidence_gives_counts_and_a_warning_but_no_rate),
          T(twnic_has_the_counts_of_its_cache), T(a_known_host_keeps_its_retention),
          T(what_is_no_evidence_is_refused))
