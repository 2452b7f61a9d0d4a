/*
 * Errors with context. A function that can fail returns false (or NULL) and leaves a sentence
 * in the caller's `struct error`. Callers on the way up may put their own context in front.
 */
#pragma once

#include <stdbool.h>

#define PRINTF_LIKE(format_at, first_at) __attribute__((format(printf, format_at, first_at)))

struct error {
    char message[768];
};

void error_set(struct error *err, const char *format, ...) PRINTF_LIKE(2, 3);
/* As error_set, followed by ": " and the text of errno. */
void error_set_errno(struct error *err, const char *format, ...) PRINTF_LIKE(2, 3);
/* Puts the text and ": " before the message that is already there. */
void error_prefix(struct error *err, const char *format, ...) PRINTF_LIKE(2, 3);

/* The same as expressions that are false, for `return fail(err, ...)`. */
#define fail(err, ...) (error_set(err, __VA_ARGS__), false)
#define fail_errno(err, ...) (error_set_errno(err, __VA_ARGS__), false)
#define fail_in(err, ...) (error_prefix(err, __VA_ARGS__), false)
