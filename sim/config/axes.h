/* What kind of cell some axes make. */
#pragma once

#include "sim/config/cell.h"

static inline bool axes_have_one_protocol(const struct value *cell)
{
    return cell[OPTION_PROTOCOL_MIX].kind == VALUE_NULL;
}
