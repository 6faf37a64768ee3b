/* libjpeg-turbo, whose errors come back as values. It leaves a failed call by longjmp, so each
 * function that enters it opens with `if (setjmp(trap->escape)) return false;`. */
#pragma once

#include "core/error.h"

#include <setjmp.h>
#include <stdio.h> /* jpeglib.h needs it first */

#include <jpeglib.h>

#include <jerror.h>

typedef struct {
    struct jpeg_error_mgr manager;
    jmp_buf escape;
    Error *err;          /* of the call in progress */
    ErrorKind kind;      /* of the library's own errors */
    const char *context; /* goes before their messages */
} JpegTrap;

/* The result is for a libjpeg object's `err`. Warnings are dropped. */
struct jpeg_error_mgr *jpeg_trap_init(JpegTrap *trap, ErrorKind kind, const char *context);

/* Leaves the library, with `trap->err` set already. */
_Noreturn void jpeg_trap_escape(JpegTrap *trap);
