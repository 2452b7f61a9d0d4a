/* `fit` on access logs of a known population, and the model beside them. */
#include "tests/support/support.h"

#include <time.h>

#include "base/array.h"
#include "base/rng.h"
#include "base/utc.h"

#define REPOSITORY "--shape many-cas --cas 30 --roas 300 "
#define SESSION "/9df4b597-af9e-4dca-bdda-719cce2c4e28"
#define NEW_SESSION "/1c33ba5d-4e16-448d-9a22-b12599ef1cba"
#define ROUTINATOR "Routinator/0.14.0"
#define RPKI_CLIENT "OpenBSD rpki-client"
#define FORT "fort/1.6.2"

enum {
    START_S = 1772323200,
    NOTIFICATION_BYTES = 900,
    DELTA_BYTES = 4000,
    SNAPSHOT_BYTES = 700000
};

struct hit {
    int64_t time_s;
    unsigned host;
    const char *agent;
    const char *path;
    unsigned bytes; /* 0 for a 304 */
};

struct hits {
    ARRAY_MEMBERS(struct hit);
};

enum dialect { NGINX, APACHE, CLOUDFRONT, PROXY, FORWARDED, RELAYED, RSYNCD, SYSLOG };

static struct utc_text stamp(const char *format, int64_t time_s)
{
    struct utc_text out;
    struct tm parts;
#pragma GCC diagnostic ignored "-Wformat-nonliteral"
    MUST(
        strftime(out.text, sizeof out.text, format, gmtime_r(&(time_t){START_S + time_s}, &parts)));
    return out;
}

static void add_line(struct buf *out, enum dialect dialect, const struct hit *hit)
{
    const unsigned status = hit->bytes > 0 ? 200 : 304;
    const unsigned high = hit->host / 256;
    const unsigned low = hit->host % 256;
    if (dialect == APACHE) {
        /* The clocks change half way through, and the referrer ends in a backslash. */
        const bool is_summer = hit->time_s > 2 * (int64_t)HOUR_S;
        buf_printf(
            out,
            "rrdp.example.net:443 2001:db8::%x - a [user] [%s +0%d00] \"GET %s?a=delta HTTP/2.0\" "
            "%u %s \"\\\" \\\\\" \"%s\" 0.003 \"TLSv1.3\"\r\n",
            hit->host, stamp("%d/%b/%Y:%T", hit->time_s + (1L + is_summer) * HOUR_S).text,
            1 + is_summer, hit->path, status, hit->bytes > 0 ? text("%u", hit->bytes) : "-",
            hit->agent);
    } else if (dialect == CLOUDFRONT) {
        buf_printf(out, "%s\t%u\t198.18.%u.%u\tGET\t%s\t%u\t%s\tHit\n",
                   stamp("%F\t%T", hit->time_s).text, hit->bytes, high, low, hit->path, status,
                   strcmp(hit->agent, RPKI_CLIENT) == 0 ? "OpenBSD%20rpki-client" : hit->agent);
    } else if (dialect == RSYNCD || dialect == SYSLOG) {
        const struct utc_text head =
            stamp(dialect == RSYNCD ? "%Y/%m/%d %T " : "%b %e %T a rsyncd", hit->time_s);
        const char *colon = dialect == RSYNCD ? "" : ":";
        buf_printf(out, "%s[7]%s rsync on repo/ from UNKNOWN (198.18.%u.%u)\n", head.text, colon,
                   high, low);
        buf_printf(out, "%s[7]%s building file list\n", head.text, colon);
        buf_printf(out, "%s[7]%s sent 1,300 bytes  received 51 bytes  total size 3\n", head.text,
                   colon);
    } else {
        const unsigned is_own = dialect == NGINX;
        if (dialect == RELAYED)
            buf_printf(out, "2026-03-01T00:00:00.25+01:00 a httpd[7]: 198.18.%u.%u, ", high, low);
        buf_printf(out, "198.18.%u.%u - - [%s +0000] \"GET %s HTTP/1.1\" %u %u \"-\" \"%s\"",
                   is_own * high, is_own * low, stamp("%d/%b/%Y:%T", hit->time_s).text, hit->path,
                   status, hit->bytes, hit->agent);
        if (dialect == FORWARDED)
            buf_printf(out, " \"198.18.%u.%u, 10.0.0.1\"", high, low);
        buf_add_byte(out, '\n');
    }
}

/* The hits from one time up to another. */
static void write_part(const char *path, const struct hits *hits, enum dialect dialect,
                       int64_t from_s, int64_t until_s, const char *tail)
{
    SCOPED(buf_free) struct buf out = {0};
    if (dialect == CLOUDFRONT)
        buf_add_text(&out, "#Version: 1.0\n#Fields: date time sc-bytes c-ip cs-method cs-uri-stem "
                           "sc-status cs(User-Agent) x-edge-result-type\n");
    for (size_t i = 0; i < hits->count; i++) {
        if (hits->items[i].time_s >= from_s && hits->items[i].time_s < until_s)
            add_line(&out, dialect, &hits->items[i]);
    }
    buf_add_text(&out, tail);
    MUST(fs_write(path, buf_span(&out), ERR));
}

static void write_log(const char *path, const struct hits *hits, enum dialect dialect)
{
    write_part(path, hits, dialect, 0, INT64_MAX, "");
}

static void add_polls(struct hits *hits, unsigned host, const char *agent, double first_s,
                      double interval_s, double until_s)
{
    for (int i = 0; first_s + i * interval_s < until_s; i++) {
        const int64_t time_s = (int64_t)(first_s + i * interval_s);
        ARRAY_PUSH(hits, ((struct hit){time_s, host, agent, "/notification.xml", 0}));
    }
}

static double phase_of(unsigned host)
{
    struct rng rng = rng_for(1, "phase", host, 0);
    return rng_fraction(&rng);
}

/* 30 of Routinator every 10 minutes, and 20 of rpki-client every 30. Lines are in no order of time.
 */
static struct hits steady_hits(double length_s, double speed)
{
    struct hits hits = {0};
    for (unsigned host = 1; host <= 50; host++) {
        const double interval_s = (host <= 30 ? 600 : 1800) / speed;
        add_polls(&hits, host, host <= 30 ? ROUTINATOR : RPKI_CLIENT, phase_of(host) * interval_s,
                  interval_s, length_s / speed);
    }
    return hits;
}

static const json_t *kind_in(const json_t *records, const char *client)
{
    for (size_t i = 0; i < json_array_size(records); i++) {
        if (strcmp(text_in(json_array_get(records, i), "client"), client) == 0)
            return json_array_get(records, i);
    }
    stop_test(__FILE__, __LINE__, text("there is no record of %s", client));
}

static void check_kind(const json_t *records, const char *client, double clients, double poll_s)
{
    check_near(client, number_in(kind_in(records, client), "clients"), clients, 0.02, 0);
    check_near(client, number_in(kind_in(records, client), "poll_s"), poll_s, 0.03, 0);
}

static void check_steady(const char *paths, double speed)
{
    const json_t *records = records_of(text("fit %s", paths));
    check_kind(records, "routinator", 30, 600 / speed);
    check_kind(records, "rpki-client", 20, 1800 / speed);
}

static double cold_percent(const char *paths)
{
    must_run(text("rpkisim fit %s --out cold.yaml --force", paths));
    const char *key = strstr((const char *)read_whole("cold.yaml").data, "cold-starts:");
    CHECK(key != NULL, "the config has no cold starts");
    return strtod(key + strlen("cold-starts:"), NULL);
}

/* Clients of a kind poll in turn, so each poll of theirs is the next one's. */
static struct hits hits_of_timeline(const char *flags)
{
    struct {
        const char *name, *agent;
        unsigned clients, polls;
    } kinds[] = {{"routinator", ROUTINATOR, 20, 0},
                 {"rpki-client", RPKI_CLIENT, 12, 0},
                 {"fort", FORT, 8, 0}};
    const json_t *polls = records_of(
        text("run " REPOSITORY
             "--suite rsa-2048 --protocol rrdp --fidelity sizes --duration 6h --clients 40 "
             "--client-classes 40 --client-mix routinator:20@15min,rpki-client:12,fort:8@20min "
             "--by poll %s",
             flags));
    struct hits hits = {0};
    for (size_t i = 0; i < json_array_size(polls); i++) {
        const json_t *poll = json_array_get(polls, i);
        unsigned k = 0;
        while (k + 1 < COUNT_OF(kinds) && strcmp(kinds[k].name, text_in(poll, "client")) != 0)
            k++;
        const int files = (int)number_in(poll, "requests") - 1;
        struct hit hit = {(int64_t)number_in(poll, "start_s"),
                          256 * k + kinds[k].polls++ % kinds[k].clients, kinds[k].agent,
                          "/notification.xml", files > 0 ? NOTIFICATION_BYTES : 0};
        if (hit.time_s >= 6L * HOUR_S)
            continue;
        ARRAY_PUSH(&hits, hit);
        const bool takes_snapshot = json_is_true(json_object_get(poll, "cold")) ||
                                    number_in(poll, "snapshot_fallbacks") > 0;
        hit.path = takes_snapshot ? SESSION "/5/snapshot.xml" : SESSION "/5/delta.xml";
        hit.bytes = takes_snapshot ? SNAPSHOT_BYTES : DELTA_BYTES;
        for (int j = 0; j < files; j++)
            ARRAY_PUSH(&hits, hit);
    }
    return hits;
}

TEST(a_timelines_log_gives_its_population_and_its_requests_back)
{
    SCOPED_MEMORY struct hits hits = hits_of_timeline("--cold-starts 5%");
    write_log("timeline.log", &hits, NGINX);
    const json_t *records = records_of("fit timeline.log --out site.yaml");
    check_kind(records, "routinator", 20, 900);
    check_kind(records, "rpki-client", 12, 3600);
    check_kind(records, "fort", 8, 1200);
    check_near("cold starts", cold_percent("timeline.log"), 5, 0.1, 0);

    const json_t *cell = only_record("run site.yaml " REPOSITORY "--duration 6h");
    static const char *const kinds[] = {"notification", "unmodified", "delta", "snapshot"};
    for (size_t i = 0; i < COUNT_OF(kinds); i++)
        check_near(kinds[i], number_in(cell, text("model_%s_requests", kinds[i])),
                   number_in(cell, text("logged_%s_requests", kinds[i])), 0.05, 3);
    double bytes = 0;
    for (size_t i = 0; i < hits.count; i++)
        bytes += hits.items[i].bytes;
    check_near("logged", number_in(cell, "logged_bytes"), bytes, 0, 0);
    check_near("bodies", number_in(cell, "model_logged_bytes"),
               40 * number_in(cell, "payload_down"), 0.005, 0);
    check_near("304s", number_in(cell, "model_unmodified_bytes"), 0, 0, 0);
    CONTAINS(must_run("rpkisim run site.yaml " REPOSITORY "--duration 1h"),
             "The model beside the log");

    MUST(fs_write("mine.yaml", SPAN("clients: 9\nduration: 2h\nprotocol: rsync\n"), ERR));
    cell = only_record("run mine.yaml site.yaml --roas 10");
    check_near("the later config", number_in(cell, "clients"), 40, 0, 0);
    check_near("the earlier", number_in(cell, "duration_s"), 7200, 0, 0);
    check_near("no RRDP", number_in(cell, "model_delta_requests"), 0, 0, 0);
}

TEST(the_model_counts_headers_if_the_log_does)
{
    const json_t *cell = only_record("run --roas 10 --duration 2h --roa-rate 0% --clients 10 "
                                     "--logged span=4h");
    check_near("twice the timeline", number_in(cell, "model_logged_requests"),
               2 * 10 * number_in(cell, "requests"), 0.05, 0);
    MUST(fs_write("headers.yaml", SPAN("logged: span=2h unmodified=10/3500B\n"), ERR));
    cell = only_record("run headers.yaml --roas 10 --duration 2h --roa-rate 0% --clients 10");
    CHECK(number_in(cell, "model_unmodified_requests") > 100, "few polls were unchanged");
    check_near("304s", number_in(cell, "model_unmodified_bytes"),
               350 * number_in(cell, "model_unmodified_requests"), 0, 0);
    CONTAINS(run_program("rpkisim run --logged deltas=1").errors, "--logged: 'deltas=1': expected");
}

TEST(odd_logs_give_the_clean_result_and_show_no_address)
{
    SCOPED_MEMORY struct hits hits = steady_hits(4 * HOUR_S, 1);
    write_log("clean.log", &hits, NGINX);
    check_steady("clean.log", 1);
    const char *clean = must_run("rpkisim fit clean.log --format csv");
    write_log("apache.log", &hits, APACHE);
    write_log("cloudfront.log", &hits, CLOUDFRONT);
    write_log("forwarded.log", &hits, FORWARDED);
    write_log("relayed.log", &hits, RELAYED);
    write_part(
        "junk.log", &hits, NGINX, 0, INT64_MAX,
        "198.18.9.9 - - [01/Mar/2026:00:10:00 +0000] \"\\x16\\x03\\x01\" 400 157 \"-\" \"-\"\n"
        "\"198.18.9.9\" \"[\"\n"
        "198.18.0.1 - - [01/Mar/2026:04:00:00 +0000] \"GET /notification.xml HTTP/1.1\" 200 9 "
        "\"-\" \"Routin");
    static const char *const packers[] = {"zstd -q --rm", "xz -0", "bzip2", "gzip"};
    for (int64_t i = 0; i < 4; i++) {
        const char *path = text("rotated/access.log.%d", 4 - (int)i);
        write_part(path, &hits, NGINX, i * HOUR_S, (i + 1) * HOUR_S, "");
        must_run(text("%s %s", packers[i], path));
    }
    MUST(fs_write("rotated/access.log", SPAN(""), ERR));
    MUST(fs_write("rotated/error.log", SPAN("2026/03/01 00:00:00 [error] 7#7: 198.18.9.9\n"), ERR));
    static const char *const cases[][2] = {{"apache.log", ""},
                                           {"cloudfront.log", ""},
                                           {"relayed.log", ""},
                                           {"forwarded.log", "behind a proxy"},
                                           {"junk.log", "skipped 3 lines"},
                                           {"rotated", "passed over 1 file"}};
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        const struct outcome odd =
            run_program(text("rpkisim fit %s --format csv --out odd.yaml --force", cases[i][0]));
        assert_string_equal(odd.out, clean);
        CONTAINS(odd.errors, cases[i][1]);
        const char *all = text("%s%s", odd.errors, (const char *)read_whole("odd.yaml").data);
        CHECK(strstr(all, "198.18") == NULL && strstr(all, "db8") == NULL, "an address: %s", all);
    }
    CONTAINS(run_program("rpkisim fit clean.log junk.log").errors, "starts with the same lines");
    const struct outcome refusal = run_program("rpkisim fit clean.log rotated/error.log");
    CONTAINS(refusal.errors, "error.log has no request");
    CHECK(refusal.status == 2 && strstr(refusal.errors, "198.18") == NULL, "%s", refusal.errors);
    must_run("truncate -s -40 rotated/access.log.1.gz");
    CONTAINS(run_program("rpkisim fit rotated").errors,
             "access.log.1.gz cannot be read to its end");
}

TEST(short_quick_and_broken_logs_still_count_the_clients)
{
    SCOPED_MEMORY struct hits quick = steady_hits(2 * HOUR_S, 250);
    write_log("quick.log", &quick, NGINX);
    check_steady("quick.log", 250);
    SCOPED_MEMORY struct hits once = steady_hits(HOUR_S, 60);
    for (unsigned host = 0; host < 20; host++)
        add_polls(&once, 100 + host, FORT, 3.0 * host, 60, 60);
    write_log("once.log", &once, NGINX);
    check_kind(records_of("fit once.log"), "fort", 20, 60);

    SCOPED_MEMORY struct hits day = steady_hits(DAY_S, 1);
    write_part("morning.log", &day, NGINX, 0, 6L * HOUR_S, "");
    write_part("evening.log", &day, NGINX, 18L * HOUR_S, DAY_S, "");
    check_steady("evening.log morning.log", 1);

    SCOPED_MEMORY struct hits hourly = {0};
    for (unsigned host = 0; host < 360; host++)
        add_polls(&hourly, host, FORT, 10.0 * host, HOUR_S, 15 * MINUTE_S);
    write_log("short.log", &hourly, NGINX);
    const json_t *record = only_record("fit short.log");
    check_near("clients", number_in(record, "clients"), 360, 0, 0);
    assert_string_equal(text_in(record, "poll_basis"), "assumed");
    CONTAINS(run_program("rpkisim fit short.log").errors, "too short");

    write_log("proxy.log", &day, PROXY);
    check_near("behind a proxy",
               number_in(kind_in(records_of("fit proxy.log"), "routinator"), "clients"), 30, 0, 0);
    CONTAINS(run_program("rpkisim fit proxy.log").errors, "behind a proxy");
}

TEST(clients_are_not_addresses)
{
    SCOPED_MEMORY struct hits hits = {0};
    for (unsigned host = 0; host < 10; host++) {
        /* Three share each address, and two more that cron starts in one second. */
        for (unsigned i = 0; i < 3; i++)
            add_polls(&hits, host, ROUTINATOR, 600 * phase_of(3 * host + i), 600, DAY_S);
        for (unsigned i = 0; i < 2; i++)
            add_polls(&hits, host, RPKI_CLIENT, 60, HOUR_S, DAY_S);
        /* One changes its address three times, and another is away for half of the day. */
        for (unsigned i = 0; i < 4; i++)
            add_polls(&hits, 100 + 4 * host + i, FORT, 6.0 * HOUR_S * i + host, 1200,
                      6.0 * HOUR_S * (i + 1));
        add_polls(&hits, 200 + host, FORT, host, 1200, 6 * HOUR_S);
        add_polls(&hits, 200 + host, FORT, 18 * HOUR_S + host, 1200, DAY_S);
        add_polls(&hits, host, "Mozilla/5.0 (compatible; ExampleBot/2.1)", 5, HOUR_S, DAY_S);
        add_polls(&hits, host, "fortune/1", 5, DAY_S, DAY_S);
    }
    write_log("shared.log", &hits, NGINX);
    const json_t *records = records_of("fit shared.log --out shared.yaml");
    check_kind(records, "routinator", 30, 600);
    check_kind(records, "rpki-client", 20, 3600);
    check_kind(records, "fort", 15, 1200);
    check_near("crawlers", number_in(kind_in(records, "crawler"), "logged_requests"), 240, 0, 0);
    check_near("unknown", number_in(kind_in(records, "unknown"), "logged_requests"), 10, 0, 0);
    CONTAINS((const char *)read_whole("shared.yaml").data, "clients: 65\n");
}

static void add_snapshot(struct hits *hits, size_t poll, const char *path)
{
    struct hit hit = hits->items[poll];
    hit.path = path;
    hit.bytes = SNAPSHOT_BYTES;
    ARRAY_PUSH(hits, hit);
}

TEST(resets_and_habits_are_no_cold_starts)
{
    SCOPED_MEMORY struct hits hits = steady_hits(10 * HOUR_S, 1);
    const size_t polls = hits.count;
    for (size_t i = 1; i < polls; i++) {
        const bool is_after = hits.items[i].time_s >= 5L * HOUR_S;
        const bool is_first = is_after && hits.items[i - 1].time_s < 5L * HOUR_S;
        if (is_first || i % 50 == 3)
            add_snapshot(&hits, i,
                         is_after ? NEW_SESSION "/1/snapshot.xml" : SESSION "/9/snapshot.xml");
    }
    write_log("reset.log", &hits, NGINX);
    check_near("after a reset", cold_percent("reset.log"), 2, 0.05, 0);

    /* rpki-client's chance is 1 in 4,096 at first, and doubles weekly: once in 662 hourly polls. */
    hits.count = 0;
    for (unsigned host = 0; host < 662; host++)
        add_polls(&hits, host, RPKI_CLIENT, HOUR_S * phase_of(host), HOUR_S, DAY_S);
    for (size_t i = 0; i < 24; i++)
        add_snapshot(&hits, 25 * i, SESSION "/9/snapshot.xml");
    write_log("habit.log", &hits, NGINX);
    check_near("by habit", cold_percent("habit.log"), 0, 0, 0.02);
}

TEST(syslogs_framing_changes_nothing)
{
    static const char *const framings[][2] = {
        {"rsyncd.log", "s,^(....)/(..)/(..) (\\S*) .7.,<30>1 \\1-\\2-\\3T\\4.25Z a rsyncd 7 - -,"},
        {"syslog", "s,^,<30>,"},
        {"web.log", "s,^,<190>1 2026-03-01T00:00:00Z 10.0.0.1 nginx - - - ,"},
        {"web.log", "s,^,<190>1 - a httpd 7 - [a b=\"c\\\\\"] d\"][e f=\"1\"] \xef\xbb\xbf,"}};
    SCOPED_MEMORY struct hits hits = steady_hits(2 * HOUR_S, 1);
    write_log("rsyncd.log", &hits, RSYNCD);
    write_log("syslog", &hits, SYSLOG);
    write_log("web.log", &hits, NGINX);
    for (size_t i = 0; i < COUNT_OF(framings); i++) {
        const char *plain = must_run(text("rpkisim fit %s --format csv", framings[i][0]));
        MUST(fs_write("frame.sed", span_of_text(framings[i][1]), ERR));
        const char *framed = must_run(text("sed -E -f frame.sed %s", framings[i][0]));
        MUST(fs_write("framed.log", span_of_text(framed), ERR));
        assert_int_equal(framed[0], '<');
        assert_string_equal(must_run("rpkisim fit framed.log --format csv"), plain);
    }
}

TEST(rsyncds_logs_give_clients_without_an_agent)
{
    SCOPED_MEMORY struct hits hits = {0};
    for (unsigned host = 0; host < 12; host++)
        add_polls(&hits, host, "", 100.0 * host, 1200, 2 * HOUR_S);
    write_log("rsyncd.log", &hits, RSYNCD);
    write_log("syslog", &hits, SYSLOG);
    check_kind(records_of("fit syslog"), "rsync", 12, 1200);
    check_kind(records_of("fit rsyncd.log --out rsync.yaml"), "rsync", 12, 1200);
    const json_t *cell = only_record("run rsync.yaml --roas 10 --duration 4h");
    check_near("bytes", number_in(cell, "logged_rsync_bytes"), 72 * 1300, 0, 0);
    check_near("connections", number_in(cell, "model_rsync_requests"), 72, 0.02, 0);

    SCOPED_MEMORY struct hits web = steady_hits(4 * HOUR_S, 1);
    write_log("web.log", &web, NGINX);
    must_run("rpkisim fit rsyncd.log web.log --out both.yaml");
    cell = only_record("run both.yaml --roas 10 --duration 4h");
    check_near("rsync, over the longer log", number_in(cell, "logged_rsync_requests"), 144, 0.01,
               0);
    check_near("rsync", number_in(cell, "model_rsync_requests"), 144, 0.02, 0);
    check_near("RRDP",
               number_in(cell, "model_notification_requests") +
                   number_in(cell, "model_unmodified_requests"),
               30 * 24 + 20 * 8, 0.01, 0);
}

RUN_TESTS(T(syslogs_framing_changes_nothing),
          T(a_timelines_log_gives_its_population_and_its_requests_back),
          T(the_model_counts_headers_if_the_log_does),
          T(odd_logs_give_the_clean_result_and_show_no_address),
          T(short_quick_and_broken_logs_still_count_the_clients), T(clients_are_not_addresses),
          T(resets_and_habits_are_no_cold_starts), T(rsyncds_logs_give_clients_without_an_agent))
