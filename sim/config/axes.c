#include "sim/config/axes.h"

#include "corpus/shape/shape.h"
#include "sim/config/option.h"
#include "sim/config/profile.h"
#include "sim/config/scenario_names.h"

bool axes_name_link(const struct value *cell)
{
    bool has_link = false;
    for (enum option_id id = OPTION_LINK; id <= OPTION_SEND_BUFFER; id++)
        has_link |= cell[id].kind != VALUE_NULL;
    return has_link;
}

bool axes_are_timeline(const struct value *cell)
{
    return value_is(cell[OPTION_SCENARIO], scenario_name(SCENARIO_TIMELINE));
}

bool axes_have_no_mix(const struct value *cell)
{
    return cell[OPTION_CLIENT_MIX].kind == VALUE_NULL;
}

bool axes_have_one_protocol(const struct value *cell)
{
    return cell[OPTION_PROTOCOL_MIX].kind == VALUE_NULL;
}

bool axes_are_emulated(const struct value *cell)
{
    return value_is(cell[OPTION_MODE], "emu");
}

bool axes_are_external(const struct value *cell)
{
    return value_is(cell[OPTION_MODE], MODE_EXTERNAL);
}

bool axes_are_simulated(const struct value *cell)
{
    return !axes_are_emulated(cell) && !axes_are_external(cell);
}

bool axes_are_migrating(const struct value *cell)
{
    return cell[OPTION_MIGRATION].kind != VALUE_NULL && !value_is(cell[OPTION_MIGRATION], "none");
}

bool axes_are_shaped(const struct value *cell)
{
    return !axes_are_simulated(cell) && (axes_name_link(cell) || axes_are_timeline(cell));
}

bool axes_are_generated(const struct value *cell)
{
    return cell[OPTION_FROM].kind == VALUE_NULL;
}

bool axes_are_real(const struct value *cell)
{
    return !axes_are_generated(cell);
}

bool axes_are_measured_shape(const struct value *cell)
{
    return value_is(cell[OPTION_SHAPE], "ripe") || value_is(cell[OPTION_SHAPE], "global");
}

bool axes_are_plain_shape(const struct value *cell)
{
    return axes_are_generated(cell) && !axes_are_measured_shape(cell);
}

bool axes_have_many_cas(const struct value *cell)
{
    return value_is(cell[OPTION_SHAPE], shape_name(SHAPE_MANY_CAS));
}

bool axes_are_churn(const struct value *cell)
{
    return value_is(cell[OPTION_SCENARIO], scenario_name(SCENARIO_CHURN));
}

bool axes_are_one_roa(const struct value *cell)
{
    return value_is(cell[OPTION_SCENARIO], scenario_name(SCENARIO_ONE_ROA));
}

bool axes_change_roas(const struct value *cell)
{
    return axes_are_one_roa(cell) || axes_are_churn(cell);
}

bool axes_are_rollover(const struct value *cell)
{
    return value_is(cell[OPTION_SCENARIO], "rollover");
}

bool axes_change_suites(const struct value *cell)
{
    return axes_are_rollover(cell) || axes_are_timeline(cell);
}

bool axes_change_uniformly(const struct value *cell)
{
    return axes_are_timeline(cell) && (cell[OPTION_WORKLOAD].kind == VALUE_NULL ||
                                       value_is(cell[OPTION_WORKLOAD], WORKLOAD_UNIFORM));
}

bool axes_have_kinds_of_change(const struct value *cell)
{
    return axes_are_churn(cell) || axes_change_uniformly(cell);
}

bool axes_are_repeatable(const struct value *cell)
{
    return !axes_are_simulated(cell) || axes_are_timeline(cell);
}

bool axes_have_target(const struct value *cell)
{
    return axes_are_one_roa(cell) || axes_are_rollover(cell);
}

bool axes_are_replay(const struct value *cell)
{
    return value_is(cell[OPTION_SCENARIO], scenario_name(SCENARIO_REPLAY));
}
