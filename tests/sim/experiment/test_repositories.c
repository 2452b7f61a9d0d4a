/* Several RRDP repositories on one host, and CAs that are rsync-only. */
#include "tests/support/support.h"

#include <glob.h>

#include "corpus/format/parse.h"

#define WORLD "--shape ./world.yaml --suite rsa-2048 "
#define DAY "run " WORLD "--duration 1d --warm-up 2h --clients 1 --poll 1h "

/* 13 CAs have 2 files each, and 12 a certificate. */
enum { OBJECTS = 13 * 2 + 12 + 113, REPOSITORIES = 1 + 3 + 1, RSYNC_ONLY_MODULES = 2 };

static void write_world(void)
{
    const char *shape =
        "shape-version: 1\nhosts:\n"
        "- {name: top.test, cas: 6, roas: 40, rsync-only-cas: 1}\n"
        "- {name: cloud.test, parent: top, cas: 4, top-cas: 4, roas: 60, repositories: 3}\n"
        "- {name: old.test, parent: top, cas: 2, roas: 10, rsync-only-cas: 2}\n"
        "- {name: leaf.test, parent: old, cas: 1, roas: 3}\n";
    MUST(fs_write("world.yaml", span_of_text(shape), ERR));
}

static const char *text_of(const char *path)
{
    return (const char *)read_whole(path).data;
}

/* The caller frees it. */
static glob_t files_like(const char *pattern)
{
    glob_t found;
    CHECK(glob(pattern, 0, NULL, &found) == 0, "nothing is like %s", pattern);
    return found;
}

static size_t snapshots_with(const char *pattern, const char *uri)
{
    glob_t snapshots = files_like(pattern);
    size_t count = 0;
    for (size_t i = 0; i < snapshots.gl_pathc; i++)
        count += strstr(text_of(snapshots.gl_pathv[i]), uri) != NULL;
    globfree(&snapshots);
    return count;
}

/* Counts the CAs that name no notification. */
static bool check_certificate(void *rsync_only, const struct fs_entry *entry, struct error *err)
{
    if (object_type_of(entry->relative) != OBJECT_CERTIFICATE)
        return true;
    SCOPED(parsed_object_free) struct parsed_object parsed = {0};
    if (!parse_object(read_whole(text("out/cache/%s", entry->relative)), &parsed, err))
        return false;
    const char *manifest = text("%.*s", SPAN_ARGS(parsed.location));
    assert_int_equal(snapshots_with("out/www/rrdp/*/*/1/snapshot.xml", manifest) +
                         snapshots_with("out/www/rrdp/*/*/*/1/snapshot.xml", manifest),
                     parsed.notification.len > 0);
    *(size_t *)rsync_only += parsed.notification.len == 0;
    if (parsed.notification.len == 0)
        return true;
    const char *path = strstr(text("%.*s", SPAN_ARGS(parsed.notification)), "/rrdp/");
    const int folder_len = (int)(strrchr(path, '/') - path);
    assert_int_equal(
        snapshots_with(text("out/www%.*s/*/1/snapshot.xml", folder_len, path), manifest), 1);
    return true;
}

TEST(a_ca_publishes_only_in_the_repository_that_its_certificate_names)
{
    static const char *const variants[] = {
        "--suite rsa-2048", "--suite p256 --migration parallel",
        "--suite rsa-2048 --max-ca-objects 8",
        "--suite p256 --migration parallel --repositories-per-host 2"};
    write_world();
    for (size_t i = 0; i < COUNT_OF(variants); i++) {
        must_run(text("rpkisim corpus --shape ./world.yaml --out out %s", variants[i]));
        size_t rsync_only = 0;
        MUST(fs_walk("out/cache", check_certificate, &rsync_only, ERR));
        /* Twins double them, and old.test's member has 10 ROAs, and so is split. */
        assert_in_range(rsync_only, i == 0 ? 3 : 4, i == 0 ? 3 : 6);
        assert_int_equal(snapshots_with("out/www/rrdp/cloud.test/*/*/1/snapshot.xml", ".mft"), 3);
        must_run("rm -r out");
    }
}

TEST(a_poll_asks_each_repository_and_each_rsync_only_module)
{
    write_world();
    const json_t *records =
        records_of("run " WORLD "--protocol rrdp,rsync --fidelity bytes,sizes --churn 50% "
                   "--scenario initial,unchanged,churn,rollover");
    assert_int_equal(json_array_size(records), 2 * 2 * 4);
    for (size_t i = 0; i < json_array_size(records); i += 2) {
        const json_t *rrdp = json_array_get(records, i);
        const json_t *rsync = json_array_get(records, i + 1);
        assert_string_equal(text_in(rrdp, "protocol"), "rrdp");
        assert_string_equal(text_in(rrdp, "outcome"), "ok");
        assert_true(json_is_null(json_object_get(rrdp, "fallback")));
        assert_int_equal(number_in(rrdp, "connections"), REPOSITORIES + RSYNC_ONLY_MODULES);
        assert_int_equal(number_in(rrdp, "repo_objects"), OBJECTS);
        assert_int_equal(number_in(rrdp, "needed_bytes"), number_in(rsync, "needed_bytes"));
    }
    const json_t *erik = only_record("run " WORLD "--protocol erik --scenario initial");
    assert_int_equal(number_in(erik, "repo_objects"), OBJECTS);
    assert_int_equal(number_in(erik, "upstream_requests"), 2 * REPOSITORIES + RSYNC_ONLY_MODULES);
}

/* An idle RRDP sync waits three times. */
TEST(each_repository_takes_one_of_the_profiles_places)
{
    write_world();
    const char *line = "run " WORLD "--host cloud --protocol rrdp --scenario unchanged --rtt 1s";
    check_near("at once", number_in(only_record(line), "time_ms"), 3000, 0.01, 0);
    check_near("one at a time",
               number_in(only_record(text("%s --set client.repositories=1", line)), "time_ms"),
               3 * 3000, 0.01, 0);
}

/* NULL if there is none. */
static const json_t *row_of(const json_t *hosts, const char *host, const char *transport)
{
    for (size_t i = 0; i < json_array_size(hosts); i++) {
        const json_t *row = json_array_get(hosts, i);
        if (strcmp(text_in(row, "host"), host) == 0 &&
            strcmp(text_in(row, "transport"), transport) == 0)
            return row;
    }
    return NULL;
}

TEST(an_rsync_only_host_has_the_load_that_rsync_clients_give_it)
{
    static const char *const fidelities[] = {"bytes", "sizes"};
    write_world();
    for (size_t i = 0; i < COUNT_OF(fidelities); i++) {
        const char *line = text(DAY "--fidelity %s --protocol", fidelities[i]);
        const json_t *cell = only_record(text("%s rrdp", line));
        assert_true(number_in(cell, "fallback_polls") + number_in(cell, "failed_polls") == 0);
        const json_t *hosts = records_of(text("%s rrdp --by host", line));
        assert_null(row_of(hosts, "old.test", "rrdp"));
        assert_null(row_of(hosts, "cloud.test", "rsync"));
        assert_non_null(row_of(hosts, "top.test", "rsync"));
        const json_t *own = row_of(hosts, "old.test", "rsync");
        const json_t *under_rsync =
            row_of(records_of(text("%s rsync --by host", line)), "old.test", "rsync");
        assert_true(number_in(own, "published_manifests") > 0);
        assert_int_equal(number_in(own, "published_deltas"), 0);
        check_near("egress", number_in(own, "server_egress_bytes"),
                   number_in(under_rsync, "server_egress_bytes"), 0.01, 0);
        const json_t *cloud = row_of(hosts, "cloud.test", "rrdp");
        assert_in_range(number_in(cloud, "server_requests"), 3 * 24,
                        3 * 24 + number_in(cloud, "published_deltas"));
    }
}

TEST(repositories_that_share_a_module_fall_back_on_it_once)
{
    write_world();
    const json_t *rows =
        records_of(DAY "--host cloud --protocol rrdp --client rpki-client --fidelity bytes,sizes "
                       "--event rrdp-outage@90min+3h --by host");
    assert_int_equal(json_array_size(rows), 4);
    const json_t *real = json_array_get(rows, 1);
    assert_string_equal(text_in(real, "transport"), "rsync");
    assert_int_equal(number_in(real, "server_requests"), 3);
    check_near("egress", number_in(json_array_get(rows, 3), "server_egress_bytes"),
               number_in(real, "server_egress_bytes"), 0.03, 0);
}

/* `before` and `after` count connections. A `largest_share` of 0 is not checked. */
static void check_split(const char *arguments, int before, int after, double largest_share)
{
    const json_t *records =
        records_of(text("run %s --protocol rrdp --scenario initial --fidelity bytes,sizes "
                        "--repositories-per-host default,4",
                        arguments));
    for (size_t i = 0; i < 2; i++) {
        const json_t *whole = json_array_get(records, i);
        const json_t *split = json_array_get(records, 2 + i);
        assert_string_equal(text_in(split, "outcome"), "ok");
        assert_int_equal(number_in(split, "repo_objects"), number_in(whole, "repo_objects"));
        assert_int_equal(number_in(whole, "connections"), before);
        assert_int_equal(number_in(split, "connections"), after);
        assert_int_equal(number_in(split, "requests") - number_in(whole, "requests"),
                         2 * (after - before));
    }
    if (largest_share == 0)
        return;
    records =
        records_of(text("run %s --protocol rrdp --duration 10min --warm-up 0s --fidelity sizes "
                        "--repositories-per-host default,4",
                        arguments));
    check_near(arguments, number_in(json_array_get(records, 1), "largest_snapshot_bytes"),
               largest_share * number_in(json_array_get(records, 0), "largest_snapshot_bytes"),
               0.05, 0);
}

TEST(a_split_host_has_more_repositories_and_smaller_snapshots)
{
    write_world();
    check_split("--shape ripe --scale 0.01 --suite rsa-2048", 1, 4, 0.25);
    /* Three CAs, of which one has all ROAs and stays whole. */
    check_split("--shape single-ca --roas 200 --suite rsa-2048", 1, 3, 1);
    /* top.test has 5 CAs with RRDP, cloud.test 4, and leaf.test only 1. */
    check_split("--shape ./world.yaml --suite rsa-2048", REPOSITORIES + RSYNC_ONLY_MODULES,
                4 + 4 + 1 + RSYNC_ONLY_MODULES, 0);
}

TEST(a_real_host_is_split_too)
{
    must_run("rpkisim corpus --shape ripe --scale 0.01 --suite rsa-2048 --out ripe");
    check_split("--from ripe/cache --suite original", 1, 4, 0.25);
}

TEST(a_split_changes_no_history_and_nothing_for_rsync_or_erik)
{
    const json_t *records = records_of(
        "run --shape many-cas --cas 12 --roas 60 --suite p256 --fidelity sizes "
        "--duration 3h --warm-up 0s --roa-rate 100% --poll 1h --protocol rrdp,rsync,erik "
        "--repositories-per-host default,3");
    for (size_t i = 0; i < 3; i++) {
        const json_t *whole = json_array_get(records, i);
        const json_t *split = json_array_get(records, 3 + i);
        assert_int_equal(number_in(split, "published_objects"),
                         number_in(whole, "published_objects"));
        assert_int_equal(number_in(split, "wire_bytes") == number_in(whole, "wire_bytes"),
                         strcmp(text_in(split, "protocol"), "rrdp") != 0);
    }
    CONTAINS(
        run_program("rpkisim run --roas 5 --protocol rsync,erik --repositories-per-host 2").errors,
        "--repositories-per-host has no effect: it applies only to RRDP");
}

RUN_TESTS(T(a_split_host_has_more_repositories_and_smaller_snapshots), T(a_real_host_is_split_too),
          T(a_split_changes_no_history_and_nothing_for_rsync_or_erik),
          T(a_ca_publishes_only_in_the_repository_that_its_certificate_names),
          T(a_poll_asks_each_repository_and_each_rsync_only_module),
          T(each_repository_takes_one_of_the_profiles_places),
          T(an_rsync_only_host_has_the_load_that_rsync_clients_give_it),
          T(repositories_that_share_a_module_fall_back_on_it_once))
