#include "sim/config/knob.h"

#include "base/text.h"
#include "sim/config/idle_options.h"
#include "sim/config/overrides.h"
#include "sim/record/remedy.h"

static struct span key_of(const char *name)
{
    return span_of(name, strcspn(name, "="));
}

bool knob_axis_is_searched(enum option_id id)
{
    return id == OPTION_SET || remedy_has_key(span_of_text(option_of(id)->name));
}

void knob_add_name(struct buf *out, enum option_id id, struct value value)
{
    const struct option *option = option_of(id);
    buf_printf(out, "%s=", option->name);
    if (value.kind == VALUE_NULL || value.kind == VALUE_TEXT)
        buf_add_text(out, value.kind == VALUE_TEXT ? value.text : VALUE_DEFAULT);
    else
        buf_add_text(out, quantity_format_exact(option->quantity, value_number(value)).text);
}

static struct knob knob_at(const struct settings *settings, enum option_id id, size_t position,
                           struct arena *arena)
{
    if (id == OPTION_SET)
        return (struct knob){.name = overrides_knob(settings, position), .axis = id};
    const struct value value = settings->of[id].values.items[position];
    SCOPED(buf_free) struct buf name = {0};
    knob_add_name(&name, id, value);
    return (struct knob){arena_text(arena, buf_span(&name)), id, value};
}

bool knob_undoes(const struct knob *knob)
{
    return text_ends_with(knob->name, REMEDY_UNDONE);
}

/* The knobs of one key stand together. */
void knobs_add_undoing(struct knobs *knobs, struct arena *arena)
{
    for (size_t i = 0, count = knobs->count; i < count; i++) {
        const struct knob knob = knobs->items[i];
        if (i > 0 && knobs_share_key(&knobs->items[i - 1], &knob))
            continue;
        const char *name = arena_printf(arena, "%.*s" REMEDY_UNDONE, SPAN_ARGS(key_of(knob.name)));
        ARRAY_PUSH(knobs, ((struct knob){.name = name, .axis = knob.axis}));
    }
}

bool knobs_find(const struct settings *settings, struct arena *arena, struct knobs *knobs,
                struct error *err)
{
    for (enum option_id id = 0; id < AXIS_COUNT; id++) {
        for (size_t i = 1; knob_axis_is_searched(id) && i < settings->of[id].values.count; i++) {
            const struct knob knob = knob_at(settings, id, i, arena);
            if (!remedy_has_key(key_of(knob.name)))
                return fail(err, "%.*s is no change of design, so a search takes one value of it",
                            SPAN_ARGS(key_of(knob.name))) ||
                       settings_blame(settings, id, err);
            ARRAY_PUSH(knobs, knob);
        }
    }
    return knobs->count > 0 ||
           fail(err, "greedy has no change to try; give a list, as in --reissue default,48h") ||
           settings_blame(settings, OPTION_VARY, err);
}

bool knobs_share_key(const struct knob *a, const struct knob *b)
{
    return span_equal(key_of(a->name), key_of(b->name));
}

struct knobs knobs_with(const struct knobs *knobs, struct knob knob)
{
    struct knobs with = {0};
    for (size_t i = 0; i < knobs->count; i++) {
        if (!knobs_share_key(&knobs->items[i], &knob))
            ARRAY_PUSH(&with, knobs->items[i]);
    }
    if (!knob_undoes(&knob))
        ARRAY_PUSH(&with, knob);
    return with;
}

struct cell knobs_apply(const struct knobs *knobs, const struct cell *baseline, struct arena *arena)
{
    struct cell cell = *baseline;
    SCOPED_MEMORY ARRAY(const char *) choices = {0};
    for (size_t i = 0; i < knobs->count; i++) {
        const struct knob *knob = &knobs->items[i];
        if (knob->axis == OPTION_SET)
            ARRAY_PUSH(&choices, knob->name);
        else
            cell_set(&cell, knob->axis, knob->value);
    }
    if (choices.count > 0)
        cell_set(&cell, OPTION_SET,
                 overrides_with(cell.settings, choices.items, choices.count, arena));
    return cell;
}

bool knob_acts(const struct knob *knob, const struct cell *cell, struct error *why)
{
    /* Going back to the default acts wherever the baseline's value does. */
    if (text_ends_with(knob->name, "=" VALUE_DEFAULT) || knob_undoes(knob))
        return true;
    return option_acts_in(cell, knob->axis, key_of(knob->name), why);
}
