#include "tests/support/support.h"

#include "corpus/format/parse.h"

static double field_of(const json_t *records, size_t row, const char *field)
{
    return number_in(json_array_get(records, row), field);
}

static const char *names_in(const char *cache)
{
    MUST(fs_write("names", span_of_text(must_run(text("find %s -type f -printf %%P\\n", cache))),
                  ERR));
    return must_run("sort names");
}

TEST(twnic_under_rsa_weighs_what_it_did)
{
    const json_t *records = records_of(
        text("run --from %s --suite original,rsa-2048 --scenario initial --protocol rrdp",
             data_path("caches/twnic.tar.gz")));
    check_near("objects", field_of(records, 1, "repo_bytes"), field_of(records, 0, "repo_bytes"), 0,
               0);
    check_near("gzipped", field_of(records, 1, "payload_down"),
               field_of(records, 0, "payload_down"), 0.00025, 0);
    assert_true(field_of(records, 1, "payload_down") != field_of(records, 0, "payload_down"));
}

TEST(a_projection_keeps_names_payloads_and_what_manifests_reach)
{
    const char *from = text("--from %s", data_path("caches/roa-net.tar.gz"));
    must_run(text("rpkisim corpus %s --out before", from));
    must_run(text("rpkisim corpus %s --suite fn-dsa-512 --ta-suite slh-dsa-shake-128s --out after",
                  from));
    assert_string_equal(names_in("before/cache"), names_in("after/cache"));

    size_t roas = 0;
    for (struct span names = span_of_text(names_in("before/cache")); names.len > 0;) {
        const char *name = text("%.*s", (int)strcspn((const char *)names.data, "\n"), names.data);
        span_take_until(&names, '\n');
        if (object_type_of(name) != OBJECT_ROA || roas++ % 10 != 0)
            continue;
        for (size_t i = 0; i < 2; i++)
            must_run(text("openssl cms -verify -nosigs -noverify -no_content_verify "
                          "-no_attr_verify -inform DER -in %s/cache/%s -out payload%zu",
                          i ? "after" : "before", name, i));
        assert_true(span_equal(read_whole("payload0"), read_whole("payload1")));
        struct parsed_object parsed = {0};
        MUST(parse_object(read_whole(text("after/cache/%s", name)), &parsed, ERR));
        assert_int_equal(parsed.public_key.len, 897);
        parsed_object_free(&parsed);
    }
    assert_true(roas > 50);
    const json_t *before = records_of("inspect before/cache");
    const json_t *after = records_of("inspect after/cache");
    assert_int_equal(field_of(after, 0, "missing"), field_of(before, 0, "missing"));
    assert_int_equal(field_of(after, 0, "unlisted"), field_of(before, 0, "unlisted"));
}

TEST(every_scenario_runs_on_a_real_repository)
{
    const char *from = text("--from %s --compression none", data_path("caches/roa-net.tar.gz"));
    static const char *const placements[] = {
        "--suite original", "--suite ml-dsa-44 --churn-kind mixed",
        "--suite p256 --migration parallel --migrated 50%",
        "--suite p256 --ee-suite null --migration mixed --migrated 50%"};
    for (size_t i = 0; i < COUNT_OF(placements); i++) {
        const json_t *records = records_of(text("run %s %s", from, placements[i]));
        assert_int_equal(json_array_size(records), 5 * 4);
        for (size_t row = 0; row < 20; row++) {
            assert_string_equal(text_in(json_array_get(records, row), "outcome"), "ok");
            /* Erik reaches a new object only if the new manifests are right. */
            if (row >= 8)
                assert_true(field_of(records, row, "needed_objects") >= 3 &&
                            field_of(records, row, "needed_objects") ==
                                field_of(records, row / 4 * 4, "needed_objects"));
        }
    }
}

/* Projecting generated objects must give what generating them under that suite gives. */
TEST(a_projection_matches_generation_and_carries_what_it_cannot_parse)
{
    must_run("rpkisim corpus --out rsa --roas 30");
    MUST(fs_write("rsa/cache/rpki.example.net/repo/child/broken.roa", SPAN("not ASN.1"), ERR));
    const char *flags = "--suite ml-dsa-65 --scenario initial --protocol rsync";
    const json_t *projected = records_of(text("run --from rsa/cache %s", flags));
    assert_int_equal(field_of(projected, 0, "unparsed_objects"), 1);
    assert_int_equal(field_of(projected, 0, "repo_bytes"),
                     field_of(records_of(text("run --roas 30 %s", flags)), 0, "repo_bytes") + 9);

    must_run("find rsa/cache -name *.roa -delete");
    const json_t *record =
        json_array_get(records_of("run --from rsa/cache --scenario one-roa --protocol rrdp"), 0);
    assert_string_equal(text_in(record, "outcome"), "unsupported");
    assert_int_equal(run_program("rpkisim run --from rsa/cache --target-ca nobody").status, 2);
}

TEST(a_folder_of_snapshots_and_deltas_replays)
{
    must_run("rpkisim corpus --out first --roas 40");
    must_run("rpkisim corpus --out second --roas 40 --churn 30% --churn-kind mixed");
    must_run("mkdir history");
    must_run("find second/www -name delta.xml -exec cp {} history/a.xml ;");
    CONTAINS(run_program("rpkisim run --from history").errors, "get stand-ins");
    must_run("find first/www -name snapshot.xml -exec cp {} history/b.xml ;");
    must_run("gzip history/a.xml");
    MUST(fs_write("history/c.xml", SPAN(""), ERR));
    CONTAINS(run_program("rpkisim run --from history").errors, "c.xml does not start as");
    must_run("rm history/c.xml");

    const json_t *records = records_of("run --from history --suite original,ml-dsa-65");
    const json_t *whole =
        records_of("run --from first/cache --from second/cache --suite original,ml-dsa-65");
    assert_int_equal(json_array_size(records), 8);
    for (size_t row = 0; row < 8; row++) {
        /*
         * Four replaced, four added, a CRL and a manifest: nothing else changed under projection.
         */
        assert_int_equal(field_of(records, row, "needed_objects"), 10);
        assert_int_equal(field_of(records, row, "wire_bytes"), field_of(whole, row, "wire_bytes"));
    }
    must_run("rpkisim corpus --out other --roas 2 --force");
    must_run("find other/www -name snapshot.xml -exec cp {} history/b.xml ;");
    assert_int_equal(run_program("rpkisim run --from history").status, 2);
}

TEST(odd_repositories_keep_their_cas_and_algorithms)
{
    must_run("rpkisim corpus --out odd --roas 3 --suite mine:1200:600");
    must_run("find odd/cache/rpki.example.net/repo/child -name *.crl -exec cp {} "
             "odd/cache/rpki.example.net/repo/0.crl ;");
    const json_t *records = records_of("run --from odd/cache --scenario one-roa --protocol rrdp");
    assert_int_equal(field_of(records, 0, "needed_objects"), 3);
    check_near(
        "its own sizes", field_of(records, 0, "needed_bytes"),
        field_of(
            records_of("run --roas 3 --suite mine:1200:600 --scenario one-roa --protocol rrdp"), 0,
            "needed_bytes"),
        0, 8);
    assert_true(json_is_null(json_object_get(json_array_get(records, 0), "verify_ms")));

    /* A CA that rolls its key is still one subtree, so it has migrated before and after, or not. */
    must_run("rpkisim corpus --out old --roas 3");
    must_run("rpkisim corpus --out new --roas 3 --scenario rollover");
    records = records_of("run --from old/cache --from new/cache --suite ml-dsa-44 --migration "
                         "mixed --migrated 50% --seed 1..4 --protocol rrdp");
    for (size_t row = 0; row < 4; row++)
        assert_true(field_of(records, row, "needed_bytes") > 4 * 7000);
}

RUN_TESTS(T(twnic_under_rsa_weighs_what_it_did),
          T(a_projection_keeps_names_payloads_and_what_manifests_reach),
          T(every_scenario_runs_on_a_real_repository),
          T(a_projection_matches_generation_and_carries_what_it_cannot_parse),
          T(a_folder_of_snapshots_and_deltas_replays),
          T(odd_repositories_keep_their_cas_and_algorithms))
