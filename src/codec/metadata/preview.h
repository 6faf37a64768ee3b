/* Finds pictures inside metadata whose layout is its maker's secret. */
#pragma once

#include "core/base.h"

/* The first JPEG in `bytes`, which may be cut short by their end; empty if there is none. */
Bytes preview_find_jpeg(Bytes bytes);
/* Whether `bytes` hold a JPEG or a PNG. */
bool preview_is_within(Bytes bytes);
