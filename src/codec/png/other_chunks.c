#include "codec/png/other_chunks.h"

#include <stdio.h>

#include "codec/metadata/preview.h"

/* These tell of the old samples, their storage, or when they were written. */
static bool is_obsolete(const Chunk *chunk)
{
    static const char *const types[] = {"tRNS", "bKGD", "sBIT", "hIST", "sPLT", "tIME",
                                        "acTL", "fcTL", "fdAT", "iDOT", "mDCV", "cLLI",
                                        "mDCv", "cLLi", "vpAg", "caNv", "orNT"};
    for (size_t i = 0; i < COUNT(types); i++)
        if (chunk_is(chunk, types[i]))
            return true;
    return chunk_is_critical(chunk);
}

/* The standard has a type's last letter in lower case if the chunk does not depend on the pixels.
 */
static bool is_safe_to_copy(const Chunk *chunk)
{
    return chunk->type[CHUNK_TYPE_SIZE - 1] >= 'a';
}

bool png_read_other_chunk(const Chunk *chunk, Metadata *metadata, Error *err)
{
    if (is_obsolete(chunk))
        return true;
    Omissions *omissions = &metadata->omissions;
    char name[sizeof "tYPE chunk"];
    snprintf(name, sizeof name, "%.4s chunk", chunk->type);
    if (chunk_is(chunk, "caBX"))
        omit_content_credentials(omissions);
    else if (!chunk_is_intact(chunk))
        omit_damaged(omissions, name);
    else if (!is_safe_to_copy(chunk) || preview_is_within(chunk->data))
        omit(omissions, name, "it belongs to the picture as it was");
    else
        return buffer_append_bytes(&metadata->unknown, chunk->whole, err);
    return true;
}
