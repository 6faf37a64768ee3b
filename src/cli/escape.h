/* File names are any bytes. These turn them into text that is safe to show and to parse. */
#pragma once

#include <stdio.h>

#include "core/base.h"

/* For people: control characters and bytes that are not UTF-8 become escapes, as in C. */
void put_escaped(const char *text, FILE *to);
/* The columns that the first `size` bytes take on a terminal once escaped. */
int escaped_columns(const char *text, size_t size);

/* A quoted JSON string, or null for NULL. Bytes that are not UTF-8 become U+FFFD. */
void put_json_string(const char *text, FILE *to);
void put_base64(const char *text, FILE *to);
