#include "sim/config/protocol_mix.h"

#include "base/text.h"
#include "protocols/protocol.h"

static const struct protocol *protocol_named(struct span name)
{
    for (size_t i = 0; protocol_at(i) != NULL; i++) {
        if (text_is_spelling_of(name, protocol_at(i)->name))
            return protocol_at(i);
    }
    return NULL;
}

bool cell_protocol_parts(const struct cell *cell, struct protocol_parts *parts, struct error *err)
{
    struct mix mix;
    parts->items[0] = (struct protocol_part){*cell, 1};
    parts->count = 1;
    if (!cell->has.protocol_mix)
        return true;
    if (!mix_parse(span_of_text(cell->protocol_mix), "protocols", "rrdp:90,rsync:10", &mix, err))
        return false;
    for (parts->count = 0; parts->count < mix.count; parts->count++) {
        const struct span typed = mix.names[parts->count];
        const struct protocol *protocol = protocol_named(typed);
        if (protocol == NULL)
            return fail(err, "there is no protocol '%.*s'; run --help lists them",
                        SPAN_ARGS(typed));
        for (size_t i = 0; i < parts->count; i++) {
            if (parts->items[i].cell.protocol == protocol)
                return fail(err, "%s comes twice", protocol->name);
        }
        parts->items[parts->count] = (struct protocol_part){*cell, mix.shares[parts->count]};
        cell_set(&parts->items[parts->count].cell, OPTION_PROTOCOL, value_text(protocol->name));
        if (mix.polls_s[parts->count] > 0 && !cell->has.poll_s)
            cell_set(&parts->items[parts->count].cell, OPTION_POLL_S,
                     value_integer((uint64_t)mix.polls_s[parts->count]));
    }
    return true;
}

bool cell_has_part_that_meets(const struct cell *cell, enum need need)
{
    struct protocol_parts parts;
    if (!(cell->settings->command & COMMANDS_POLLING) ||
        !cell_protocol_parts(cell, &parts, &(struct error){0}))
        return true;
    for (size_t i = 0; i < parts.count; i++) {
        if (need_is_met(need, &parts.items[i].cell))
            return true;
    }
    return false;
}

uint32_t cell_repositories_per_host(const struct cell *cell)
{
    return cell_has_part_that_meets(cell, NEEDS_RRDP) ? cell->repositories_per_host : 0;
}
