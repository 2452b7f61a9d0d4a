#include "base/error.h"

#include <errno.h>
#include <stdarg.h>
#include <stdio.h>
#include <string.h>

/* A message that does not fit is cut short, which is still more use than none. */
PRINTF_LIKE(3, 0)
static void compose(struct error *err, const char *suffix, const char *format, va_list args)
{
    struct error composed = {{0}};
    (void)vsnprintf(composed.message, sizeof composed.message, format, args);
    if (*suffix != '\0') {
        const size_t used = strlen(composed.message);
        (void)snprintf(composed.message + used, sizeof composed.message - used, ": %s", suffix);
    }
    *err = composed;
}

void error_set(struct error *err, const char *format, ...)
{
    va_list args;
    va_start(args, format);
    compose(err, "", format, args);
    va_end(args);
}

void error_set_errno(struct error *err, const char *format, ...)
{
    char scratch[128];
    const char *cause = strerror_r(errno, scratch, sizeof scratch);
    va_list args;
    va_start(args, format);
    compose(err, cause, format, args);
    va_end(args);
}

void error_prefix(struct error *err, const char *format, ...)
{
    va_list args;
    va_start(args, format);
    compose(err, err->message, format, args);
    va_end(args);
}
