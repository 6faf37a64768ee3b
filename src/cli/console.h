/* The standard streams. Any thread may print a message; a status line stays below them all. */
#pragma once

#include "core/error.h"

/* Call it first. A standard descriptor that is closed is given a stand-in on which all use fails,
 * so that no file that the run opens can take its number. */
bool console_init(Error *err);

/* "imgkiln: TEXT" on standard error, as one line, with control characters escaped. */
void console_message(const char *format, ...) PRINTF_LIKE(1);
/* The same without the program's name, for lines that belong to the message before them. */
void console_detail(const char *format, ...) PRINTF_LIKE(1);

enum { STATUS_LINE_SIZE = 256 };

/* Replaces the status line, which must fit the terminal. */
void console_show_status(const char *line);
/* Erases the status line for good. */
void console_end_status(void);

/* Fails if anything printed to standard output has been lost. One thread at a time may ask. */
bool console_check_output(Error *err);
bool console_flush_output(Error *err);
