/* Leaves out, with a warning, the metadata that a target has no place for. */
#pragma once

#include "codec/format.h"

void fit_metadata(const Target *target, Metadata *metadata);
