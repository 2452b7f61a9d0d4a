#include "tests/support/support.h"

#include "base/text.h"
#include "protocols/common/client_rules.h"
#include "protocols/common/sync_result.h"

TEST(no_two_causes_are_equally_grave)
{
    for (enum cause cause = CAUSE_NONE + 1; cause < CAUSE_COUNT; cause++) {
        assert_true(cause_is_graver(cause, CAUSE_NONE));
        for (enum cause other = cause + 1; other < CAUSE_COUNT; other++)
            CHECK(cause_is_graver(cause, other) != cause_is_graver(other, cause),
                  "%s and %s have one gravity", cause_name(cause), cause_name(other));
    }
}

static const char *reason_for(enum cause cause)
{
    static const struct file file = {.uri = "rsync://a.example/repo/a.mft", .size = 3000000};
    static const struct sync_result result = {
        .contents.needed.largest = &file,
        .detours = {.ignored_manifest = &file, .oversized_bytes = 5000000000},
        .outcome.reason.message = "the body broke off"};
    static const struct client_rules rules = {.most_file_bytes = UINT64_C(2) << 30,
                                              .most_object_bytes = 8 << 20};
    const struct cause_facts facts = {.rules = &rules,
                                      .result = &result,
                                      .client = "mine",
                                      .protocol = "rrdp",
                                      .host = "a.example"};
    struct error reason;
    cause_explain(cause, &facts, &reason);
    return text("%s", reason.message);
}

TEST(every_cause_has_a_reason_of_its_own)
{
    for (enum cause cause = CAUSE_NONE; cause < CAUSE_COUNT; cause++) {
        for (enum cause other = CAUSE_NONE; other < cause; other++)
            assert_string_not_equal(reason_for(cause), reason_for(other));
    }
    CONTAINS(reason_for(CAUSE_MAX_RRDP_FILE), "mine stops at 2 GiB");
    CONTAINS(reason_for(CAUSE_LARGE_OBJECT_IN_DELTA), "its limit of 8 MiB");
}

RUN_TESTS(T(no_two_causes_are_equally_grave), T(every_cause_has_a_reason_of_its_own))
