#pragma once

#include "ops/gpu.h"

/* Starts the driver. On success there is at least one card. */
bool driver_count_cards(int *count, Error *err);
