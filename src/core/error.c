#include "core/error.h"

#include <stdarg.h>
#include <stdio.h>
#include <string.h>

/* Writes "TEXT: cause". When both do not fit, TEXT gives way: it is often a long path. */
static void join(Error *err, const char *cause, const char *format, va_list args)
{
    size_t cause_length = min_size(strlen(cause), sizeof err->message * 3 / 4);
    vsnprintf(err->message, sizeof err->message - cause_length - 2, format, args);
    size_t used = strlen(err->message);
    snprintf(err->message + used, sizeof err->message - used, ": %.*s", (int)cause_length, cause);
}

bool error_set(Error *err, ErrorKind kind, const char *format, ...)
{
    va_list args;
    va_start(args, format);
    vsnprintf(err->message, sizeof err->message, format, args);
    va_end(args);
    err->kind = kind;
    return false;
}

bool error_prefix(Error *err, const char *format, ...)
{
    Error cause = *err;
    va_list args;
    va_start(args, format);
    join(err, cause.message, format, args);
    va_end(args);
    return false;
}

bool error_hint(Error *err, const char *format, ...)
{
    char hint[sizeof err->message];
    va_list args;
    va_start(args, format);
    vsnprintf(hint, sizeof hint, format, args);
    va_end(args);
    Error cause = *err;
    return error_set(err, cause.kind, "%s; %s", cause.message, hint);
}

bool error_from_errno(Error *err, ErrorKind kind, int code, const char *format, ...)
{
    char text[128];
    va_list args;
    va_start(args, format);
    join(err, strerror_r(code, text, sizeof text), format, args);
    va_end(args);
    err->kind = kind;
    return false;
}

bool error_out_of_memory(Error *err)
{
    return error_set(err, ERR_MEMORY, "out of memory");
}

void warnings_add(Warnings *warnings, const char *format, ...)
{
    if (warnings->count == MAX_WARNINGS)
        return;
    char *message = warnings->messages[warnings->count];
    va_list args;
    va_start(args, format);
    vsnprintf(message, sizeof warnings->messages[0], format, args);
    va_end(args);
    for (int i = 0; i < warnings->count; i++)
        if (strcmp(warnings->messages[i], message) == 0)
            return;
    warnings->count++;
}
