/*
 * Today's build opens what the releases stored. tests/released/write.sh says how those files were
 * made, and test_sync.c opens the caches.
 */
#include "tests/support/support.h"

static const struct {
    const char *path;
    const char *release;
} folders[] = {{"93b4e18/results", "0.1.0"},
               {"030ddbc/results", "0.2.0"},
               {"030ddbc/hosts", "0.2.0"},
               {"030ddbc/measured", "0.2.0"}};

/* As "saved", beside the files that its config names. */
static void copy_released(const char *path)
{
    MUST(fs_remove_tree("saved", ERR));
    must_run(text("cp -r " RPKISIM_SOURCE "/tests/released/%s saved", path));
    must_run("cp " RPKISIM_SOURCE "/tests/released/030ddbc/site.yaml " RPKISIM_SOURCE
             "/tests/released/030ddbc/validator.yaml .");
}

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

static void check_kept(json_t *before, const json_t *after)
{
    const char *field = NULL;
    const json_t *value = NULL;
    json_object_foreach(before, field, value)
    {
        if (json_is_null(value) || strcmp(field, "schema") == 0 || strncmp(field, "by_", 3) == 0)
            continue;
        const char *today = strcmp(field, "repository") == 0 ? "host" : field;
        CHECK(json_equal(value, json_object_get(after, today)), "%s changed", field);
    }
}

/* The table must have a row for each part that the records held in a field. Gives how many. */
static size_t check_parts(const json_t *records, const char *field, const char *report)
{
    const json_t *rows = records_of(report);
    size_t count = 0;
    for (size_t i = 0; i < json_array_size(records); i++) {
        const json_t *record = json_array_get(records, i);
        json_t *parts = json_loads(json_string_value(json_object_get(record, field)), 0, NULL);
        for (size_t j = 0; j < json_array_size(parts); j++) {
            const json_t *row = json_array_get(rows, count++);
            check_kept(json_array_get(parts, j), row);
            assert_true(number_in(row, "cell") == number_in(record, "cell"));
        }
        json_decref(parts);
    }
    assert_int_equal(json_array_size(rows), count);
    return count;
}

/* Gives how many child rows the folder has. */
static size_t check_whole(const json_t *records, const char *folder)
{
    const json_t *cells = records_of(text("report %s", folder));
    assert_int_equal(json_array_size(cells), json_array_size(records));
    for (size_t i = 0; i < json_array_size(records); i++) {
        check_kept(json_array_get(records, i), json_array_get(cells, i));
        assert_true(number_in(json_array_get(cells, i), "schema") == 2);
    }
    return check_parts(records, "by_repository", text("report %s --by host", folder)) +
           check_parts(records, "by_profile", text("report %s --by profile", folder)) +
           check_parts(records, "by_seed", text("report %s --by seed", folder));
}

TEST(a_released_folder_opens_whole_and_is_saved_whole)
{
    size_t children = 0;
    for (size_t i = 0; i < COUNT_OF(folders); i++) {
        copy_released(folders[i].path);
        json_t *records = lines_of("saved/results.jsonl");
        children += check_whole(records, "saved");
        const struct outcome redrawn = run_program("rpkisim report saved --out redrawn --force");
        const char *warning = text("made by rpkisim %s.", folders[i].release);
        CONTAINS(redrawn.errors, warning);
        CONTAINS((const char *)read_whole("redrawn/report.html").data, warning);
        check_whole(records, "redrawn");
        json_decref(records);
        /* Its series, request logs and bills stay as the release wrote them. */
        const char *changes = run_program("diff -rq saved redrawn -x results.* -x *.json").out;
        CHECK(strstr(changes, "differ") == NULL && strstr(changes, "Only in saved") == NULL, "%s",
              changes);
    }
    assert_true(children > 100);
}

TEST(a_released_request_log_becomes_the_table_of_requests)
{
    copy_released("030ddbc/measured");
    const json_t *requests = records_of("report saved --by request");
    assert_int_equal(json_array_size(requests), 2);
    assert_string_equal(text_in(json_array_get(requests, 0), "path"), "/rrdp/notification.xml");
    assert_true(number_in(json_array_get(requests, 0), "body_bytes") == 226);
}

TEST(a_released_config_runs_with_the_files_that_it_names)
{
    copy_released("030ddbc/results");
    const struct outcome rerun = run_program("rpkisim run saved/config.yaml --out rerun");
    CHECK(rerun.status == 0 && strstr(rerun.errors, "warning") == NULL, "%s", rerun.errors);
    const json_t *profiles = records_of("report rerun --by profile");
    assert_int_equal(json_array_size(profiles), 4);
    /* 20 minutes of polls, 7 minutes apart. */
    check_near("polls", number_in(json_array_get(profiles, 1), "polls"), 20.0 / 7, 0.15, 0);
    CONTAINS(must_run("rpkisim compare saved rerun"), "bytes");
}

TEST(a_released_timeline_tells_of_the_rows_and_the_shape_that_have_changed)
{
    copy_released("030ddbc/hosts");
    CONTAINS(run_program("rpkisim report saved --by poll").errors, "0.2.0 kept no such rows");
    const char *run = "rpkisim run --warm-up 0s --compression none";
    const char *warning = "was saved by an earlier release";
    CONTAINS(run_program(text("%s saved/config.yaml --out today", run)).errors, warning);
    must_run("cp saved/config.yaml config.yaml");
    static const char *const others[] = {"today/config.yaml", "config.yaml"};
    for (size_t i = 0; i < COUNT_OF(others); i++) {
        const struct outcome rerun = run_program(text("%s %s", run, others[i]));
        CHECK(rerun.status == 0 && strstr(rerun.errors, warning) == NULL, "%s", rerun.errors);
    }
}

TEST(resuming_a_finished_folder_keeps_its_release)
{
    for (size_t i = 0; i < 2; i++) {
        copy_released(folders[i].path);
        json_t *records = lines_of("saved/results.jsonl");
        const struct outcome resumed =
            run_program("rpkisim run saved/config.yaml --out saved --resume");
        CHECK(resumed.status == 0, "%s", resumed.errors);
        CONTAINS(resumed.errors, "2 of 2 cases are done");
        CONTAINS((const char *)read_whole("saved/experiment.json").data,
                 text("\"rpkisim\": \"%s\"", folders[i].release));
        check_whole(records, "saved");
        json_decref(records);
    }
}

TEST(an_unfinished_folder_opens_but_is_not_resumed)
{
    for (size_t i = 0; i < 2; i++) {
        copy_released(folders[i].path);
        must_run("mv saved/results.jsonl saved/unfinished.jsonl");
        MUST(
            fs_write("first.jsonl", span_of_text(must_run("head -1 saved/unfinished.jsonl")), ERR));
        must_run("truncate -s -100 saved/unfinished.jsonl");
        json_t *records = lines_of("first.jsonl");
        check_whole(records, "saved");
        json_decref(records);
        CONTAINS(run_program("rpkisim report saved").errors, "unfinished, with 1 of 2 cases");

        /* The release must still be able to finish it. */
        must_run(text("cp -r saved before%zu", i));
        const struct outcome resumed =
            run_program("rpkisim run saved/config.yaml --out saved --resume");
        assert_int_equal(resumed.status, 2);
        CONTAINS(resumed.errors, text("finish it with rpkisim %s", folders[i].release));
        assert_int_equal(run_program("rpkisim report saved --out saved").status, 2);
        must_run(text("diff -r saved before%zu", i));
        must_run("rpkisim run saved/config.yaml --out saved --force");
    }
}

TEST(damaged_parts_of_an_old_record_are_refused)
{
    copy_released("030ddbc/results");
    must_run("sed -i 1s/wire_bytes\\\\\":/&-/ saved/results.jsonl");
    const struct outcome report = run_program("rpkisim report saved");
    assert_int_equal(report.status, 2);
    CONTAINS(report.errors,
             "results.jsonl:1: by_profile is damaged: wire_bytes has the wrong type");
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

RUN_TESTS(T(a_released_folder_opens_whole_and_is_saved_whole),
          T(a_released_request_log_becomes_the_table_of_requests),
          T(a_released_config_runs_with_the_files_that_it_names),
          T(a_released_timeline_tells_of_the_rows_and_the_shape_that_have_changed),
          T(resuming_a_finished_folder_keeps_its_release),
          T(an_unfinished_folder_opens_but_is_not_resumed),
          T(damaged_parts_of_an_old_record_are_refused), T(shards_of_two_releases_are_not_merged))
