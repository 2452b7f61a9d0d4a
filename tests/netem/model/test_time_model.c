#include "tests/support/support.h"

#include "base/clock.h"
#include "netem/model/time_model.h"

static double time_of(size_t responses, uint64_t bytes, uint32_t streams, struct link link)
{
    struct trace trace = {
        .options = {.compression = COMPRESSION_NONE, .version = HTTP_2, .concurrency = streams}};
    for (size_t i = 0; i < responses; i++)
        ARRAY_PUSH(&trace.exchanges, ((struct exchange){.up_bytes = 65, .down_bytes = bytes}));
    link.queue_bytes = link_usual_queue_bytes(&link);
    struct pace pace = time_model_run(
        &trace, &(struct time_model_setup){.link = &link, .seed = 1, .draws = TIME_MODEL_DRAWS});
    const double time_ms = (double)pace_end(&pace).ns / NS_PER_MS;
    pace_free(&pace);
    trace_free(&trace);
    return time_ms;
}

/* Measured with nghttpd and libcurl over another shaper, before this model was written. */
TEST(it_matches_earlier_measurements)
{
    const struct link link = {.rtt_ms = 100, .rate_bps = 100000000};
    check_near("one response", time_of(1, 2000000, 100, link), 1034, 0.15, 0);
    check_near("small responses", time_of(1000, 1637, 100, link), 1648, 0.15, 0);
}

TEST(it_has_the_limits_that_arithmetic_gives)
{
    const struct link far = {.rtt_ms = 100, .rate_bps = 1000000000};
    check_near("two handshakes and a request", time_of(1, 100, 100, far), 300, 0, 10);
    check_near("one at a time", time_of(10, 100, 1, far), 1200, 0, 10);
    check_near("the rate",
               time_of(1, 14480000, 1, (struct link){.rtt_ms = 1, .rate_bps = 10000000}), 12112,
               0.005, 0);
}

/* Mathis and others, 1997: the window is about 1.22 / sqrt(p) packets; CUBIC is a little faster. */
TEST(loss_slows_it_as_theory_says)
{
    const struct link lossy = {.rtt_ms = 20, .rate_bps = 1000000000, .loss = 0.01};
    check_near("10,000 packets", time_of(1, 14480000, 1, lossy), 10000 / 12.2 * 20, 0.25, 0);
}

TEST(a_link_gives_every_record_a_time_and_moves_no_bytes)
{
    const json_t *records = records_of(
        "run --suite rsa-2048 --roas 50 --scenario initial --link metro,satellite --rate 5Mbit");
    for (size_t i = 0; i < 4; i++) {
        const json_t *near = json_array_get(records, i);
        const json_t *far = json_array_get(records, 4 + i);
        assert_int_equal(number_in(far, "rate_bps"), 5000000);
        assert_int_equal(number_in(far, "queue_bytes"), 375000);
        assert_int_equal(number_in(near, "wire_bytes"), number_in(far, "wire_bytes"));
        assert_true(number_in(far, "time_ms") > 600 * number_in(far, "round_trips"));
    }
}

/* Measured with rsync 3.5.0 over the built-in shaper, which the model's waits were then read from.
 */
TEST(rsync_waits_in_a_tree_of_folders)
{
    static const double measured_ms[] = {1010, 770, 822, 964};
    const json_t *records = records_of("run --suite rsa-2048 --shape many-cas --cas 10 --roas 60 "
                                       "--rtt 50ms --rate 10Mbit --protocol rsync");
    for (size_t i = 0; i < COUNT_OF(measured_ms); i++)
        check_near(text_in(json_array_get(records, i), "scenario"),
                   number_in(json_array_get(records, i), "time_ms"), measured_ms[i], 0.1, 0);
}

RUN_TESTS(T(rsync_waits_in_a_tree_of_folders), T(it_matches_earlier_measurements),
          T(it_has_the_limits_that_arithmetic_gives), T(loss_slows_it_as_theory_says),
          T(a_link_gives_every_record_a_time_and_moves_no_bytes))
