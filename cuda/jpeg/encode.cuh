/* Baseline JPEG encoding with the standard tables, equal to libjpeg-turbo's in every byte.
 *   pack.cu   converts, transforms and codes a tile of MCUs into a slot of its own
 *   stuff.cu  joins the slots' bits and stuffs them, for the whole batch into one run of bytes */
#pragma once

#include "encode_work.cuh"

/* For gray or RGB. It gives what follows the scan header, with the end marker. */
extern const LaneEncoder baseline_jpeg_encoder;
