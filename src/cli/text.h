/* File names are any bytes. These turn them into text that is safe to show and to parse. */
#pragma once

#include <stdio.h>

#include "core/base.h"

bool text_is_utf8(const char *text);

/* For people: control characters and bytes that are not UTF-8 become escapes, as in C. */
void text_put_escaped(const char *text, FILE *to);
/* The columns that the first `size` bytes take on a terminal once escaped. */
int text_columns(const char *text, size_t size);

/* A quoted JSON string, or null for NULL. Bytes that are not UTF-8 become U+FFFD. */
void text_put_json(const char *text, FILE *to);
void text_put_base64(const char *text, FILE *to);
