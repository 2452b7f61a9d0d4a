#include "tests/support/validator.h"

#include <arpa/inet.h>

#include "corpus/ca/payload.h"
#include "sim/workload/scenario.h"
#include "tests/support/measured.h"

/* What the generator meant each ROA to say, without reading any object. */
static const char *intended_payloads(const struct step *step)
{
    struct listing listing = {0};
    struct buf lines = {0};
    listing_seek(&listing, step);
    for (size_t i = 0; i < listing.files.count; i++) {
        const struct product *product = product_of(listing.files.items[i]);
        if (product->kind != PRODUCT_SIGNED)
            continue;
        const struct roa roa = payload_roa(product->ca, product->number, product->version);
        const uint64_t address[2] = {htobe64(roa.prefix.leading_bits)};
        char written[INET6_ADDRSTRLEN];
        inet_ntop(roa.family == FAMILY_IPV4 ? AF_INET : AF_INET6, address, written, sizeof written);
        buf_printf(&lines, "AS%u,%s/%u,%u\n", roa.origin_as, written, roa.prefix.length,
                   roa.max_length);
    }
    MUST(fs_write("intended", buf_span(&lines), ERR));
    buf_free(&lines);
    listing_free(&listing);
    return must_run("sort -u intended");
}

/* A rollover leaves the payloads as they were, so the cache must show that it moved on. */
static void check_has_manifests(const struct served *served, const char *cache)
{
    const char *hashing = "-name *.mft -exec sha256sum {} +";
    const char *held = must_run(text("find %s %s", cache, hashing));
    const char *published =
        must_run(text("find %.*s %s", (int)(strrchr(served->ca_file, '/') - served->ca_file),
                      served->ca_file, hashing));
    assert_true(*published != '\0');
    for (; *published != '\0'; published = strchr(published, '\n') + 1)
        CONTAINS(held, text("%.64s", published));
}

static void follow(const char *flags, struct change_request request)
{
    struct served served = serve_signed(text("--roas 25 %s", flags));
    struct corpus *corpus = generated_corpus(
        (struct shape_request){
            .shape = shape_find("single-ca"), .roas = 25, .host = served.rsync_host},
        "rsa-2048", 1);
    const struct step *steps[] = {
        corpus->baseline,
        scenario_add_step(corpus, corpus->baseline, &request, &(bool){false}, ERR)};
    assert_true((strcmp(intended_payloads(steps[0]), intended_payloads(steps[1])) == 0) ==
                (request.scenario == SCENARIO_ROLLOVER));
    must_run("rm -rf cache0 cache1 cache2 cache3");
    for (size_t step = 0; step < COUNT_OF(steps); step++) {
        if (step > 0)
            served_advance(&served);
        for (unsigned i = 0; i < 4; i++) {
            const char *cache = text("cache%u", i);
            assert_string_equal(validate((enum validator)(i / 2), &served, i % 2 == 0, cache),
                                intended_payloads(steps[step]));
            check_has_manifests(&served, cache);
        }
    }
    served_stop(&served);
    corpus_free(corpus);
}

TEST(validators_follow_a_changed_roa)
{
    follow("--scenario one-roa", (struct change_request){.scenario = SCENARIO_ONE_ROA});
}

TEST(validators_get_the_same_payloads_from_a_reshaped_repository)
{
    follow("--scenario one-roa --aggregate-roas by-as",
           (struct change_request){.scenario = SCENARIO_ONE_ROA});
    follow("--scenario one-roa --max-ca-objects 8",
           (struct change_request){.scenario = SCENARIO_ONE_ROA});
    follow("--scenario rollover --target-ca parent --max-ca-objects 3 --aggregate-roas by-as",
           (struct change_request){.scenario = SCENARIO_ROLLOVER, .target_ca = "parent"});
}

TEST(validators_follow_a_rollover)
{
    follow("--scenario rollover", (struct change_request){.scenario = SCENARIO_ROLLOVER});
    follow("--scenario rollover --target-ca parent --manifest-order shuffled",
           (struct change_request){.scenario = SCENARIO_ROLLOVER, .target_ca = "parent"});
}

/* The record's bytes include the trust anchor's certificate, which no profile fetches. */
static void check_against_profile(const char *config, const char *profile, const char *protocol,
                                  bool forgets_session)
{
    const char *repository = "--roas 300 --suite rsa-2048 --churn 50% --rtt 10ms --rate 50Mbit";
    const json_t *modelled =
        records_of(text("run %s --scenario initial,churn --protocol %s --client " RPKISIM_SOURCE
                        "/configs/clients/older/%s.yaml",
                        repository, protocol, profile));
    const struct measured_run run = measure(text(
        RPKISIM_SOURCE "/configs/measure/%s.yaml %s --scenario initial,churn", config, repository));
    CHECK(run.outcome.status == 0 && json_array_size(run.records) == 2, "%s%s", run.outcome.errors,
          run.outcome.out);
    for (size_t i = 0; i < 2; i++) {
        const json_t *record = json_array_get(run.records, i);
        const json_t *expected = json_array_get(modelled, forgets_session ? 0 : i);
        assert_string_equal(text_in(record, "verified"), "cache and payloads");
        assert_int_equal(number_in(record, "requests"), number_in(expected, "requests") + 1);
        check_near(text("%s, %s", config, text_in(record, "scenario")),
                   number_in(record, "wire_bytes"), number_in(expected, "wire_bytes"), 0.03, 0);
    }
}

TEST(validators_cost_what_their_profiles_do)
{
    need_validators();
    check_against_profile("rpki-client", "rpki-client-8.2", "rrdp", false);
    check_against_profile("rpki-client-rsync", "rpki-client-8.2", "rsync", false);
    check_against_profile("fort", "fort-1.5.4", "rrdp", true);
    check_against_profile("fort-rsync", "fort-1.5.4", "rsync", false);
}

TEST(validators_fetch_post_quantum_objects_under_a_valid_anchor)
{
    need_validators();
    static const char *const configs[] = {"rpki-client", "fort"};
    for (size_t i = 0; i < COUNT_OF(configs); i++) {
        const json_t *record = measure_one(
            text(RPKISIM_SOURCE
                 "/configs/measure/%s.yaml --suite ml-dsa-65 --roas 50 --scenario initial",
                 configs[i]),
            0);
        assert_string_equal(text_in(record, "sign"), "anchor");
        /* RRDP carries objects in base64. */
        assert_true(number_in(record, "payload_down") > number_in(record, "repo_bytes") * 4 / 3);
    }
}

/* It asks by date alone, and both notifications are published within a second. */
TEST(a_validator_catches_up_with_what_was_published_during_its_sync)
{
    need_validators();
    const json_t *record = measure_one(RPKISIM_SOURCE "/configs/measure/rpki-client.yaml --roas 20 "
                                                      "--scenario one-roa --fault mid-publish",
                                       0);
    assert_string_equal(text_in(record, "fallback"), "next-poll");
    assert_string_equal(text_in(record, "verified"), "cache and payloads");
}

RUN_TESTS(T(a_validator_catches_up_with_what_was_published_during_its_sync),
          T(validators_fetch_post_quantum_objects_under_a_valid_anchor),
          T(validators_cost_what_their_profiles_do), T(validators_follow_a_changed_roa),
          T(validators_get_the_same_payloads_from_a_reshaped_repository),
          T(validators_follow_a_rollover))
