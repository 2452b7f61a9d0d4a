#include "sim/cli/cli.h"

#include "sim/config/config.h"
#include "sim/report/text/grid.h"

enum { HELP_INDENT = 25 };

/* `entry` is what stands in the margin. This frees `text`. */
static void add_entry(struct buf *out, const char *entry, struct buf *text)
{
    buf_printf(out, "  %-*s", HELP_INDENT - 2, entry);
    if (strlen(entry) >= HELP_INDENT - 2 && entry[strlen(entry) - 1] != ' ')
        buf_printf(out, "\n%*s", HELP_INDENT, "");
    paragraph_add(out, buf_text(text), HELP_INDENT);
    buf_free(text);
}

void help_add_meaning(struct buf *out, const enum command *command, enum option_id id)
{
    const struct option *option = option_of(id);
    buf_add_text(out, option->help);
    /* The suites are listed once. */
    const bool lists_choices = option->kind != OPTION_IS_SUITE || id == OPTION_SUITE;
    size_t listed = 0;
    for (size_t i = 0; lists_choices && option_choice(option, i) != NULL; i++) {
        if (command == NULL || settings_offer(*command, id, option_choice(option, i)))
            buf_printf(out, "%s%s", listed++ == 0 ? " Choices: " : ", ", option_choice(option, i));
    }
    buf_add_text(out, listed > 0 ? "." : "");
}

const char *help_default(enum command command, enum option_id id)
{
    return settings_fallback(&(struct settings){.command = command}, id);
}

static void add_option(struct buf *out, enum command command, enum option_id id)
{
    const struct option *option = option_of(id);
    struct buf entry = {0};
    struct buf text = {0};
    buf_printf(&entry, "--%s %s", option->name, option->placeholder ? option->placeholder : "");
    help_add_meaning(&text, &command, id);
    const char *fallback = help_default(command, id);
    if (fallback != NULL)
        buf_printf(&text, " Default: %s.", fallback);
    add_entry(out, buf_text(&entry), &text);
    buf_free(&entry);
}

const char *help_heading(enum option_group group)
{
    static const char *const headings[GROUP_COUNT] = {
        [GROUP_REPOSITORY] = "The repository",
        [GROUP_ALGORITHMS] = "Signature algorithms",
        [GROUP_MIGRATION] = "Migration, and growth over years",
        [GROUP_CHANGES] = "What changes before a sync",
        [GROUP_TIMELINES] = "Timelines",
        [GROUP_FAULTS] = "Outages and faults",
        [GROUP_CLIENTS] = "The clients",
        [GROUP_SERVERS] = "The servers and CDNs",
        [GROUP_BILL] = "The bill",
        [GROUP_REMEDIES] = "Ways to make it cheaper",
        [GROUP_SYNC] = "Protocols, and how each sync runs",
        [GROUP_LINK] = "The network link",
        [GROUP_COMMAND] = "Serving, syncing, measuring and comparing",
        [GROUP_EXPERIMENT] = "The experiment, and its output",
    };
    return headings[group];
}

/* Whether the help shows it before the topics. A command that has few options shows them all. */
static bool comes_first(enum command command, enum option_id id)
{
    enum { MOST_UNGROUPED = 16 };
    size_t count = 0;
    for (enum option_id other = 0; other < OPTION_COUNT; other++)
        count += (option_of(other)->commands & command) != 0;
    return count <= MOST_UNGROUPED || (option_of(id)->common_in & command) != 0;
}

static void add_group(struct buf *out, enum command command, enum option_group group, bool first)
{
    for (enum option_id id = 0; id < OPTION_COUNT; id++) {
        const struct option *option = option_of(id);
        if (option->group == group && (option->commands & command) &&
            comes_first(command, id) == first)
            add_option(out, command, id);
    }
}

static void add_options_and_examples(struct buf *out, const struct command_entry *command)
{
    SCOPED(buf_free) struct buf topics = {0};
    for (enum option_group group = 0; group < GROUP_COUNT; group++) {
        SCOPED(buf_free) struct buf rows = {0};
        add_group(&rows, command->id, group, false);
        if (rows.len > 0)
            buf_printf(&topics, "\n%s:\n%s", help_heading(group), buf_text(&rows));
    }
    buf_add_text(out, topics.len > 0 ? "\nThe options that most users need:\n" : "\nOptions:\n");
    for (enum option_group group = 0; group < GROUP_COUNT; group++)
        add_group(out, command->id, group, true);
    buf_printf(out, "\nExamples:\n%s", command->examples);
    if (topics.len > 0)
        buf_printf(out, "\nThe other options follow, by topic.\n%s", buf_text(&topics));
}

static void add_overview(struct buf *out)
{
    buf_add_text(out,
                 "Usage: rpkisim COMMAND [OPTIONS]\n\n"
                 "What rsync, RRDP and Erik cost as RPKI objects grow to post-quantum sizes.\n\n"
                 "Commands:\n");
    for (size_t i = 0; command_at(i) != NULL; i++)
        buf_printf(out, "  %-9s %s\n", command_at(i)->name, command_at(i)->summary);
    buf_add_text(out, "\nExamples:\n");
    for (size_t i = 0; command_at(i) != NULL; i++) {
        const char *examples = command_at(i)->examples;
        buf_add(out, span_of(examples, strcspn(examples, "\n") + 1));
    }
    buf_add_text(out,
                 "\nrpkisim COMMAND --help lists a command's options, and --version prints the "
                 "version.\nExit status: 0 done, 1 a run failed, 2 bad usage or input.\n");
}

static void add_configs(struct buf *out, enum command command)
{
    SCOPED(buf_free) struct buf text = {0};
    buf_add_text(&text, "CONFIG is a YAML file, or one of those that are built in: ");
    config_add_built_in(&text, command);
    buf_add_byte(&text, '.');
    buf_add_byte(out, '\n');
    paragraph_add(out, buf_text(&text), 0);
}

void help_add(struct buf *out, const struct command_entry *command)
{
    if (command == NULL) {
        add_overview(out);
        return;
    }
    buf_printf(out, "Usage: rpkisim %s %s\n\n%s\n\n", command->name, command->synopsis,
               command->summary);
    paragraph_add(out, command->details, 0);
    if (command->id & COMMANDS_EXPERIMENT)
        add_configs(out, command->id);
    add_options_and_examples(out, command);
}
