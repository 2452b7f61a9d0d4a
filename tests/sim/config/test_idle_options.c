/* An option either acts, or the user is told that it cannot. */
#include "tests/support/support.h"

static const char *warnings_of(const char *arguments)
{
    const struct outcome outcome = run_program(text("rpkisim run --dry-run %s", arguments));
    CHECK(outcome.status == 0, "%s: %s", arguments, outcome.errors);
    return outcome.errors;
}

TEST(an_option_is_named_only_where_it_cannot_act)
{
    static const struct {
        const char *name;
        const char *option;
        const char *idle_with;
        const char *acts_with;
    } cases[] = {
        {"--new-suite", "--new-suite p256", "--duration 1h",
         "--duration 1h --event migration@1min"},
        {"--set publisher.reissue", "--set publisher.reissue=2h", "--duration 1h --reissue 3h",
         "--duration 1h"},
        {"--relay-lag", "--duration 1h --relay-lag 1min", "--protocol rrdp", "--protocol erik"},
        {"--rsync-slots", "--duration 1h --rsync-slots 5", "--protocol erik", "--protocol rrdp"},
        {"--http", "--http 1.1", "--protocol rsync", "--protocol rsync,erik"},
        {"--fault", "--fault early-delta", "--protocol erik", "--protocol rrdp"},
        {"--event", "--duration 1h --event rrdp-outage@1min+5min", "--protocol rsync",
         "--protocol rrdp"},
        {"--event", "--duration 1h --event rsync-outage@1min+5min", "--protocol rrdp",
         "--protocol rsync"},
        {"--deadline", "--duration 1h --deadline 20min", "--poll 10min", "--poll 30min"},
        {"--set client.max-deltas", "--set client.max-deltas=5", "--protocol erik",
         "--protocol rrdp"},
        {"--set client.timeout", "--set client.timeout=5s", "--seed 1", "--link metro"},
    };
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        CONTAINS(warnings_of(text("%s %s", cases[i].option, cases[i].idle_with)),
                 text("%s has no effect: ", cases[i].name));
        assert_string_equal(warnings_of(text("%s %s", cases[i].option, cases[i].acts_with)), "");
    }
}

RUN_TESTS(T(an_option_is_named_only_where_it_cannot_act))
