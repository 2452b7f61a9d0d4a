/* The verdict is of the whole timeline, and of every seed. */
#include "tests/support/support.h"

#include <math.h>

#define SMALL                                                                                      \
    "run --shape many-cas --cas 10 --roas 100 --suite rsa-2048 --fidelity sizes --clients 2 "
#define MIGRATING SMALL "--duration 3h --event migration@30m+1h "

static const char *verdict_of(const char *line)
{
    return text_in(only_record(line), "verdict");
}

TEST(a_cap_that_is_passed_late_stops_a_new_client)
{
    const double first_bytes =
        number_in(only_record(SMALL "--protocol rrdp --duration 3h"), "largest_snapshot_bytes");
    const char *capped = text("--protocol rrdp --set client.max-rrdp-file=%.0fB", 2 * first_bytes);
    assert_string_equal(verdict_of(text(SMALL "--duration 3h %s", capped)), "keeps up");
    assert_string_equal(text_in(only_record(text(MIGRATING "%s", capped)), "cold_start"),
                        "fallback");
    assert_string_equal(verdict_of(text(MIGRATING "%s --set client.fallback=none", capped)),
                        "cannot start");
}

/* ML-DSA-65 makes objects several times larger, and on a slow link the time follows the bytes. */
TEST(a_cold_start_is_timed_when_the_repository_is_largest)
{
    static const char *const protocols[] = {"rsync", "rrdp", "erik"};
    for (size_t i = 0; i < COUNT_OF(protocols); i++) {
        const char *link = text("--rate 1Mbit --protocol %s", protocols[i]);
        const double before_ms =
            number_in(only_record(text(SMALL "--duration 3h %s", link)), "cold_start_ms");
        const double after_ms = number_in(only_record(text(MIGRATING "%s", link)), "cold_start_ms");
        CHECK(after_ms > 2 * before_ms, "%s: %g ms, then %g ms", protocols[i], before_ms, after_ms);
    }
}

TEST(a_relay_that_is_behind_does_not_keep_up)
{
    const char *line = SMALL "--protocol erik --duration 3h --poll 10min";
    const json_t *cut_off = only_record(text("%s --event outage@1h+1h", line));
    assert_string_equal(text_in(cut_off, "verdict"), "goes stale");
    check_near("polls in an hour", number_in(cut_off, "stale_polls"), 6, 0, 0.2);
    assert_string_equal(verdict_of(text("%s --relay-lag 1h", line)), "goes stale");
    assert_string_equal(verdict_of(text("%s --relay-lag 5min", line)), "keeps up");
    assert_string_equal(verdict_of(text("%s --event rrdp-outage@1h+1h", line)), "keeps up");
}

/* A snapshot of 30 ROAs outweighs the polls of an hour, but not a thousand polls. */
TEST(snapshots_count_against_a_protocol_by_their_bytes)
{
    const char *line = "run --roas 30 --suite rsa-2048 --fidelity sizes --protocol rrdp --clients "
                       "1 --event rrdp-reset@30m";
    assert_string_equal(verdict_of(text("%s --duration 1h --poll 10min", line)), "needs snapshots");
    const json_t *busy = only_record(text("%s --duration 17h --poll 1min", line));
    assert_true(number_in(busy, "snapshot_fallbacks") > 0);
    assert_string_equal(text_in(busy, "verdict"), "keeps up");
}

/* The cap lies between the snapshots of two seeds, of which the first is the smaller. */
TEST(repeats_give_the_worst_seed)
{
    const char *line = "run --roas 30 --suite rsa-2048 --fidelity sizes --protocol rrdp --duration "
                       "1h --clients 2 --roa-rate 100%";
    int seed = 0;
    double first_bytes, second_bytes = INFINITY;
    do {
        first_bytes = second_bytes;
        second_bytes =
            number_in(only_record(text("%s --seed %d", line, ++seed)), "largest_snapshot_bytes");
    } while (second_bytes <= first_bytes && seed < 10);
    const char *capped = text("%s --seed %d --set client.max-rrdp-file=%.0fB", line, seed - 1,
                              (first_bytes + second_bytes) / 2);
    assert_string_equal(text_in(only_record(capped), "cold_start"), "ok");
    const json_t *both = only_record(text("%s --repeat 2", capped));
    assert_string_equal(text_in(both, "cold_start"), "fallback");
    assert_string_equal(text_in(both, "verdict"), "needs rsync");
    CONTAINS(text_in(both, "cold_start_reason"), "snapshot");
    const char *mix =
        text("rpkisim %s --repeat 2 --protocol-mix rrdp:50,erik:50 --by profile", capped);
    CONTAINS(must_run(mix), "needs rsync");
}

RUN_TESTS(T(a_cap_that_is_passed_late_stops_a_new_client),
          T(a_cold_start_is_timed_when_the_repository_is_largest),
          T(a_relay_that_is_behind_does_not_keep_up),
          T(snapshots_count_against_a_protocol_by_their_bytes), T(repeats_give_the_worst_seed))
