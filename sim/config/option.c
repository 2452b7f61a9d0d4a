#include "sim/config/option.h"

#include "base/text.h"
#include "corpus/shape/generate.h"
#include "corpus/shape/shape.h"
#include "netem/io/http_session.h"
#include "netem/io/socket.h"
#include "netem/testbed/network.h"
#include "protocols/common/fault.h"
#include "protocols/protocol.h"
#include "sim/config/cell.h"
#include "sim/config/profile.h"
#include "sim/config/scenario_names.h"
#include "sim/config/shape_file.h"
#include "sim/record/format_names.h"
#include "sim/record/tables.h"

static const char *suite_choice(size_t index)
{
    return suite_at(index) != NULL ? suite_at(index)->name : NULL;
}

static const char *suite_choice_or(const char *last, size_t index)
{
    return index > 0 && suite_at(index - 1) != NULL && suite_at(index) == NULL
               ? last
               : suite_choice(index);
}

static const char *suite_or_original(size_t index)
{
    return suite_choice_or(SUITE_ORIGINAL, index);
}

static const char *suite_or_null(size_t index)
{
    return suite_choice_or(SUITE_NULL, index);
}

static const char *design_choice(size_t index)
{
    return design_at(index) != NULL ? design_at(index)->name : NULL;
}

static const char *protocol_choice(size_t index)
{
    return protocol_at(index) != NULL ? protocol_at(index)->name : NULL;
}

static bool runs_only_if_named(size_t index)
{
    return protocol_at(index)->runs_only_if_named;
}

static const char *usual_workload(const struct cell *cell)
{
    if (cell_has_real_history(cell))
        return NULL;
    return cell->has.shape && cell->shape->scales ? WORKLOAD_MEASURED : WORKLOAD_UNIFORM;
}

static const char *usual_publisher(const struct cell *cell)
{
    if (cell->settings->states.archive.has_notifications)
        return NULL;
    return cell_changes_uniformly(cell) ? PUBLISHER_BCP : NULL;
}

enum {
    BUILDS_CORPUS = COMMANDS_POLLING | COMMAND_CORPUS | COMMAND_SERVE,
    WRITES_OUT = COMMANDS_EXPERIMENT | COMMAND_CORPUS | COMMAND_REPORT | COMMAND_FIT,
    PRINTS = COMMAND_REPORT | COMMAND_MODEL | COMMAND_INSPECT | COMMAND_SUITES | COMMAND_FIT |
             COMMAND_MEASURE | COMMAND_COMPARE | COMMAND_LOAD,
    SYNCS = COMMAND_RUN | COMMAND_SYNC
};

#define NUMBER(of) .kind = OPTION_IS_NUMBER, .quantity = QUANTITY_##of
#define TEXT(of) .kind = OPTION_IS_##of
#define SWITCH .kind = OPTION_IS_SWITCH
#define CHOICES(...) .choices = ((const char *const[]){__VA_ARGS__, NULL})

static const struct option options[OPTION_COUNT] = {
#define AXIS(id, type, member, flag, kind, traits, ...)                                            \
    [OPTION_##id] = {.name = (flag), .field = FIELD_##id, kind, __VA_ARGS__},
#define SETTING(id, flag, kind, ...) [OPTION_##id] = {.name = (flag), kind, __VA_ARGS__},
#include "sim/record/options.def"
};

const struct option *option_of(enum option_id id)
{
    return &options[id];
}

bool option_find(struct span name, enum command command, const char *dashes, enum option_id *id,
                 struct error *err)
{
    for (enum option_id each = 0; each < OPTION_COUNT; each++) {
        if (text_is_spelling_of(name, options[each].name))
            name = span_of_text(options[each].name);
    }
    const struct option *nearest = NULL;
    size_t least_distance = SIZE_MAX;
    for (*id = 0; *id < OPTION_COUNT; (*id)++) {
        const struct option *option = &options[*id];
        const size_t distance = text_distance(name, span_of_text(option->name));
        if (distance == 0 && option->commands != 0)
            return (option->commands & command) != 0 ||
                   fail(err, "%s%s is not an option of this command", dashes, option->name);
        if ((option->commands & command) != 0 && distance < least_distance) {
            nearest = option;
            least_distance = distance;
        }
    }
    if (nearest == NULL || !text_is_near(name, least_distance))
        return fail(err, "unknown option %s%.*s", dashes, SPAN_ARGS(name));
    return fail(err, "unknown option %s%.*s; did you mean %s%s?", dashes, SPAN_ARGS(name), dashes,
                nearest->name);
}
