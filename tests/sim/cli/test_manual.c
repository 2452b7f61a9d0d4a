/* The man page as mandoc shows it, the completion as bash runs it, and the two references. */
#include "tests/support/support.h"

#include "sim/cli/cli.h"
#include "sim/config/shape_keys.h"

#define PAGE RPKISIM_BUILD "/manual/rpkisim.1"

/* On one line with single spaces, without overstriking, and with continued commands joined. */
static const char *flattened(const char *shown)
{
    struct buf flat = {0};
    for (const char *at = shown; *at != '\0'; at++) {
        if (at[1] == '\b' || (at[0] == '\\' && at[1] == '\n'))
            at++;
        else if (*at != ' ' && *at != '\n')
            buf_add_byte(&flat, (uint8_t)*at);
        else if (flat.len > 0 && flat.data[flat.len - 1] != ' ')
            buf_add_byte(&flat, ' ');
    }
    const char *copy = text("%s", buf_text(&flat));
    buf_free(&flat);
    return copy;
}

/* The build's own path may hold spaces, at which must_run splits. */
static void copy_here(const char *path, const char *name)
{
    MUST(fs_write(name, read_whole(path), ERR));
}

static void check_shown(const char *wanted)
{
    static const char *page;
    if (page == NULL) {
        copy_here(PAGE, "page.1");
        page = flattened(must_run("mandoc -T utf8 page.1"));
    }
    CHECK(strstr(page, flattened(wanted)) != NULL, "the man page lacks '%s'", wanted);
}

TEST(the_man_page_is_clean_roff)
{
    copy_here(PAGE, "page.1");
    assert_string_equal(must_run("mandoc -T lint -W warning page.1"), "");
    /* groff may typeset these as quotation marks and hyphens, which cannot be pasted. */
    const char *source = (const char *)read_whole(PAGE).data;
    CONTAINS(source, "rpkisim run \\-\\-suite ml\\-dsa\\-65");
    CONTAINS(source, "client\\(aqs");
    assert_null(strstr(source, "--"));
}

TEST(the_man_page_shows_every_command_and_option_word_for_word)
{
    for (size_t i = 0; command_at(i) != NULL; i++) {
        const struct command_entry *command = command_at(i);
        check_shown(text("rpkisim %s %s", command->name, command->synopsis));
        check_shown(text("%s %s %s", command->name, command->summary, command->details));
        check_shown(command->examples);
    }
    for (enum option_id id = 0; id < OPTION_COUNT; id++) {
        const struct option *option = option_of(id);
        if (option->commands != 0)
            check_shown(text("--%s %s %s", option->name,
                             option->placeholder != NULL ? option->placeholder : "", option->help));
    }
    check_shown("Choices: sim, emu. For run; default: sim.");
    check_shown("It applies only to --shape many-cas. For run, measure, corpus, serve, load; "
                "default: 100.");
    check_shown("For measure, corpus, serve, load; default: rsa-2048. For suites; default: all.");
}

TEST(a_template_that_names_no_part_is_refused)
{
    copy_here(RPKISIM_BUILD "/write_manual", "write_manual");
    assert_int_equal(chmod("write_manual", 0755), 0);
    MUST(fs_write("template", SPAN("text\n# {{optoins}}\n"), ERR));
    const struct outcome outcome = run_program("./write_manual template filled");
    assert_int_equal(outcome.status, 1);
    CONTAINS(outcome.errors, "template: no such part: # {{optoins}}");
    assert_true(fs_is_vacant("filled"));
}

static const char *reference(const char *name)
{
    return (const char *)read_whole(text("%s/docs/%s", RPKISIM_SOURCE, name)).data;
}

TEST(the_references_are_as_the_tables_make_them)
{
    static const char *const names[] = {"options.md", "fields.md"};
    for (size_t i = 0; i < COUNT_OF(names); i++) {
        const struct span made = read_whole(text("%s/manual/%s", RPKISIM_BUILD, names[i]));
        CHECK(span_equal(made, span_of_text(reference(names[i]))),
              "docs/%s is stale; run: cmake --build build --target references", names[i]);
    }
    const char *options = reference("options.md");
    CONTAINS(options, "| `--cas N` | How many child CAs");
    CONTAINS(options,
             "| `stall-timeout` | How long it waits on a silent connection. | up to 1h | `30s` |");
    const char *fields = reference("fields.md");
    CONTAINS(fields, "| `only_host` | text | The value of `--host`. |");
    assert_true(strstr(fields, "| `delta-size` | snapshot |") <
                strstr(fields, "| `hang` | failure |"));
}

static void check_sentence(const char *name, const char *help)
{
    CHECK(help != NULL && help[strlen(help) - 1] == '.', "%s lacks a sentence of help", name);
}

TEST(every_option_key_and_field_is_explained)
{
    for (enum option_id id = 0; id < OPTION_COUNT; id++) {
        if (option_of(id)->commands != 0)
            check_sentence(option_of(id)->name, option_of(id)->help);
    }
    for (size_t i = 0; profile_field_at(i).key != NULL; i++)
        check_sentence(profile_field_at(i).key, profile_field_at(i).help);
    const struct shape_mapping host = shape_host_mapping(&(struct host_setup){0}, NULL);
    for (size_t i = 0; i < host.key_count; i++)
        check_sentence(host.keys[i].field.key, host.keys[i].field.help);
    for (enum field field = 0; field < FIELD_COUNT; field++) {
        if (record_column(field)->role != COLUMN_AXIS)
            check_sentence(record_column(field)->name, field_traits(field)->help);
    }
}

static size_t count_of(const char *wanted, const char *from, const char *end)
{
    size_t count = 0;
    for (const char *at = from; (at = strstr(at, wanted)) != NULL && at < end; at++)
        count++;
    return count;
}

TEST(help_shows_a_few_options_first_and_every_option_once)
{
    for (size_t i = 0; command_at(i) != NULL; i++) {
        const char *help = must_run(text("rpkisim %s --help", command_at(i)->name));
        const char *examples = strstr(help, "\nExamples:");
        assert_non_null(examples);
        assert_in_range(count_of("\n  --", help, examples), 1, 13);
        for (enum option_id id = 0; id < OPTION_COUNT; id++)
            assert_int_equal(
                count_of(text("\n  --%s ", option_of(id)->name), help, strchr(help, '\0')),
                (option_of(id)->commands & command_at(i)->id) != 0);
    }
}

/* The template lists these by hand. */
TEST(the_reference_names_every_column_of_fit)
{
    const char *section = strstr(reference("fields.md"), "## What fit prints");
    assert_non_null(section);
    must_run("rpkisim corpus --roas 5 --out repo");
    MUST(fs_write("access.log",
                  SPAN("192.0.2.1 - - [01/Mar/2026:10:00:00 +0000] \"GET /notification.xml "
                       "HTTP/1.1\" 200 900 \"-\" \"fort/1.6.6\"\n"
                       "192.0.2.1 - - [01/Mar/2026:11:00:00 +0000] \"GET /notification.xml "
                       "HTTP/1.1\" 200 900 \"-\" \"fort/1.6.6\"\n"),
                  ERR));
    static const char *const inputs[] = {"repo/cache", "access.log"};
    for (size_t i = 0; i < COUNT_OF(inputs); i++) {
        struct span csv = span_of_text(must_run(text("rpkisim fit %s --format csv", inputs[i])));
        assert_true(csv.len > 0);
        for (struct span names = span_take_until(&csv, '\n'); names.len > 0;) {
            const struct span name = span_take_until(&names, ',');
            CONTAINS(section, text("`%.*s`", SPAN_ARGS(name)));
        }
    }
}

/* As complete.sh prints them. */
static const char *offers_for(const char *words)
{
    if (fs_is_vacant("completion")) {
        copy_here(RPKISIM_BUILD "/manual/rpkisim.bash", "completion");
        copy_here(RPKISIM_SOURCE "/tests/sim/cli/complete.sh", "complete.sh");
    }
    const struct outcome outcome = run_program(text("bash complete.sh completion %s", words));
    CHECK(outcome.status == 0 && outcome.errors[0] == '\0', "%s: %s", words, outcome.errors);
    return outcome.out;
}

TEST(each_command_completes_to_the_flags_that_it_accepts)
{
    const char *commands = offers_for("TAB");
    for (size_t i = 0; command_at(i) != NULL; i++) {
        const struct command_entry *command = command_at(i);
        CONTAINS(commands, text("[%s]", command->name));
        const char *flags = offers_for(text("%s --", command->name));
        for (enum option_id id = 0; id < OPTION_COUNT; id++) {
            const char *name = option_of(id)->name;
            enum option_id found;
            CHECK(option_find(span_of_text(name), command->id, "--", &found, ERR) ==
                      (strstr(flags, text("[--%s]", name)) != NULL),
                  "%s and its completion disagree about --%s", command->name, name);
        }
    }
}

TEST(every_choice_is_offered)
{
    for (enum option_id id = 0; id < OPTION_COUNT; id++) {
        const struct option *option = option_of(id);
        if (option_choice(option, 0) == NULL)
            continue;
        size_t command = 0;
        while ((command_at(command)->id & option->commands) == 0)
            command++;
        const char *wanted = "";
        for (size_t i = 0; option_choice(option, i) != NULL; i++)
            wanted = text("%s[%s]", wanted, option_choice(option, i));
        assert_string_equal(
            offers_for(text("%s --%s TAB", command_at(command)->name, option->name)), wanted);
    }
}

TEST(completion_follows_what_has_been_typed)
{
    static const char *const cases[][2] = {
        {"ins", "[inspect]"},
        {"help mo", "[model]"},
        {"nonsense --", ""},
        {"run --dry", "[--dry-run]"},
        {"run oper", "{filenames}[operator]"},
        {"measure for", "{filenames}[fort-rsync][fort]"},
        {"run --dry-run --mod", "[--mode]"},
        {"run --mode e", "[emu]"},
        {"run --mode = e", "[emu]"},
        {"run --mode =", "[sim][emu]"},
        {"run --mode = emu --dry", "[--dry-run]"},
        {"run --protocol rsync,er", "[rsync,erik][rsync,erik-prefetch][rsync,erik-adaptive]"},
        {"run --format csv,", ""},
        {"run --roas TAB", ""},
        {"run --out TAB", "{default}"},
        {"run --from TAB", "{default}"},
        {"run ./", "{default}"},
        {"run --force ./", "{default}"},
        {"report one TAB", "{dirnames}"},
        {"sync https", ""},
    };
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        const char *offers = offers_for(cases[i][0]);
        CHECK(strcmp(offers, cases[i][1]) == 0, "'%s' gives '%s'", cases[i][0], offers);
    }
}

RUN_TESTS(T(the_man_page_is_clean_roff),
          T(the_man_page_shows_every_command_and_option_word_for_word),
          T(a_template_that_names_no_part_is_refused),
          T(the_references_are_as_the_tables_make_them), T(every_option_key_and_field_is_explained),
          T(help_shows_a_few_options_first_and_every_option_once),
          T(the_reference_names_every_column_of_fit),
          T(each_command_completes_to_the_flags_that_it_accepts), T(every_choice_is_offered),
          T(completion_follows_what_has_been_typed))
