#include "sim/cli/manual/manual.h"

#include "sim/cli/cli.h"
#include "sim/config/config.h"

/* What a placeholder stands for, going by its first word: the table has no other sign of a path. */
static const char *kind_of(const char *placeholder)
{
    static const char *const kinds[][2] = {
        {"DIR", "folder"}, {"FILE", "file"}, {"PATH", "file"}, {"CONFIG", "config"}};
    placeholder += placeholder[0] == '[';
    for (size_t i = 0; i < COUNT_OF(kinds); i++) {
        if (strncmp(placeholder, kinds[i][0], strlen(kinds[i][0])) == 0)
            return kinds[i][1];
    }
    return "text";
}

static void add_command(struct buf *out, const struct command_entry *command)
{
    buf_printf(out, "    flags[%s]='", command->name);
    for (enum option_id id = 0; id < OPTION_COUNT; id++) {
        if (option_of(id)->commands & command->id)
            buf_printf(out, " --%s", option_of(id)->name);
    }
    buf_add_text(out, "'\n");
    if (command->most_operands > 0)
        buf_printf(out, "    kinds[%s]='%s'\n", command->name, kind_of(command->synopsis));
    if (strcmp(kind_of(command->synopsis), "config") != 0)
        return;
    buf_printf(out, "    choices[%s]='", command->name);
    for (size_t i = 0; config_built_in(command->id, i) != NULL; i++)
        buf_printf(out, " %s", config_built_in(command->id, i));
    buf_add_text(out, "'\n");
}

static void add_value(struct buf *out, const struct option *option)
{
    if (option_choice(option, 0) == NULL) {
        buf_printf(out, "    kinds[--%s]='%s'\n", option->name, kind_of(option->placeholder));
        return;
    }
    buf_printf(out, "    kinds[--%s]=%s choices[--%s]='", option->name,
               option->stage != STAGE_NONE ? "list" : "choice", option->name);
    for (size_t i = 0; option_choice(option, i) != NULL; i++)
        buf_printf(out, " %s", option_choice(option, i));
    buf_add_text(out, "'\n");
}

void completion_add_tables(struct buf *out)
{
    for (size_t i = 0; command_at(i) != NULL; i++)
        add_command(out, command_at(i));
    for (enum option_id id = 0; id < OPTION_COUNT; id++) {
        if (option_of(id)->commands != 0 && option_of(id)->kind != OPTION_IS_SWITCH)
            add_value(out, option_of(id));
    }
}
