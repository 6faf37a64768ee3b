#pragma once

#include "codec/format.h"

extern const FormatDecoder bmp_decoder;
