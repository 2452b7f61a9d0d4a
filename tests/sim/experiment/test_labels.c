/* The law that every record appears in the printed table, under labels that tell it from others. */
#include "tests/support/support.h"

#include "sim/record/field.h"
#include "tests/support/samples.h"

enum { MOST_DRAWS = 5000, MOST_LINES = 16 };

/* The lines of a Markdown table below its headings, and the part of each that is its label. */
struct printed {
    const char *lines[MOST_LINES];
    const char *labels[MOST_LINES];
    size_t count;
};

static size_t count_bars(const char *start, const char *end)
{
    size_t count = 0;
    for (; start < end; start++)
        count += *start == '|';
    return count;
}

static struct printed read_table(const char *path, const char *first_figure)
{
    struct printed table = {0};
    size_t seen = 0;
    size_t label_bars = 0;
    for (struct span rest = read_whole(path); rest.len > 0;) {
        const struct span bytes = span_take_until(&rest, '\n');
        const char *line = text("%.*s", SPAN_ARGS(bytes));
        if (line[0] != '|')
            continue;
        if (seen == 0) {
            CONTAINS(line, text("| %s", first_figure));
            label_bars = count_bars(line, strstr(line, text("| %s", first_figure)));
        }
        if (seen++ < 2)
            continue;
        const char *end = line;
        for (size_t i = 0; i < label_bars; i++)
            end = strchr(end + 1, '|');
        assert_true(table.count < MOST_LINES);
        table.lines[table.count] = line;
        table.labels[table.count++] = text("%.*s|", (int)(end - line), line);
    }
    return table;
}

static json_t *saved_records(void)
{
    json_t *records = json_array();
    for (struct span rest = read_whole("out/results.jsonl"); rest.len > 0;) {
        const struct span line = span_take_until(&rest, '\n');
        json_array_append_new(records, json_loadb((const char *)line.data, line.len, 0, NULL));
    }
    return records;
}

/* What a record's label must hold; empty for a number, which has many spellings. */
static const char *name_of(const json_t *record, enum option_id id)
{
    const json_t *value = json_object_get(record, record_column(option_of(id)->field)->name);
    if (json_is_null(value))
        return "default";
    return json_is_string(value) ? json_string_value(value) : "";
}

static bool has_line(const struct printed *table, const char *name, const char *figure)
{
    for (size_t i = 0; i < table->count; i++) {
        if (strstr(table->labels[i], name) != NULL && strstr(table->lines[i], figure) != NULL)
            return true;
    }
    return false;
}

/* Each of these checks gives what is wrong, or NULL. */

static const char *check_lines(const struct printed *table, size_t cases)
{
    if (table->count != cases)
        return text("%zu cases have %zu lines", cases, table->count);
    for (size_t i = 0; i < table->count; i++) {
        for (size_t j = 0; j < i; j++) {
            if (strcmp(table->labels[i], table->labels[j]) == 0)
                return text("two lines have the label %s", table->labels[i]);
        }
    }
    return NULL;
}

static const char *check_table(const json_t *records, enum option_id id, const char *terminal)
{
    /* The table of bytes has one line for all the links on which they are the same. */
    const bool is_time = option_of(id)->group == GROUP_LINK;
    const enum field measure = is_time ? FIELD_TIME_MS : FIELD_WIRE_BYTES;
    const char *protocol = text_in(json_array_get(records, 0), "protocol");
    const struct printed table = is_time ? read_table("out/tables/time.md", protocol)
                                         : read_table("out/tables/bytes.md", "needed");
    for (size_t i = 0; i < json_array_size(records); i++) {
        const json_t *record = json_array_get(records, i);
        const struct column *column = record_column(measure);
        const struct short_text figure = quantity_format(
            column->quantity, json_number_value(json_object_get(record, column->name)));
        const char *outcome = text_in(record, "outcome");
        const char *shown = strcmp(outcome, "ok") == 0 ? figure.text : outcome;
        if (!has_line(&table, name_of(record, id), shown) || strstr(terminal, shown) == NULL)
            return text("no line has %s under '%s'", shown, name_of(record, id));
    }
    /* A link's figures are filled in, so the default may turn out to be the value beside it. */
    const char *axis = record_column(option_of(id)->field)->name;
    const bool is_one_case = json_equal(json_object_get(json_array_get(records, 0), axis),
                                        json_object_get(json_array_get(records, 1), axis));
    return check_lines(&table, is_time && is_one_case ? 1 : json_array_size(records));
}

static const char *check_knobs(const json_t *records, const char *terminal)
{
    const struct printed table = read_table("out/tables/knobs.md", "effect");
    for (size_t i = 0; i < json_array_size(records); i++) {
        const char *knob = text_in(json_array_get(records, i), "knob");
        if (!has_line(&table, knob, "") || strstr(terminal, knob) == NULL)
            return text("no line has the knob %s", knob);
    }
    return check_lines(&table, json_array_size(records));
}

/* `default` and the value, where the option takes that, and otherwise two values. */
static const char *list_with(struct rng *rng, enum option_id id, const char *value)
{
    const struct option *option = option_of(id);
    if (id == OPTION_SET)
        return text("%.*s=default,%s", (int)strcspn(value, "="), value, strchr(value, '=') + 1);
    if (option->fallback == NULL && option->fallback_in == NULL)
        return text("default,%s", value);
    const char *other = pick_sample(rng, id);
    if (strcmp(other, value) == 0)
        other = option->fallback != NULL ? option->fallback : "";
    if (strcmp(other, value) == 0 || other[0] == '\0' || strchr(other, ',') != NULL)
        return NULL;
    return text("%s,%s", other, value);
}

/* Labels do not depend on what takes long to simulate, nor are they those of means. */
static struct combination kept_quick(enum option_id id)
{
    const bool needs_real = id == OPTION_NOW || id == OPTION_ONLY_HOST;
    struct combination fixed = {.given = {[OPTION_FROM] = needs_real ? "old/cache" : LEFT_OUT,
                                          [OPTION_SHAPE] = needs_real ? LEFT_OUT : "many-cas",
                                          [OPTION_SIGN] = LEFT_OUT,
                                          [OPTION_WORKLOAD] = LEFT_OUT,
                                          [OPTION_PUBLISHER] = LEFT_OUT,
                                          [OPTION_SET] = LEFT_OUT,
                                          [OPTION_CLIENT_MIX] = LEFT_OUT,
                                          [OPTION_COMPRESSION] = "none",
                                          [OPTION_REPEAT] = LEFT_OUT}};
    if (id != OPTION_SHAPE)
        fixed.given[id] = NULL;
    return fixed;
}

/* A small experiment of two cells that differ in this axis. */
static const char *experiment_over(enum option_id id)
{
    struct rng rng = rng_for(1, "labels", id, 0);
    const struct combination fixed = kept_quick(id);
    for (size_t i = 0; i < MOST_DRAWS; i++) {
        struct combination drawn = combination_draw(&rng, &fixed);
        if (drawn.given[id] == NULL)
            continue;
        drawn.given[id] = list_with(&rng, id, drawn.given[id]);
        if (drawn.given[id] != NULL && combination_is_allowed(&drawn))
            return combination_line(&drawn);
    }
    stop_test(__FILE__, __LINE__, text("--%s is never drawn as a list", option_of(id)->name));
}

/*
 * Paths are states of one case, seeds and repeats make means, and protocols make columns. A second
 * mode would need sockets, and a second scale much time. Only a config can list mixes.
 */
static bool makes_lines(enum option_id id)
{
    static const enum option_id others[] = {OPTION_FROM,     OPTION_SEED, OPTION_REPEAT,
                                            OPTION_PROTOCOL, OPTION_MODE, OPTION_SCALE};
    for (size_t i = 0; i < COUNT_OF(others); i++) {
        if (others[i] == id)
            return false;
    }
    const struct option *option = option_of(id);
    return option->commands != 0 && option->kind != OPTION_IS_PHRASE && !samples[id].needs_sockets;
}

static const char *check_experiment(const char *line, enum option_id id, bool varies_each)
{
    const char *terminal =
        must_run(text("rpkisim %s --out out --force%s", line, varies_each ? " --vary each" : ""));
    json_t *records = saved_records();
    assert_true(json_array_size(records) > 1);
    const char *fault =
        varies_each ? check_knobs(records, terminal) : check_table(records, id, terminal);
    json_decref(records);
    if (fault != NULL)
        print_error("--%s in %s: %s\n", option_of(id)->name, line, fault);
    return fault;
}

TEST(every_record_has_a_line_with_its_own_label)
{
    size_t failures = 0;
    for (enum option_id id = 0; id < AXIS_COUNT; id++) {
        if (!makes_lines(id))
            continue;
        const char *line = experiment_over(id);
        failures += check_experiment(line, id, false) != NULL;
        /* Knobs share one way of being named, so some stand for all. These three are not ranked. */
        const bool is_ranked = id != OPTION_SUITE && id != OPTION_SCENARIO && id != OPTION_WORKLOAD;
        if (id == OPTION_SET || (id % 4 == 0 && is_ranked))
            failures += check_experiment(line, id, true) != NULL;
    }
    assert_int_equal(failures, 0);
}

#define SMALL "rpkisim run --roas 5 --suite p256 --protocol rrdp --jobs 1 "

TEST(the_default_is_named_in_every_form)
{
    static const char *const forms[] = {"--format latex", "--format markdown", "--by host",
                                        "--by poll --format markdown"};
    const char *line = SMALL "--duration 30min --poll default,5min";
    for (size_t i = 0; i < COUNT_OF(forms); i++)
        CONTAINS(must_run(text("%s %s", line, forms[i])), " default ");
    must_run(text("%s --out forms", line));
    CONTAINS((const char *)read_whole("forms/report.html").data, "<td>default");
    CONTAINS((const char *)read_whole("forms/repositories.csv").data, ",default,");
    const char *bars = must_run("grep -l poll.interval.default -r forms/charts --include=bytes*");
    CONTAINS(bars, ".svg");
}

TEST(a_mix_is_told_from_its_default)
{
    MUST(fs_write("mixes.yaml", SPAN("client-mix: [default, \"fort:1,ideal:1\"]\n"), ERR));
    must_run(SMALL "mixes.yaml --duration 30min --out mixes");
    const struct printed table = read_table("mixes/tables/bytes.md", "needed");
    assert_null(check_lines(&table, 2));
    assert_true(has_line(&table, "default", "") && has_line(&table, "fort:1,ideal:1", ""));
}

TEST(files_of_one_base_name_are_told_apart)
{
    static const char *const paths[] = {"one/mine.yaml", "other/mine.yaml"};
    must_run("mkdir one other");
    for (size_t i = 0; i < COUNT_OF(paths); i++)
        MUST(fs_write(paths[i], SPAN("poll: 10min\n"), ERR));
    must_run(SMALL "--scenario initial --client one/mine.yaml,other/mine.yaml --out files");
    const struct printed table = read_table("files/tables/bytes.md", "needed");
    assert_true(has_line(&table, paths[0], "") && has_line(&table, paths[1], ""));
}

TEST(an_option_that_does_not_apply_is_no_default)
{
    const char *out = must_run(SMALL "--scenario initial,timeline --duration 30min --poll 5min");
    CHECK(strstr(out, "default") == NULL, "%s", out);
    out = must_run(SMALL "--scenario initial --migration none,parallel --migration-years 2 "
                         "--retire-year 3 --year 1 --format latex");
    CHECK(strstr(out, "default") == NULL, "%s", out);
}

TEST(near_values_keep_their_digits)
{
    const char *out = must_run(SMALL "--scenario initial --rtt 100ms,100.1ms "
                                     "--tcp-window 32KiB,32769B --format latex");
    CONTAINS(out, "100.1 ms & 32 KiB");
    CONTAINS(out, "100 ms & 32769 B");
}

TEST(a_figure_of_a_link_is_named_though_it_changes_the_others)
{
    CONTAINS(must_run(SMALL "--duration 30min --loss default,1% --format latex"), "& loss &");
}

TEST(single_syncs_are_printed_beside_the_knobs_of_a_timeline)
{
    CONTAINS(must_run(SMALL "--scenario timeline,initial --duration 30min --poll 5min,10min "
                            "--vary each"),
             " initial ");
}

TEST(no_value_reads_as_missing)
{
    const char *csv = must_run("rpkisim run --roas 5 --protocol rrdp --scenario initial "
                               "--suite NA:32:64 --ee-suite null --format csv");
    CONTAINS(csv, ",\"'NA\",,,null-scheme,");
    const char *both = SMALL "--duration 30min --ee-suite default,null";
    CONTAINS(must_run(text("%s --format csv --out both", both)), ",,,default,,");
    CONTAINS((const char *)read_whole("both/results.csv").data, ",,,default,,");
    CONTAINS(must_run("rpkisim report both --by host --format csv"), ",,,default,,");
    CONTAINS(run_program("rpkisim run --ee-suite default:32:64").errors, "is taken");
}

TEST(an_older_folder_is_read_with_the_new_word)
{
    must_run(SMALL "--scenario initial --ee-suite default,null --vary each --out older");
    must_run("sed -i s/null-scheme/null/g older/results.jsonl");
    const char *csv = must_run("rpkisim report older --format csv");
    CONTAINS(csv, ",ee-suite=null-scheme,");
    CONTAINS(csv, ",null-scheme,");
}

RUN_TESTS(T(every_record_has_a_line_with_its_own_label), T(the_default_is_named_in_every_form),
          T(a_mix_is_told_from_its_default), T(files_of_one_base_name_are_told_apart),
          T(an_option_that_does_not_apply_is_no_default), T(near_values_keep_their_digits),
          T(a_figure_of_a_link_is_named_though_it_changes_the_others),
          T(single_syncs_are_printed_beside_the_knobs_of_a_timeline), T(no_value_reads_as_missing),
          T(an_older_folder_is_read_with_the_new_word))
