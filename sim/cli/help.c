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

static const struct {
    enum option_group group;
    const char *heading;
} groups[] = {{GROUP_REPOSITORY, "The repository"},
              {GROUP_ALGORITHMS, "Its algorithms and layout"},
              {GROUP_CHANGES, "What changes"},
              {GROUP_TIMELINES, "Timelines, faults and overrides"},
              {GROUP_CLIENTS, "The clients"},
              {GROUP_SERVERS, "The servers, and what they cost"},
              {GROUP_SYNC, "How each sync runs"},
              {GROUP_LINK, "The link"},
              {GROUP_REPEATS, "Repeats and protocols"},
              {GROUP_COMMAND, "This command's own"},
              {GROUP_EXPERIMENT, "The experiment, and its output"}};

static void add_options(struct buf *out, enum command command)
{
    enum { MOST_UNGROUPED = 16 };
    size_t count = 0;
    for (enum option_id id = 0; id < OPTION_COUNT; id++)
        count += (option_of(id)->commands & command) != 0;
    const char *heading = "Options";
    for (size_t i = 0; i < COUNT_OF(groups); i++) {
        if (count > MOST_UNGROUPED)
            heading = groups[i].heading;
        for (enum option_id id = 0; id < OPTION_COUNT; id++) {
            if (option_of(id)->group != groups[i].group || !(option_of(id)->commands & command))
                continue;
            if (heading != NULL)
                buf_printf(out, "\n%s:\n", heading);
            heading = NULL;
            add_option(out, command, id);
        }
    }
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
    add_options(out, command->id);
    buf_printf(out, "\nExamples:\n%s", command->examples);
}
