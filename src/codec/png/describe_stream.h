/* Decides whether the GPU may try a PNG. */
#pragma once

#include "codec/png/layout.h"
#include "codec/png/png_stream.h"

/* False: it is left to the host. It reads none of the picture's data. */
bool describe_stream(const Layout *layout, PngStream *stream);
