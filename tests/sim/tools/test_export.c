/* A timeline that corpus writes as an archive replays as the timeline itself runs. */
#include "tests/support/support.h"

#include <glob.h>
#include <unistd.h>

#define WORLD "--shape hosts.yaml --suite rsa-2048 --duration 24h --roa-rate 0.2"
#define SMALL "--suite rsa-2048 --roas 20 --roa-rate 100% --duration 2h --warm-up 4h"
#define CLIENTS "--protocol rrdp --fidelity sizes --clients 5"
#define REPLAY "run --from day/cache --from day/rpkiviews --jobs 1"
#define LATE_CLIENT "--protocol rrdp --fidelity sizes --poll 6h --compression none"

/* Its hosts differ in their batches, their lists of deltas and their numbers of repositories. */
static const char SHAPE[] =
    "shape-version: 1\n"
    "hosts:\n"
    "- {name: registry.test, cas: 12, roas: 200, delta-interval: 5min, delta-retention: 12h}\n"
    "- {name: krill.test, parent: registry.test, cas: 4, roas: 40, reissue: 2h, max-deltas: 5}\n"
    "- {name: cloud.test, parent: registry.test, cas: 3, roas: 60, repositories: 3}\n";

static void write_day(void)
{
    if (access("day", F_OK) == 0)
        return;
    MUST(fs_write("hosts.yaml", span_of_text(SHAPE), ERR));
    must_run("rpkisim corpus --out day " WORLD);
}

static void check_replay(const char *options)
{
    write_day();
    const json_t *made = records_of(text("run --warm-up 0s --jobs 1 " WORLD " %s", options));
    const json_t *replayed = records_of(text(REPLAY " %s", options));
    CHECK(json_array_size(made) > 0, "no record");
    assert_int_equal(json_array_size(replayed), json_array_size(made));
    for (size_t i = 0; i < json_array_size(made); i++) {
        const json_t *own = json_array_get(made, i);
        const json_t *other = json_array_get(replayed, i);
        check_near(text("%s: %s", options, text_in(own, "protocol")),
                   number_in(other, "wire_bytes"), number_in(own, "wire_bytes"), 0.01, 0);
        check_near("deltas", number_in(other, "published_delta_bytes"),
                   number_in(own, "published_delta_bytes"), 0, 0);
    }
}

TEST(each_protocol_costs_the_same)
{
    check_replay("--poll 1h --fidelity bytes,sizes");
}

TEST(deltas_are_listed_as_the_archive_lists_them)
{
    check_replay(LATE_CLIENT);
}

TEST(a_chosen_retention_outranks_the_archives)
{
    write_day();
    const double own = number_in(only_record(REPLAY " " LATE_CLIENT), "snapshot_fallbacks");
    const char *const choices[] = {"--publisher bcp", "--set publisher.delta-retention=4h"};
    for (size_t i = 0; i < COUNT_OF(choices); i++) {
        const json_t *chosen = only_record(text(REPLAY " " LATE_CLIENT " %s", choices[i]));
        CHECK(number_in(chosen, "snapshot_fallbacks") > own, "%s changes nothing", choices[i]);
    }
}

TEST(a_warm_up_is_written_too)
{
    CONTAINS(run_program("rpkisim corpus --out warm " SMALL).errors, "--warm-up 34h");
    const json_t *replayed =
        only_record("run --from warm/cache --from warm/rpkiviews --warm-up 34h " CLIENTS);
    check_near("after a warm-up", number_in(replayed, "published_delta_bytes"),
               number_in(only_record("run " SMALL " " CLIENTS), "published_delta_bytes"), 0.01, 0);
}

TEST(a_damaged_notification_is_named)
{
    must_run("rpkisim corpus --out cut --roas 20 --roa-rate 100% --duration 6h");
    glob_t found;
    assert_int_equal(glob("cut/rpkiviews/*/*/*/*/*/notification.2.*", 0, NULL, &found), 0);
    assert_int_equal(truncate(found.gl_pathv[0], 100), 0);
    const struct outcome outcome =
        run_program("rpkisim run --from cut/cache --from cut/rpkiviews " LATE_CLIENT);
    assert_int_equal(outcome.status, 0);
    CONTAINS(outcome.errors, found.gl_pathv[0]);
    globfree(&found);
}

RUN_TESTS(T(each_protocol_costs_the_same), T(deltas_are_listed_as_the_archive_lists_them),
          T(a_chosen_retention_outranks_the_archives), T(a_warm_up_is_written_too),
          T(a_damaged_notification_is_named))
