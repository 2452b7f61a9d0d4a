#include "tests/support/support.h"

#include <unistd.h>

#include "base/text.h"

TEST(the_model_gives_all_of_table_9)
{
    const char *expected = (const char *)read_whole(data_path("expected/draft-table-9.csv")).data;
    const json_t *records = records_of("model");
    struct buf table = {0};
    buf_add_text(&table, "suite,scenario,protocol,requests,bytes\n");
    assert_int_equal(json_array_size(records), 39);
    for (size_t i = 0; i < 39; i++) {
        const json_t *record = json_array_get(records, i);
        buf_printf(&table, "%s,%s,%s,%.0f,%.0f\n", text_in(record, "suite"),
                   text_in(record, "scenario"), text_in(record, "protocol"),
                   number_in(record, "requests"),
                   number_in(record, "payload_down") + number_in(record, "payload_up"));
    }
    assert_string_equal(buf_text(&table), expected);
    buf_free(&table);
}

TEST(the_seed_decides_the_output_and_the_jobs_do_not)
{
    const char *line = "rpkisim run --shape single-ca,many-cas --cas 7 --roas 40 --format csv";
    const char *alone = must_run(text("%s --jobs 1", line));
    assert_string_equal(must_run(text("%s --jobs 2", line)), alone);
    const char *seeded =
        "run --roas 40 --suite rsa-2048 --scenario initial --protocol rrdp --seed 1,2";
    const json_t *records = records_of(seeded);
    assert_true(number_in(json_array_get(records, 0), "wire_down") !=
                number_in(json_array_get(records, 1), "wire_down"));
}

TEST(the_default_table_and_all_help_fit_100_columns)
{
    static const char *const lines[] = {"run",          "model",    "--help",    "run --help",
                                        "corpus -h",    "serve -h", "report -h", "sync -h",
                                        "help inspect", "load -h"};
    for (size_t i = 0; i < COUNT_OF(lines); i++) {
        const char *out = must_run(text("rpkisim %s", lines[i]));
        CONTAINS(out, i < 2 ? "Repository: " : "Examples:");
        for (struct span rest = span_of_text(out); rest.len > 0;)
            assert_in_range(span_take_until(&rest, '\n').len, 0, 100);
    }
}

TEST(help_lists_only_the_choices_that_a_command_takes)
{
    CONTAINS(must_run("rpkisim sync --help"), " rrdp, erik,");
    assert_null(strstr(must_run("rpkisim sync --help"), "rsync, rrdp"));
    CONTAINS(must_run("rpkisim run --help"), "rsync, rrdp");
    CONTAINS(must_run("rpkisim run --help"), "timeline. Default");
    assert_null(strstr(must_run("rpkisim model --help"), "timeline."));
}

TEST(an_axis_that_does_not_apply_is_null_and_multiplies_nothing)
{
    const json_t *records =
        records_of("run --suite rsa-2048 --scenario one-roa,churn --churn 1%,5% "
                   "--protocol erik --compression none");
    const json_t *one_roa = json_array_get(records, 0);
    assert_int_equal(json_array_size(records), 3);
    assert_true(json_is_null(json_object_get(one_roa, "churn")));
    assert_true(number_in(one_roa, "payload_manifest") > 30 * number_in(one_roa, "payload_roa"));
    assert_int_equal(number_in(one_roa, "payload_manifest") + number_in(one_roa, "payload_roa") +
                         number_in(one_roa, "payload_crl"),
                     number_in(one_roa, "needed_bytes"));
    assert_int_equal(number_in(json_array_get(records, 2), "requests"), 4 + 50);
}

TEST(bad_usage_gets_exit_2_and_is_named)
{
    static const char *const cases[][2] = {
        {"rnu", "'rnu'"},
        {"run --sutie rsa-2048", "did you mean --suite"},
        {"run --suite ml-dsa-66", "--suite: 'ml-dsa-66'"},
        {"run --roas 0", "--roas"},
        {"sync https://localhost:1/n.xml --cache c --ca-file bad.pem",
         "bad.pem holds no certificate"},
        {"run --roas 1,000", "comma"},
        {"run --roas", "--roas needs a value"},
        {"run --churn 5", "ambiguous"},
        {"run --churn 101%", "--churn"},
        {"run --scenario replay", "two states"},
        {"run --from absent", "absent: No such file"},
        {"run --from junk", "junk: not a cache"},
        {"run --from cut.xml", "cut short"},
        {"run --from escape.xml", "rsync://h/m/../../x"},
        {"model --seed 1", "--seed"},
        {"corpus", "--out"},
        {"corpus --out junk/x", "junk"},
        {"corpus --out .", "not empty"},
        {"corpus --out new --suite all", "one value"},
        {"corpus --out new --base-url ftp://x", "--base-url"},
        {"inspect junk", "junk"},
        {"run --rtt 50", "--rtt"},
        {"run --rtt 10ms --jitter 6ms", "--jitter"},
        {"serve --listen nowhere", "'nowhere'"},
        {"sync rsync://localhost/m --cache c", "rsync://localhost/m"},
        {"sync http://127.0.0.1:1/n.xml", "--cache"},
        {"sync http://127.0.0.1:1/n.xml --cache c --ca-file junk", "--ca-file"},
    };
#define SNAPSHOT                                                                                   \
    "<snapshot xmlns='http://www.ripe.net/rpki/rrdp' version='1' session_id='1' serial='1'>"
    MUST(fs_write("junk", SPAN("junk"), ERR) && fs_write("cut.xml", SPAN(SNAPSHOT), ERR));
    MUST(fs_write("bad.pem", SPAN("-----BEGIN CERTIFICATE-----\rAAAA\r"), ERR));
    MUST(fs_write("escape.xml", SPAN(SNAPSHOT "<publish uri='rsync://h/m/../../x'/></snapshot>"),
                  ERR));
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        const struct outcome outcome = run_program(text("rpkisim %s", cases[i][0]));
        CHECK(outcome.status == 2 && *outcome.out == '\0', "%s: exit %d", cases[i][0],
              outcome.status);
        CONTAINS(outcome.errors, cases[i][1]);
    }
}

TEST(written_states_replay_as_the_scenario_that_made_them)
{
    must_run("rpkisim corpus --roas 50 --out a");
    must_run("rpkisim corpus --roas 50 --out b --scenario one-roa");
    const json_t *direct = records_of("run --roas 50 --suite rsa-2048 --scenario one-roa");
    const json_t *replayed = records_of("run --from a/cache --from b/cache --from b/cache/");
    assert_int_equal(json_array_size(replayed), 8);
    for (size_t i = 0; i < 4; i++) {
        /* The clock of a real repository starts at its own time, which shows in a segment index. */
        check_near("payload", number_in(json_array_get(replayed, i), "payload_bytes"),
                   number_in(json_array_get(direct, i), "payload_bytes"), 0, i == 3 ? 8 : 0);
        assert_int_equal(number_in(json_array_get(replayed, 4 + i), "needed_bytes"), 0);
    }
    MUST(fs_write("later/other.example/m/x.cer", SPAN("x"), ERR));
    const json_t *longer = records_of("run --from a/cache --from b/cache --from later");
    for (size_t i = 0; i < 4; i++)
        assert_int_equal(number_in(json_array_get(longer, i), "wire_bytes"),
                         number_in(json_array_get(replayed, i), "wire_bytes"));
    assert_int_equal(run_program("rpkisim run --from a/www/.well-known").status, 2);
    const struct outcome back = run_program("rpkisim run --from b/cache --from a/cache");
    assert_int_equal(back.status, 0);
    CONTAINS(back.out, "did not rise");
    assert_int_equal(number_in(json_array_get(records_of("inspect a"), 0), "objects"), 50 + 8);
    CONTAINS(must_run("rpkisim inspect a/www/ta.cer"), "rsa-2048");
    CONTAINS(must_run("rpkisim inspect a/www/.well-known/erik/snapshot/rpki.example.net"),
             "Erik buffer");
    CONTAINS((const char *)read_whole("a/rpkisim.tal").data,
             "https://rpki.example.net/ta.cer\n\nMIIBIjAN");
}

/* Each of the three kinds has a third of the changes, and the CA replaces its manifest and CRL. */
TEST(replay_steps_show_their_time_and_changes)
{
    must_run("rpkisim corpus --out monday --roas 100 --scenario initial");
    must_run(
        "rpkisim corpus --out tuesday --roas 100 --scenario churn --churn 9% --churn-kind mixed");
    const char *replay = "run --from monday/cache --from tuesday/cache --protocol rrdp";
    const json_t *record = only_record(replay);
    assert_string_equal(text_in(record, "step_time"),
                        text_in(only_record("inspect tuesday/cache"), "time"));
    assert_int_equal(number_in(record, "objects_added"), 3);
    assert_int_equal(number_in(record, "objects_replaced"), 3 + 2);
    assert_int_equal(number_in(record, "objects_withdrawn"), 3);
    CONTAINS(must_run(text("rpkisim %s", replay)),
             text("1  %s      3         5          3\n", text_in(record, "step_time")));
}

TEST(messy_real_data_is_carried_and_counted)
{
    MUST(fs_write("ripe.xml", read_whole(data_path("rrdp/ripe-snapshot.xml")), ERR));
    must_run("gzip ripe.xml");
    const struct outcome outcome = run_program("rpkisim corpus --out ripe --from ripe.xml.gz");
    CONTAINS(outcome.errors, "148 objects in BER; 2 empty files");
    CONTAINS(outcome.errors, "missing files");
    const json_t *records = records_of("run --from ripe/cache");
    assert_int_equal(json_array_size(records), 20);
    assert_int_equal(number_in(json_array_get(records, 1), "needed_objects"), 277);
    assert_true(number_in(json_array_get(records, 2), "not_found") > 0);
    assert_true(number_in(json_array_get(records, 2), "unreachable_objects") > 0);

    struct stat status;
    MUST(stat("ripe/cache/rpki.ripe.net/repository/DEFAULT/69/2f4796-4512-464d-b9de-880f8238fe0b/1/"
              "XjMs73GAyiu9bmz2X6wMz4s5AjM.crl",
              &status) == 0);
    assert_int_equal(status.st_mtime, 1555050045); /* its thisUpdate, 190412062045Z */

    const json_t *twnic =
        json_array_get(records_of(text("inspect %s", data_path("caches/twnic.tar.gz"))), 0);
    assert_int_equal(number_in(twnic, "objects"), 5614);
    assert_int_equal(number_in(twnic, "object_bytes"), 9552324);
}

TEST(a_users_text_stays_text)
{
    MUST(fs_write("=a,\"b\"|<i>/h/m/x&'.roa", SPAN("x"), ERR));
    const char *line = "rpkisim run --from =a,\"b\"|<i> --format";
    CONTAINS(must_run(text("%s csv", line)), ",\"'=a,\"\"b\"\"|<i>\",");
    CONTAINS(must_run(text("%s markdown", line)), "| =a,\"b\"\\|&lt;i&gt; |");
    assert_string_equal(text_in(json_array_get(records_of("run --from =a,\"b\"|<i>"), 0), "from"),
                        "=a,\"b\"|<i>");
}

RUN_TESTS(T(the_model_gives_all_of_table_9), T(the_seed_decides_the_output_and_the_jobs_do_not),
          T(the_default_table_and_all_help_fit_100_columns),
          T(help_lists_only_the_choices_that_a_command_takes),
          T(an_axis_that_does_not_apply_is_null_and_multiplies_nothing),
          T(bad_usage_gets_exit_2_and_is_named),
          T(written_states_replay_as_the_scenario_that_made_them),
          T(replay_steps_show_their_time_and_changes), T(messy_real_data_is_carried_and_counted),
          T(a_users_text_stays_text))
