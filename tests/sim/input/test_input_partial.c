/* Inputs that each hold only a part of the RPKI. */
#include "tests/support/forged.h"

#include <unistd.h>

#include "corpus/format/parse.h"

#define NORTH "/north.example/repo"

#define START_S 1782864000 /* 2026-07-01, when generated caches stand */

enum { CAS = 4, ROAS_PER_CA = 5, TREE_FILES = CAS * (ROAS_PER_CA + 3) + 2 };

/* A trust anchor and four CAs on NAME.example, as a folder, with the anchor's manifest moved on. */
static void write_cache(const char *name, const char *folder, int64_t later_s)
{
    if (access(name, F_OK) != 0)
        must_run(text("rpkisim corpus --shape many-cas --cas %d --roas %d --seed %d --rsync-host "
                      "%s.example --out %s",
                      CAS, CAS * ROAS_PER_CA, name[0], name, name));
    must_run(text("rm -rf %s", folder));
    must_run(text("cp -a %s/cache %s", name, folder));
    const char *path = find_file(folder, "*/ta/*.mft");
    SCOPED(parsed_manifest_free) struct parsed_manifest manifest = {0};
    MUST(parse_manifest(read_whole(path), &manifest, ERR));
    shift_manifest(path, (int)(later_s / 3600), START_S + later_s - manifest.facts.this_update_s);
}

static const json_t *step_of(const char *from, size_t step, size_t steps)
{
    const json_t *records = records_of(text("run --protocol rrdp %s", from));
    assert_int_equal(json_array_size(records), steps);
    return json_array_get(records, step);
}

static double withdrawn_by_b(void)
{
    return number_in(step_of("--from a --from b", 0, 1), "objects_withdrawn");
}

TEST(what_is_still_listed_or_certified_is_carried_over)
{
    write_cache("north", "a", 0);
    write_cache("north", "b", 3600);
    must_run("rm -r b" NORTH "/ca-1");
    MUST(unlink(find_file("b", "*/ca-2/*.crl")) == 0);
    assert_int_equal(withdrawn_by_b(), 0);
    CONTAINS(run_program("rpkisim corpus --from a --from b --out out").errors,
             "files 8, whole CAs 1");
    must_run("rm -r b" NORTH "/ta");
    assert_int_equal(withdrawn_by_b(), 0);
}

TEST(a_ca_that_its_parent_drops_is_withdrawn)
{
    write_cache("north", "a", 0);
    write_cache("north", "b", 0);
    must_run("rm -r b" NORTH "/ca-1");
    forge_manifest(find_file("b", "*/ta/*.mft"), "other.cer", 1);
    shift_manifest(find_file("b", "*/ta/*.mft"), 1, 3600);
    assert_int_equal(withdrawn_by_b(), ROAS_PER_CA + 2);
    assert_int_equal(number_in(only_record("fit a b"), "roas_withdrawn"), ROAS_PER_CA);
}

TEST(fit_sees_no_change_in_a_ca_that_a_cache_lacks)
{
    write_cache("north", "a", 0);
    write_cache("north", "b", 3600);
    must_run("rm -r a" NORTH "/ca-1 b" NORTH "/ca-2");
    const json_t *record = only_record("fit a b");
    assert_string_equal(text_in(record, "evidence"), "caches");
    assert_int_equal(number_in(record, "roas_added"), 0);
    assert_int_equal(number_in(record, "roas_withdrawn"), 0);
    CONTAINS(run_program("rpkisim corpus --from a --from b --out late").errors, "count as new: 1");
}

TEST(trees_of_one_moment_are_one_state_in_any_order)
{
    write_cache("north", "n1", 0);
    write_cache("north", "n2", 3600);
    write_cache("north", "n3", 7200);
    write_cache("south", "s1", 60);
    write_cache("south", "s3", 7260);
    must_run("tar -cJf s1.tar.xz s1");
    static const char *const orders[] = {
        "--from n1 --from s1.tar.xz --from n2 --from n3 --from s3",
        "--from s1.tar.xz --from s3 --from n1 --from n2 --from n3"};
    for (size_t i = 0; i < 2 * COUNT_OF(orders); i++) {
        const json_t *record = step_of(orders[i / 2], i % 2, 2);
        assert_int_equal(number_in(record, "repo_objects"), 2 * TREE_FILES);
        assert_int_equal(number_in(record, "objects_withdrawn"), 0);
        assert_int_equal(number_in(record, "needed_objects"), 1 + i % 2);
    }
}

TEST(a_file_that_two_trees_share_counts_once)
{
    write_cache("north", "a", 0);
    write_cache("south", "b", 3600);
    must_run("cp -a a/north.example b");
    must_run("rm -r b" NORTH "/ta");
    shift_manifest(find_file("b", "*/north.example/*/ca-1/*.mft"), 1, 60);
    must_run("rpkisim corpus --from a --from b --out both");
    must_run("diff -r both/cache" NORTH "/ca-1 b" NORTH "/ca-1");
    must_run("diff -r both/cache" NORTH "/ta a" NORTH "/ta");
}

TEST(a_history_may_start_with_an_empty_snapshot)
{
    write_cache("north", "a", 0);
    write_text("empty.xml", RRDP_ROOT("snapshot") "</snapshot>");
    const char *from = "--from empty.xml --from a";
    assert_int_equal(number_in(step_of(from, 0, 1), "needed_objects"), TREE_FILES);
    const struct outcome timeline =
        run_program(text("rpkisim run --protocol rrdp --duration 1d %s", from));
    CONTAINS(timeline.errors, "which lasts 1 s");
    check_refusal(run_program("rpkisim run --from empty.xml"), "no RPKI objects");
}

TEST(a_damaged_xz_is_refused)
{
    write_cache("north", "a", 0);
    must_run("tar -cJf cut.tar.xz a");
    must_run("truncate -s -8 cut.tar.xz");
    check_refusal(run_program("rpkisim inspect cut.tar.xz"), "damaged");
}

RUN_TESTS(T(what_is_still_listed_or_certified_is_carried_over),
          T(a_ca_that_its_parent_drops_is_withdrawn),
          T(fit_sees_no_change_in_a_ca_that_a_cache_lacks),
          T(trees_of_one_moment_are_one_state_in_any_order),
          T(a_file_that_two_trees_share_counts_once), T(a_history_may_start_with_an_empty_snapshot),
          T(a_damaged_xz_is_refused))
