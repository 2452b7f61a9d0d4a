/* --vary greedy: its path, its fairness, its folder, and the facts about knobs. */
#include "tests/support/support.h"

#include <glob.h>

#include "sim/config/config.h"
#include "sim/config/knob.h"
#include "sim/record/remedy.h"
#include "tests/support/report.h"

#define SMALL                                                                                      \
    "run --shape many-cas --cas 12 --roas 40 --duration 3h --warm-up 0s --poll 10min "             \
    "--fidelity sizes --compression none --jobs 1 "
#define KNOBS                                                                                      \
    "--protocol rrdp,rsync --objects standard,no-crl --ee-suite default,null-scheme "              \
    "--reissue 1h,2h --set publisher.delta-interval=default,1h "
#define SEARCH SMALL KNOBS "--vary greedy --suite rsa-2048,ml-dsa-65"

static const char *design_of_record(const json_t *record)
{
    const char *set = json_string_value(json_object_get(record, "set"));
    const char *ee_suite = json_string_value(json_object_get(record, "ee_suite"));
    return text("%s %s %s %s %g %s", text_in(record, "suite"), text_in(record, "protocol"),
                text_in(record, "objects"), ee_suite != NULL ? ee_suite : "",
                number_in(record, "reissue_s"), set != NULL ? set : "");
}

static const json_t *cheapest_of(const json_t *records, const char *suite)
{
    const json_t *best = NULL;
    for (size_t i = 0; i < json_array_size(records); i++) {
        const json_t *record = json_array_get(records, i);
        if (strcmp(text_in(record, "suite"), suite) != 0)
            continue;
        if (best == NULL || number_in(record, "wire_bytes") < number_in(best, "wire_bytes"))
            best = record;
    }
    return best;
}

TEST(it_finds_what_the_whole_product_does_with_fewer_cells)
{
    const json_t *all = records_of(SMALL KNOBS "--suite rsa-2048,ml-dsa-65");
    const json_t *tried = records_of(SEARCH);
    json_t *bytes = json_object();
    for (size_t i = 0; i < json_array_size(all); i++) {
        const json_t *record = json_array_get(all, i);
        json_object_set(bytes, design_of_record(record), json_object_get(record, "wire_bytes"));
    }
    size_t undoings = 0;
    /* Each is crossed off, so none may come twice. */
    for (size_t i = 0; i < json_array_size(tried); i++) {
        const json_t *record = json_array_get(tried, i);
        const char *design = design_of_record(record);
        CHECK(json_equal(json_object_get(bytes, design), json_object_get(record, "wire_bytes")),
              "%s", design);
        json_object_del(bytes, design);
        undoings += strstr(text_in(record, "knob"), "=baseline") != NULL;
    }
    json_decref(bytes);
    static const char *const suites[] = {"rsa-2048", "ml-dsa-65"};
    /*
     * Trying every open knob in every round takes the baseline and 5 + 4 + 3 + 2 + 1 designs, and
     * the search skips some. Its last round undoes each kept knob but the newest.
     */
    const size_t knobs = 5;
    const size_t every_round = 1 + knobs * (knobs + 1) / 2;
    assert_true(json_array_size(tried) - undoings < COUNT_OF(suites) * every_round);
    assert_true(undoings <= COUNT_OF(suites) * (knobs - 1));
    for (size_t i = 0; i < COUNT_OF(suites); i++)
        check_near(suites[i], number_in(cheapest_of(tried, suites[i]), "wire_bytes"),
                   number_in(cheapest_of(all, suites[i]), "wire_bytes"), 0.01, 0);
}

/* One design of a search under two seeds. Of the flaws, refusals alone are harmless. */
struct made_up {
    const char *on_top_of;
    const char *knob;
    double megabytes[2];
    enum field flaw;
};

static const struct made_up made_up[] = {
    {NULL, "baseline", {1000, 1000}, FIELD_REFUSALS},
    {"baseline", "protocol=rsync", {1, 1}, FIELD_FAILED_POLLS},
    {"baseline", "protocol=erik", {2, 2}, FIELD_UNREACHABLE_OBJECTS},
    {"baseline", "cdn=generic", {3, 3}, FIELD_FALLBACK_POLLS},
    {"baseline", "compression=zstd", {100, 700}, FIELD_REFUSALS},
    {"baseline", "objects=no-crl", {500, 500}, FIELD_REFUSALS},
    {"baseline", "reissue=48h", {800, 800}, FIELD_REFUSALS},
    {"objects=no-crl", "reissue=48h", {200, 200}, FIELD_REFUSALS},
    {"objects=no-crl reissue=48h", "compression=zstd", {199, 199}, FIELD_REFUSALS},
};

static struct sheet made_up_search(bool baseline_fails)
{
    struct sheet sheet = record_sheet();
    for (size_t i = 0; i < 2 * COUNT_OF(made_up); i++) {
        const struct made_up *trial = &made_up[i / 2];
        struct record record = record_new();
        record.of[FIELD_CELL] = value_integer(i);
        record.of[FIELD_SEED] = value_integer(i % 2);
        record.of[FIELD_KNOB] = value_text(trial->knob);
        record.of[FIELD_ON_TOP_OF] = value_text(trial->on_top_of);
        record.of[FIELD_MAX_CA_OBJECTS] = value_integer(i / 2); /* designs differ in some axis */
        if (trial->on_top_of != NULL && strstr(trial->on_top_of, "no-crl") != NULL)
            record.of[FIELD_OBJECTS] = value_text("no-crl");
        if (trial->on_top_of != NULL && strstr(trial->on_top_of, "48h") != NULL)
            record.of[FIELD_REISSUE_S] = value_integer(48 * UINT64_C(3600));
        record.of[FIELD_SUITE] = value_text("rsa-2048");
        record.of[FIELD_SCENARIO] = value_text("timeline");
        record.of[FIELD_PROTOCOL] = value_text("rrdp");
        record.of[FIELD_DURATION_S] = value_integer(86400);
        record.of[FIELD_WIRE_BYTES] = value_integer((uint64_t)(trial->megabytes[i % 2] * 1e6));
        record.of[FIELD_FLOOR_BYTES] = value_integer(100000000);
        record.of[trial->flaw] =
            trial->flaw == FIELD_UNREACHABLE_OBJECTS ? value_integer(1) : value_real(1);
        if (baseline_fails && trial->on_top_of == NULL) {
            record.of[FIELD_FAILED_POLLS] = value_real(100);
            record.of[FIELD_WIRE_BYTES] = value_integer(5);
        }
        record_set_outcome(&record, NULL);
        MUST(sheet_add_row(&sheet, record.of));
    }
    return sheet;
}

TEST(no_design_wins_by_failing_by_chance_or_by_a_trifle)
{
    struct sheet sheet = made_up_search(false);
    CONTAINS(section_of(&sheet, SECTION_PATH),
             "| rsa-2048 | baseline | - | 1.00 GB | 10.0× |\n"
             "| rsa-2048 | + no CRLs | saves 50% | 500 MB | 5.00× |\n"
             "| rsa-2048 | + manifests every 48h | saves 60% | 200 MB | 2.00× |\n\n"
             "- For rsa-2048, the cheapest design found is objects=no-crl reissue=48h. It saves "
             "80%. Who must change: CA, validator, standard.\n");
    const char *ranking = section_of(&sheet, SECTION_KNOBS);
    static const char *const in_order[] = {
        "bytes a day",
        "| the cheapest design | saves 80% | 200 MB | 2.00× | CA, validator, standard | ",
        "revocation outside manifests; some safety from replays |",
        "| zstd | within noise",
        "| manifests every 48h | saves 20% | 800 MB | 8.00× | CA | some safety from replays |",
        "but some polls fail",
        "but delivers fewer files",
        "but needs rsync"};
    for (size_t i = 0; i < COUNT_OF(in_order); i++) {
        CONTAINS(ranking, in_order[i]);
        ranking = strstr(ranking, in_order[i]);
    }
    CONTAINS(page_of(&sheet, "made-up", RPKISIM_VERSION), "that design&#39;s floor");
    sheet_free(&sheet);
}

TEST(a_baseline_that_fails_gives_way_to_a_more_expensive_design)
{
    struct sheet sheet = made_up_search(true);
    CONTAINS(section_of(&sheet, SECTION_PATH), "| baseline | some polls fail |");
    CONTAINS(section_of(&sheet, SECTION_PATH), "found is compression=zstd. Who");
    sheet_free(&sheet);
}

TEST(a_kept_knob_is_undone_if_that_saves)
{
    const json_t *tried = records_of(SMALL KNOBS "--vary greedy --suite ml-dsa-65");
    size_t undone = 0;
    for (size_t i = 0; i < json_array_size(tried); i++) {
        const json_t *record = json_array_get(tried, i);
        if (strcmp(text_in(record, "knob"), "reissue=baseline") != 0)
            continue;
        CONTAINS(text_in(record, "on_top_of"), "reissue=2h");
        assert_int_equal(number_in(record, "reissue_s"), 3600);
        undone++;
    }
    assert_int_equal(undone, 1);

    struct sheet sheet = made_up_search(false);
    for (size_t i = sheet.rows.count - 2; i < sheet.rows.count; i++) {
        sheet.rows.items[i][FIELD_KNOB] = value_text("objects=baseline");
        sheet.rows.items[i][FIELD_WIRE_BYTES] = value_integer(150000000);
    }
    CONTAINS(section_of(&sheet, SECTION_PATH), "| + objects as in the baseline | saves 25% |");
    CONTAINS(section_of(&sheet, SECTION_PATH),
             "is reissue=48h. It saves 85%. Who must change: CA.");
    sheet_free(&sheet);
}

TEST(a_design_leaves_out_a_knob_that_a_later_one_made_idle)
{
    struct sheet sheet = made_up_search(false);
    const struct {
        const char *first, *set, *found;
    } searches[] = {{"ee-suite=null-scheme", NULL, "is objects=irpki."},
                    {"erik.depth=1", "erik.depth=16", "is objects=irpki."},
                    {"erik.depth=1", "cdn.x=2 erik.depth=1", "is erik.depth=1 objects=irpki."}};
    for (size_t i = 0; i < COUNT_OF(searches); i++) {
        /* The two seeds of the first step, and those of the second. */
        for (size_t seed = 0; seed < 2; seed++) {
            sheet.rows.items[10 + seed][FIELD_KNOB] = value_text(searches[i].first);
            struct value *second = sheet.rows.items[14 + seed];
            second[FIELD_ON_TOP_OF] = value_text(searches[i].first);
            second[FIELD_KNOB] = value_text("objects=irpki");
            second[FIELD_SET] = value_text(searches[i].set);
        }
        CONTAINS(section_of(&sheet, SECTION_PATH), searches[i].found);
    }
    sheet_free(&sheet);
}

TEST(it_resumes_from_any_round_and_is_reported_again)
{
    const char *line = "rpkisim " SMALL KNOBS "--vary greedy --suite ml-dsa-65 --seed 1,2";
    const char *table = must_run(text("%s --out whole", line));
    CONTAINS(table, "+ the Null Scheme");
    assert_string_equal(must_run("rpkisim report whole"), table);
    assert_string_equal(must_run("rpkisim run whole/config.yaml --out whole --resume"), table);
    static const int kept_cells[] = {5, 12, 15};
    for (size_t i = 0; i < COUNT_OF(kept_cells); i++) {
        const char *folder = text("cut-%d", kept_cells[i]);
        must_run(text("cp -R whole %s", folder));
        must_run(text("sed -i %d,$d %s/results.jsonl", kept_cells[i] + 1, folder));
        CONTAINS(run_program(text("rpkisim report %s", folder)).errors, "unfinished");
        assert_string_equal(must_run(text("%s --out %s --resume", line, folder)), table);
        must_run(text("cmp whole/results.jsonl %s/results.jsonl", folder));
    }
}

TEST(a_knob_waits_until_it_can_act)
{
    const char *line = "rpkisim " SMALL "--vary greedy --suite rsa-2048 --format jsonl "
                       "--set erik.partitions=default,1";
    const struct outcome never = run_program(text("%s --protocol rrdp --reissue 1h,2h", line));
    CONTAINS(never.errors, "never tried erik.partitions=1: it applies only to Erik");
    assert_null(strstr(never.out, "erik.partitions"));
    const struct outcome later =
        run_program(text("%s --protocol rsync,erik-adaptive --reissue 7d --roa-rate 0%%", line));
    CONTAINS(later.out, "\"knob\":\"erik.partitions=1\",\"on_top_of\":\"protocol=erik-adaptive\"");
    assert_string_equal(later.errors, "");
}

TEST(what_cannot_be_searched_is_refused)
{
    assert_string_equal(must_run("rpkisim " SEARCH " --dry-run"),
                        "12 cells in the first round; its results decide the rest\n");
    static const char *const refusals[][2] = {
        {SEARCH " --shard 1/2", "each round needs the results of the last"},
        {SEARCH " --cdn none,./missing.yaml", "missing.yaml"},
        {SEARCH " --set workload.burst-size=1,2", "no change of design"},
        {SMALL "--vary greedy --protocol rrdp --clients 1,2", "no change to try"}};
    for (size_t i = 0; i < COUNT_OF(refusals); i++) {
        const struct outcome outcome = run_program(text("rpkisim %s", refusals[i][0]));
        assert_int_equal(outcome.status, 2);
        CONTAINS(outcome.errors, refusals[i][1]);
    }
}

static size_t check_facts_of(const char *path)
{
    struct settings settings = {.command = COMMAND_RUN};
    struct knobs knobs = {0};
    MUST(config_read(path, &settings, ERR) && settings_resolve(&settings, ERR));
    if (settings_vary_each(&settings) || settings_search(&settings))
        MUST(knobs_find(&settings, &settings.arena, &knobs, ERR));
    for (size_t i = 0; i < knobs.count; i++) {
        const struct remedy *remedy = remedy_find(knobs.items[i].name);
        CHECK(remedy != NULL && remedy->words != NULL && remedy->gives_up != NULL,
              "%s: remedies.def lacks %s", path, knobs.items[i].name);
    }
    /* A list in an option that has no row would pass for a question, and be no knob at all. */
    for (enum option_id id = 0; knobs.count > 0 && id < AXIS_COUNT; id++) {
        const bool is_question = id == OPTION_SUITE || id == OPTION_WORKLOAD || id == OPTION_SEED;
        CHECK(is_question || settings.of[id].values.count <= 1 || knob_axis_is_searched(id),
              "%s: remedies.def lacks %s", path, option_of(id)->name);
    }
    const size_t count = knobs.count;
    ARRAY_FREE(&knobs);
    settings_free(&settings);
    return count;
}

TEST(every_knob_of_a_shipped_config_has_its_facts)
{
    glob_t configs;
    size_t knobs = 0;
    assert_int_equal(glob(RPKISIM_SOURCE "/configs/*.yaml", 0, NULL, &configs), 0);
    for (size_t i = 0; i < configs.gl_pathc; i++)
        knobs += check_facts_of(configs.gl_pathv[i]);
    globfree(&configs);
    assert_true(knobs >= 20);
}

RUN_TESTS(T(a_design_leaves_out_a_knob_that_a_later_one_made_idle),
          T(it_finds_what_the_whole_product_does_with_fewer_cells),
          T(no_design_wins_by_failing_by_chance_or_by_a_trifle),
          T(a_baseline_that_fails_gives_way_to_a_more_expensive_design),
          T(a_kept_knob_is_undone_if_that_saves),
          T(it_resumes_from_any_round_and_is_reported_again), T(a_knob_waits_until_it_can_act),
          T(what_cannot_be_searched_is_refused), T(every_knob_of_a_shipped_config_has_its_facts))
