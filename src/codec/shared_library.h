/* Loads a format's library when the first such file is met. Together they take ten times as long to
 * load as a small JPEG takes to filter, and a machine may lack any of them.
 *
 * A format lists the functions that it calls, and calls them through a table:
 *
 *     #define GIF_FUNCTIONS(X) X(DGifOpen) X(DGifCloseFile)
 *     typedef struct { GIF_FUNCTIONS(LIBRARY_POINTER) } GifFunctions;
 *     static const char *const names[] = {GIF_FUNCTIONS(LIBRARY_NAME) NULL};
 */
#pragma once

#include "core/error.h"

BEGIN_C_API

#define LIBRARY_POINTER(function) __typeof__(function) *(function);
#define LIBRARY_NAME(function) #function,

typedef struct {
    const char *soname;  /* the one that matches the headers; NULL if the build had none */
    const char *package; /* Debian's name for what is to be installed if it is missing */
    const char *const *names;
    void *functions;     /* the table, with a pointer for each name */
    void (*setup)(void); /* runs once, after the table is filled; may be NULL */
    bool is_loaded;
} SharedLibrary;

/* Any thread may call it, and it costs nothing once it has succeeded. */
bool library_load(SharedLibrary *library, Error *err);

END_C_API
