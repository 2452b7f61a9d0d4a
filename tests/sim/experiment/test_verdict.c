#include "tests/support/support.h"

#include "base/text.h"
#include "sim/report/output/render.h"
#include "sim/report/text/grid.h"
#include "sim/results/series.h"
#include "tests/support/report.h"

#define MARKUP "<img src=x>"
#define SMALL "rpkisim run --roas 20 --duration 1h --clients 10 --suite rsa-2048,ml-dsa-65"

static struct record one_step(const char *protocol, uint64_t bytes)
{
    struct record record = record_new();
    record.of[FIELD_SUITE] = value_text("ml-dsa-65");
    record.of[FIELD_SCENARIO] = value_text("initial");
    record.of[FIELD_CLIENT] = value_text("fort");
    record.of[FIELD_PROTOCOL] = value_text(protocol);
    record_set_wire(&record, bytes, 0);
    record_set_outcome(&record, NULL);
    return record;
}

static struct record timeline(const char *protocol, uint64_t bytes)
{
    struct record record = one_step(protocol, bytes);
    record.of[FIELD_SCENARIO] = value_text("timeline");
    record.of[FIELD_COLD_START] = value_text("ok");
    record.of[FIELD_COLD_START_MS] = value_real(9000);
    record.of[FIELD_CYCLE_MS] = value_real(2000);
    record.of[FIELD_VERIFY_MS] = value_real(1);
    record.of[FIELD_FITS] = value_flag(true);
    record.of[FIELD_HEADROOM] = value_real(0.9999);
    record.of[FIELD_BREAKS_AT_SCALE] = value_real(4);
    record.of[FIELD_BREAKS_BY] = value_text("timeout");
    return record;
}

static struct sheet sheet_of(const struct record *records, size_t count)
{
    struct sheet sheet = record_sheet();
    for (size_t i = 0; i < count; i++)
        MUST(sheet_add_row(&sheet, records[i].of));
    return sheet;
}

static void check_width(const char *screen)
{
    for (struct span rest = span_of_text(screen); rest.len > 0;) {
        const struct span line = span_take_until(&rest, '\n');
        CHECK(text_width(text("%.*s", SPAN_ARGS(line))) <= TERMINAL_COLUMNS, "too wide: %.*s",
              SPAN_ARGS(line));
    }
}

struct shown {
    const char *terminal; /* with one space for each run of spaces and line ends */
    const char *page;
};

static struct shown show(const struct record *records, size_t count)
{
    struct sheet sheet = sheet_of(records, count);
    struct buf screen = {0};
    struct buf words = {0};
    render_sheet(&screen, FORMAT_TABLE, &sheet);
    check_width(buf_text(&screen));
    for (const char *at = buf_text(&screen); *at != '\0'; at += strspn(at, " \n")) {
        const size_t len = strcspn(at, " \n");
        buf_printf(&words, "%.*s ", (int)len, at);
        at += len;
    }
    const struct shown shown = {text("%s", buf_text(&words)),
                                page_of(&sheet, "shown", RPKISIM_VERSION)};
    buf_free(&screen);
    buf_free(&words);
    sheet_free(&sheet);
    return shown;
}

static void check_both(struct shown shown, const char *part)
{
    CONTAINS(shown.terminal, part);
    CONTAINS(shown.page, part);
}

TEST(the_verdict_tells_each_way_of_breaking)
{
    struct record records[] = {timeline("rsync", 4000), timeline("rrdp", 3000),
                               timeline("erik", 2000), timeline("erik-prefetch", 1000)};
    records[0].of[FIELD_FITS] = value_flag(false);
    records[0].of[FIELD_HEADROOM_MIN] = value_real(-0.5);
    records[0].of[FIELD_HEADROOM_MAX] = value_real(-0.25);
    records[0].of[FIELD_BREAKS_AT_SCALE] = value_real(0.67);
    records[1].of[FIELD_COLD_START] = value_text("fallback");
    records[1].of[FIELD_COLD_START_REASON] = value_text("the snapshot is too large");
    records[2].of[FIELD_HYPOTHETICAL] = value_flag(true);
    records[2].of[FIELD_VERIFY_MS] = (struct value){0};
    records[3].of[FIELD_COLD_START] = value_text("failed");
    records[3].of[FIELD_LIMIT] = value_text("max-object");
    record_set_outcome(&records[3], MARKUP);
    for (size_t i = 0; i < COUNT_OF(records); i++)
        records[i].of[FIELD_CLIENT] = value_text(MARKUP);
    const struct shown shown = show(records, COUNT_OF(records));
    static const char *const parts[] = {"too long, 2.00 s",
                                        "breaks at 67% of this size",
                                        "only by rsync, 9.00 s",
                                        "fits, 2.00 s+",

                                        "fails after 9.00 s",
                                        "signature checks are left out",

                                        "max-object (erik-prefetch): ",
                                        "own interval",
                                        "under ml-dsa-65, the snapshot is too large"};
    for (size_t i = 0; i < COUNT_OF(parts); i++)
        check_both(shown, parts[i]);
    CONTAINS(shown.terminal, "erik (h)");
    CONTAINS(shown.page, "keeps up</b> <i>hypothetical</i>");
    CONTAINS(shown.page, "<h2>What breaks first</h2>");
    assert_null(strstr(shown.page, MARKUP));
}

TEST(only_a_protocol_without_any_trouble_keeps_up)
{
    static const struct {
        enum field field;
        const char *verdict;
    } troubles[] = {{FIELD_FAILED_POLLS, "<span>rrdp: </span>some polls fail</b>"},
                    {FIELD_UNREACHABLE_OBJECTS, "<span>rrdp: </span>keeps up; delivers less</b>"},
                    {FIELD_STALE_POLLS, "<span>rrdp: </span>goes stale</b>"},
                    {FIELD_SNAPSHOT_FALLBACKS, "<span>rrdp: </span>needs snapshots</b>"}};
    struct record record = timeline("rrdp", 1000);
    CONTAINS(show(&record, 1).page, "<span>rrdp: </span>keeps up</b>");
    for (size_t i = 0; i < COUNT_OF(troubles); i++) {
        record = timeline("rrdp", 1000);
        record.of[troubles[i].field] = value_integer(1);
        CONTAINS(show(&record, 1).page, troubles[i].verdict);
    }
}

TEST(a_mix_has_a_verdict_for_each_profile)
{
    must_run(
        "rpkisim run --roas 600 --suite rsa-2048 --duration 3h --roa-rate 100% --protocol rrdp "
        "--client-mix routinator:50,fort:50 --clients 10 --set client.max-deltas=12 --out mix");
    /* FORT polls hourly, and so needs more than 12 deltas. Routinator polls every ten minutes. */
    const char *page = (const char *)read_whole("mix/report.html").data;
    CONTAINS(page, "fort<td class=\"weak\"><b><span>rrdp: </span>needs snapshots");
    CONTAINS(page, "routinator<td class=\"good\"><b><span>rrdp: </span>keeps up");
}

TEST(only_a_limit_that_its_size_broke_is_printed)
{
    struct record record = timeline("rrdp", 1000);
    record.of[FIELD_BREAKS_AT_SCALE] = value_real(0.4);
    record.of[FIELD_SCALE] = value_real(0.01);
    static const char *const unseen[] = {"of this size", "breaks at scale", "beyond 0", "headroom",
                                         "times this size"};
    const struct shown unbroken = show(&record, 1);
    for (size_t i = 0; i < COUNT_OF(unseen); i++)
        CHECK(!strstr(unbroken.terminal, unseen[i]) && !strstr(unbroken.page, unseen[i]),
              "%s is printed", unseen[i]);
    record.of[FIELD_SCALE] = value_real(0.5);
    record.of[FIELD_FITS] = value_flag(false);
    check_both(show(&record, 1), "breaks at 80% of this size");
    record.of[FIELD_LIMIT] = value_text("hang");
    assert_null(strstr(show(&record, 1).terminal, "breaks at"));
}

TEST(fallbacks_and_failed_polls_are_marked_and_never_win)
{
    struct record records[] = {one_step("rsync", 3000), one_step("rrdp", 1000),
                               one_step("erik", 2000)};
    records[1].of[FIELD_FALLBACK] = value_text("rsync");
    records[1].of[FIELD_LIMIT] = value_text("timeout");
    records[1].of[FIELD_REASON] = value_text("it takes too long");
    records[2].of[FIELD_FAILED_POLLS] = value_real(0.1);
    const struct shown shown = show(records, COUNT_OF(records));
    CONTAINS(shown.terminal, "3.00 kB* 1.00 kB^ 2.00 kB# ");
    CONTAINS(shown.page, "rsync is the cheapest (3.00 kB).");
    CONTAINS(shown.page, ">rrdp^</text>");
    check_both(shown, "timeout (rrdp): it takes too long.");
    assert_null(strstr(shown.page, "The verdict"));
}

TEST(a_fallback_makes_no_crossing)
{
    struct record records[] = {timeline("rsync", 2000), timeline("rrdp", 3000),
                               timeline("rsync", 2000), timeline("rrdp", 1000)};
    for (size_t i = 0; i < COUNT_OF(records); i++)
        records[i].of[FIELD_POLL_S] = value_integer(i < 2 ? 600 : 1200);
    check_both(show(records, COUNT_OF(records)), "than rrdp up to a poll interval of");
    records[3].of[FIELD_FALLBACK] = value_text("rsync");
    check_both(show(records, COUNT_OF(records)), "No two protocols change places");
}

TEST(an_unsupported_row_stays_beside_the_others)
{
    struct record records[] = {timeline("rsync", 1000), one_step("rrdp", 0)};
    records[0].of[FIELD_SHAPER] = value_text("builtin");
    records[1].of[FIELD_SHAPER] = value_text("auto");
    records[1].of[FIELD_SCENARIO] = value_text("timeline");
    records[1].of[FIELD_OUTCOME] = value_text("unsupported");
    records[1].of[FIELD_REASON] = value_text("it cannot be run");
    records[1].of[FIELD_WIRE_BYTES] = (struct value){0};
    const struct shown shown = show(records, COUNT_OF(records));
    CONTAINS(shown.terminal, "1.00 kB* unsupported");
    CONTAINS(shown.page, ">unsupported</text>");
    check_both(shown, "rrdp, timeline, unsupported: it cannot be run");
    assert_null(strstr(show(&records[1], 1).terminal, "the draft's model"));
}

TEST(a_timeline_has_bytes_for_each_link)
{
    struct record records[] = {timeline("rrdp", 1000), timeline("rrdp", 7000)};
    records[0].of[FIELD_LINK] = value_text("metro");
    records[1].of[FIELD_LINK] = value_text("satellite");
    const struct shown shown = show(records, COUNT_OF(records));
    CONTAINS(shown.terminal, "metro 1.00 kB ml-dsa-65 satellite 7.00 kB");
    /* Of one protocol, there is no cheapest. */
    assert_null(strstr(shown.page, "cheapest"));
    assert_null(strstr(shown.terminal, "fewest"));
}

TEST(estimates_of_global_carry_their_caveats)
{
    const char *screen =
        must_run("rpkisim run --shape global --scale 0.01 --fidelity sizes --suite "
                 "rsa-2048 --scenario one-roa --client fort --out global");
    const char *page = (const char *)read_whole("global/report.html").data;
    check_width(screen);
    check_both((struct shown){screen, page}, "upstream bytes");
    const char *const texts[] = {
        screen, page, (const char *)read_whole(only_file("global/charts/bytes.svg")).data};
    for (size_t i = 0; i < COUNT_OF(texts); i++) {
        CONTAINS(texts[i], "are estimates");
        CONTAINS(texts[i], "hypothetical");
    }
    CONTAINS(screen, "compression as each client's profile does");
}

TEST(many_axes_fit_a_terminal)
{
    const char *screen = must_run(SMALL " --client-mix routinator:70,rpki-client:20,fort:10 --poll "
                                        "5min,20min --link metro,satellite --repeat 2");
    check_width(screen);
    CONTAINS(screen, "that of the worst seed");
}

TEST(series_survive_shards_resuming_and_redrawing)
{
    must_run(SMALL " --out whole");
    CONTAINS((const char *)read_whole("whole/series/7.csv").data, "time_s,polls,wire_bytes");
    CONTAINS((const char *)read_whole("whole/report.html").data, "Time of one cycle, over time");
    must_run(SMALL " --shard 1/2 --out one");
    must_run(SMALL " --shard 2/2 --out two");
    must_run("rpkisim report two one --out merged");
    must_run("diff -r whole merged");
    must_run("rpkisim report merged --out merged");
    must_run("diff -r whole merged");

    const char *finished = must_run("head -3 merged/results.jsonl");
    MUST(fs_write("merged/unfinished.jsonl", span_of_text(finished), ERR) &&
         fs_write("merged/series/5.csv", SPAN("of a cell without a record"), ERR));
    must_run("rm merged/results.jsonl");
    CONTAINS(run_program(SMALL " --out merged --resume").errors, "3 of 8 cases are done");
    must_run("diff -r whole merged");
}

TEST(series_may_be_absent_but_not_damaged_or_stale)
{
    must_run(SMALL " --out saved");
    MUST(
        fs_write("saved/series/1.csv", SPAN("time_s,wire_bytes,cycle_ms\n0,1,1\n60,nan,1\n"), ERR));
    const struct outcome damaged = run_program("rpkisim report saved");
    assert_int_equal(damaged.status, 2);
    CONTAINS(damaged.errors, "saved/series/1.csv");
    CONTAINS(damaged.errors, "line 3");
    must_run("rm saved/series/1.csv");
    must_run("rpkisim report saved --out partial");
    CONTAINS((const char *)read_whole("partial/report.html").data, "rrdp (no series)");
    must_run("rm -r saved/series");
    CONTAINS(must_run("rpkisim report saved --out saved"), "The verdict");

    MUST(fs_write("partial/series/notes.csv", SPAN("a user's"), ERR));
    must_run("rpkisim run --roas 3 --out partial --force");
    assert_string_equal(must_run("ls partial/series"), "notes.csv\n");
}

TEST(thinning_keeps_spikes_and_ends)
{
    struct samples samples = {0};
    for (size_t i = 0; i < 10007; i++) {
        const struct sample sample = {(double)i, i == 5003 ? 1000 : (i == 5004 ? 0 : 10)};
        ARRAY_PUSH(&samples, sample);
    }
    samples_thin(&samples, 100);
    assert_in_range(samples.count, 100, 202);
    size_t extremes = 0;
    for (size_t i = 0; i < samples.count; i++) {
        extremes += samples.items[i].value != 10;
        MUST(i == 0 ? samples.items[i].time_s == 0
                    : samples.items[i].time_s > samples.items[i - 1].time_s);
        MUST(i + 1 < samples.count || samples.items[i].time_s == 10006);
    }
    assert_int_equal(extremes, 2);
    ARRAY_FREE(&samples);
}

RUN_TESTS(T(the_verdict_tells_each_way_of_breaking),
          T(only_a_protocol_without_any_trouble_keeps_up), T(a_mix_has_a_verdict_for_each_profile),
          T(only_a_limit_that_its_size_broke_is_printed),
          T(fallbacks_and_failed_polls_are_marked_and_never_win), T(a_fallback_makes_no_crossing),
          T(an_unsupported_row_stays_beside_the_others), T(a_timeline_has_bytes_for_each_link),
          T(estimates_of_global_carry_their_caveats), T(many_axes_fit_a_terminal),
          T(series_survive_shards_resuming_and_redrawing),
          T(series_may_be_absent_but_not_damaged_or_stale), T(thinning_keeps_spikes_and_ends))
