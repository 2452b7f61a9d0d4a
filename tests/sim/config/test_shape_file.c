/* Shape files and --host, as a user meets them. */
#include "tests/support/support.h"

#include "base/text.h"
#include "sim/config/shape_file.h"

#define START "shape-version: 1\nhosts:\n"
#define ONE_HOST START "- name: a.example.net\n  cas: 5\n"
#define COLD "run --suite p256 --scenario initial --protocol rrdp --compression none "

static void write_file(const char *path, const char *content)
{
    MUST(fs_write(path, span_of_text(content), ERR));
}

TEST(the_manuals_example_runs_with_its_counts)
{
    const char *page = (const char *)read_whole(RPKISIM_SOURCE "/docs/repositories.md").data;
    const char *example = strstr(page, "shape-version: 2\n");
    write_file("registry.yaml", text("%.*s", (int)(strstr(example, "```") - example), example));
    const json_t *records = records_of(
        COLD "--fidelity sizes --shape ./registry.yaml --host default,registry,customer");
    /* Each CA has a manifest and a CRL, and each but the trust anchor a certificate above it. */
    const double objects[] = {801 * 3 - 1 + 6040, 800 * 3 + 6000, 2 + 40};
    for (size_t i = 0; i < COUNT_OF(objects); i++)
        assert_int_equal(number_in(json_array_get(records, i), "repo_objects"), objects[i]);
}

TEST(a_fault_is_named_with_its_line)
{
    static const char *const cases[][2] = {
        {ONE_HOST "  raos: 3\n", ":5: a host has no key raos; did you mean roas?"},
        {ONE_HOST "  roas: many\n", ":5: roas: "},
        {ONE_HOST "  roas: {value: 3, mesured: x}\n", ":5: 'mesured': expected value"},
        {ONE_HOST "  cas: 6\n", ":5: cas is repeated"},
        {ONE_HOST "  layout: kril\n", ":5: layout: the choices are: "},
        {ONE_HOST "host: []\n", ":5: 'host': a shape has"},
        {ONE_HOST "- name: rpki.ripe.net\n",
         ":5: name: rpki.ripe.net is not under a reserved domain"},
        {ONE_HOST "- name: badexample.net\n", ":5: name: badexample.net is not under"},
        {ONE_HOST "- name: a.org/b.test\n", ":5: name: 'a.org/b.test': expected a host's name"},
        {ONE_HOST "  practice-url: https://a.org/b.test\n", ":5: practice-url: a.org is not under"},
        {ONE_HOST "- name: a.example.net\n",
         ":5: a.example.net has another entry already, at line 3"},
        {ONE_HOST "  stands-for: a.org\n- {name: b.test, cas: 2, stands-for: a.org}\n",
         ":6: b.test: stands-for: a.example.net stands for a.org already"},
        {ONE_HOST "  parent: b\n", ":5: a.example.net: parent: no host of this shape is called b"},
        {ONE_HOST "  parent: a\n", ":5: a.example.net: parent: a cycle of parents"},
        {ONE_HOST
         "  parent: b\n- {name: b.test, cas: 1, parent: c}\n- {name: c.test, cas: 1, parent: b}\n",
         ":6: b.test: parent: a cycle of parents, which reaches no trust anchor: b.test under "
         "c.test "
         "under b.test"},
        {ONE_HOST "- {roas: 1}\n", ":5: this host has no name"},
        {ONE_HOST "- name: b.test\n  roas: 1\n", ":5: b.test lacks cas"},
        {ONE_HOST "- {name: b.test, cas: 1}\n",
         ":5: b.test: cas: a host without a parent has at least 2"},
        {ONE_HOST "  top-cas: 5\n", ":5: a.example.net: top-cas: there are only 4 CAs"},
        {ONE_HOST "  branches: 2\n", ":5: a.example.net: branches: each needs a member"},
        {ONE_HOST "  repositories: 6\n", ":5: a.example.net: repositories: each needs a CA"},
        {ONE_HOST "  rsync-only-cas: 4\n", ":5: a.example.net: rsync-only-cas: expected all 5"},
        {ONE_HOST "  large-cas: [{repository: 2}]\n", ":5: a.example.net: large-cas: one names"},
        {ONE_HOST "  aspas: 4\n", ":5: a.example.net: aspas: a member has at most one"},
        {ONE_HOST "  roas: 7\n  most-roas: 2\n",
         ":5: a.example.net: roas: the host's CAs hold at most 6"},
        {ONE_HOST "  large-cas: [{roas: 9}]\n", ":5: a.example.net: large-cas: they have 9 ROAs"},
        {ONE_HOST "  large-cas:\n  - revokd: 9\n", ":6: large-cas: a large CA has no key revokd"},
        {ONE_HOST "  hub-revoked: 2000000\n", ":5: hub-revoked: it is at most 1,000,000"},
        {ONE_HOST "  member-folder: repo/../*/\n", ":5: member-folder: expected a pattern"},
        {ONE_HOST "  member-folder: repo/all/\n", ":5: member-folder: each CA needs a folder"},
        {ONE_HOST "only: b\n", ":5: only: no host of this shape is called b"},
        {"shape-version: 3\n", ":1: this release of rpkisim reads up to version 2"},
        {"hosts: []\n", ":1: it lacks 'shape-version: 2'"},
        {"shape-version: 1\nextends: ./bad.yaml\n", ":2: extends: expected the name of a built-in"},
        {"shape-version: 1\nextends: global\nhosts:\n- name: lacnic.example.net\n  parent: br\n",
         ":5: lacnic.example.net: parent: a cycle of parents"}};
    struct arena arena = {0};
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        write_file("bad.yaml", cases[i][0]);
        MUST_FAIL(shape_file_read("bad.yaml", &arena, ERR), text("bad.yaml%s", cases[i][1]));
    }
    SCOPED(buf_free) struct buf large = {0};
    buf_add_text(&large, START);
    for (int i = 0; i < 1001; i++)
        buf_printf(&large, "- {name: h%d.test, cas: 2}\n", i);
    write_file("bad.yaml", buf_text(&large));
    MUST_FAIL(shape_file_read("bad.yaml", &arena, ERR), ":1003: a shape has more than the limit");
    buf_add_repeated(&large, '\n', 1 << 20);
    write_file("bad.yaml", buf_text(&large));
    MUST_FAIL(shape_file_read("bad.yaml", &arena, ERR), "limit of 1 MiB");
    arena_free(&arena);
}

TEST(a_file_may_change_and_add_to_a_built_in_shape_in_any_order)
{
    struct arena arena = {0};
    write_file("mine.yaml",
               "shape-version: 1\nextends: global\nhosts:\n"
               "- {name: low.test, cas: 1, parent: high.test, roa-tail: 2, layout: arin}\n"
               "- {name: high.test, cas: 1, parent: registro.br}\n"
               "- {name: br.example.net, hub-revoked: 100}\n");
    const struct shape *shape = shape_file_read("mine.yaml", &arena, ERR);
    MUST(shape != NULL);
    const struct host_model *low = shape_host(shape, "low");
    const struct host_model *brazil = shape->hosts[shape->hosts[low->parent]->parent];
    assert_string_equal(brazil->host, "br.example.net");
    assert_int_equal(brazil->hub_revoked, 100);
    assert_int_equal(brazil->cas, 3580);
    assert_true(low->layout.roa_tail == 2 && low->layout.key_naming == NAMING_UUID);
    arena_free(&arena);
}

TEST(a_saved_config_names_the_dated_shape_and_notices_a_changed_file)
{
    must_run("rpkisim " COLD "--shape global --scale 0.001 --out dated");
    CONTAINS((const char *)read_whole("dated/config.yaml").data, "shape: global-2026-09\n");
    write_file("own.yaml", ONE_HOST "  roas: 3\n");
    must_run("rpkisim " COLD "--shape ./own.yaml --out own");
    assert_null(strstr(run_program("rpkisim run own/config.yaml").errors, "warning"));
    write_file("own.yaml", ONE_HOST "  roas: 4\n");
    CONTAINS(run_program("rpkisim run own/config.yaml").errors, "warning");
}

TEST(one_host_is_taken_from_a_real_repository_or_refused_by_name)
{
    write_file("two.yaml", ONE_HOST "  roas: 9\n- {name: b.test, parent: a, cas: 1, roas: 7}\n");
    must_run("rpkisim corpus --shape ./two.yaml --out two");
    assert_int_equal(number_in(only_record(COLD "--from two/cache --host b.test"), "repo_objects"),
                     9);
    CONTAINS(run_program("rpkisim " COLD "--from two/cache --host test").errors,
             "--host: 'test': no rsync URI of the repository has that host; one has b.test");
    CONTAINS(run_program("rpkisim " COLD "--shape global --host registro.bt").errors,
             "has no such host; did you mean registro.br?");
    CONTAINS(run_program("rpkisim " COLD "--shape ripe --host arin").errors,
             "but only ripe.example.net");
}

static bool check_sources(void *context, const struct fs_entry *entry, struct error *err)
{
    static const char *const exempt[] = {
        "name:", "stands-for:", "shape-version:", "extends:", "only:"};
    (void)err;
    if (!text_ends_with(entry->path, ".yaml"))
        return true;
    for (struct span rest = read_whole(entry->path); rest.len > 0;) {
        const struct span taken = span_take_until(&rest, '\n');
        const char *line = text("%.*s", SPAN_ARGS(taken));
        line += strspn(line, " -");
        bool is_sourced = line[0] == '#' || strstr(line, ": ") == NULL ||
                          strstr(line, "measured: ") != NULL || strstr(line, "assumed: ") != NULL;
        for (size_t i = 0; i < COUNT_OF(exempt); i++)
            is_sourced |= span_starts_with(span_of_text(line), span_of_text(exempt[i]));
        CHECK(is_sourced, "%s: no source for '%s'", entry->path, line);
    }
    ++*(size_t *)context;
    return true;
}

TEST(every_built_in_value_has_a_source)
{
    size_t files = 0;
    MUST(fs_walk(RPKISIM_SOURCE "/configs/shapes", check_sources, &files, ERR));
    MUST(fs_walk(RPKISIM_SOURCE "/configs/layouts", check_sources, &files, ERR));
    assert_true(files >= 6);
}

RUN_TESTS(T(the_manuals_example_runs_with_its_counts), T(a_fault_is_named_with_its_line),
          T(a_file_may_change_and_add_to_a_built_in_shape_in_any_order),
          T(a_saved_config_names_the_dated_shape_and_notices_a_changed_file),
          T(one_host_is_taken_from_a_real_repository_or_refused_by_name),
          T(every_built_in_value_has_a_source))
