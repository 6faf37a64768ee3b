/* Baseline JPEG encoding with the standard tables, equal to libjpeg-turbo's in every byte.
 *   pack.cu   converts, transforms and codes a tile of MCUs into a slot of its own
 *   stuff.cu  joins the slots' bits and stuffs them, for the whole batch into one run of bytes */
#pragma once

#include "jpeg/encode_work.cuh"

/* Roughly how much device memory encoding takes beside its input and output. */
size_t jpeg_encode_footprint(Shape shape, bool subsample);
size_t jpeg_block_count(Shape shape, bool subsample);

/* Pictures follow one another in `coded`. One that ends past `capacity` is incomplete, but its span
 * is right. False: no room. */
bool jpeg_encode_record(Recorder *recorder, const EncodeWork *works, int count, uint8_t *coded,
                        size_t capacity);
