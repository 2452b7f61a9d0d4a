#include "tests/support/support.h"

#define TINY "run --suite rsa-2048 --compression none "

/* The distinct values of a field in a shard's records, in order, such as "1 3 ". */
static const char *values_in(const char *field, const char *arguments, const char *shard)
{
    const json_t *records = records_of(text("%s --shard %s", arguments, shard));
    const char *values = " ";
    for (size_t i = 0; i < json_array_size(records); i++) {
        const char *value = text(" %g ", number_in(json_array_get(records, i), field));
        if (strstr(values, value) == NULL)
            values = text("%s%s", values, value + 1);
    }
    return values + 1;
}

static long cells_in(const char *arguments, int index, int count)
{
    const char *line = text("rpkisim %s --shard %d/%d --dry-run", arguments, index, count);
    return strtol(must_run(line), NULL, 10);
}

TEST(a_history_stays_in_one_shard_whatever_its_protocols_clients_and_prices)
{
    const char *sweep = TINY "--roas 3 --duration 20min --seed 1..3 --protocol rrdp,erik "
                             "--poll 5min,10min --price-per-gb 1,2";
    for (int index = 1; index <= 3; index++) {
        assert_string_equal(values_in("seed", sweep, text("%d/3", index)), text("%d ", index));
        assert_int_equal(cells_in(sweep, index, 3), 8);
    }
}

TEST(one_dear_history_weighs_as_much_as_several_cheap_ones)
{
    const char *sizes = TINY "--scenario initial --protocol rrdp --roas 10,20,30,40,200";
    assert_string_equal(values_in("roas", sizes, "1/2"), "200 ");
    assert_string_equal(values_in("roas", sizes, "2/2"), "10 20 30 40 ");
    static const char *const one_against_three[] = {
        "run --shape global --suite rsa-2048 --scenario initial --scale 0.1,0.2,0.3,1",
        "run --shape global --suite p256 --scenario initial --host twnic,nic.ad.jp,afrinic,arin",
        "run --suite rsa-2048 --duration 1h,2h,3h,7d",
        "run --suite rsa-2048 --scenario churn --churn 1%,2%,3%,100%",
        "run --scenario initial --suite p256,rsa-2048,fn-dsa-512,slh-dsa-shake-192s"};
    for (size_t i = 0; i < COUNT_OF(one_against_three); i++) {
        const char *sweep = text("%s --protocol rrdp", one_against_three[i]);
        CHECK(cells_in(sweep, 1, 2) == 1 && cells_in(sweep, 2, 2) == 3, "%s", sweep);
    }
}

TEST(spare_shards_go_to_the_costliest_history_and_never_part_a_sync)
{
    /* Two histories, each of three syncs on two links. */
    const char *sweep = TINY "--roas 10,1000 --scenario initial --protocol rsync,rrdp,erik "
                             "--rtt 10ms,20ms";
    static const long of_four[] = {6, 2, 2, 2};
    for (int index = 1; index <= 4; index++)
        assert_int_equal(cells_in(sweep, index, 4), of_four[index - 1]);
    /* scripts/slurm.sh relies on the empty ones being last. */
    for (int index = 1; index <= 8; index++)
        assert_int_equal(cells_in(sweep, index, 8), index <= 6 ? 2 : 0);
}

TEST(shards_that_an_earlier_release_dealt_otherwise_merge_and_stay_as_they_are)
{
    must_run("cp -r " RPKISIM_SOURCE "/tests/released/030ddbc/shard-1 " RPKISIM_SOURCE
             "/tests/released/030ddbc/shard-2 .");
    assert_int_equal(json_array_size(records_of("report shard-1 shard-2")), 4);
    const char *before = must_run("rpkisim report shard-1 shard-2 --format jsonl");
    must_run("rpkisim run shard-1/config.yaml --shard 1/2 --out shard-1 --resume");
    assert_string_equal(must_run("rpkisim report shard-1 shard-2 --format jsonl"), before);
}

RUN_TESTS(T(a_history_stays_in_one_shard_whatever_its_protocols_clients_and_prices),
          T(one_dear_history_weighs_as_much_as_several_cheap_ones),
          T(spare_shards_go_to_the_costliest_history_and_never_part_a_sync),
          T(shards_that_an_earlier_release_dealt_otherwise_merge_and_stay_as_they_are))
