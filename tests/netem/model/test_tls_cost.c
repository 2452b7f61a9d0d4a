#include "tests/support/support.h"

#define IDLE_POLL "run --suite rsa-2048 --roas 10 --scenario unchanged --rtt 100ms "

static const json_t *idle_poll(const char *arguments)
{
    return json_array_get(records_of(text(IDLE_POLL "--protocol rrdp %s", arguments)), 0);
}

static double growth(const json_t *from, const json_t *to, const char *field)
{
    return number_in(to, field) - number_in(from, field);
}

/*
 * What OpenSSL 4.0.1's s_client read from its s_server, which had a leaf and an intermediate, no
 * tickets and no certificate compression. Its certificates have other names, so only differences
 * compare, and each of three ECDSA signatures varies by a byte.
 */
TEST(the_server_sends_as_much_more_as_openssl_does)
{
    enum { P256_X25519 = 1060 };
    static const struct {
        const char *arguments;
        double bytes;
    } measured[] = {
        {"--tls-suite p256 --tls-kex x25519", P256_X25519},
        {"--tls-suite rsa-2048", 2037},
        {"--tls-suite ed25519", 923},
        {"--tls-suite ml-dsa-44", 10601},
        {"--tls-suite ml-dsa-65", 14548},
        {"--tls-suite ml-dsa-87", 19782},
        {"--tls-kex x25519-mlkem768", 2148},
        {"--tls-kex mlkem1024", 2597},
        {"--tls-suite ml-dsa-87 --tls-kex mlkem1024", 21318},
    };
    const json_t *usual = idle_poll("--mode sim");
    for (size_t i = 0; i < COUNT_OF(measured); i++) {
        const json_t *record = idle_poll(measured[i].arguments);
        check_near(measured[i].arguments, growth(usual, record, "wire_down"),
                   measured[i].bytes - P256_X25519, 0, 3);
        assert_int_equal(growth(usual, record, "http_down"), 0);
    }
}

/* libcurl's hello has 223 B of padding, which goes once a key share takes it past 512 B. */
TEST(the_client_sends_its_key_share_in_place_of_padding)
{
    const json_t *usual = idle_poll("--mode sim");
    assert_int_equal(growth(usual, idle_poll("--tls-suite ml-dsa-87"), "wire_up"), 0);
    assert_int_equal(growth(usual, idle_poll("--tls-kex x25519-mlkem768"), "wire_up"), 1184 - 223);
    assert_int_equal(growth(usual, idle_poll("--tls-kex mlkem1024"), "wire_up"), 1568 - 32 - 223);
}

/* On the wire, the first write of libcurl 7.88 had 517 B, and that of Routinator 0.15.2 had 258. */
TEST(a_profile_may_have_a_hello_without_padding)
{
    const json_t *padded = idle_poll("--client routinator --set client.tls-hello=none");
    const json_t *own = idle_poll("--client routinator");
    const json_t *hybrid = idle_poll("--client routinator --tls-kex x25519-mlkem768");
    assert_int_equal(growth(own, padded, "wire_up"), 517 - 258);
    assert_int_equal(growth(own, hybrid, "wire_up"), 1184);
}

/* FIPS 205: 128s has keys of 32 B and signatures of 7,856 B, and 192s 48 B and 16,224 B. */
TEST(a_long_chain_takes_another_record)
{
    assert_int_equal(growth(idle_poll("--tls-suite slh-dsa-shake-128s"),
                            idle_poll("--tls-suite slh-dsa-shake-192s"), "wire_down"),
                     2 * (48 - 32) + 3 * (16224 - 7856) + 2 * 22);
}

/* Ten segments hold 14,480 B. */
TEST(a_flight_past_the_initial_window_costs_a_round_trip)
{
    const json_t *usual = idle_poll("--mode sim");
    check_near("within it", growth(usual, idle_poll("--tls-suite ml-dsa-44"), "time_ms"), 0, 0, 2);
    check_near("past it", growth(usual, idle_poll("--tls-suite ml-dsa-87"), "time_ms"), 100, 0, 2);
}

TEST(rsync_has_no_handshake_to_grow)
{
    const json_t *records = records_of(IDLE_POLL "--protocol rsync --tls-suite p256,ml-dsa-87");
    const json_t *last = json_array_get(records, json_array_size(records) - 1);
    assert_int_equal(growth(json_array_get(records, 0), last, "wire_bytes"), 0);
}

RUN_TESTS(T(the_server_sends_as_much_more_as_openssl_does),
          T(the_client_sends_its_key_share_in_place_of_padding),
          T(a_profile_may_have_a_hello_without_padding), T(a_long_chain_takes_another_record),
          T(a_flight_past_the_initial_window_costs_a_round_trip), T(rsync_has_no_handshake_to_grow))
