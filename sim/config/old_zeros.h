/* Version 1 of the files that users write took 0 for none. It still does, and they are told so. */
#pragma once

#include "sim/config/matrix.h"

/* The settings must be resolved, and the cells checked. */
void old_zeros_warn(const struct settings *settings, const struct matrix *matrix,
                    struct warner warner);
