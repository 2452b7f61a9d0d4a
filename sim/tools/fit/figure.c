#include "sim/tools/fit/figure.h"

#include <stdarg.h>
#include <stdio.h>

PRINTF_LIKE(3, 0)
static struct figure figure_of(double value, bool is_measured, const char *format, va_list args)
{
    struct figure figure = {.value = value, .is_measured = is_measured};
    (void)vsnprintf(figure.note, sizeof figure.note, format, args);
    return figure;
}

struct figure figure_measured(double value, const char *format, ...)
{
    va_list args;
    va_start(args, format);
    const struct figure figure = figure_of(value, true, format, args);
    va_end(args);
    return figure;
}

struct figure figure_assumed(double value, const char *format, ...)
{
    va_list args;
    va_start(args, format);
    const struct figure figure = figure_of(value, false, format, args);
    va_end(args);
    return figure;
}
