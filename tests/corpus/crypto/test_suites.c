#include "tests/support/support.h"

#include <math.h>

static const json_t *row_of(const json_t *rows, const char *suite)
{
    for (size_t i = 0; i < json_array_size(rows); i++) {
        if (strcmp(text_in(json_array_get(rows, i), "suite"), suite) == 0)
            return json_array_get(rows, i);
    }
    stop_test(__FILE__, __LINE__, text("no row for %s", suite));
}

static double repo_bytes(const char *flags)
{
    return number_in(
        json_array_get(
            records_of(text("run --scenario initial --protocol rrdp --compression none %s", flags)),
            0),
        "repo_bytes");
}

TEST(certificates_and_crls_grow_as_in_table_5)
{
    static const char *const fields[] = {"ca_cert_bytes", "ee_cert_bytes", "crl_bytes"};
    static const struct {
        const char *suite;
        double bytes[3];
    } table[] = {{"rsa-2048", {1038, 984, 381}},
                 {"p256", {641, 587, 187}},
                 {"ed25519", {578, 524, 170}},
                 {"ml-dsa-44", {4238, 4184, 2541}},
                 {"ml-dsa-65", {5767, 5713, 3430}},
                 {"ml-dsa-87", {7725, 7671, 4748}},
                 {"slh-dsa-shake-128s", {8390, 8336, 7977}},
                 {"slh-dsa-shake-192s", {16774, 16720, 16345}},
                 {"fn-dsa-512", {2048, 1991, 764}}};
    const json_t *rows = records_of("suites");
    for (size_t i = 1; i < COUNT_OF(table); i++) {
        for (size_t j = 0; j < COUNT_OF(fields); j++)
            check_near(text("%s %s", table[i].suite, fields[j]),
                       number_in(row_of(rows, table[i].suite), fields[j]) -
                           number_in(row_of(rows, "rsa-2048"), fields[j]),
                       table[i].bytes[j] - table[0].bytes[j], 0, 8);
    }
    assert_string_equal(text_in(row_of(rows, "ml-dsa-65+p256"), "identifiers"), "standard");
    assert_string_equal(text_in(row_of(rows, "mayo-2"), "identifiers"), "not standard");
}

TEST(the_size_model_gives_tables_6_and_4)
{
    static const struct {
        const char *suite;
        double hundredths;
    } table[] = {{"ed25519", 76},
                 {"p256", 78},
                 {"rsa-2048", 100},
                 {"fn-dsa-512", 155},
                 {"ml-dsa-44", 308},
                 {"ml-dsa-65", 401},
                 {"ml-dsa-65+p256", 409},
                 {"ml-dsa-87", 528},
                 {"slh-dsa-shake-128s", 685},
                 {"slh-dsa-shake-192s", 1338},
                 {"ml-dsa-44+p256", 316},
                 {"ml-dsa-87+p384", 540}};
    const json_t *rows = records_of("model --table size");
    for (size_t i = 0; i < COUNT_OF(table); i++)
        check_near(table[i].suite, round(number_in(row_of(rows, table[i].suite), "ratio") * 1e4),
                   table[i].hundredths * 100, 0, 50);
}

TEST(composites_add_up_and_a_users_suite_is_saved)
{
    const json_t *row = json_array_get(records_of("suites --suite ML-DSA-44+Ed448"), 0);
    assert_int_equal(number_in(row, "key_bytes"), 1312 + 57);
    assert_int_equal(number_in(row, "signature_bytes"), 2420 + 114);
    assert_string_equal(text_in(row, "identifiers"), "not standard");

    MUST(fs_write("own.yaml",
                  SPAN("suite:\n  - {name: mine, key-bytes: 1000, signature-bytes: 2k}\n"
                       "  - more:1100:2000\nroas: 10\nscenario: initial\nprotocol: erik\n"),
                  ERR));
    const json_t *records = records_of("run own.yaml --out own");
    /* Two CAs, ten ROAs and three manifests have a key each; serial numbers vary by nothing. */
    assert_int_equal(number_in(row_of(records, "more"), "repo_bytes") -
                         number_in(row_of(records, "mine"), "repo_bytes"),
                     15 * 100);
    assert_true(json_is_null(json_object_get(row_of(records, "mine"), "verify_ms")));
    assert_true(json_equal(records, records_of("run own/config.yaml")));
    CONTAINS(run_program("rpkisim run --suite p256:1:1").errors, "is taken");
    CONTAINS(run_program("rpkisim run --suite null").errors, "only for EE");
}

TEST(an_rsa_parent_with_composite_children_weighs_what_the_draft_measured)
{
    must_run("rpkisim corpus --out mixed --shape many-cas --roas 100 --suite ml-dsa-65+p256 "
             "--migration mixed");
    double files = 0;
    double bytes = 0;
    for (const char *at = must_run("find mixed/cache mixed/www/ta.cer -type f -printf %s\\n");
         *at != '\0'; at = strchr(at, '\n') + 1) {
        files++;
        bytes += strtod(at, NULL);
    }
    assert_int_equal(files, 403);
    check_near("bytes", bytes, 2598482, 0.03, 0);
}

TEST(a_certificate_carries_its_subjects_key_and_its_issuers_signature)
{
    const double base = repo_bytes("--roas 10 --suite a:1000:1000");
    /*
     * The trust anchor signs a certificate, a CRL and its manifest's; its own key is not published.
     */
    assert_int_equal(repo_bytes("--roas 10 --suite a:1000:1000 --ta-suite b:1100:1001") - base, 3);
    assert_int_equal(repo_bytes("--roas 10 --suite a:1000:1000 --ca-suite b:1100:1001") - base,
                     2 * 100 + 15);
    assert_int_equal(repo_bytes("--roas 10 --suite a:1000:1000 --ee-suite b:1100:1001") - base,
                     13 * 101);

    const json_t *records = records_of("run --roas 10 --suite ml-dsa-65 --ee-suite ml-dsa-65,null "
                                       "--scenario one-roa --protocol erik");
    assert_int_equal(number_in(json_array_get(records, 0), "signatures"), 5);
    assert_int_equal(number_in(json_array_get(records, 1), "signatures"), 3);
    check_near("verify_us", number_in(json_array_get(records, 0), "verify_ms") * 1000, 5 * 73.4, 0,
               1);
}

TEST(migration_runs_from_the_old_tree_to_the_new)
{
    const char *shape = "--shape many-cas --cas 10 --roas 50";
    const double old = repo_bytes(text("%s --suite rsa-2048", shape));
    const double new = repo_bytes(text("%s --suite ml-dsa-65", shape));
    const char *moving = text("%s --suite ml-dsa-65 --migration", shape);
    assert_int_equal(repo_bytes(text("%s mixed --migrated 0%%", moving)), old);
    assert_int_equal(repo_bytes(text("%s parallel --migrated 0%%", moving)), old);
    assert_int_equal(repo_bytes(text("%s mixed --ta-suite rsa-2048", moving)),
                     repo_bytes(text("%s mixed", moving)));
    check_near("half", repo_bytes(text("%s mixed --migrated 50%%", moving)),
               (old + repo_bytes(text("%s mixed", moving))) / 2, 0.001, 0);
    check_near("both", repo_bytes(text("%s parallel", moving)), old + new, 0.005, 0);

    const json_t *records = records_of(text("run %s parallel --scenario one-roa,rollover", moving));
    for (size_t i = 0; i < 8;
         i++) /* in each set: a ROA, CRL and manifest; or all ten of a rollover */
        assert_int_equal(number_in(json_array_get(records, i), "needed_objects"), i < 4 ? 6 : 20);
}

TEST(a_rollover_can_change_the_suite)
{
    const json_t *record = json_array_get(
        records_of("run --roas 20 --suite rsa-2048 --new-suite ml-dsa-65 --protocol erik"), 0);
    assert_string_equal(text_in(record, "scenario"), "rollover");
    assert_int_equal(number_in(record, "repo_objects"), 28);
    assert_int_equal(number_in(record, "needed_objects"), 25);
    assert_true(number_in(record, "needed_bytes") > 21 * (1952 + 2 * 3309));
    CONTAINS(run_program("rpkisim run --scenario rollover --target-ca ta").errors, "has a parent");
}

TEST(the_bench_times_only_what_openssl_offers)
{
    const json_t *rows = records_of("suites --bench --suite rsa-2048,mayo-2");
    assert_true(number_in(row_of(rows, "rsa-2048"), "sign_us") > 0 &&
                number_in(row_of(rows, "rsa-2048"), "verify_us") > 0);
    assert_true(json_is_null(json_object_get(row_of(rows, "mayo-2"), "sign_us")));
}

RUN_TESTS(T(certificates_and_crls_grow_as_in_table_5), T(the_size_model_gives_tables_6_and_4),
          T(composites_add_up_and_a_users_suite_is_saved),
          T(an_rsa_parent_with_composite_children_weighs_what_the_draft_measured),
          T(a_certificate_carries_its_subjects_key_and_its_issuers_signature),
          T(migration_runs_from_the_old_tree_to_the_new), T(a_rollover_can_change_the_suite),
          T(the_bench_times_only_what_openssl_offers))
