/* Outside clients among several hosts and trust anchors. */
#include "tests/support/validator.h"

#include "tests/support/measured.h"

#define SHAPE "--shape ./hosts.yaml "

/* Two trust anchors; a host below one; and a host whose absence costs no payload. */
static void write_shape(void)
{
    MUST(fs_write("hosts.yaml",
                  SPAN("shape-version: 1\nhosts:\n"
                       "- {name: a.example.net, cas: 3, roas: 2, aspas: 1, unreachable-cas: 1}\n"
                       "- {name: b.example.net, cas: 2, roas: 1}\n"
                       "- {name: c.example.net, parent: b, cas: 1, roas: 1}\n"
                       "- {name: d.example.net, cas: 2}\n"),
                  ERR));
}

TEST(validators_reach_every_host)
{
    need_validators();
    write_shape();
    static const char *const configs[] = {"rpki-client", "rpki-client-rsync", "fort"};
    for (size_t i = 0; i < COUNT_OF(configs); i++) {
        const json_t *record = measure_one(
            text(RPKISIM_SOURCE "/configs/measure/%s.yaml " SHAPE "--scenario initial", configs[i]),
            0);
        assert_string_equal(text_in(record, "verified"), "cache and payloads");
    }
}

TEST(a_validator_that_leaves_a_host_out_fails_with_the_right_payloads)
{
    need_validators();
    write_shape();
    write_script("some", "mkdir -m 777 $2/cache\n"
                         "rpki-client -c -t $1/a.*.tal -t $1/b.*.tal -d $2/cache $2");
    const json_t *record =
        measure_one(SHAPE "--scenario initial --payloads csv -- ./some {tals} {output}", 1);
    CONTAINS(text_in(record, "reason"), "never asked d.example.net");
}

TEST(a_host_without_a_trust_anchor_is_not_for_a_validator_alone)
{
    write_shape();
    const struct outcome outcome = run_program("rpkisim measure " SHAPE "--host c -- cat {tal}");
    assert_int_equal(outcome.status, 2);
    CONTAINS(outcome.errors, "c.example.net has no trust anchor");
}

TEST(corpus_writes_every_locator)
{
    write_shape();
    must_run("rpkisim corpus " SHAPE "--out repo");
    assert_string_equal(must_run("ls repo/rpkisim-tals"),
                        "a.example.net.tal\nb.example.net.tal\nd.example.net.tal\n");
    CONTAINS(must_run("cat repo/rpkisim-tals/b.example.net.tal"),
             "https://b.example.net/b.example.net/ta.cer\n");
    must_run("rpkisim inspect repo/www/b.example.net/ta.cer");
}

/* libcurl drops a body whose date is not after that of the file, as it does for FORT. */
TEST(a_client_that_asks_by_its_own_clock_sees_an_update_in_a_later_second)
{
    write_script("ask", "date +%s >> seconds\n"
                        "curl -s -z $2/n -o $2/n $1; cp $2/n held\n"
                        "date +%s >> seconds");
    measure_one("--roas 1 --scenario one-roa -- ./ask {rrdp} {cache}", 0);
    CONTAINS(must_run("cat held"), "serial=\"2\"");
    assert_string_not_equal(must_run("sed -n 2p seconds"), must_run("sed -n 3p seconds"));
}

TEST(leftovers_fail_no_validator)
{
    need_validators();
    const char *rollover = "--roas 2 --scenario rollover -- fort --mode=standalone --tal={tals} "
                           "--local-repository={cache} --http.ca-path={ca-path} "
                           "--output.roa={output}/csv";
    assert_string_equal(text_in(measure_one(text("--payloads csv %s", rollover), 0), "outcome"),
                        "ok");
}

TEST(an_older_validator_ignores_a_changed_delta_as_its_profile_does)
{
    need_validators();
    const char *options = "--suite rsa-2048 --roas 100 --scenario churn --fault changed-delta";
    const json_t *modelled =
        json_array_get(records_of(text("run %s --protocol rrdp --client " RPKISIM_SOURCE
                                       "/configs/clients/older/rpki-client-8.2.yaml",
                                       options)),
                       0);
    const json_t *real =
        measure_one(text(RPKISIM_SOURCE "/configs/measure/rpki-client.yaml %s", options), 0);
    /* A snapshot would make it six times as much. */
    check_near("bytes", number_in(real, "wire_bytes"), number_in(modelled, "wire_bytes"), 0.15, 0);
}

RUN_TESTS(T(an_older_validator_ignores_a_changed_delta_as_its_profile_does),
          T(validators_reach_every_host),
          T(a_validator_that_leaves_a_host_out_fails_with_the_right_payloads),
          T(a_host_without_a_trust_anchor_is_not_for_a_validator_alone),
          T(corpus_writes_every_locator),
          T(a_client_that_asks_by_its_own_clock_sees_an_update_in_a_later_second),
          T(leftovers_fail_no_validator))
