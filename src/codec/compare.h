/* Lets --check see through the compression of a format that loses nothing. */
#pragma once

#include "codec/format.h"

/* An ImageFormat's `same_picture`. Two files are the same if each of their pages decodes to the
 * same pixels and the same metadata. Filters, strips, interlacing, a palette and the coder are all
 * just compression. */
bool same_when_decoded(Bytes a, Bytes b, bool *same, Error *err);
