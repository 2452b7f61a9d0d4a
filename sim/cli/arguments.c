#include "sim/cli/cli.h"

#include <math.h>

#include "base/fs.h"
#include "netem/io/tls.h"
#include "sim/cli/progress.h"
#include "sim/config/cell_check.h"
#include "sim/config/clients.h"
#include "sim/config/conditions.h"
#include "sim/config/idle_options.h"
#include "sim/config/old_zeros.h"
#include "sim/config/protocol_mix.h"

/* Takes one flag, as "--name value" or "--name=value", and moves `at` to its last argument. */
static bool take_flag(struct settings *settings, char *const **at, struct error *err)
{
    const char *flag = **at;
    if (flag[1] != '-')
        return fail(err, "unknown option %s; options start with two hyphens", flag);
    const char *equals = strchr(flag, '=');
    const struct span name = span_of(flag + 2, strcspn(flag + 2, "="));
    enum option_id id;
    if (!option_find(name, settings->command, "--", &id, err))
        return false;

    const struct option *option = option_of(id);
    if (settings->of[id].is_given && !option_gathers(option) && option->kind != OPTION_IS_OVERRIDES)
        return fail(err, "--%s is given twice%s", option->name,
                    option->stage != STAGE_NONE ? "; for a list, put commas between its values"
                                                : "");
    const char *value = equals != NULL ? equals + 1 : "true";
    if (equals == NULL && option->kind != OPTION_IS_SWITCH) {
        value = (*at)[1];
        if (value == NULL || strncmp(value, "--", 2) == 0)
            return fail(err, "--%s needs a value", option->name);
        (*at)++;
    }
    return settings_add(settings, id, span_of_text(value), err) ||
           fail_in(err, "--%s", option->name);
}

bool parse_arguments(const struct command_entry *command, char *const *arguments,
                     struct invocation *invocation, struct error *err)
{
    bool flags_ended = false;
    for (char *const *at = arguments; *at != NULL; at++) {
        if (!flags_ended && strcmp(*at, "--") == 0) {
            flags_ended = true;
        } else if (!flags_ended && (*at)[0] == '-' && (*at)[1] != '\0') {
            if (!take_flag(&invocation->settings, &at, err))
                return false;
        } else if (flags_ended && (option_of(OPTION_COMMAND)->commands & command->id)) {
            if (!settings_add(&invocation->settings, OPTION_COMMAND, span_of_text(*at), err))
                return false;
        } else if (invocation->operands.count == command->most_operands) {
            return fail(err, "unexpected argument '%s'; usage: rpkisim %s %s", *at, command->name,
                        command->synopsis);
        } else {
            ARRAY_PUSH(&invocation->operands, *at);
        }
    }
    return invocation->operands.count >= command->least_operands ||
           fail(err, "an argument is missing; usage: rpkisim %s %s", command->name,
                command->synopsis);
}

bool read_ca_file(const char *path, struct buf *pem, struct error *err)
{
    if (path == NULL)
        return true;
    if (!fs_read(path, sink_into(pem), err))
        return fail_in(err, "--ca-file");
    return tls_has_certificate(buf_span(pem)) ||
           fail(err, "--ca-file: %s holds no certificate in PEM, with lines that end in LF or CRLF",
                path);
}

static bool has_deltas_with_dictionary(const struct matrix *matrix)
{
    for (size_t i = 0; i < matrix->cells.count; i++) {
        const struct cell *cell = &matrix->cells.items[i];
        if (cell->compression == COMPRESSION_DICTIONARY && cell->has.protocol &&
            cell->protocol->has_sessions)
            return true;
    }
    return false;
}

/* The members of the largest class that may use rsync, if the user chose the classes; or 0. */
static double largest_chosen_class(const struct cell *cell)
{
    struct error unused;
    struct protocol_parts parts;
    if (!cell->has.client_classes || !cell_protocol_parts(cell, &parts, &unused))
        return 0;
    double share = 0;
    for (size_t i = 0; i < parts.count; i++) {
        const struct cell *part = &parts.items[i].cell;
        struct clients kinds;
        if (!need_is_met(NEEDS_RSYNC, part) || !cell_clients(part, &kinds, &unused))
            continue;
        for (size_t j = 0; j < kinds.count; j++)
            share = fmax(share, parts.items[i].share * kinds.items[j].share);
    }
    return ceil(round((double)cell->clients * share) / (double)cell->client_classes);
}

static void warn_of_large_classes(const struct matrix *matrix)
{
    for (size_t i = 0; i < matrix->cells.count; i++) {
        const double members = largest_chosen_class(&matrix->cells.items[i]);
        const double slots = members > 0 ? cell_fewest_slots(&matrix->cells.items[i]) : 0;
        if (members <= slots)
            continue;
        struct error warning;
        error_set(&warning,
                  "one simulated client stands for %s that connect at once, but a host's rsync "
                  "slots hold %s, so "
                  "there may be refusals that real clients would not meet; raise the number, or "
                  "leave the option out",
                  format_count((uint64_t)members).text, format_count((uint64_t)slots).text);
        print_notice("warning: --client-classes: ", warning.message);
        return;
    }
}

static void warn_of_limits(const struct settings *settings, const struct matrix *matrix)
{
    const size_t long_histories =
        (size_t)settings_include(settings, OPTION_SCENARIO, scenario_name(SCENARIO_REPLAY)) +
        settings_include(settings, OPTION_SCENARIO, scenario_name(SCENARIO_TIMELINE));
    if (input_plan_states(&settings->states) > 1 &&
        settings->of[OPTION_SCENARIO].values.count > long_histories)
        print_notice("warning: ",
                     "scenarios other than replay and timeline use only the first --from state");
    for (size_t i = 0; i < settings->states.warnings.count; i++)
        print_notice("warning: --from: ", settings->states.warnings.items[i]);
    if (settings->command == COMMAND_RUN && long_histories == 0 &&
        has_deltas_with_dictionary(matrix))
        print_notice("warning: ",
                     "--compression dictionary: RRDP gains only from its second delta on, "
                     "and a scenario of one step has only a first");
}

/* For a command that publishes over every protocol. */
static void warn_if_nonstandard(const struct cell *cell)
{
    const struct parameters parameters = cell_parameters(cell);
    const struct parameter_table *warned = NULL;
    for (size_t i = 0; protocol_at(i) != NULL; i++) {
        const struct protocol *protocol = protocol_at(i);
        if (protocol->parameters == NULL || protocol->parameters == warned ||
            !protocol_is_nonstandard(protocol, &parameters))
            continue;
        warned = protocol->parameters;
        print_notice("warning: --set: ", warned->nonstandard_warning);
    }
}

static void warn_of_proposed_objects(const struct settings *settings, const struct matrix *matrix)
{
    bool meets_validator = false;
    for (size_t i = 0; i < matrix->cells.count; i++) {
        const struct cell *cell = &matrix->cells.items[i];
        if (cell_has_proposed_objects(cell))
            meets_validator |=
                cell->sign == SIGN_REAL ||
                (settings->command & (COMMAND_CORPUS | COMMAND_SERVE | COMMAND_MEASURE));
    }
    if (meets_validator)
        print_notice("warning: ",
                     "these objects are nonstandard: a validator of today can fetch them, "
                     "but rejects them even under --sign real");
}

bool prepare_matrix(struct settings *settings, struct matrix *matrix, struct error *err)
{
    settings->states.show_progress = progress_show_reading;
    if (!settings_resolve(settings, err) || !matrix_expand(settings, matrix, err))
        return false;
    for (size_t i = 0; i < matrix->cells.count; i++) {
        if (!repository_check(&matrix->cells.items[i], err) ||
            ((settings->command & COMMANDS_POLLING) && !cell_check(&matrix->cells.items[i], err)))
            return false;
    }
    old_zeros_warn(settings, matrix, stderr_warner());
    idle_options_warn(settings, matrix, stderr_warner());
    warn_of_limits(settings, matrix);
    warn_of_large_classes(matrix);
    warn_of_proposed_objects(settings, matrix);
    if (settings->command & (COMMAND_CORPUS | COMMAND_SERVE))
        warn_if_nonstandard(matrix->cells.items);
    return true;
}
