/* Dictionaries under --fidelity sizes against real bytes, and what they save of a partition. */
#include "tests/support/support.h"

#define RUN "run --compression dictionary "
#define BOTH_SUITES "--suite rsa-2048,ml-dsa-65 "
#define ALL_PROTOCOLS "--protocol rrdp,rrdp-patch,erik,erik-prefetch,erik-adaptive "
#define SMALL_CAS "--shape many-cas --cas 20 --roas 40 "

static void compare_fidelities(const char *flags)
{
    static const char *const fields[] = {"wire_bytes", "payload_down", "http_up", "origin_bytes"};
    const json_t *real = records_of(text(RUN "%s", flags));
    const json_t *estimated = records_of(text(RUN "--fidelity sizes %s", flags));
    assert_true(json_array_size(real) > 0 && json_array_size(real) == json_array_size(estimated));
    for (size_t i = 0; i < json_array_size(real); i++) {
        const json_t *expected = json_array_get(real, i);
        const json_t *actual = json_array_get(estimated, i);
        assert_string_equal(text_in(expected, "outcome"), "ok");
        assert_true(number_in(actual, "requests") == number_in(expected, "requests"));
        for (size_t j = 0; j < COUNT_OF(fields); j++) {
            if (json_is_number(json_object_get(expected, fields[j])))
                check_near(text("%s of record %zu", fields[j], i), number_in(actual, fields[j]),
                           number_in(expected, fields[j]), 0.05, 0);
        }
    }
}

TEST(cold_starts_and_updates_agree)
{
    compare_fidelities(SMALL_CAS BOTH_SUITES ALL_PROTOCOLS "--scenario initial,one-roa,rollover");
}

TEST(timelines_agree)
{
    compare_fidelities(SMALL_CAS BOTH_SUITES ALL_PROTOCOLS
                       "--duration 1h --poll 10m --reissue 1h --warm-up 0s");
}

TEST(a_cdn_keeps_as_many_copies)
{
    compare_fidelities(SMALL_CAS "--suite rsa-2048 --protocol rrdp,erik --duration 30m --poll 10m "
                                 "--reissue 1h --warm-up 0s --clients 20 --cdn generic");
}

/* Its deltas are too long to be made whole, and its manifests too many to be all compressed. */
TEST(sampled_lists_agree)
{
    compare_fidelities("--roas 2500 --suite rsa-2048 --protocol rrdp,erik --duration 5h --poll 10m "
                       "--reissue 10m --warm-up 0s --manifest-order shuffled");
}

TEST(a_partition_costs_only_its_new_entry)
{
    enum { CAS = 100, RANDOM_ENTRY_BYTES = 32 + 20, MOST_NODE_BYTES = 200 };
    for (int depth = 1; depth <= 2; depth++) {
        const json_t *records = records_of(
            text("run --shape many-cas --cas %d --roas %d --suite rsa-2048 --protocol erik "
                 "--scenario one-roa --set erik.partitions=1 --set erik.depth=%d "
                 "--compression zstd,dictionary --mode sim,emu",
                 CAS, CAS, depth));
        assert_int_equal(json_array_size(records), 4);
        for (size_t i = 0; i < json_array_size(records); i++) {
            const json_t *record = json_array_get(records, i);
            const double bytes = number_in(record, "payload_metadata");
            if (strcmp(text_in(record, "compression"), "zstd") == 0)
                assert_true(bytes > CAS * RANDOM_ENTRY_BYTES);
            else
                assert_in_range(bytes, 1, (depth + 1) * MOST_NODE_BYTES);
        }
    }
}

TEST(only_erik_goes_beyond_the_rfc)
{
    const json_t *records =
        records_of(RUN "--roas 1 --suite rsa-2048 --scenario initial --protocol rrdp,erik");
    assert_true(json_is_false(json_object_get(json_array_get(records, 0), "nonstandard")));
    assert_true(json_is_true(json_object_get(json_array_get(records, 1), "nonstandard")));
}

RUN_TESTS(T(cold_starts_and_updates_agree), T(timelines_agree), T(a_cdn_keeps_as_many_copies),
          T(sampled_lists_agree), T(a_partition_costs_only_its_new_entry),
          T(only_erik_goes_beyond_the_rfc))
