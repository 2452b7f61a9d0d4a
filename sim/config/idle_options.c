#include "sim/config/idle_options.h"

#include "sim/config/conditions.h"
#include "sim/config/knob.h"
#include "sim/config/profile.h"
#include "sim/config/protocol_mix.h"

/* An axis or a key of --set, and what it takes to act. */
struct given_option {
    enum option_id axis;
    const enum need *needs;              /* MOST_NEEDS of them */
    const struct parameter_table *table; /* of the protocols that have it; NULL for any */
    const struct profile_field *field;   /* NULL for an axis */
};

/* How many of its conditions a cell of one protocol meets before one fails, as `why` then says. */
static size_t conditions_met(const struct given_option *option, const struct cell *cell,
                             struct error *why)
{
    /* Only an experiment's cells have clients and protocols to ask about. */
    const bool is_experiment = cell->settings->command & COMMANDS_POLLING;
    const struct profile_field *field = option->field;
    if (option->table != NULL && is_experiment && cell->protocol->parameters != option->table) {
        error_set(why, "it applies only to %s", option->table->owner);
        return 0;
    }
    if (field != NULL && field->is_outranked &&
        cell->written[field->outranked_by].kind != VALUE_NULL) {
        error_set(why, "--%s outranks it", option_of(field->outranked_by)->name);
        return 0;
    }
    for (size_t i = 0; i < MOST_NEEDS; i++) {
        const enum need need = option->needs[i];
        if ((is_experiment || need_scope(need) != NULL) && !need_is_met(need, cell)) {
            need_explain(need, why);
            return 1 + i;
        }
    }
    return SIZE_MAX;
}

/* Each of these three says whether something can act. If it cannot, `why` says why. */

/* The reason is that of the cell which comes nearest. */
static bool acts_somewhere(const struct matrix *matrix, const struct given_option *option,
                           struct error *why)
{
    size_t most_met = 0;
    error_set(why, "no case that could use it has it");
    for (size_t i = 0; i < matrix->cells.count; i++) {
        struct protocol_parts parts;
        struct error reason;
        if (!cell_protocol_parts(&matrix->cells.items[i], &parts, &reason))
            return true;
        for (size_t j = 0; j < parts.count; j++) {
            const size_t met = conditions_met(option, &parts.items[j].cell, &reason);
            if (met == SIZE_MAX && parts.items[j].cell.written[option->axis].kind != VALUE_NULL)
                return true;
            if (met == SIZE_MAX || met < most_met)
                continue;
            most_met = met;
            *why = reason;
        }
    }
    return false;
}

static bool override_acts(const struct settings *settings, const struct matrix *matrix,
                          struct span key, struct error *why)
{
    const struct profile_field field = profile_field_find(key);
    const bool publishes = settings->command == COMMAND_SERVE ||
                           settings_include(settings, OPTION_SCENARIO, "timeline");
    const bool is_taken = field.parameter != NULL || (settings->command & COMMANDS_POLLING) ||
                          (publishes && span_starts_with(key, SPAN("publisher.")));
    if (!is_taken)
        return fail(why, "this command does not use that profile");
    if (settings->command == COMMAND_CORPUS && publishes && field.parameter != NULL)
        return fail(why, "an archive holds only RRDP's files");
    if (settings->command == COMMAND_MEASURE && !settings->of[OPTION_CLIENT].is_given &&
        span_starts_with(key, SPAN("client.")))
        return fail(why, "it changes the profile of --client, and there is none");
    const struct given_option option = {OPTION_SET, field.needs, protocol_parameters_with(key),
                                        &field};
    return acts_somewhere(matrix, &option, why);
}

static bool axis_acts(const struct settings *settings, const struct matrix *matrix,
                      enum option_id id, struct error *why)
{
    if (id == OPTION_SET ||
        (settings->of[id].values.count == 1 && settings_value(settings, id).kind == VALUE_NULL))
        return true;
    const struct given_option option = {.axis = id, .needs = option_of(id)->needs};
    return acts_somewhere(matrix, &option, why);
}

bool option_acts_in(const struct cell *cell, enum option_id id, struct span key, struct error *why)
{
    struct cell only = *cell;
    const struct matrix matrix = {.cells = {.items = &only, .count = 1}};
    if (id == OPTION_SET)
        return override_acts(cell->settings, &matrix, key, why);
    return axis_acts(cell->settings, &matrix, id, why);
}

static bool ignores_fates(const struct matrix *matrix)
{
    for (size_t i = 0; i < matrix->cells.count; i++) {
        const struct cell *cell = &matrix->cells.items[i];
        if (!cell_is_timeline(cell) &&
            (cell_shape_has_limits(cell) || cell_shape_has_outages(cell)))
            return true;
    }
    return false;
}

/* A search finds out for itself whether its knobs can act, as one may need another. */
static bool is_searched(const struct settings *settings, struct span key)
{
    size_t choices = 0;
    for (size_t i = 0; settings_search(settings) && i < settings->override_choices.count; i++) {
        struct span choice = span_of_text(settings->override_choices.items[i]);
        choices += span_equal(span_take_until(&choice, '='), key);
    }
    return choices > 1;
}

static void warn_of_overrides(const struct settings *settings, const struct matrix *matrix,
                              struct warner warner)
{
    struct span key = {0};
    for (size_t i = 0; i < settings->override_choices.count; i++) {
        struct span value = span_of_text(settings->override_choices.items[i]);
        const struct span next_key = span_take_until(&value, '=');
        /* A key that is left at its default asks for no effect. */
        if (span_equal(next_key, key) || span_equal(value, SPAN(VALUE_DEFAULT)))
            continue;
        key = next_key;
        if (is_searched(settings, key))
            continue;
        struct error warning;
        if (override_acts(settings, matrix, key, &warning))
            continue;
        error_prefix(&warning, "--set %.*s has no effect", SPAN_ARGS(key));
        warner.warn(warner.context, warning.message);
    }
}

void idle_options_warn(const struct settings *settings, const struct matrix *matrix,
                       struct warner warner)
{
    for (enum option_id id = 0; id < AXIS_COUNT; id++) {
        struct error warning;
        if (settings_search(settings) && settings->of[id].values.count > 1 &&
            knob_axis_is_searched(id))
            continue;
        if (!settings->of[id].is_given || axis_acts(settings, matrix, id, &warning))
            continue;
        error_prefix(&warning, "--%s has no effect", option_of(id)->name);
        warner.warn(warner.context, warning.message);
    }
    if ((settings->command & COMMANDS_EXPERIMENT) && ignores_fates(matrix))
        warner.warn(warner.context, "a shape's server-rate, rsync-slots, outages and dead have no "
                                    "effect outside a timeline (--duration)");
    warn_of_overrides(settings, matrix, warner);
}
