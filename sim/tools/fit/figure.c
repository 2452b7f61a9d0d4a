#include "sim/tools/fit/figure.h"

#include <stdarg.h>
#include <stdio.h>

struct figure figure_of(double value, bool is_measured, const char *format, ...)
{
    struct figure figure = {.value = value, .is_measured = is_measured};
    va_list args;
    va_start(args, format);
    (void)vsnprintf(figure.note, sizeof figure.note, format, args);
    va_end(args);
    return figure;
}
