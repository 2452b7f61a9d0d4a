/* A warning from a printf format. */
#pragma once

#include "sim/config/settings.h"

#define WARN(warner, ...)                                                                          \
    do {                                                                                           \
        struct error sentence;                                                                     \
        error_set(&sentence, __VA_ARGS__);                                                         \
        (warner).warn((warner).context, sentence.message);                                         \
    } while (0)
