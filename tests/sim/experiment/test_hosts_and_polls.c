/* A timeline's tables of hosts and of polls. */
#include "tests/support/support.h"

#include "sim/experiment/poll_log.h"
#include "tests/support/report.h"

#define WORLD "--shape global --scale 0.001 --suite rsa-2048 "
#define HOUR "run " WORLD "--fidelity sizes --duration 1h --warm-up 0s "
#define ONE_CA "run --roas 20 --suite rsa-2048 --fidelity sizes --protocol rrdp "
#define OUTAGE "--client rpki-client --poll 10min --event rrdp-outage@20min+20min "

/* Null and false count as 0. */
static double figure_in(const json_t *row, const char *field)
{
    const json_t *value = json_object_get(row, field);
    CHECK(value != NULL, "there is no %s", field);
    return json_is_true(value) ? 1 : json_number_value(value);
}

/* Of the rows of one transport, or for NULL of all. */
static double sum_of(const json_t *hosts, const char *transport, const char *field)
{
    double sum = 0;
    for (size_t i = 0; i < json_array_size(hosts); i++) {
        const json_t *row = json_array_get(hosts, i);
        if (transport == NULL || strcmp(text_in(row, "transport"), transport) == 0)
            sum += figure_in(row, field);
    }
    return sum;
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

static const json_t *hosts_that_add_up(const char *line, const char *transport)
{
    static const char *const of_host[] = {"repo_objects", "repo_bytes", "published_deltas",
                                          "published_manifests", "published_delta_bytes"};
    const json_t *cell = only_record(line);
    const json_t *hosts = records_of(text("%s --by host", line));
    check_near("egress", sum_of(hosts, NULL, "server_egress_bytes"),
               number_in(cell, "server_egress_bytes"), 0, 0);
    check_near("requests", sum_of(hosts, NULL, "server_requests"),
               number_in(cell, "server_requests"), 0, 0);
    for (size_t i = 0; i < COUNT_OF(of_host); i++) {
        assert_true(number_in(cell, of_host[i]) > 0);
        check_near(of_host[i], sum_of(hosts, transport, of_host[i]), number_in(cell, of_host[i]), 0,
                   0);
    }
    return hosts;
}

/* The measured RPKI has 75 hosts. */
TEST(each_host_has_a_row_for_each_transport_and_they_add_up)
{
    assert_int_equal(
        json_array_size(hosts_that_add_up(HOUR "--protocol rsync --repeat 2", "rsync")), 75);
    assert_int_equal(
        json_array_size(hosts_that_add_up(HOUR "--protocol rrdp --cdn generic", "rrdp")), 75);
    assert_int_equal(json_array_size(hosts_that_add_up(HOUR OUTAGE "--protocol rrdp", "rrdp")),
                     2 * 75);
    const json_t *relay = hosts_that_add_up(HOUR "--protocol erik", "erik");
    assert_int_equal(json_array_size(relay), 1);
    assert_non_null(row_of(relay, "Erik relay", "erik"));
    /* Seven clients in these shares are parts of clients, so no host sends whole bytes. */
    const json_t *mix = hosts_that_add_up(
        HOUR "--clients 7 --protocol-mix rrdp:5,rsync:3,erik:3 --client-mix routinator:2,fort:1",
        "rrdp");
    assert_int_equal(json_array_size(mix), 2 * 75 + 1);
    assert_string_equal(text_in(row_of(mix, "br.example.net", "rsync"), "stands_for"),
                        "registro.br");
    assert_string_equal(text_in(row_of(mix, "ripe.example.net", "rrdp"), "stands_for"), "ripe.net");
    assert_string_equal(text_in(row_of(mix, "ipxo.example.net", "rrdp"), "stands_for"),
                        "r.magellan.ipxo.com");
}

static bool count_file(void *context, const struct fs_entry *entry, struct error *err)
{
    (void)err;
    struct inventory *files = context;
    if (S_ISREG(entry->status->st_mode)) {
        files->objects++;
        files->bytes += (uint64_t)entry->status->st_size;
    }
    return true;
}

static size_t count_in(const char *whole, const char *part)
{
    size_t count = 0;
    for (const char *at = strstr(whole, part); at != NULL; at = strstr(at + 1, part))
        count++;
    return count;
}

TEST(a_host_holds_and_publishes_what_its_files_on_disk_show)
{
    static const char *const names[] = {"arin.example.net", "ripe.example.net"};
    must_run("rpkisim corpus " WORLD "--out old");
    must_run("rpkisim corpus " WORLD "--out new --scenario churn --churn 20% --churn-kind add");
    const json_t *hosts =
        records_of("run --from old/cache --from new/cache --suite original --scenario timeline "
                   "--protocol rrdp --fidelity sizes --by host");
    for (size_t i = 0; i < COUNT_OF(names); i++) {
        const json_t *row = row_of(hosts, names[i], "rrdp");
        const struct span delta =
            read_whole(only_file(text("new/www/rrdp/%s/*/2/delta.xml", names[i])));
        const struct span snapshot =
            read_whole(only_file(text("new/www/rrdp/%s/*/2/snapshot.xml", names[i])));
        struct inventory files = {0};
        MUST(fs_walk(text("new/cache/%s", names[i]), count_file, &files, ERR));
        assert_int_equal(number_in(row, "repo_objects"), files.objects);
        assert_int_equal(number_in(row, "repo_bytes"), files.bytes);
        assert_int_equal(number_in(row, "snapshot_bytes"), snapshot.len);
        assert_int_equal(number_in(row, "published_deltas"), 1);
        assert_int_equal(number_in(row, "published_delta_bytes"), delta.len);
        assert_int_equal(number_in(row, "published_manifests"),
                         count_in((const char *)delta.data, ".mft\""));
    }
}

/* By Little's law, the connections that are open are those that start in a second times their
 * length. */
TEST(each_transport_has_its_own_peak_of_connections)
{
    const char *line =
        "run --roas 20 --suite rsa-2048 --fidelity sizes --duration 30min --poll 1min --roa-rate "
        "0% --warm-up 0s --link satellite --clients 6000 --protocol-mix rrdp:90,rsync:10";
    const json_t *hosts = records_of(text("%s --by host", line));
    const json_t *profiles = records_of(text("%s --by profile", line));
    assert_int_equal(json_array_size(profiles), 2);
    for (size_t i = 0; i < 2; i++) {
        const json_t *profile = json_array_get(profiles, i);
        const char *protocol = text_in(profile, "protocol");
        const double starts_per_s = strcmp(protocol, "rrdp") == 0 ? 90 : 10;
        check_near(protocol,
                   number_in(row_of(hosts, GENERATED_HOST, protocol), "server_peak_connections"),
                   starts_per_s * number_in(profile, "time_ms") / 1000, 0.01, 1);
    }
}

/* Without a warm-up, and while it lists them all, a server stores its tree, snapshot and those. */
TEST(the_deltas_that_were_published_are_those_that_the_server_stores)
{
    const json_t *cell =
        only_record("run --shape many-cas --cas 200 --roas 2000 --suite rsa-2048 --fidelity sizes "
                    "--protocol rrdp --duration 1h --warm-up 0s --roa-rate 50% --churn-kind add "
                    "--set publisher.old-file-retention=0s");
    assert_true(number_in(cell, "published_deltas") > 10);
    check_near("bytes", number_in(cell, "published_delta_bytes"),
               number_in(cell, "server_storage_bytes") - number_in(cell, "largest_snapshot_bytes") -
                   number_in(cell, "repo_bytes"),
               0, 0);
}

TEST(a_report_has_one_line_for_a_host_of_two_transports)
{
    must_run("rpkisim " ONE_CA OUTAGE "--duration 1h --out outage");
    const char *table = (const char *)read_whole("outage/repositories.csv").data;
    const json_t *cell = only_record("report outage");
    assert_int_equal(json_array_size(records_of("report outage --by host")), 2);
    assert_int_equal(count_in(table, GENERATED_HOST), 1);
    CONTAINS(table, text(",%.0f,%.0f,%.0f,", number_in(cell, "server_egress_bytes"),
                         number_in(cell, "server_requests"), number_in(cell, "server_p95_bps")));
}

/* Three clients poll evenly in each ten minutes, and the outage covers the 1,200 s from 1,200 s on.
 */
TEST(each_poll_has_a_row)
{
    const json_t *polls = records_of(ONE_CA OUTAGE "--duration 1h --clients 3 --by poll");
    assert_int_equal(json_array_size(polls), 18);
    for (size_t i = 0; i < 18; i++) {
        const json_t *poll = json_array_get(polls, i);
        const double start_s = 200 * (double)(i + 1);
        const bool meets_outage = start_s >= 1200 && start_s < 2400;
        check_near("start", number_in(poll, "start_s"), start_s, 0, 0);
        check_near("weight", number_in(poll, "weight"), 1, 0, 0);
        assert_string_equal(text_in(poll, "client"), "rpki-client");
        assert_string_equal(text_in(poll, "outcome"), "ok");
        assert_int_equal(figure_in(poll, "fell_back"), meets_outage);
        if (meets_outage)
            assert_string_equal(text_in(poll, "limit"), "rrdp-outage");
    }
    CONTAINS(must_run("rpkisim " ONE_CA OUTAGE "--duration 1h --clients 3 --by poll"),
             "rrdp-outage");
}

/* Of 1 for NULL. */
static double weighted_sum(const json_t *polls, const char *field)
{
    double sum = 0;
    for (size_t i = 0; i < json_array_size(polls); i++) {
        const json_t *poll = json_array_get(polls, i);
        sum += number_in(poll, "weight") * (field != NULL ? figure_in(poll, field) : 1);
    }
    return sum;
}

/* A record rounds each layer of each direction to whole bytes. */
static const json_t *polls_that_add_up(const char *line)
{
    const json_t *cell = only_record(line);
    const json_t *polls = records_of(text("%s --by poll", line));
    const double clients = number_in(cell, "clients");
    const double count = weighted_sum(polls, NULL);
    check_near("polls", count / clients, number_in(cell, "polls"), 1e-5, 0);
    check_near("bytes", weighted_sum(polls, "wire_bytes") / clients, number_in(cell, "wire_bytes"),
               0, 3);
    check_near("requests", weighted_sum(polls, "requests"), number_in(cell, "server_requests"), 0,
               0.501);
    check_near("fallbacks", weighted_sum(polls, "fell_back") / clients,
               number_in(cell, "fallback_polls"), 1e-5, 0);
    check_near("snapshots", weighted_sum(polls, "snapshot_fallbacks") / clients,
               number_in(cell, "snapshot_fallbacks"), 1e-5, 0);
    check_near("time", weighted_sum(polls, "time_ms") / count, number_in(cell, "time_ms"), 0, 0.1);
    return polls;
}

TEST(weighted_polls_give_the_cell)
{
    polls_that_add_up(HOUR "--clients 7 --protocol-mix rrdp:5,rsync:3,erik:3 --client-mix "
                           "routinator:2,rpki-client:1 --event rrdp-reset@10min");
    const json_t *polls =
        polls_that_add_up(ONE_CA OUTAGE "--duration 2h --clients 5000 --cold-starts 2%");
    check_near("cold starts", weighted_sum(polls, "cold"), 0.02 * weighted_sum(polls, NULL), 0, 1);
}

/* 1,000 clients poll 144 times in a day, which has 1,440 minutes. */
TEST(very_many_polls_share_rows_and_lose_nothing)
{
    const json_t *polls = polls_that_add_up(
        ONE_CA "--duration 24h --clients 1000 --poll 10min --cold-starts 1% --event rrdp-reset@5h");
    check_near("polls", weighted_sum(polls, NULL), 144000, 0, 0);
    assert_in_range(json_array_size(polls), 1440, POLL_LOG_ROWS);
    for (size_t i = 1; i < json_array_size(polls); i++)
        assert_true(number_in(json_array_get(polls, i - 1), "start_s") <=
                    number_in(json_array_get(polls, i), "start_s"));
}

RUN_TESTS(T(each_host_has_a_row_for_each_transport_and_they_add_up),
          T(a_host_holds_and_publishes_what_its_files_on_disk_show),
          T(each_transport_has_its_own_peak_of_connections),
          T(the_deltas_that_were_published_are_those_that_the_server_stores),
          T(a_report_has_one_line_for_a_host_of_two_transports), T(each_poll_has_a_row),
          T(weighted_polls_give_the_cell), T(very_many_polls_share_rows_and_lose_nothing))
