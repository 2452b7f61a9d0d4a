/* Configs and flags as people type them. */
#include "tests/support/forged.h"

#include <unistd.h>

#include "sim/config/config.h"

TEST(quantities_have_many_spellings)
{
    static const struct {
        enum quantity quantity;
        double value; /* negative if they are refused */
        const char *spellings;
    } cases[] = {
        {QUANTITY_COUNT, 1200, "1200|1_200|1.2k|1.2 K|1.2E3|1200.0"},
        {QUANTITY_SHARE, 0.05, "5%|5 %|5\u00a0%|5\u202f%|0.05|.05|5e-2|5 percent"},
        {QUANTITY_DURATION, 80, "80ms|80 MS|0.08 s|0.08 seconds|80000\u00b5s|80 msec"},
        {QUANTITY_RATE, 2e7, "20Mbit|20 Mbit/s|20Mbps|20 mbps|20 MBIT/S|20 Mb/s|0.02 Gbits"},
        {QUANTITY_PERIOD, 7200, "2h|2 Hours|120m|120 mins|7200 sec"},
        {QUANTITY_SIZE, 65536, "64KiB|64 kib|65536 bytes"},
        {QUANTITY_SHARE, -1, "5|1|-5%|5%%|nan"},
        {QUANTITY_RATE, -1, "20|20M|20MB/s|20MBps|20 Mbytes"},
        {QUANTITY_COUNT, -1, "1.5|1 200|0x10|k"},
    };
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        for (struct span rest = span_of_text(cases[i].spellings); rest.len > 0;) {
            const struct span typed = span_take_until(&rest, '|');
            double value = 0;
            const bool ok = quantity_parse(cases[i].quantity, typed, &value, ERR);
            CHECK((ok ? value : -1) == cases[i].value, "%.*s gave %g", SPAN_ARGS(typed), value);
        }
    }
}

/* Compares the config as it would be saved, which has one spelling for everything. */
static void check_means(struct span typed, const char *lines)
{
    struct settings settings = {.command = COMMAND_RUN};
    struct matrix matrix = {0};
    struct buf saved = {0};
    MUST(fs_write("typed.yaml", typed, ERR) && config_read("typed.yaml", &settings, ERR) &&
         settings_resolve(&settings, ERR) && matrix_expand(&settings, &matrix, ERR));
    MUST(config_add(&saved, &settings, &matrix, ERR));
    for (struct span rest = span_of_text(lines); rest.len > 0;) {
        const struct span line = span_take_until(&rest, '\n');
        CONTAINS(buf_text(&saved), text("\n%.*s\n", SPAN_ARGS(line)));
    }
    buf_free(&saved);
    matrix_free(&matrix);
    settings_free(&settings);
}

TEST(a_config_is_read_however_it_is_saved)
{
    check_means(
        SPAN("\xef\xbb\xbf---\r\nConfig_Version: 1\r\nSUITE: [ML-DSA-65, mldsa44+P-256]\r\n"
             "Scenario: One_ROA, CHURN # two\r\nchurn: 5 %\r\nChurn_Kind: Add\r\nroas: 1.2k\r\n"
             "rtt: 0.08 s\r\nrate:\r\n  - 20 Mbit/s\r\ntarget-ca: Largest\r\nforce: Yes"),
        "suite: [ml-dsa-65, ml-dsa-44+p256]\nscenario: [one-roa, churn]\nchurn: 5%\n"
        "churn-kind: add\nroas: 1200\nrtt: 80ms\nrate: 20000000bit\ntarget-ca: \"largest\"");
    check_means(SPAN("\xff\xfer\0o\0a\0s\0:\0 \0\x37\0"), "roas: 7");
    check_means(SPAN("roas: 10,1000\nchurn: 0.01,0.05\nseed: [1,200]"),
                "roas: [10, 1000]\nchurn: [1%, 5%]\nseed: [1, 200]");
}

TEST(set_and_client_mix_may_be_mappings)
{
    const char *set = "set: [\"publisher.delta-retention=2h,24h\", \"client.max-deltas=5\"]";
    check_means(SPAN("set:\n  publisher.delta-retention: [2h, 24h]\n  client.max-deltas: 5"), set);
    check_means(
        SPAN("set:\n  publisher:\n    delta-retention: [2h, 24h]\n  client: {max-deltas: 5}"), set);
    check_means(SPAN("set:\n- publisher.delta-retention: 2h,24h\n- client.max-deltas=5"), set);
    check_means(SPAN("client-mix:\n  routinator: 70\n  rpki-client: 30"),
                "client-mix: \"routinator:70,rpki-client:30\"");
    check_means(SPAN("client-mix: [{fort: 1, ideal: 2}, 'fort:1']"),
                "client-mix: [\"fort:1,ideal:2\", \"fort:1\"]");
}

TEST(what_is_ambiguous_or_unreadable_is_named)
{
    static const char *const cases[][2] = {
        {"churn: 5", "c.yaml:1: churn: '5': a bare 5 is ambiguous"},
        {"roas: 1,200", "the comma is ambiguous"},
        {"churn: 0,5 %", "the comma is ambiguous"},
        {"rate: 20 MB/s", "may mean bytes"},
        {"client-mix:\n- fort: 70\n- ideal: 30", "each item of a list is a whole mix"},
        {"set: {client.max-delta: 5}", "did you mean client.max-deltas?"},
        {"churn-kind: add\nchurn_kind: add", "churn-kind is repeated"},
        {"set:\n\tclient.poll: 1h", "holds a tab"},
        {"roas:\u00a05", "no-break space"},
        {"roas: 5\n\n# caf\xe9\n", "c.yaml:3: bad YAML"},
    };
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        write_text("c.yaml", cases[i][0]);
        check_refusal(run_program("rpkisim run c.yaml"), cases[i][1]);
    }
}

#define TIMELINE " --duration 10min --protocol rrdp --format csv"

TEST(flags_are_spelt_as_freely)
{
    assert_string_equal(must_run("rpkisim run --ROAS=1E1 --Suite MLDSA65 --cold_starts 0.5 --set "
                                 "Client.Max_Deltas=5" TIMELINE),
                        must_run("rpkisim run --roas 10 --suite ml-dsa-65 --cold-starts 50% --set "
                                 "client.max-deltas=5" TIMELINE));
    must_run("rpkisim run --roas 10 --client-mix RPKI_Client:1,Fort:2 --dry-run=yes");
}

/* Turkish has a decimal comma, and another lower case of I. */
TEST(the_locale_changes_no_output)
{
    if (run_program("localedef -i tr_TR -f ISO-8859-9 ./tr_TR").status != 0)
        skip_because("the package locales is not installed");
    const char *line =
        "rpkisim run --roas 1.2e1 --scenario INITIAL,churn --churn 0.25 --rtt 0.5ms --suite p256";
    const char *usual = must_run(line);
    MUST(symlink(RPKISIM_PROGRAM, "rpkisim") == 0);
    MUST(setenv("LOCPATH", ".", 1) == 0 && setenv("LC_ALL", "tr_TR", 1) == 0);
    assert_string_equal(must_run("locale decimal_point"), ",\n");
    /* glibc leaks its copy of LOCPATH when a linked library makes a locale. */
    assert_string_equal(must_run(text("env ASAN_OPTIONS=detect_leaks=0 ./%s --details", line)),
                        usual);
    MUST(unsetenv("LOCPATH") == 0 && unsetenv("LC_ALL") == 0);
}

RUN_TESTS(T(quantities_have_many_spellings), T(a_config_is_read_however_it_is_saved),
          T(set_and_client_mix_may_be_mappings), T(what_is_ambiguous_or_unreadable_is_named),
          T(flags_are_spelt_as_freely), T(the_locale_changes_no_output))
