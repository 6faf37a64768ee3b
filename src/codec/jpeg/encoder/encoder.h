/* Our own JPEG encoder, which gives libjpeg-turbo's bytes sooner. It writes what follows the head
 * of write_head.h, up to the end of the file.
 *
 *     rows -> a row of MCUs -> blocks -> symbols -> bits
 *
 * With the standard tables, symbols are written as they arise. Otherwise they are held as tokens
 * until the picture ends and their tables can be made. */
#pragma once

#include "codec/jpeg/encoder/progressive.h"
#include "codec/jpeg/encoder/scan_writer.h"

/* All zeros is a valid start. It keeps its memory from one picture to the next. */
typedef struct {
    EncodingKind kind;
    McuRow row;
    int last_dc[3];
    ScanWriter writer;
    HeldScan scans[MAX_SCRIPT_SCANS];
    int scan_count;
    TokenPool pool;
} OwnEncoder;

/* `file` is borrowed until the finish. Starting a picture abandons an unfinished one. */
bool own_encoder_start(OwnEncoder *encoder, const EncoderKernels *kernels, Shape shape,
                       const Encoding *encoding, Buffer *file, Error *err);
bool own_encoder_rows(OwnEncoder *encoder, const Image *rows, Error *err);
bool own_encoder_finish(OwnEncoder *encoder, Error *err);
void own_encoder_free(OwnEncoder *encoder);
