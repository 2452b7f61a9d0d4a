#include "tests/support/support.h"

#define COLD "run --roas 50 --scenario initial --protocol rrdp --fidelity sizes "
#define SUBJECT "that fits every validator's limits (ml-dsa-65, rrdp) is "

static void write_profile(const char *path, const char *cap)
{
    MUST(fs_write(path, span_of_text(text("max-rrdp-file: %s\nfallback: rsync\n", cap)), ERR));
}

/* The terminal breaks its lines. */
static const char *said_by(const char *arguments)
{
    SCOPED(buf_free) struct buf said = {0};
    for (const char *at = must_run(text("rpkisim %s", arguments)); *at != '\0';
         at += strspn(at, " \n")) {
        const size_t length = strcspn(at, " \n");
        buf_printf(&said, "%.*s ", (int)length, at);
        at += length;
    }
    return text("%s", buf_text(&said));
}

static bool meets_cap(const char *client, unsigned signature_bytes)
{
    const json_t *record =
        only_record(text(COLD "--client %s --suite mine:1952:%u", client, signature_bytes));
    return json_is_string(json_object_get(record, "limit"));
}

TEST(the_bracket_agrees_with_direct_runs_on_each_side)
{
    write_profile("loose.yaml", "2MB");
    write_profile("tight.yaml", "700kB");
    assert_false(meets_cap("tight.yaml", 3000) || meets_cap("loose.yaml", 3000));
    assert_true(meets_cap("tight.yaml", 4000));
    const char *bracket = "signature " SUBJECT "at least 3,000 B and under 4,000 B.";
    CONTAINS(
        said_by(COLD "--client loose.yaml,tight.yaml --signature-bytes 6000..1000:6 --out sweep"),
        bracket);
    CONTAINS((const char *)read_whole("sweep/report.html").data,
             "at least 3,000 B and under 4,000 B.");
    CONTAINS(said_by("run --roas 50 --protocol rrdp --fidelity sizes --duration 20min --client-mix "
                     "loose.yaml:1,tight.yaml:1 --signature-bytes 1kB..6kB:1kB"),
             bracket);
    CONTAINS(said_by(COLD "--client tight.yaml --signature-bytes 1000,2000"),
             SUBJECT "at least 2,000 B, the largest tried.");
    CONTAINS(said_by(COLD "--client tight.yaml --key-bytes 9000,10000"),
             "key " SUBJECT "under 9,000 B, the smallest tried.");
}

static double needed_bytes(const char *suite)
{
    return number_in(only_record(text(COLD "--suite %s", suite)), "needed_bytes");
}

TEST(a_resized_suite_is_one_of_the_users_own)
{
    check_near("key", needed_bytes("ml-dsa-65 --key-bytes 500"), needed_bytes("mine:500:3309"), 0,
               0);
    /* Each of 50 ROAs and 3 manifests keeps SHA-256, which is 32 B and a length's byte shorter. */
    check_near("both", needed_bytes("rsa-2048 --key-bytes 500 --signature-bytes 256B"),
               needed_bytes("mine:500:256") - 53 * 33, 0, 0);
    check_near("as it is", needed_bytes("rsa-2048 --signature-bytes 256"), needed_bytes("rsa-2048"),
               0, 0);
    CONTAINS(run_program("rpkisim run --suite rsa-2048 --key-bytes 500 --sign real").errors,
             "can only be filler");
}

TEST(a_users_suite_states_its_time_to_verify_and_a_saved_config_keeps_it)
{
    const json_t *records[] = {only_record(COLD "--suite mine:100:200:75us --out timed"),
                               only_record("run timed/config.yaml --out again")};
    for (size_t i = 0; i < COUNT_OF(records); i++)
        check_near("verify_ms", number_in(records[i], "verify_ms"),
                   0.075 * number_in(records[i], "signatures"), 1e-4, 0);
    assert_true(
        json_is_null(json_object_get(only_record(COLD "--suite mine:100:200"), "verify_ms")));
    CONTAINS(run_program("rpkisim run --suite mine:100:200:75").errors, "with its unit");
    CONTAINS(run_program("rpkisim run --suite mine:1:2:75us,mine:1:2:80us").errors, "is taken");
}

RUN_TESTS(T(the_bracket_agrees_with_direct_runs_on_each_side),
          T(a_resized_suite_is_one_of_the_users_own),
          T(a_users_suite_states_its_time_to_verify_and_a_saved_config_keeps_it))
