#include "tests/support/support.h"

#include "protocols/rrdp/walk.h"

static const struct http_conditions conditions = {.etag = "held"};

static struct rrdp_fetch next_fetch(struct rrdp_walk *walk, const char *url)
{
    struct rrdp_fetch fetch;
    CHECK(rrdp_walk_next(walk, &fetch), "it does not ask for %s", url);
    assert_string_equal(fetch.request.url, url);
    return fetch;
}

static bool waits(struct rrdp_walk *walk)
{
    return !rrdp_walk_next(walk, &(struct rrdp_fetch){0});
}

/* Takes a client that holds this serial past a notification of serial 9, with deltas 6 to 9. */
static struct rrdp_walk notified(struct http_sync *sync, uint64_t held)
{
    static const struct rrdp_link deltas[] = {{.serial = 9, .url = "nine"},
                                              {.serial = 8, .url = "eight"},
                                              {.serial = 7, .url = "seven"},
                                              {.serial = 6, .url = "six"}};
    struct rrdp_walk walk = {.sync = sync, .held = {"a", held}, .conditions = &conditions};
    sync->setup.url = "notification";
    const struct rrdp_fetch fetch = next_fetch(&walk, "notification");
    assert_true(waits(&walk));
    walk.notification.position = (struct rrdp_position){"a", 9};
    walk.notification.snapshot.url = "snapshot";
    for (size_t i = 0; i < COUNT_OF(deltas); i++)
        ARRAY_PUSH(&walk.notification.deltas, deltas[i]);
    sync->prerequisite.request_id = 1;
    rrdp_walk_end(&walk, &fetch, &(struct rrdp_outcome){0});
    return walk;
}

TEST(only_a_client_that_would_take_deltas_asks_conditionally)
{
    struct http_sync sync = {.setup.url = "notification"};
    const struct rrdp_walk start = {.sync = &sync, .held = {"a", 5}, .conditions = &conditions};
    struct rrdp_walk walk = start;
    const struct rrdp_fetch fetch = next_fetch(&walk, "notification");
    assert_ptr_equal(fetch.request.conditions, &conditions);
    rrdp_walk_end(&walk, &fetch, &(struct rrdp_outcome){.is_unmodified = true});
    assert_true(waits(&walk) && !sync.failed);

    walk = start;
    walk.held.serial = 0;
    assert_null(next_fetch(&walk, "notification").request.conditions);
    walk = start;
    sync.setup.rules.own_snapshot_cause = CAUSE_AT_RANDOM;
    assert_null(next_fetch(&walk, "notification").request.conditions);
}

TEST(needed_deltas_go_oldest_first_and_wait_only_for_the_notification)
{
    struct http_sync sync = {0};
    struct rrdp_walk walk = notified(&sync, 7);
    const struct rrdp_fetch first = next_fetch(&walk, "eight");
    sync.prerequisite.request_id = 2;
    rrdp_walk_end(&walk, &first, &(struct rrdp_outcome){0});
    assert_int_equal(next_fetch(&walk, "nine").request.prerequisite.request_id, 1);
    assert_true(waits(&walk));
    assert_int_equal(sync.snapshot_cause, CAUSE_NONE);
    rrdp_walk_free(&walk);
}

TEST(a_failed_delta_drops_the_others_and_a_failed_snapshot_the_sync)
{
    static const struct {
        struct rrdp_outcome outcome;
        enum cause cause;
        const char *message;
    } cases[] = {
        {{.failure = "it broke off"}, CAUSE_BAD_DELTA, "snapshot: it broke off"},
        {{.is_oversized = true, .failure = "stopped"}, CAUSE_LARGE_DELTA, "snapshot: larger than"},
        {{.has_large_object = true}, CAUSE_LARGE_OBJECT_IN_DELTA, "snapshot: it holds an object"}};
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        struct http_sync sync = {0};
        struct rrdp_walk walk = notified(&sync, 5);
        const struct rrdp_fetch failed = next_fetch(&walk, "six");
        const struct rrdp_fetch in_flight = next_fetch(&walk, "seven");
        sync.prerequisite.request_id = 2;
        rrdp_walk_end(&walk, &failed, &cases[i].outcome);
        const struct rrdp_fetch snapshot = next_fetch(&walk, "snapshot");
        assert_int_equal(snapshot.request.prerequisite.request_id, 2);
        rrdp_walk_end(&walk, &in_flight, &(struct rrdp_outcome){.failure = "so did this"});
        assert_true(waits(&walk) && !sync.failed);
        assert_int_equal(sync.snapshot_cause, cases[i].cause);

        rrdp_walk_end(&walk, &snapshot, &cases[i].outcome);
        assert_true(sync.failed);
        CONTAINS(sync.error.message, cases[i].message);
        rrdp_walk_free(&walk);
    }
}

TEST(a_serial_that_went_back_is_ignored_only_within_the_limit)
{
    struct http_sync sync = {.setup.rules.ignored_serial_drop = 2};
    struct rrdp_walk walk = notified(&sync, 11);
    assert_true(waits(&walk));
    assert_int_equal(walk.update, RRDP_UNMODIFIED);
    rrdp_walk_free(&walk);
    walk = notified(&sync, 12);
    next_fetch(&walk, "snapshot");
    assert_int_equal(sync.snapshot_cause, CAUSE_BAD_DELTA);
    rrdp_walk_free(&walk);
}

RUN_TESTS(T(only_a_client_that_would_take_deltas_asks_conditionally),
          T(needed_deltas_go_oldest_first_and_wait_only_for_the_notification),
          T(a_failed_delta_drops_the_others_and_a_failed_snapshot_the_sync),
          T(a_serial_that_went_back_is_ignored_only_within_the_limit))
