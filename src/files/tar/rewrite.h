/* Makes a member's headers fit for new content. All that is not replaced stays as it was. */
#pragma once

#include "core/buffer.h"
#include "files/tar/header.h"

/* Appends `headers`, as tar_next gave them for any member but a sparse one, with this name and,
 * unless that is NULL, this link. The size is left to the last block, which tar_header_seal has to
 * finish. */
bool tar_rewrite(Bytes headers, const char *name, const char *link, Buffer *to, Error *err);

/* Appends the zeros that complete a block. `to` began at the start of one. */
bool tar_pad(Buffer *to, Error *err);
