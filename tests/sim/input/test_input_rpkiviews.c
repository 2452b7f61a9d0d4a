/* RPKIViews trees as they are collected, written here by hand around generated objects. */
#include "tests/support/archives.h"
#include "tests/support/forged.h"

#include "base/encoding.h"
#include "base/utc.h"

#define RUN "run --jobs 1 --protocol rrdp --from cache --from tree"
#define NET "rrdp.example.net"

enum { REPOSITORIES = 3, HOURS = 12, FIRST_SERIAL = 9995, LOG_LAG_S = 40 };

/* The first two share a host, and one's folder ends as a session's does. */
static const char *const FOLDERS[REPOSITORIES] = {NET "/a/99999999-2222-4333-8444-555555555555",
                                                  NET "/b", "rrdp.example.org"};
static const char *const HOSTS[REPOSITORIES] = {"rsync.example.net", "rsync.example.net",
                                                "rpki.example.org"};

struct archive {
    int64_t start_s;
    const char *paths[REPOSITORIES][HOURS + 1];
};

struct quirks {
    bool has_log;
    int64_t zone_s;
    size_t line_chars;
    size_t reset_hour; /* at which the second repository starts a session */
};

static const char *month_of(int64_t time_s)
{
    const struct utc_text date = utc_compact(time_s);
    return text("tree/%.4s/%.2s", date.text, date.text + 4);
}

static const char *hash_of(const char *xml)
{
    SCOPED(buf_free) struct buf hex = {0};
    const struct digest hash = digest_of(span_of_text(xml));
    hex_encode(&hex, digest_span(&hash));
    return text("%s", buf_text(&hex));
}

static const char *store_delta(const char *folder, size_t serial, const char *xml)
{
    const char *path = text("%s/%zu-%s.xml", folder, serial, hash_of(xml));
    write_text(path, xml);
    return path;
}

/* It adds a file that is dated at this time. */
static const char *delta_xml(size_t repository, const char *session, size_t serial, int64_t time_s,
                             size_t line_chars)
{
    const struct span original = read_whole(find_file("cache", "*/child/*.crl"));
    SCOPED(buf_free) struct buf crl = {0};
    SCOPED(buf_free) struct buf digits = {0};
    buf_add(&crl, original);
    uint8_t *this_update = memmem(crl.data, crl.len, "\x17\x0d", 2);
    assert_non_null(this_update);
    memcpy(this_update + 2, utc_compact(time_s).text + 2, strlen("YYMMDDhhmmss"));
    base64_encode(&digits, buf_span(&crl));
    const char *lines = "";
    for (struct span rest = buf_span(&digits); rest.len > 0;) {
        const struct span line = span_take(&rest, line_chars > 0 ? line_chars : rest.len);
        lines = text("%s%.*s%s", lines, SPAN_ARGS(line), line_chars > 0 ? "\n  " : "");
    }
    return text("<delta xmlns='http://www.ripe.net/rpki/rrdp' version='1' session_id='%s' "
                "serial='%zu'><publish uri='rsync://%s/repo/%zu/%zu.crl'>%s</publish></delta>",
                session, serial, HOSTS[repository], repository, serial, lines);
}

/* Each repository has a delta every hour. The log misses each third. */
static struct archive write_archive(struct quirks quirks)
{
    struct generated_history *history = generate_history("--roas 2 --duration 1min");
    struct archive archive = {0};
    must_run("rm -rf tree cache");
    write_cache(history->repository.corpus->baseline, "cache");
    free_history(history);
    assert_true(utc_parse_iso(span_of_text(text_in(only_record("inspect cache"), "time")),
                              &archive.start_s));
    const char *log = "";
    for (size_t i = 0; i < REPOSITORIES; i++) {
        for (size_t hour = 0; hour <= HOURS; hour++) {
            const bool is_reset = i == 1 && quirks.reset_hour > 0 && hour >= quirks.reset_hour;
            const char *session = text("0000000%zu-2222-4333-8444-55555555555%d", i, !is_reset);
            const size_t serial = is_reset ? 2 + hour - quirks.reset_hour : FIRST_SERIAL + hour;
            const int64_t time_s = archive.start_s + (int64_t)hour * HOUR_S;
            const struct utc_text seen = utc_iso(time_s + LOG_LAG_S + quirks.zone_s);
            if (hour % 3 != 2)
                log = text("%s%.10s %.8s,123 INFO rrdp_tools.snapshot_rrdp https://%s/n.xml "
                           "serial=%zu session_id=%s\nTraceback\n",
                           log, seen.text, seen.text + strlen("YYYY-MM-DDT"), FOLDERS[i], serial,
                           session);
            if (hour > 0)
                archive.paths[i][hour] =
                    store_delta(text("%s/%s/%s", month_of(archive.start_s), FOLDERS[i], session),
                                serial, delta_xml(i, session, serial, time_s, quirks.line_chars));
        }
    }
    if (quirks.has_log)
        write_text(
            text("%s/%.8s.log", month_of(archive.start_s), utc_compact(archive.start_s).text), log);
    return archive;
}

static double bytes_of(const struct archive *archive, size_t first, size_t last)
{
    size_t bytes = 0;
    for (size_t i = first; i <= last; i++) {
        for (size_t hour = 1; hour <= HOURS; hour++)
            bytes += read_whole(archive->paths[i][hour]).len;
    }
    return (double)bytes;
}

static void check_field(const json_t *record, const char *field, double expected)
{
    check_near(field, number_in(record, field), expected, 0, 0);
}

TEST(deltas_keep_their_length_in_any_layout)
{
    for (size_t line_chars = 0; line_chars <= 64; line_chars += 64) {
        const struct archive archive = write_archive((struct quirks){.line_chars = line_chars});
        const json_t *real = only_record(RUN " --compression none");
        assert_string_equal(text_in(real, "outcome"), "ok");
        check_field(real, "published_delta_bytes", bytes_of(&archive, 0, 2));
        check_field(real, "duration_s", HOURS * HOUR_S);
        check_near("the estimate",
                   number_in(only_record(RUN " --compression none --fidelity sizes"), "wire_bytes"),
                   number_in(real, "wire_bytes"), 0.001, 0);
    }
}

TEST(repositories_on_one_host_are_polled_apart)
{
    const struct archive archive = write_archive((struct quirks){0});
    const json_t *shared = only_record(RUN " --by host --host " NET);
    const json_t *alone = only_record(RUN " --by host --host rpki.example.org");
    check_field(shared, "published_delta_bytes", bytes_of(&archive, 0, 1));
    check_field(alone, "published_deltas", HOURS);
    check_field(shared, "server_requests", 2 * number_in(alone, "server_requests"));
}

TEST(a_new_session_costs_only_its_own_repository_a_snapshot)
{
    write_archive((struct quirks){.reset_hour = 6});
    check_field(only_record(RUN), "snapshot_fallbacks", 1);
    check_field(only_record(RUN " --fidelity sizes"), "snapshot_fallbacks", 1);
}

TEST(a_stretch_is_chosen_in_utc_whatever_the_logs_zone)
{
    const struct archive archive =
        write_archive((struct quirks){.has_log = true, .zone_s = 2 * (int64_t)HOUR_S});
    /* The log dates the fourth hour's deltas just after this, and their objects just before. */
    const json_t *record = only_record(text(
        RUN " --now %s --duration 30min", utc_iso(archive.start_s + 4 * (int64_t)HOUR_S + 1).text));
    check_field(record, "published_deltas", REPOSITORIES);
    check_field(only_record(RUN), "published_deltas", REPOSITORIES * HOURS);
    check_refusal(run_program("rpkisim " RUN " --now 2040-01-01"), "outside the archive");
}

TEST(a_gap_of_the_whole_archive_is_no_time_observed)
{
    const struct archive archive = write_archive((struct quirks){0});
    for (size_t i = 0; i < REPOSITORIES; i++) {
        must_run(text("rm %s %s", archive.paths[i][4], archive.paths[i][5]));
        const json_t *record = only_record(RUN " --fidelity sizes");
        check_field(record, "missing_deltas", 2 * ((double)i + 1));
        if (i != 1)
            check_field(record, "duration_s", (HOURS - (double)i) * HOUR_S);
    }
    CONTAINS(run_program("rpkisim " RUN).errors, "serials 9999 to 10000 are missing");
}

static bool has_month(const json_t *record)
{
    return json_is_number(json_object_get(record, "monthly_egress_bytes"));
}

TEST(a_host_with_a_gap_has_no_month_until_it_is_replayed_alone)
{
    const struct archive archive = write_archive((struct quirks){0});
    const char *alone = RUN " --host rpki.example.org";
    const double month = number_in(only_record(alone), "monthly_egress_bytes");
    must_run(text("rm %s %s", archive.paths[2][4], archive.paths[2][5]));
    assert_false(has_month(only_record(RUN)));
    CONTAINS(run_program("rpkisim " RUN).errors, "rpki.example.org lacks about 17%");
    assert_true(has_month(only_record(RUN " --duration 3h")));
    assert_false(has_month(only_record(RUN " --duration 5h")));
    check_near("the month", number_in(only_record(alone), "monthly_egress_bytes"), month, 0.02, 0);
}

TEST(the_logs_tell_of_deltas_that_a_host_lacks_at_either_end)
{
    const struct archive archive = write_archive((struct quirks){.has_log = true});
    assert_true(has_month(only_record(RUN)));
    must_run(text("rm %s %s", archive.paths[2][HOURS - 1], archive.paths[2][HOURS]));
    CONTAINS(run_program("rpkisim " RUN).errors, "rpki.example.org lacks about 17%");
    must_run(text("rm %s %s", archive.paths[2][1], archive.paths[2][2]));
    CONTAINS(run_program("rpkisim " RUN).errors, "rpki.example.org lacks about 33%");
    write_text(find_file("tree", "*.log"), "serial=1\n");
    CONTAINS(run_program("rpkisim " RUN).errors, ".log is no delta, notification or log");
}

TEST(deltas_stay_listed_though_they_outweigh_the_snapshot)
{
    const struct archive archive = write_archive((struct quirks){.line_chars = 1});
    const char *links = "";
    for (size_t hour = 1; hour <= HOURS; hour++)
        links = text("%s<delta serial='%zu' uri='https://h/d' hash='%064d'/>", links,
                     FIRST_SERIAL + hour, 0);
    const char *xml = text(RRDP_ROOT("notification") "%s</notification>", links);
    const char *last = archive.paths[2][HOURS];
    const char *run = RUN " --host rpki.example.org --poll 5h --fidelity sizes";
    assert_true(number_in(only_record(text("%s --set publisher.delta-retention=1d", run)),
                          "snapshot_fallbacks") > 0);
    write_text(text("%.*s/notification.%d.%s.xml", (int)(strrchr(last, '/') - last), last,
                    FIRST_SERIAL + HOURS, hash_of(xml)),
               xml);
    check_field(only_record(run), "snapshot_fallbacks", 0);
}

TEST(a_lone_delta_is_replayed_but_makes_no_month)
{
    const struct archive archive = write_archive((struct quirks){0});
    const json_t *record = only_record(text("run --protocol rrdp --from %s", archive.paths[0][1]));
    check_field(record, "published_delta_bytes", (double)read_whole(archive.paths[0][1]).len);
    assert_false(has_month(record));
}

TEST(an_empty_first_state_has_no_cold_start)
{
    const struct archive archive = write_archive((struct quirks){0});
    write_text("empty.xml", RRDP_ROOT("snapshot") "</snapshot>");
    const json_t *record = only_record(text(
        "run --protocol rrdp --scenario initial --from empty.xml --from %s", archive.paths[0][1]));
    assert_string_equal(text_in(record, "outcome"), "unsupported");
}

TEST(what_is_left_out_is_named_and_the_rest_is_used)
{
    const struct archive archive = write_archive((struct quirks){.has_log = true});
    must_run(text("cp -r %s tree/month", month_of(archive.start_s)));
    must_run("mkdir -p tree/2040");
    must_run("mv tree/month tree/2040/01");
    must_run("rm -r tree/2040/01/" NET);
    must_run(text("truncate -s 300 %s %s", archive.paths[0][3], archive.paths[2][3]));
    replace_in_file(archive.paths[1][5], "version='1'", "version=\"1\"");
    write_text("tree/notes.txt", "");
    const char *kept = archive.paths[2][7];
    const char *folder = text("%.*s", (int)(strrchr(kept, '/') - kept), kept);
    const char *rival =
        store_delta(folder, FIRST_SERIAL + 7,
                    delta_xml(2, basename(folder), FIRST_SERIAL + 7, archive.start_s, 0));
    const char *errors = run_program("rpkisim " RUN).errors;
    const char *named[] = {archive.paths[0][3], archive.paths[1][5], archive.paths[2][3],
                           "tree/notes.txt", text("%s is left out", rival)};
    for (size_t i = 0; i < COUNT_OF(named); i++)
        CONTAINS(errors, named[i]);
    /* The next month has a sound copy of one. */
    check_field(only_record(RUN), "published_deltas", REPOSITORIES * HOURS - 2);
    check_field(only_record("inspect tree"), "missing_deltas", 2);

    write_text(
        text("%s/notification.10002.%064d.xml", folder, 0),
        text(RRDP_ROOT("notification") "<delta serial='10002' uri='https://h/d' hash='%.64s'/>"
                                       "</notification>",
             strrchr(rival, '-') + 1));
    CONTAINS(run_program("rpkisim " RUN).errors, text("%s is left out", kept));
}

TEST(folders_of_sessions_that_overlap_are_concurrent)
{
    const struct archive archive = write_archive((struct quirks){0});
    for (size_t i = 0; i < 2; i++) {
        SCOPED(buf_free) struct buf first = {0};
        buf_add(&first, read_whole(archive.paths[i][1]));
        write_text(text("%zu/1.xml", i), buf_text(&first));
        replace_in_file(text("%zu/1.xml", i), "<delta", "<snapshot");
        replace_in_file(text("%zu/1.xml", i), "</delta", "</snapshot");
        for (size_t hour = 2; hour <= HOURS; hour++)
            MUST(fs_write(text("%zu/%zu.xml", i, hour), read_whole(archive.paths[i][hour]), ERR));
    }
    const json_t *record = only_record("run --jobs 1 --protocol rrdp --from 0 --from 1");
    check_field(record, "duration_s", (HOURS - 1) * HOUR_S);
    check_field(record, "repo_objects", 2 * HOURS);
}

TEST(fit_counts_once_the_time_that_a_hosts_repositories_share)
{
    for (int seed = 1; seed <= 2; seed++)
        must_run(text("rpkisim corpus --shape many-cas --cas 20 --roas 200 --roa-rate 100%% "
                      "--duration 1d --seed %d --out site-%d",
                      seed, seed));
    const json_t *record = only_record("fit site-1/rpkiviews site-2/rpkiviews");
    check_near("the rate", number_in(record, "roa_rate"), 1, 0.15, 0);
}

RUN_TESTS(T(fit_counts_once_the_time_that_a_hosts_repositories_share),
          T(deltas_keep_their_length_in_any_layout), T(repositories_on_one_host_are_polled_apart),
          T(a_new_session_costs_only_its_own_repository_a_snapshot),
          T(a_stretch_is_chosen_in_utc_whatever_the_logs_zone),
          T(a_gap_of_the_whole_archive_is_no_time_observed),
          T(a_host_with_a_gap_has_no_month_until_it_is_replayed_alone),
          T(the_logs_tell_of_deltas_that_a_host_lacks_at_either_end),
          T(deltas_stay_listed_though_they_outweigh_the_snapshot),
          T(a_lone_delta_is_replayed_but_makes_no_month), T(an_empty_first_state_has_no_cold_start),
          T(what_is_left_out_is_named_and_the_rest_is_used),
          T(folders_of_sessions_that_overlap_are_concurrent))
