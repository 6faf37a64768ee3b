#include "codec/jpeg/encoder/encoder.h"

#include "codec/jpeg/encoder/scan_code.h"

bool own_encoder_start(OwnEncoder *encoder, const EncoderKernels *kernels, Shape shape,
                       const Encoding *encoding, Buffer *file, Error *err)
{
    /* A picture's memory need counts tokens only if it has any. */
    if (encoding->kind == ENCODING_BASELINE_JPEG)
        token_pool_free(&encoder->pool);
    token_pool_rewind(&encoder->pool);
    ScanScript script = scan_script(encoding->kind == ENCODING_PROGRESSIVE_JPEG, shape.channels);
    for (int i = 0; i < script.count; i++)
        encoder->scans[i] = (HeldScan){.spec = script.scans[i]};
    encoder->scan_count = script.count;
    encoder->kind = encoding->kind;
    encoder->last_dc[0] = encoder->last_dc[1] = encoder->last_dc[2] = 0;
    encoder->writer.file = file;
    encoder->writer.count = 0;
    if (encoding->kind == ENCODING_BASELINE_JPEG)
        scan_code_standard(&encoder->writer.code, shape.channels);
    return mcu_row_start(&encoder->row, kernels, shape, encoding, err);
}

static bool add_sequential_row(OwnEncoder *encoder, Error *err)
{
    const McuRow *row = &encoder->row;
    int blocks = mcu_row_block_count(row);
    bool ok = true;
    for (int first = 0; ok && first < blocks; first += LIST_BLOCKS) {
        SymbolList list;
        row->kernels->list_symbols(row->blocks + first, min_int(LIST_BLOCKS, blocks - first),
                                   &list);
        ok = encoder->kind == ENCODING_BASELINE_JPEG
                 ? scan_write_symbols(&encoder->writer, &list, err)
                 : tokens_append_symbols(&encoder->scans[0].tokens, &encoder->pool, &list, err);
    }
    return ok;
}

bool own_encoder_rows(OwnEncoder *encoder, const Image *rows, Error *err)
{
    McuRow *row = &encoder->row;
    Image left = *rows;
    bool ok = true;
    while (ok && mcu_row_fill(row, &left)) {
        mcu_row_predict(row, encoder->scans[0].spec.shift, encoder->last_dc);
        ok =
            encoder->kind == ENCODING_PROGRESSIVE_JPEG
                ? progressive_add_row(encoder->scans, encoder->scan_count, row, &encoder->pool, err)
                : add_sequential_row(encoder, err);
    }
    return ok;
}

static bool write_held_scan(ScanWriter *writer, HeldScan *scan, int components, Error *err)
{
    uint8_t header[MAX_SCAN_HEADER];
    size_t header_size = write_scan_header(header, scan->spec, components);
    progressive_end(scan);
    if (!scan_code_fit(&writer->code, scan->spec, components, &scan->tokens, writer->file, err) ||
        !buffer_append(writer->file, header, header_size, err))
        return false;
    for (const TokenChunk *chunk = scan->tokens.first; chunk; chunk = chunk->next)
        if (!scan_write_tokens(writer, chunk, err))
            return false;
    return true;
}

bool own_encoder_finish(OwnEncoder *encoder, Error *err)
{
    static const uint8_t end[] = {0xff, MARKER_EOI};
    ScanWriter *writer = &encoder->writer;
    /* Tokens seldom take more than a byte each, and a file that grew would be there twice. */
    size_t tokens = encoder->pool.chunks_taken * CHUNK_TOKENS;
    if (!buffer_reserve(writer->file, writer->file->size + tokens, err))
        return false;
    for (int i = 0; i < encoder->scan_count; i++) {
        if (encoder->kind != ENCODING_BASELINE_JPEG &&
            !write_held_scan(writer, &encoder->scans[i], encoder->row.shape.channels, err))
            return false;
        if (!scan_write_end(writer, err))
            return false;
    }
    return buffer_append(writer->file, end, sizeof end, err);
}

void own_encoder_free(OwnEncoder *encoder)
{
    token_pool_free(&encoder->pool);
    mcu_row_free(&encoder->row);
}
