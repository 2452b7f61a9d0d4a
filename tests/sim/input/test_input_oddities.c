/* Repositories and archives with one thing odd about them, as they occur. */
#include "tests/support/archives.h"
#include "tests/support/forged.h"

#include <unistd.h>

#include "base/encoding.h"
#include "base/utc.h"
#include "corpus/catalogue/uri.h"
#include "corpus/format/parse.h"

#define MANY_CAS "rpkisim corpus --force --shape many-cas --cas 40 --roas 40 "

static const char *manifest_of(const char *folder, const char *ca)
{
    return find_file(folder, text("*/%s/*.mft", ca));
}

TEST(uris_take_their_normal_form)
{
    /* The first two are RFC 3986's own examples, of sections 6.2.2 and 6.2.3. */
    static const char *const cases[][2] = {
        {"eXAMPLE://a/x/./b/../b/%63/%7bfoo%7d", "example://a/x/b/c/%7Bfoo%7D"},
        {"http://example.com:80/", "http://example.com/"},
        {"HTTPS://Example.COM:/A?b=%2f/../%7e", "https://example.com/A?b=%2F/../~"},
        {"Rsync://H:873/Repo/%2e/a/%2E%2e/b.roa", "rsync://h/Repo/b.roa"},
        {"rsync://[2001:DB8::1]:0874/m/a/.", "rsync://[2001:db8::1]:874/m/a/"},
        {"rsync://h/m/100%/%4", "rsync://h/m/100%/%4"},
        {"rsync://h/m/../n/a", "rsync://h/m/../n/a"},
        {"rsync://h/m/a%2Fb//c", "rsync://h/m/a%2Fb//c"},
        {"no URI", "no URI"}};
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        struct buf normal = {0};
        uri_add_normal(&normal, span_of_text(cases[i][0]));
        assert_string_equal(buf_text(&normal), cases[i][1]);
        buf_free(&normal);
    }
}

static void check_as_clean(const char *path)
{
    static const char *const fields[] = {"requests", "wire_bytes", "unreachable_objects"};
    const json_t *clean = records_of("run --scenario initial --from a/cache");
    const json_t *odd = records_of(text("run --scenario initial --from %s", path));
    for (size_t i = 0; i < json_array_size(clean); i++) {
        for (size_t j = 0; j < COUNT_OF(fields); j++)
            assert_true(json_equal(json_object_get(json_array_get(clean, i), fields[j]),
                                   json_object_get(json_array_get(odd, i), fields[j])));
    }
}

TEST(other_spellings_give_the_clean_result)
{
    static const char *const spellings[][2] = {
        {"rsync://rpki.example.net/", "RSYNC://RPKI.Example.NET:873/"},
        {"/repo/ca-1/", "/%72epo/./ca-1/"},
        {"<snapshot", "<?xml version='1.0' encoding='ascii'?>\n<snapshot"},
        {"<snapshot", "<?xml version=\"1.0\" encoding=\"utf8\" standalone=\"yes\"?><snapshot"},
        {"<snapshot", "<?xml version='1.1' encoding='windows-1252'?><snapshot"}};
    must_run(MANY_CAS "--out a");
    for (size_t i = 0; i < COUNT_OF(spellings); i++) {
        must_run(text("cp %s odd.xml", find_file("a/www", "*/snapshot.xml")));
        replace_in_file("odd.xml", spellings[i][0], spellings[i][1]);
        check_as_clean("odd.xml");
    }
    must_run("mkdir capitals");
    must_run("cp -a a/cache/rpki.example.net capitals/RPKI.EXAMPLE.NET:873");
    check_as_clean("capitals");
}

TEST(one_wrong_clock_expires_nothing_and_is_named)
{
    must_run(MANY_CAS "--out a");
    const char *own_time = text_in(only_record("inspect a/cache"), "time");
    const char *path = manifest_of("a/cache", "ca-7");
    shift_manifest(path, 0, 7 * (int64_t)DAY_S);
    assert_string_equal(text_in(only_record("inspect a/cache"), "time"), own_time);
    const char *erik = "run --from a/cache --scenario initial --protocol erik";
    assert_int_equal(number_in(only_record(erik), "unreachable_objects"), 0);
    CONTAINS(run_program(text("rpkisim %s", erik)).errors, uri_name(path));
    CONTAINS(run_program("rpkisim fit a/cache").errors, uri_name(path));

    /* A week on, only that CA's manifest, CRL and ROA are left of 162 files. */
    const json_t *later = only_record(text("%s --now 2026-07-08T02:00+02:00", erik));
    assert_string_equal(text_in(later, "now"), "2026-07-08T00:00:00Z");
    assert_int_equal(number_in(later, "unreachable_objects"), 162 - 3);
    assert_int_equal(
        number_in(only_record("inspect a/cache --now 2026-07-08"), "expired_manifests"), 40);
    check_refusal(run_program("rpkisim inspect a/cache --now 2026-02-30"), "expected a date");
}

TEST(one_misdated_delta_does_not_stretch_a_fit)
{
    struct generated_history *history =
        generate_history("--roas 100 --duration 14h --roa-rate 100%");
    write_deltas(history, "deltas", true);
    free_history(history);
    const json_t *clean = only_record("fit deltas");
    const int serials[] = {20, (int)number_in(clean, "deltas") + 1};
    for (size_t i = 0; i < COUNT_OF(serials); i++) {
        const char *path = text("deltas/rpki.example.net/%d.xml", serials[i]);
        const char *start = strchr(strstr((const char *)read_whole(path).data, ".mft\""), '>') + 1;
        const char *digits = text("%.*s", (int)strcspn(start, "<"), start);
        struct buf bytes = {0};
        MUST(base64_decode(&bytes, span_of_text(digits)) &&
             fs_write("odd.mft", buf_span(&bytes), ERR));
        shift_manifest("odd.mft", 0, 365 * (int64_t)DAY_S);
        buf_clear(&bytes);
        base64_encode(&bytes, read_whole("odd.mft"));
        replace_in_file(path, digits, buf_text(&bytes));
        buf_free(&bytes);
        check_near("span_s", number_in(only_record("fit deltas"), "span_s"),
                   number_in(clean, "span_s"), 0.05, 0);
        CONTAINS(run_program("rpkisim fit deltas").errors,
                 text("%zu, first that of serial 20", i + 1));
    }
}

TEST(a_ca_that_outlives_the_others_moves_a_history_on)
{
    must_run(MANY_CAS "--out a");
    const char *previous = "a/cache";
    for (int i = 1; i <= 2; i++) {
        must_run(text("cp -a %s state-%d", previous, i));
        previous = text("state-%d", i);
        shift_manifest(manifest_of(previous, "ca-7"), 1, 20 * (int64_t)HOUR_S);
    }
    const json_t *steps =
        records_of("run --from a/cache --from state-1 --from state-2 --protocol rrdp");
    CONTAINS(text_in(json_array_get(steps, 1), "step_time"), "2026-07-02T");
}

TEST(a_manifest_number_that_goes_back_is_a_result)
{
    must_run(MANY_CAS "--out a");
    must_run(MANY_CAS "--out b --scenario one-roa --target-ca ca-7");
    const char *path = manifest_of("b/cache", "ca-7");
    shift_manifest(path, -2, 0);
    const json_t *records =
        records_of("run --from a/cache --from b/cache --protocol rrdp,erik --fidelity bytes,sizes");
    for (size_t i = 0; i < 4; i += 2) {
        const json_t *erik = json_array_get(records, i + 1);
        assert_string_equal(text_in(json_array_get(records, i), "outcome"), "ok");
        assert_string_equal(text_in(erik, "limit"), "manifest-number");
        CONTAINS(text_in(erik, "reason"), uri_name(path));
        assert_int_equal(number_in(erik, "requests"), 2); /* the index and one partition */
    }
}

TEST(a_replay_charges_a_change_of_session)
{
    must_run(MANY_CAS "--out a");
    must_run(text("cp %s 1.xml", find_file("a/www", "*/snapshot.xml")));
    must_run("cp 1.xml 2.xml");
    const char *line =
        "run --from 1.xml --from 2.xml --protocol rrdp --compression none --fidelity bytes,sizes";
    assert_int_equal(number_in(json_array_get(records_of(line), 0), "payload_down"), 0);
    const char *session = strstr((const char *)read_whole("2.xml").data, "session_id=\"");
    replace_in_file("2.xml", text("%.20s", session), "session_id=\"00000000");
    for (size_t i = 0; i < 4; i++) {
        const json_t *record =
            json_array_get(records_of(text("%s --scenario replay,timeline", line)), i);
        assert_string_equal(text_in(record, "limit"), "rrdp-reset");
        assert_true(number_in(record, "payload_down") > number_in(record, "repo_bytes"));
    }
}

static void flip_bit(const char *path, size_t from_end)
{
    struct buf bytes = {0};
    buf_add(&bytes, read_whole(path));
    bytes.data[bytes.len - from_end] ^= 1;
    MUST(fs_write(path, buf_span(&bytes), ERR));
    buf_free(&bytes);
}

TEST(a_damaged_archive_is_refused_as_such)
{
    must_run(MANY_CAS "--out a");
    must_run("tar -b 1 -cf whole.tar -C a/cache .");
    must_run("cp whole.tar cut.tar");
    MUST(truncate("cut.tar", (off_t)read_whole("whole.tar").len - 1024) == 0);
    must_run("cp whole.tar torn.tar");
    MUST(truncate("torn.tar", 20000) == 0);
    must_run("cp whole.tar flipped.tar");
    must_run("cp whole.tar padded.tar");
    must_run("gzip padded.tar");
    must_run("truncate -s +3000 padded.tar.gz");
    check_as_clean("padded.tar.gz");
    struct buf zeroed = {0};
    buf_add(&zeroed, read_whole("whole.tar"));
    const size_t name_at =
        (size_t)((uint8_t *)memmem(zeroed.data, zeroed.len, ".roa\0\0", 6) - zeroed.data);
    memset(zeroed.data + name_at / 512 * 512, 0, 512);
    MUST(fs_write("zeroed.tar", buf_span(&zeroed), ERR));
    buf_free(&zeroed);
    compress_as_rpkispool("whole.tar", "whole.tar.zst");
    check_as_clean("whole.tar.zst");
    must_run("cp whole.tar.zst cut.tar.zst");
    MUST(truncate("cut.tar.zst", (off_t)read_whole("whole.tar.zst").len - 3) == 0);
    must_run(text("cp %s flipped.xml", find_file("a/www", "*/snapshot.xml")));
    must_run("gzip flipped.tar flipped.xml");
    flip_bit("flipped.tar.gz", 9000);
    flip_bit("flipped.xml.gz", 9000);
    static const char *const cases[][2] = {
        {"cut.tar", "cut short"},  {"torn.tar", "cut short"},     {"cut.tar.zst", "cut short"},
        {"zeroed.tar", "damaged"}, {"flipped.tar.gz", "damaged"}, {"flipped.xml.gz", "damaged"}};
    static const char *const commands[] = {"run --scenario initial --from", "inspect", "fit"};
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        for (size_t j = 0; j < COUNT_OF(commands); j++)
            check_refusal(run_program(text("rpkisim %s %s", commands[j], cases[i][0])),
                          cases[i][1]);
    }
}

TEST(inspect_reads_a_history_and_a_lone_ee_certificate)
{
    must_run(MANY_CAS "--out a --scenario churn");
    const json_t *history = only_record("inspect a/www/rrdp");
    assert_string_equal(text_in(history, "kind"), "RRDP history");
    assert_int_equal(number_in(history, "objects"), 162);

    struct parsed_object roa = {0};
    const char *path = find_file("a/cache", "*/ca-7/*.roa");
    MUST(parse_object(read_whole(path), &roa, ERR) && fs_write("ee.cer", roa.x509, ERR));
    parsed_object_free(&roa);
    assert_string_equal(text_in(only_record("inspect ee.cer"), "location"),
                        text("rsync://%s", path + strlen("a/cache/")));
}

TEST(a_saved_config_knows_its_input_whatever_the_path)
{
    static const char *const paths[] = {"plain", "a:#\"b\\,[c]", "line\u2028\xc2\x85\x7f",
                                        "latin-\xe9"};
    for (size_t i = 0; i < COUNT_OF(paths); i++) {
        must_run(MANY_CAS "--out a");
        must_run(text("cp -a a/cache %s", paths[i]));
        must_run(
            text("rpkisim run --scenario initial --protocol rrdp --from %s --out first --force",
                 paths[i]));
        const struct outcome same =
            run_program("rpkisim run first/config.yaml --out second --force");
        CHECK(same.status == 0 && strstr(same.errors, "other input") == NULL, "%s", same.errors);
        must_run("diff -r first second");
        must_run(text("rm %s", find_file(paths[i], "*/ca-7/*.roa")));
        CONTAINS(run_program("rpkisim run first/config.yaml").errors, "was saved with other input");
        check_refusal(run_program("rpkisim run first/config.yaml --out first --resume"),
                      "under the same paths differ");
    }
    assert_null(
        strstr(run_program("rpkisim run first/config.yaml --from plain").errors, "other input"));

    write_text("mine.yaml", "poll: 1h\n");
    must_run("rpkisim run --roas 1 --client mine.yaml --out first --force");
    write_text("mine.yaml", "poll: 2h\n");
    CONTAINS(run_program("rpkisim run first/config.yaml").errors, "was saved with other input");
}

TEST(results_name_the_commit_that_the_program_does)
{
    must_run("rpkisim run --roas 1 --out saved");
    json_t *description = json_load_file("saved/experiment.json", 0, NULL);
    const char *commit = json_string_value(json_object_get(description, "commit"));
    const char *version = must_run("rpkisim --version");
    if (run_program("env git -C " RPKISIM_SOURCE " ls-files --error-unmatch LICENSE").status == 0) {
        MUST(commit != NULL && strlen(commit) >= 40);
        CONTAINS(version, text("\ncommit %s, %s\n", commit,
                               json_is_true(json_object_get(description, "tree_changed"))
                                   ? "with changes to the tree"
                                   : "unchanged"));
    } else {
        assert_null(commit);
    }
    json_decref(description);
}

TEST(only_a_near_name_is_suggested)
{
    static const char *const far[] = {"run --foo", "run --protocol ftp",
                                      "run --set client.colour=1", "ls", "run --bandwidth 1"};
    for (size_t i = 0; i < COUNT_OF(far); i++)
        assert_null(strstr(run_program(text("rpkisim %s", far[i])).errors, "did you mean"));
    CONTAINS(run_program("rpkisim run --wrokload busy").errors, "did you mean --workload?");
}

RUN_TESTS(T(one_misdated_delta_does_not_stretch_a_fit), T(uris_take_their_normal_form),
          T(other_spellings_give_the_clean_result), T(one_wrong_clock_expires_nothing_and_is_named),
          T(a_ca_that_outlives_the_others_moves_a_history_on),
          T(a_manifest_number_that_goes_back_is_a_result), T(a_replay_charges_a_change_of_session),
          T(a_damaged_archive_is_refused_as_such),
          T(inspect_reads_a_history_and_a_lone_ee_certificate),
          T(a_saved_config_knows_its_input_whatever_the_path),
          T(results_name_the_commit_that_the_program_does), T(only_a_near_name_is_suggested))
