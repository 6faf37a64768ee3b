/* Finds the part of a picture that is not a plain border. */
#pragma once

#include "core/image.h"

/* The smallest rectangle round all that differs from the corners' colour by more than `tolerance`,
 * specks aside. The whole picture if nothing does. */
Rect find_content(const Image *picture, int tolerance);
