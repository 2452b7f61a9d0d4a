#include "sim/cli/manual/option_words.h"

#include "sim/cli/cli.h"

void option_add_meaning(struct buf *out, enum option_id id)
{
    const struct option *option = option_of(id);
    help_add_meaning(out, NULL, id);
    for (size_t i = 0; i < MOST_NEEDS; i++) {
        if (need_scope(option->needs[i]) != NULL)
            buf_printf(out, " It applies only to %s.", need_scope(option->needs[i]));
    }
}

/* Those of `commands` that have the same default for an option as `model` has, or lack one too. */
static unsigned commands_like(enum command model, unsigned commands, enum option_id id)
{
    const char *wanted = help_default(model, id);
    unsigned alike = 0;
    for (size_t i = 0; command_at(i) != NULL; i++) {
        const char *other = help_default(command_at(i)->id, id);
        if (wanted == NULL || other == NULL ? wanted == other : strcmp(wanted, other) == 0)
            alike |= command_at(i)->id;
    }
    return alike & commands;
}

void option_add_uses(struct buf *out, enum option_id id)
{
    unsigned left = option_of(id)->commands;
    for (size_t i = 0; command_at(i) != NULL; i++) {
        const enum command first = command_at(i)->id;
        if ((left & first) == 0)
            continue;
        const unsigned alike = commands_like(first, left, id);
        left &= ~alike;
        for (size_t k = i; command_at(k) != NULL; k++) {
            if (alike & command_at(k)->id)
                buf_printf(out, "%s %s", k == i ? "For" : ",", command_at(k)->name);
        }
        if (help_default(first, id) != NULL)
            buf_printf(out, "; default: %s", help_default(first, id));
        buf_add_text(out, left != 0 ? ". " : ".");
    }
}
