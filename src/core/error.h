/* An error is a value that its job owns: reporting one allocates and prints nothing. */
#pragma once

#include "core/base.h"

BEGIN_C_API

typedef enum {
    ERR_NONE,
    ERR_USAGE,    /* the command is wrong; nothing may be written */
    ERR_INPUT,    /* this file is lost */
    ERR_OUTPUT,   /* this file is lost */
    ERR_MEMORY,   /* this file is lost */
    ERR_REJECTED, /* this file is not wanted, which is no failure */
    ERR_DEVICE,   /* the GPU is lost */
    ERR_FATAL,    /* the run is lost, as to a full disk */
} ErrorKind;

/* The message gives the cause. The front end adds the input's name. */
typedef struct {
    ErrorKind kind;
    char message[1024];
} Error;

#define PRINTF_LIKE(format_at) __attribute__((format(printf, (format_at), (format_at) + 1)))

/* All return false, so that a failure path is one statement. */
bool error_set(Error *err, ErrorKind kind, const char *format, ...) PRINTF_LIKE(3);
/* Puts "TEXT: " before the message. */
bool error_prefix(Error *err, const char *format, ...) PRINTF_LIKE(2);
/* Puts "; TEXT" after it. */
bool error_hint(Error *err, const char *format, ...) PRINTF_LIKE(2);
/* "TEXT: strerror(code)" */
bool error_from_errno(Error *err, ErrorKind kind, int code, const char *format, ...) PRINTF_LIKE(4);
bool error_out_of_memory(Error *err);

enum { MAX_WARNINGS = 6 };

/* What was odd about a file that was still done. */
typedef struct {
    int count;
    char messages[MAX_WARNINGS][160];
} Warnings;

/* Drops repeats, and whatever comes after the first MAX_WARNINGS. */
void warnings_add(Warnings *warnings, const char *format, ...) PRINTF_LIKE(2);

END_C_API
