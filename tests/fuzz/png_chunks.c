/* Any bytes as a PNG: through the chunk walker, the metadata and both readers. */
#include "codec/png/head.h"
#include "codec/png/png_codec.h"
#include "png_checks.h"

enum { MAX_FUZZED_PIXELS = 1 << 16 };

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size);

/* Few mutations would get past the checksums. */
static void mend_checksums(uint8_t *file, size_t size)
{
    ChunkWalk walk = chunk_walk((Bytes){file, size});
    for (Chunk chunk; chunk_next(&walk, &chunk);)
        if (!chunk.cut_short)
            chunk_seal(file + (chunk.whole.data - file), chunk.type, chunk.data.size);
}

/* What is written from the metadata must be whole chunks. */
static void carry_metadata_of(const Probe *probe)
{
    Metadata metadata = {0};
    Warnings warnings = {0};
    Buffer head = {0};
    Error err;
    REQUIRE(png_read_metadata(probe, KEEP_ALL, &metadata, &warnings, &err));
    if (probe->file.size % 2)
        metadata.texts.size = 0; /* so that the comment is written as a JPEG's would be */
    REQUIRE(head_write(&head, probe->shape, &metadata, &err));
    ChunkWalk walk = chunk_walk(buffer_bytes(&head));
    for (Chunk chunk; chunk_next(&walk, &chunk);)
        REQUIRE(chunk_is_intact(&chunk));
    REQUIRE(walk.rest.size == 0);
    buffer_free(&head);
    metadata_free(&metadata);
}

static void read_file(Bytes file)
{
    Probe probe = {.file = file};
    Warnings warnings = {0};
    Error err;
    if (!png_probe(&(ReadOptions){0}, &probe, &warnings, &err))
        return;
    carry_metadata_of(&probe);

    Layout layout;
    REQUIRE(layout_read(file, &layout, &warnings, &err));
    if (shape_pixels(layout.shape) > MAX_FUZZED_PIXELS || !layout_verify(&layout, &err))
        return;
    Buffer pixels = {0};
    read_both_ways(&layout, file.size % 2, &pixels);
    buffer_free(&pixels);
}

/* The signature is the dispatcher's to check, so its first byte can choose the mending. */
int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    static const uint8_t signature[SIGNATURE_SIZE] = {0x89, 'P', 'N', 'G', '\r', '\n', 0x1a, '\n'};
    if (size < SIGNATURE_SIZE)
        return 0;
    uint8_t *file = malloc(size);
    REQUIRE(file);
    memcpy(file, data, size);
    memcpy(file, signature, SIGNATURE_SIZE);
    if (data[0] == signature[0])
        mend_checksums(file, size);
    read_file((Bytes){file, size});
    free(file);
    return 0;
}
