/* The chunks that declare a colour space without a profile: gAMA, cHRM, sRGB and cICP. */
#pragma once

#include "codec/colour/tags.h"
#include "codec/png/chunk.h"

enum { COLOUR_CHUNK_KINDS = 4 };

/* Which of them it is, from 0 up; or -1. */
int colour_chunk_kind(const Chunk *chunk);
/* Whether it is one of them, whole and with values that the standard allows. */
bool colour_chunk_is_sound(const Chunk *chunk);
/* Notes what any chunk says about colour. The first sound one of each kind counts. */
void colour_chunk_note(const Chunk *chunk, ColourTags *tags);
