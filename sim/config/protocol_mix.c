#include "sim/config/protocol_mix.h"

#include "base/text.h"
#include "protocols/protocol.h"

static const char *protocol_named(struct span name)
{
    for (size_t i = 0; protocol_at(i) != NULL; i++) {
        if (text_is_spelling_of(name, protocol_at(i)->name))
            return protocol_at(i)->name;
    }
    return NULL;
}

bool cell_protocol_parts(const struct cell *cell, struct protocol_parts *parts, struct error *err)
{
    const struct value text = cell->of[OPTION_PROTOCOL_MIX];
    struct mix mix;
    parts->items[0] = (struct protocol_part){*cell, 1};
    parts->count = 1;
    if (text.kind == VALUE_NULL)
        return true;
    if (!mix_parse(span_of_text(text.text), "protocols", "rrdp:90,rsync:10", &mix, err))
        return false;
    for (parts->count = 0; parts->count < mix.count; parts->count++) {
        const struct span typed = mix.names[parts->count];
        const char *name = protocol_named(typed);
        if (name == NULL)
            return fail(err, "there is no protocol '%.*s'; run --help lists them",
                        SPAN_ARGS(typed));
        for (size_t i = 0; i < parts->count; i++) {
            if (value_is(parts->items[i].cell.of[OPTION_PROTOCOL], name))
                return fail(err, "%s comes twice", name);
        }
        parts->items[parts->count] = (struct protocol_part){*cell, mix.shares[parts->count]};
        parts->items[parts->count].cell.of[OPTION_PROTOCOL] = value_text(name);
    }
    return true;
}
