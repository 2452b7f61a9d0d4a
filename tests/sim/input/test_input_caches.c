/* Caches as validators leave them. Each must give back exactly the tree that it was made from. */
#include "tests/support/forged.h"
#include "tests/support/validator.h"

#include <stdio.h>
#include <unistd.h>

#define HOST "rpki.example.net"
#define CLEAN "old/cache"
#define CAGE ".rrdp/96988068A7CF5552CE5703863127300E599A91813C6AF46D43CA261B1E49BF0B"

static void start(void)
{
    must_run("rm -rf in");
    if (access("old", F_OK) != 0) {
        must_run("rpkisim corpus --roas 4 --out old");
        must_run("rpkisim corpus --roas 4 --out new --scenario one-roa");
    }
}

static void copy_into(const char *from, const char *folder)
{
    MUST(fs_make_folders(folder, ERR));
    must_run(text("cp -a %s %s", from, folder));
}

/* Returns the warnings. */
static const char *check_gives(const char *path, const char *tree)
{
    const struct outcome outcome =
        run_program(text("rpkisim corpus --force --out out --from %s", path));
    CHECK(outcome.status == 0, "%s: %s", path, outcome.errors);
    must_run(text("diff -r out/cache %s", tree));
    return outcome.errors;
}

static void check_folder_and_tars_give(const char *tree)
{
    check_gives("in", tree);
    must_run("tar -cf in.tar -C in .");
    check_gives("in.tar", tree);
    must_run(
        "tar -czPf in.tgz --format=pax --transform=s,^,/var/lib/d\u00e9p\u00f4t\\d032rpki/, in");
    check_gives("in.tgz", tree);
}

static double count_in(const char *path, const char *field)
{
    return number_in(json_array_get(records_of(text("inspect %s", path)), 0), field);
}

TEST(rpki_clients_folders_make_one_repository)
{
    start();
    copy_into(CLEAN "/" HOST, "in");
    copy_into(CLEAN "/" HOST, "in/.rsync");
    copy_into("old/www/ta.cer", "in/ta/example");
    copy_into("old/www/ta.cer", "in/.ta/example");
    write_text("in/" CAGE "/.state", "session");
    /* What never passed validation is only under .rrdp, with no manifest beside it. */
    const char *crl = find_file("in/" HOST, "*/child/*.crl");
    copy_into(crl, "in/" CAGE "/" HOST "/repo/child");
    MUST(unlink(crl) == 0 && unlink(find_file("in/.rsync", "*/child/*.crl")) == 0);
    check_folder_and_tars_give(CLEAN);
    assert_int_equal(count_in("in.tgz", "objects"), 12);
    assert_int_equal(count_in("in", "copies"), 11);
    assert_int_equal(count_in("in", "left_out"), 3);
}

TEST(forts_folders_make_one_repository)
{
    start();
    copy_into(CLEAN "/" HOST, "in/example.tal/rrdp/" HOST "/repo/notification.xml");
    copy_into(CLEAN "/" HOST, "in/example.tal/rsync");
    copy_into("old/www/ta.cer", "in/example.tal/https/" HOST "/repo");
    copy_into("old/www/rrdp/notification.xml", "in/example.tal/https/" HOST "/repo");
    write_text("in/example.tal/tal.json", "[]");
    write_text("in/CACHEDIR.TAG", "Signature");
    check_folder_and_tars_give(CLEAN);
}

TEST(a_routinator_dump_is_read_and_its_own_cache_is_explained)
{
    start();
    copy_into(CLEAN "/" HOST, "in/rrdp/" HOST "/rsync/rsync:");
    copy_into(CLEAN "/" HOST, "in/store/" HOST);
    copy_into(CLEAN "/" HOST, "in/store/rsync");
    copy_into("old/www/ta.cer", "in/ta/rsync/" HOST);
    write_text("in/store/repositories.json", "{}");
    check_folder_and_tars_give(CLEAN);

    write_text("archives/rrdp/" HOST "/0a1b.bin", "RTNR\1C");
    write_text("points/stored/rsync/" HOST "/repo/a.mft", "\2point");
    must_run("tar -czf own.tgz archives");
    static const char *const paths[] = {"archives", "points", "points/stored", "own.tgz",
                                        ("archives/rrdp/" HOST "/0a1b.bin")};
    for (size_t i = 0; i < COUNT_OF(paths); i++)
        check_refusal(run_program(text("rpkisim run --from %s", paths[i])), "routinator dump");
}

TEST(a_mirror_of_one_module_is_placed_by_its_manifests)
{
    start();
    copy_into(CLEAN "/" HOST "/repo/.", "in");
    check_folder_and_tars_give(CLEAN);
    check_gives(CLEAN "/" HOST, CLEAN);

    copy_into(find_file("in", "*/child/*.mft"), "flat");
    copy_into(find_file("in", "*/parent/*.mft"), "flat");
    check_refusal(run_program("rpkisim inspect flat"), "is both rsync://" HOST "/repo/");
}

TEST(strays_and_links_are_left_out_and_counted)
{
    static const char *const strays[] = {".DS_Store",    "._a.roa", "Thumbs.db",
                                         "my notes.txt", "a.roa~",  "caf\xe9.roa"};
    start();
    copy_into(CLEAN "/" HOST, "in/cache");
    for (size_t i = 0; i < COUNT_OF(strays); i++)
        write_text(text("in/cache/" HOST "/repo/child/%s", strays[i]), "stray");
    MUST(symlink("..", "in/cache/" HOST "/repo/loop") == 0 &&
         symlink("absent", "in/cache/" HOST "/repo/a.roa") == 0 &&
         mkfifo("in/cache/" HOST "/repo/b.mft", 0600) == 0);
    MUST(rename("in/cache", "in/sauvegarde d'\u00e9t\u00e9") == 0 && symlink("in", "link") == 0);
    check_folder_and_tars_give(CLEAN);
    CONTAINS(check_gives("link", CLEAN), "left out: 9 links or stray files");
}

TEST(a_file_of_any_type_counts_if_a_manifest_lists_it)
{
    start();
    copy_into(CLEAN "/" HOST, "in");
    write_text("in/" HOST "/repo/child/a.new", "of a future type");
    assert_int_equal(count_in("in", "objects"), 12);
    forge_manifest(find_file("in", "*/child/*.mft"), "a.new", 1);
    assert_int_equal(count_in("in", "objects"), 13);
}

TEST(of_two_copies_the_newer_counts_wherever_it_is)
{
    for (int swapped = 0; swapped < 2; swapped++) {
        start();
        copy_into("old/cache/" HOST, swapped ? "in" : "in/" CAGE);
        copy_into("new/cache/" HOST, swapped ? "in/" CAGE : "in");
        check_folder_and_tars_give("new/cache");
        CONTAINS(check_gives("in", "new/cache"), "left out: 3 older copies");
    }
}

TEST(a_hard_link_in_a_tar_has_its_targets_bytes)
{
    start();
    copy_into(CLEAN "/" HOST, "in");
    MUST(link(find_file("in", "*/child/*.crl"), "in/first") == 0);
    must_run("tar -cf in.tar in/first in/" HOST);
    check_gives("in.tar", CLEAN);
}

TEST(a_tar_that_is_cut_short_is_refused)
{
    start();
    must_run("tar -cf cut.tar " CLEAN);
    must_run("gzip -k cut.tar");
    must_run("truncate -s 7000 cut.tar cut.tar.gz");
    check_refusal(run_program("rpkisim inspect cut.tar"), "runcated");
    check_refusal(run_program("rpkisim inspect cut.tar.gz"), "cut short");
}

TEST(what_real_validators_leave_is_read)
{
    struct served served = serve_signed("--roas 2");
    validate(VALIDATOR_RPKI_CLIENT, &served, true, "rpki-client");
    validate(VALIDATOR_FORT, &served, true, "fort");
    served_stop(&served);
    must_run("rpkisim corpus --from fort/objects --out from-fort");
    check_gives("rpki-client/objects", "from-fort/cache");
    assert_int_equal(count_in("fort", "objects"), 2 + 8);
    assert_int_equal(count_in("fort", "unlisted") + count_in("fort", "missing"), 0);
}

RUN_TESTS(T(rpki_clients_folders_make_one_repository), T(forts_folders_make_one_repository),
          T(a_routinator_dump_is_read_and_its_own_cache_is_explained),
          T(a_mirror_of_one_module_is_placed_by_its_manifests),
          T(strays_and_links_are_left_out_and_counted),
          T(a_file_of_any_type_counts_if_a_manifest_lists_it),
          T(of_two_copies_the_newer_counts_wherever_it_is),
          T(a_hard_link_in_a_tar_has_its_targets_bytes), T(a_tar_that_is_cut_short_is_refused),
          T(what_real_validators_leave_is_read))
