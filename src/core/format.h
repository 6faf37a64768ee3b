#pragma once

typedef enum { FORMAT_UNKNOWN, FORMAT_JPEG, FORMAT_PNG } Format;
