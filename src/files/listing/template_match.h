/* Reads a template backwards: from a name to whether some values of its fields would give it. */
#pragma once

#include "core/base.h"

/* Both are relative, and free of "." and of doubled slashes. A field may have any name. Where the
 * search would take too long, the answer is no. */
bool template_could_name(const char *template, const char *path);
