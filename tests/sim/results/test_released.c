/* Today's build against what a release wrote. tests/released/write.sh says how those files were
 * made, and test_sync.c opens the release's caches. */
#include "tests/support/support.h"

#include <zlib.h>
#include <zstd.h>

#define RELEASED RPKISIM_SOURCE "/tests/released/93b4e18"

static json_t *lines_of(const char *path)
{
    json_t *lines = json_array();
    for (struct span rest = read_whole(path); rest.len > 0;) {
        const struct span line = span_take_until(&rest, '\n');
        MUST(json_array_append_new(lines, json_loadb((const char *)line.data, line.len, 0, NULL)) ==
             0);
    }
    return lines;
}

/*
 * The release left out the 35 B with which libcurl resets the stream of a 304 that is not its
 * connection's last response. Erik's cells of many-hosts have so many of those, by scenario.
 */
static double missed_reset_bytes(size_t cell)
{
    static const double resets[] = {0, 101, 101, 81, 100};
    return cell % 4 >= 2 ? 35 * resets[cell / 4] : 0;
}

TEST(single_syncs_have_the_released_bytes_and_requests)
{
    static const char *const fields[] = {"wire_down", "wire_up", "requests"};
    static const char *const experiments[] = {"one-ca", "many-hosts"};
    /* The release ran with Debian 12's compressors. Other versions give slightly other sizes. */
    const bool has_same_compressors =
        strcmp(zlibVersion(), "1.2.13") == 0 && strcmp(ZSTD_versionString(), "1.5.4") == 0;
    for (size_t i = 0; i < COUNT_OF(experiments); i++) {
        const json_t *records = records_of(text("run " RELEASED "/%s.yaml", experiments[i]));
        json_t *released = lines_of(text(RELEASED "/%s.jsonl", experiments[i]));
        assert_int_equal(json_array_size(records), json_array_size(released));
        for (size_t cell = 0; cell < json_array_size(records); cell++) {
            const json_t *record = json_array_get(records, cell);
            const bool is_exact =
                has_same_compressors || strcmp(text_in(record, "compression"), "none") == 0;
            for (size_t j = 0; j < COUNT_OF(fields); j++)
                check_near(text("%s of cell %zu of %s", fields[j], cell, experiments[i]),
                           number_in(record, fields[j]),
                           json_number_value(json_array_get(json_array_get(released, cell), j)) +
                               (i == 1 && j == 1 ? missed_reset_bytes(cell) : 0),
                           is_exact ? 0 : 0.005, 0);
        }
        json_decref(released);
    }
}

TEST(a_released_result_folder_opens_whole)
{
    must_run("cp -r " RELEASED "/results saved");
    const struct outcome redrawn = run_program("rpkisim report saved --out redrawn");
    CONTAINS(redrawn.out, "The verdict");
    CONTAINS(redrawn.errors, "were made by rpkisim 0.1.0.");
    CONTAINS((const char *)read_whole("redrawn/tables/bytes.tex").data, "made by rpkisim 0.1.0.");
    CONTAINS((const char *)read_whole("redrawn/report.html").data, "were made by rpkisim 0.1.0.");
    must_run("diff -r saved/series redrawn/series");
    json_t *before = lines_of("saved/results.jsonl");
    json_t *after = lines_of("redrawn/results.jsonl");
    assert_int_equal(json_array_size(after), 2);
    for (size_t i = 0; i < json_array_size(before); i++) {
        const char *field = NULL;
        const json_t *value = NULL;
        json_object_foreach(json_array_get(before, i), field, value)
        {
            CHECK(json_equal(value, json_object_get(json_array_get(after, i), field)), "%s changed",
                  field);
        }
    }
    const json_t *rerun = json_array_get(records_of("run saved/config.yaml"), 0);
    const char *field = NULL;
    const json_t *value = NULL;
    json_object_foreach(json_array_get(before, 0), field, value)
    {
        CHECK(json_object_get(rerun, field) != NULL, "records no longer have %s", field);
    }
    json_decref(before);
    json_decref(after);
    const struct outcome resumed =
        run_program("rpkisim run saved/config.yaml --out saved --resume");
    CHECK(resumed.status == 0, "%s", resumed.errors);
    CONTAINS(resumed.errors, "2 of 2 cells are done");
    CONTAINS((const char *)read_whole("saved/experiment.json").data, "\"rpkisim\": \"0.1.0\"");
}

TEST(resuming_a_released_folder_says_that_it_mixes_releases)
{
    must_run("cp -r " RELEASED "/results begun");
    const char *first = must_run("head -1 begun/results.jsonl");
    MUST(fs_write("begun/unfinished.jsonl", span_of_text(first), ERR));
    must_run("rm begun/results.jsonl");
    const char *both = "were made by rpkisim 0.1.0 and " RPKISIM_VERSION ".";
    for (size_t again = 0; again < 2; again++) {
        const struct outcome resumed =
            run_program("rpkisim run begun/config.yaml --out begun --resume");
        CHECK(resumed.status == 0, "%s", resumed.errors);
        CONTAINS(resumed.errors, both);
    }
    CONTAINS((const char *)read_whole("begun/report.html").data, both);
    CONTAINS(run_program("rpkisim report begun --format csv").errors, both);
}

TEST(shards_of_two_releases_are_not_merged)
{
    must_run("rpkisim run --roas 3 --shard 1/2 --out one");
    must_run("rpkisim run --roas 3 --shard 2/2 --out two");
    must_run("sed -i s/" RPKISIM_VERSION "/0.1.0/ two/experiment.json");
    const struct outcome merged = run_program("rpkisim report one two");
    assert_int_equal(merged.status, 2);
    CONTAINS(merged.errors, "two from 0.1.0, whose figures must not be mixed");
}

RUN_TESTS(T(single_syncs_have_the_released_bytes_and_requests),
          T(a_released_result_folder_opens_whole),
          T(resuming_a_released_folder_says_that_it_mixes_releases),
          T(shards_of_two_releases_are_not_merged))
