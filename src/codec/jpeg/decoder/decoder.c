#include "codec/jpeg/decoder/decoder.h"

#include <string.h>

/* A sequential file's coefficients are transformed this many blocks at a time, while they are still
 * in the first cache. */
enum { BLOCKS_AT_ONCE = 48 };

/* Depositing bits takes the first two generations of Zen hundreds of cycles. */
static bool deposits_slowly(void)
{
#ifdef __x86_64__
    return __builtin_cpu_is("amdfam15h") || __builtin_cpu_is("amdfam17h");
#else
    return true;
#endif
}

const JpegKernels *own_decoder_kernels(const JpegScan *scan)
{
    return scan->progressive_count && deposits_slowly() ? NULL : jpeg_avx2_kernels();
}

static int mcus_at_once(const OwnDecoder *decoder)
{
    McuGrid grid = decoder->grid;
    return decoder->scan->progressive_count ? grid.across : BLOCKS_AT_ONCE / grid.blocks;
}

static size_t size_of_mcus(const OwnDecoder *decoder, int mcus)
{
    return (size_t)mcus * (size_t)decoder->grid.blocks * sizeof(Block);
}

bool own_decoder_start(OwnDecoder *decoder, const JpegScan *scan, const DecodeRequest *request,
                       const JpegKernels *kernels, Error *err)
{
    decoder->scan = scan;
    decoder->grid = mcu_grid(scan);
    decoder->next_mcu_row = 0;
    decoder->next_row = request->region.y;
    if (!planes_start(&decoder->planes, scan, request, kernels, err) ||
        !buffer_reset(&decoder->blocks, size_of_mcus(decoder, mcus_at_once(decoder)), err))
        return false;
    if (scan->progressive_count)
        return progressive_start(&decoder->progressive, scan, kernels, err);
    sequential_start(&decoder->sequential, scan);
    return true;
}

/* What is not wanted is still read, since the verdict is on the whole file. */
static bool decode_mcu_row(OwnDecoder *decoder, bool is_wanted)
{
    Planes *planes = &decoder->planes;
    Block *blocks = (Block *)decoder->blocks.data;
    int row = decoder->next_mcu_row++;
    if (is_wanted)
        planes_begin_row(planes, row);
    for (int column = 0, count = 0; column < decoder->grid.across; column += count) {
        count = min_int(mcus_at_once(decoder), decoder->grid.across - column);
        if (is_wanted)
            memset(blocks, 0, size_of_mcus(decoder, count));
        bool is_sound = decoder->scan->progressive_count
                            ? progressive_decode(&decoder->progressive, row, blocks,
                                                 is_wanted ? planes->count : 0)
                            : sequential_decode(&decoder->sequential, blocks, count);
        if (!is_sound || (is_wanted && !planes_transform(planes, blocks, column, count)))
            return false;
    }
    if (is_wanted)
        planes_end_row(planes);
    return true;
}

int own_decoder_rows(OwnDecoder *decoder, const Image *rows)
{
    Planes *planes = &decoder->planes;
    for (int y = 0; y < rows->shape.height; y++, decoder->next_row++) {
        while (decoder->next_mcu_row <= planes_last_mcu_row(planes, decoder->next_row))
            if (!decode_mcu_row(decoder, decoder->next_mcu_row >= planes->first_mcu_row))
                return y;
        planes_give_row(planes, decoder->next_row, image_row(rows, y));
    }
    return rows->shape.height;
}

bool own_decoder_finish(OwnDecoder *decoder)
{
    while (decoder->next_mcu_row < decoder->grid.down)
        if (!decode_mcu_row(decoder, false))
            return false;
    return decoder->scan->progressive_count ? progressive_finish(&decoder->progressive)
                                            : sequential_finish(&decoder->sequential);
}

void own_decoder_free(OwnDecoder *decoder)
{
    planes_free(&decoder->planes);
    progressive_free(&decoder->progressive);
    buffer_free(&decoder->blocks);
}
