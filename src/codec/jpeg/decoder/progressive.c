#include "codec/jpeg/decoder/progressive.h"

#include <string.h>

#include "codec/jpeg/decoder/progressive_scans.h"
#include "codec/jpeg/markers.h"

static ScanState *scan_at(const ProgressiveDecoder *decoder, int index)
{
    return (ScanState *)decoder->scans.data + index;
}

static bool is_refinement(const ProgressiveScan *spec)
{
    return spec->round > 0;
}

static void start_scan(ScanState *scan, const JpegScan *file, const ProgressiveScan *spec)
{
    bool is_dc = spec->first == 0;
    int tables = is_dc && is_refinement(spec) ? 0 : spec->component_count;
    int band_size = is_refinement(spec) ? 1 : MAX_AC_SIZE - spec->low_bit;
    for (int i = 0; i < tables; i++) {
        scan->tables[i].code = (HuffmanCode){0};
        short_table_build(&scan->tables[i], spec->codes[i], is_dc ? CODE_DC : CODE_BAND,
                          is_dc ? MAX_DC_SIZE : band_size);
    }
    scan->spec = spec;
    memset(scan->reader.window, 0, sizeof scan->reader.window);
    scan_reader_open(&scan->reader, (Bytes){file->data.data + spec->at, spec->size},
                     spec->restart_interval);
}

bool progressive_start(ProgressiveDecoder *decoder, const JpegScan *file,
                       const JpegKernels *kernels, Error *err)
{
    decoder->file = file;
    decoder->kernels = kernels;
    decoder->grid = mcu_grid(file);
    size_t sets = (size_t)decoder->grid.across * (size_t)decoder->grid.blocks;
    if (!buffer_reset(&decoder->scans, (size_t)file->progressive_count * sizeof(ScanState), err) ||
        !buffer_reset(&decoder->nonzero, sets * sizeof(CoefficientSet), err) ||
        !buffer_reset(&decoder->corrections, sets * sizeof(CoefficientSet), err))
        return false;
    for (int zigzag = 0; zigzag < BLOCK_SIZE; zigzag++)
        decoder->places[coefficient_bit(zigzag)] = (uint8_t)block_place_of_zigzag(zigzag);
    for (int i = 0; i < file->progressive_count; i++)
        start_scan(scan_at(decoder, i), file, &file->progressive[i]);
    return true;
}

static void read_row(ScanState *scan, ScanRun run, int columns)
{
    static void (*const readers[2][2])(ScanState *, const ScanRun *) = {
        {read_first_dc, refine_dc}, {read_first_band, refine_band}};
    for (run.first = 0; run.first < columns; run.first = run.end) {
        run.end = run.first + scan_reader_begin_run(&scan->reader, columns - run.first);
        readers[scan->spec->first > 0][is_refinement(scan->spec)](scan, &run);
    }
}

static void apply_corrections(const ProgressiveDecoder *decoder, const ScanRun *run, int columns,
                              int low_bit)
{
    for (int column = 0; column <= run->pair_shift; column++) {
        int index = run_block(run, column);
        int count = (columns - column + run->pair_shift) >> run->pair_shift;
        decoder->kernels->correct((BlockRow){run->blocks + index, count, run->grid.blocks},
                                  run->corrections + index, low_bit);
    }
}

/* A scan of luma alone has no blocks that only fill up an MCU. */
static void decode_scan(ProgressiveDecoder *decoder, ScanState *scan, int row, Block *blocks,
                        int wanted)
{
    const JpegScan *file = decoder->file;
    const ProgressiveScan *spec = scan->spec;
    McuGrid grid = decoder->grid;
    ScanRun run = {.blocks_in_unit = 1,
                   .grid = grid,
                   .offset = first_block_of(grid, spec->first_component),
                   .blocks = blocks,
                   .nonzero = (CoefficientSet *)decoder->nonzero.data,
                   .corrections = (CoefficientSet *)decoder->corrections.data,
                   .places = decoder->places};
    int columns = grid.across, rows = 1;
    if (spec->component_count > 1) {
        int last_component = spec->first_component + spec->component_count - 1;
        run.blocks_in_unit = first_block_of(grid, last_component) + 1 - run.offset;
    } else if (spec->first_component == 0) {
        run.pair_shift = file->h_factor - 1;
        columns = ceil_div(file->width, BLOCK_SIDE);
        rows = min_int(file->v_factor, ceil_div(file->height, BLOCK_SIDE) - row * file->v_factor);
    }
    for (int i = 0; i < rows; i++, run.offset += file->h_factor) {
        read_row(scan, run, columns);
        if (spec->first > 0 && is_refinement(spec) && spec->first_component < wanted)
            apply_corrections(decoder, &run, columns, spec->low_bit);
    }
}

bool progressive_decode(ProgressiveDecoder *decoder, int row, Block *blocks, int wanted)
{
    memset(decoder->nonzero.data, 0, decoder->nonzero.size);
    for (int i = 0; i < decoder->file->progressive_count; i++) {
        ScanState *scan = scan_at(decoder, i);
        decode_scan(decoder, scan, row, blocks, wanted);
        if (!scan_reader_is_sound(&scan->reader))
            return false;
    }
    return true;
}

/* The probe has found the marker that ends each scan, and judged what follows it. */
bool progressive_finish(const ProgressiveDecoder *decoder)
{
    for (int i = 0; i < decoder->file->progressive_count; i++) {
        const ScanReader *reader = &scan_at(decoder, i)->reader;
        if (!scan_reader_end_marker(reader) || reader->unread.size != MARKER_SIZE)
            return false;
    }
    return true;
}

void progressive_free(ProgressiveDecoder *decoder)
{
    buffer_free(&decoder->scans);
    buffer_free(&decoder->nonzero);
    buffer_free(&decoder->corrections);
}
