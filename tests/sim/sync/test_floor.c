#include "tests/support/support.h"

enum { RSA_KEY = 270, RSA_SIGNATURE = 256, KEY = 1952, SIGNATURE = 3309 };
/* An EE certificate's key and signature, and the object's own signature */
enum { SIGNED = KEY + 2 * SIGNATURE, RSA_SIGNED = RSA_KEY + 2 * RSA_SIGNATURE };

/* Under every protocol, at both fidelities. */
static void check_floor(const char *arguments, double expected)
{
    const json_t *records = records_of(text("run --fidelity bytes,sizes %s", arguments));
    assert_true(json_array_size(records) >= 2);
    for (size_t i = 0; i < json_array_size(records); i++) {
        const json_t *record = json_array_get(records, i);
        check_near(arguments, number_in(record, "floor_bytes"), expected, 0, 0);
        assert_true(number_in(record, "payload_down") >= expected);
    }
}

#define SMALL "--roas 5 --suite ml-dsa-65 "

/* The ROA and the manifest are signed objects, and the CRL has one signature. */
TEST(one_roa_is_counted_by_hand)
{
    check_floor(SMALL "--scenario one-roa", 2 * SIGNED + SIGNATURE);
    check_floor("--roas 5 --suite rsa-2048 --scenario one-roa", 2 * RSA_SIGNED + RSA_SIGNATURE);
    check_floor(SMALL "--scenario one-roa --ee-suite null", 2 * (32 + SIGNATURE) + SIGNATURE);
    check_floor(SMALL "--scenario one-roa --migration parallel",
                2 * SIGNED + SIGNATURE + 2 * RSA_SIGNED + RSA_SIGNATURE);
    check_floor(SMALL "--scenario one-roa --objects no-crl", 2 * SIGNED);
    check_floor(SMALL "--scenario one-roa --objects irpki", SIGNATURE);
    check_floor(SMALL "--scenario one-roa --protocol rrdp-patch", 2 * SIGNED + SIGNATURE);
    check_floor(SMALL "--scenario unchanged", 0);
}

/* Three CAs have a manifest and a CRL each, and two of them a certificate there. */
TEST(an_empty_cache_lacks_every_key)
{
    check_floor(SMALL "--scenario initial",
                (5 + 3) * SIGNED + 3 * SIGNATURE + 2 * (KEY + SIGNATURE));
}

/* Two manifests and CRLs, and two certificates, of which the child's has the key that it had. */
TEST(a_reissued_certificate_brings_no_key)
{
    check_floor(SMALL "--scenario rollover --target-ca parent",
                2 * SIGNED + 2 * SIGNATURE + KEY + 2 * SIGNATURE);
}

TEST(a_second_attempt_adds_nothing_and_a_failure_gains_nothing)
{
    check_floor(SMALL "--scenario one-roa --protocol rrdp --set client.max-rrdp-file=100B "
                      "--set client.fallback=rsync",
                2 * SIGNED + SIGNATURE);
    check_floor(SMALL "--scenario initial --protocol rsync,erik --rate 100kbit "
                      "--set client.fetch-deadline=2s",
                0);
}

/* Each of three CAs replaces its manifest and CRL several times between two polls. */
TEST(a_timeline_counts_only_the_versions_that_its_polls_end_with)
{
    const json_t *records =
        records_of("run " SMALL "--duration 2h --poll 1h --clients 1 --fidelity bytes,sizes "
                   "--protocol rrdp,rsync --roa-rate 0% --reissue 10min");
    for (size_t i = 0; i < 4; i++) {
        const json_t *record = json_array_get(records, i);
        check_near("floor", number_in(record, "floor_bytes"),
                   number_in(record, "polls") * 3 * (SIGNED + SIGNATURE), 0, 0);
    }
}

TEST(reports_give_the_ratio_and_say_what_it_is)
{
    const char *line = "run " SMALL "--scenario one-roa --protocol rrdp";
    const double ratio = number_in(only_record(line), "wire_bytes") / (2 * SIGNED + SIGNATURE);
    const char *shown[] = {must_run(text("rpkisim %s --out results", line)),
                           (const char *)read_whole("results/report.html").data};
    for (size_t i = 0; i < COUNT_OF(shown); i++) {
        CONTAINS(shown[i], "The floor is the keys and signatures that the client lacked");
        CONTAINS(shown[i], text("%.2f×", ratio));
    }
}

RUN_TESTS(T(one_roa_is_counted_by_hand), T(an_empty_cache_lacks_every_key),
          T(a_reissued_certificate_brings_no_key),
          T(a_second_attempt_adds_nothing_and_a_failure_gains_nothing),
          T(a_timeline_counts_only_the_versions_that_its_polls_end_with),
          T(reports_give_the_ratio_and_say_what_it_is))
