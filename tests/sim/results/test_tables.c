/* The child tables: in a folder, under --by, and in the data package and the manual. */
#include "tests/support/support.h"

#include "base/text.h"
#include "sim/record/table_csv.h"

#define MIX                                                                                        \
    "run --roas 20 --suite rsa-2048 --protocol rrdp,erik --duration 30min --fidelity sizes "       \
    "--warm-up 0s --clients 10 --client-mix routinator:70,fort:30 --repeat 3"

static const char *whole_folder(void)
{
    if (fs_is_vacant("whole"))
        must_run("rpkisim " MIX " --jobs 1 --out whole");
    return "whole";
}

static const char *heading_of(const char *path)
{
    struct span csv = read_whole(path);
    const struct span heading = span_take_until(&csv, '\n');
    return text("%.*s", SPAN_ARGS(heading));
}

TEST(a_row_has_its_cells_number_and_axes)
{
    const json_t *cells = records_of(MIX);
    const json_t *profiles = records_of(MIX " --by profile");
    assert_int_equal(json_array_size(profiles), 4);
    for (size_t i = 0; i < 2; i++) {
        const json_t *cell = json_array_get(cells, i);
        const json_t *first = json_array_get(profiles, 2 * i);
        const json_t *second = json_array_get(profiles, 2 * i + 1);
        assert_true(number_in(second, "cell") == (double)i && number_in(second, "roas") == 20);
        assert_string_equal(text_in(second, "protocol"), i == 0 ? "rrdp" : "erik");
        assert_string_equal(text_in(second, "client"), "fort");
        /* Each of three layers is rounded, in each direction and on each side. */
        check_near("the mix's bytes", number_in(cell, "wire_bytes"),
                   0.7 * number_in(first, "wire_bytes") + 0.3 * number_in(second, "wire_bytes"), 0,
                   6);
    }
}

TEST(a_seeds_row_is_the_record_of_a_run_with_that_seed)
{
    const json_t *row = json_array_get(records_of(MIX " --by seed"), 2);
    const json_t *alone = json_array_get(records_of(MIX " --seed 3"), 0);
    static const char *const fields[] = {"seed", "wire_bytes", "time_ms", "server_egress_bytes"};
    for (size_t i = 0; i < COUNT_OF(fields); i++)
        check_near(fields[i], number_in(row, fields[i]), number_in(alone, fields[i]), 0, 0);
}

TEST(a_folder_gives_back_every_table_as_the_run_printed_it)
{
    const char *folder = whole_folder();
    for (enum table table = 0; table < TABLE_COUNT; table++) {
        const char *by = table_row_name(table);
        assert_string_equal(must_run(text("rpkisim report %s --by %s --format jsonl", folder, by)),
                            must_run(text("rpkisim " MIX " --by %s --format jsonl", by)));
    }
}

TEST(a_folder_is_the_same_from_threads_and_from_shards)
{
    must_run("rpkisim " MIX " --jobs 4 --out threads");
    must_run(text("diff -r %s threads", whole_folder()));
    must_run("rpkisim " MIX " --shard 1/2 --out one");
    must_run("rpkisim " MIX " --shard 2/2 --out two");
    must_run("rpkisim report two one --out merged");
    must_run("diff -r whole merged");
}

TEST(the_formats_for_people_are_narrow_and_name_what_varies)
{
    const char *report = text("rpkisim report %s", whole_folder());
    const char *screen = must_run(text("%s --by seed", report));
    CONTAINS(screen, "erik");
    CONTAINS(screen, " kB");
    assert_null(strstr(screen, "rsa-2048"));
    for (struct span rest = span_of_text(screen); rest.len > 0;) {
        const struct span line = span_take_until(&rest, '\n');
        assert_true(text_width(text("%.*s", SPAN_ARGS(line))) <= 100);
    }
    CONTAINS(must_run(text("%s --by profile --format markdown", report)), "| routinator |");
    CONTAINS(must_run(text("%s --by host --format latex", report)), "rpki.example.net");
}

TEST(a_run_without_such_rows_says_so)
{
    const struct outcome none = run_program("rpkisim run --roas 3 --suite p256 --by seed");
    assert_int_equal(none.status, 0);
    assert_string_equal(none.out, "");
    CONTAINS(none.errors, "no table of seeds; that needs a simulated timeline with --repeat");
    const char *csv = must_run("rpkisim run --roas 3 --suite p256 --by seed --format csv");
    assert_true(strncmp(csv, "cell,", 5) == 0 && strchr(csv, '\n')[1] == '\0');
    assert_int_equal(run_program("rpkisim run --by planet").status, 2);
}

static void check_refused(const char *damage, const char *message)
{
    MUST(fs_remove_tree("damaged", ERR));
    must_run(text("cp -r %s damaged", whole_folder()));
    must_run(damage);
    const struct outcome report = run_program("rpkisim report damaged");
    assert_int_equal(report.status, 2);
    CONTAINS(report.errors, message);
}

TEST(a_damaged_table_is_refused)
{
    check_refused("rm damaged/seeds.csv", "damaged/seeds.csv");
    check_refused("sed -i 3s/,2,/,two,/ damaged/seeds.csv", "line 3: seed has the wrong type");
    check_refused("sed -i 3s/$/,1/ damaged/seeds.csv", "line 3: it does not have");
    check_refused("sed -i 2s/routinator// damaged/profiles.csv", "line 2: client is missing");
    check_refused("sed -i 1s/cell/sell/ damaged/hosts.csv", "line 2: cell is missing");
}

static bool keep_row(void *rows, const struct value *row, struct error *err)
{
    (void)err;
    child_rows_add(rows, TABLE_PROFILES, row);
    return true;
}

TEST(awkward_text_comes_back_from_csv)
{
    static const char *const names[] = {"a,\"b\"", "=1+1", "'=1+1", "'tis",
                                        " -x",     "\"\"", "NA",    "'None"};
    struct child_rows written = {0};
    struct child_rows read = {0};
    struct value row[FIELD_COUNT] = {0};
    struct buf csv = {0};
    for (size_t i = 0; i < COUNT_OF(names); i++) {
        row[FIELD_CLIENT] = value_text(names[i]);
        child_rows_add(&written, TABLE_PROFILES, row);
    }
    table_csv_add_heading(&csv, TABLE_PROFILES);
    table_csv_add_rows(&csv, TABLE_PROFILES, 7, &written);
    CONTAINS(buf_text(&csv), "\n7,,\"a,\"\"b\"\"\",");
    CONTAINS(buf_text(&csv), "\n7,,\"'=1+1\",");
    buf_add_text(&csv, "8,cut sho");
    MUST(table_csv_read(buf_span(&csv), TABLE_PROFILES, (struct row_sink){keep_row, &read}, ERR));
    assert_int_equal(read.count[TABLE_PROFILES], COUNT_OF(names));
    for (size_t i = 0; i < COUNT_OF(names); i++) {
        child_rows_get(&read, TABLE_PROFILES, i, row);
        assert_string_equal(row[FIELD_CLIENT].text, names[i]);
    }
    child_rows_free(&written);
    child_rows_free(&read);
    buf_free(&csv);
}

static const json_t *fields_of(const json_t *resource)
{
    return json_object_get(json_object_get(resource, "schema"), "fields");
}

/* The names of a resource's columns, with `between` them. */
static const char *columns_of(const json_t *resource, const char *between)
{
    const char *names = "";
    for (size_t i = 0; i < json_array_size(fields_of(resource)); i++)
        names = text("%s%s%s", names, i > 0 ? between : "",
                     text_in(json_array_get(fields_of(resource), i), "name"));
    return names;
}

static json_t *load_package(void)
{
    json_t *package = json_load_file(text("%s/datapackage.json", whole_folder()), 0, NULL);
    assert_non_null(package);
    return package;
}

TEST(the_data_package_gives_every_columns_type_and_unit)
{
    static const char *const units[][2] = {
        {"_bytes", "B"}, {"_ms", "ms"}, {"_s", "s"}, {"_bps", "bit/s"}};
    json_t *package = load_package();
    const json_t *resources = json_object_get(package, "resources");
    /* Seven tables, and a series for each cell. */
    assert_int_equal(json_array_size(resources), 9);
    for (size_t i = 0; i < json_array_size(resources); i++) {
        const json_t *resource = json_array_get(resources, i);
        assert_string_equal(columns_of(resource, ","),
                            heading_of(text("whole/%s", text_in(resource, "path"))));
        for (size_t j = 0; j < json_array_size(fields_of(resource)); j++) {
            const json_t *field = json_array_get(fields_of(resource), j);
            for (size_t k = 0; k < COUNT_OF(units); k++) {
                if (!text_ends_with(text_in(field, "name"), units[k][0]))
                    continue;
                assert_string_equal(text_in(field, "unit"), units[k][1]);
                CONTAINS("integer number", text_in(field, "type"));
            }
        }
    }
    json_t *keys = json_loads("[[\"cell\", \"seed\"], [{\"fields\": [\"cell\"], \"reference\":"
                              " {\"resource\": \"cells\", \"fields\": [\"cell\"]}}]]",
                              0, NULL);
    const json_t *seeds = json_object_get(json_array_get(resources, TABLE_SEEDS), "schema");
    assert_true(json_equal(json_object_get(seeds, "primaryKey"), json_array_get(keys, 0)));
    assert_true(json_equal(json_object_get(seeds, "foreignKeys"), json_array_get(keys, 1)));
    json_decref(keys);
    json_decref(package);
}

TEST(the_manual_names_every_field_and_each_tables_columns)
{
    const char *page = (const char *)read_whole(RPKISIM_SOURCE "/docs/fields.md").data;
    json_t *package = load_package();
    for (enum field field = 0; field < FIELD_COUNT; field++) {
        const char *name = text("\n| `%s` | ", record_column(field)->name);
        CHECK(strstr(page, name) != NULL, "docs/fields.md lacks %s", name);
    }
    for (enum table table = TABLE_HOSTS; table < TABLE_COUNT; table++) {
        const json_t *resource = json_array_get(json_object_get(package, "resources"), table);
        const char *line = text("| `%s` | %s | `%s` |\n", text_in(resource, "path"),
                                table_source(table), columns_of(resource, "`, `"));
        CHECK(strstr(page, line) != NULL, "docs/fields.md lacks the line\n%s", line);
    }
    json_decref(package);
}

RUN_TESTS(T(a_row_has_its_cells_number_and_axes),
          T(a_seeds_row_is_the_record_of_a_run_with_that_seed),
          T(a_folder_gives_back_every_table_as_the_run_printed_it),
          T(a_folder_is_the_same_from_threads_and_from_shards),
          T(the_formats_for_people_are_narrow_and_name_what_varies),
          T(a_run_without_such_rows_says_so), T(a_damaged_table_is_refused),
          T(awkward_text_comes_back_from_csv),
          T(the_data_package_gives_every_columns_type_and_unit),
          T(the_manual_names_every_field_and_each_tables_columns))
