#include "sim/config/idle_options.h"

#include "sim/config/conditions.h"
#include "sim/config/profile.h"
#include "sim/config/protocol_mix.h"

/* Whether any cell that has the axis meets the need, with any of its protocols. */
static bool is_met_somewhere(const struct matrix *matrix, enum option_id id, enum need need)
{
    for (size_t i = 0; i < matrix->cells.count; i++) {
        struct protocol_parts parts;
        if (matrix->cells.items[i].written[id].kind == VALUE_NULL ||
            !cell_protocol_parts(&matrix->cells.items[i], &parts, &(struct error){0}))
            continue;
        for (size_t j = 0; j < parts.count; j++) {
            if (need_is_met(need, &parts.items[j].cell))
                return true;
        }
    }
    return false;
}

static bool runs_protocol_of(const struct matrix *matrix, const struct parameter_table *table)
{
    for (size_t i = 0; i < matrix->cells.count; i++) {
        struct protocol_parts parts;
        if (!matrix->cells.items[i].has.set ||
            !cell_protocol_parts(&matrix->cells.items[i], &parts, &(struct error){0}))
            continue;
        for (size_t j = 0; j < parts.count; j++) {
            if (parts.items[j].cell.protocol->parameters == table)
                return true;
        }
    }
    return false;
}

/* Each of these three says whether something can act. If it cannot, `why` says why. */

static bool needs_are_met(const struct settings *settings, const struct matrix *matrix,
                          enum option_id id, const enum need needs[MOST_NEEDS], struct error *why)
{
    for (size_t i = 0; i < MOST_NEEDS && needs[i] != NEEDS_NOTHING; i++) {
        /* Only an experiment's cells have clients and protocols to ask about. */
        if (need_scope(needs[i]) == NULL && !(settings->command & COMMANDS_EXPERIMENT))
            continue;
        if (!is_met_somewhere(matrix, id, needs[i])) {
            need_explain(needs[i], why);
            return false;
        }
    }
    return true;
}

static bool override_acts(const struct settings *settings, const struct matrix *matrix,
                          struct span key, struct error *why)
{
    const struct parameter_table *table = protocol_parameters_with(key);
    if (table != NULL) {
        if ((settings->command & COMMANDS_EXPERIMENT) && !runs_protocol_of(matrix, table))
            return fail(why, "it applies only to %s", table->owner);
        return true;
    }
    if (settings->command != COMMAND_RUN)
        return fail(
            why, "only run has profiles; this command takes only protocols' parameters, such as %s",
            protocol_parameter_at(0)->key);
    const struct profile_field *field = profile_field_find(key);
    if (field->is_outranked && matrix_uses(matrix, field->outranked_by))
        return fail(why, "--%s outranks it", option_of(field->outranked_by)->name);
    return needs_are_met(settings, matrix, OPTION_SET, field->needs, why);
}

static bool axis_acts(const struct settings *settings, const struct matrix *matrix,
                      enum option_id id, struct error *why)
{
    if (settings->of[id].values.count == 1 && settings_value(settings, id).kind == VALUE_NULL)
        return true;
    return needs_are_met(settings, matrix, id, option_of(id)->needs, why);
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

void idle_options_warn(const struct settings *settings, const struct matrix *matrix,
                       struct warner warner)
{
    struct error warning;
    for (enum option_id id = 0; id < AXIS_COUNT; id++) {
        if (!settings->of[id].is_given || axis_acts(settings, matrix, id, &warning))
            continue;
        error_prefix(&warning, "--%s has no effect", option_of(id)->name);
        warner.warn(warner.context, warning.message);
    }
    if ((settings->command & COMMANDS_EXPERIMENT) && ignores_fates(matrix))
        warner.warn(warner.context, "a shape's server-rate, rsync-slots, outages and dead have no "
                                    "effect outside a timeline (--duration)");
    struct span key = {0};
    for (size_t i = 0; i < settings->override_choices.count; i++) {
        struct span pair = span_of_text(settings->override_choices.items[i]);
        const struct span last_key = key;
        key = span_take_until(&pair, '=');
        if (span_equal(key, last_key) || override_acts(settings, matrix, key, &warning))
            continue;
        error_prefix(&warning, "--set %.*s has no effect", SPAN_ARGS(key));
        warner.warn(warner.context, warning.message);
    }
}
