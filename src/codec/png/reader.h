/* Two ways to a PNG's rows. Each gives them in order, from any row on, in the layout's shape; a row
 * lasts until the next is asked for. All zeros is a reader with no picture. */
#pragma once

#include "codec/png/layout.h"

/* Ordinary 8-bit files, inflated at one go by libdeflate. It judges no file: at any doubt it
 * declines, before it has given a row. */
typedef struct {
    struct libdeflate_decompressor *inflater;
    Buffer stream, inflated;
    Image picture; /* within `inflated` */
    int rows_ready;
} FastReader;

bool fast_reader_may_take(const Layout *layout);
/* 0 for a file that it will decline. */
size_t fast_reader_memory(const Layout *layout);
/* Only the first `width` pixels of each row will be right. */
bool fast_reader_start(FastReader *reader, const Layout *layout, int width, bool *accepted,
                       Error *err);
const uint8_t *fast_reader_row(FastReader *reader, int y);
void fast_reader_free(FastReader *reader);

/* What libpng reads in place of the file: only the chunks that make the picture, in their proper
 * order, so that nothing else in the file can fail it. */
typedef struct {
    Buffer head;
    ChunkWalk walk;
    uint8_t chunk_head[CHUNK_HEAD_SIZE];
    Bytes queue[3]; /* still to be read: a chunk's head, data and checksum */
} Feed;

/* Every other file, through libpng. */
typedef struct {
    struct png_struct_def *png;
    struct png_info_def *info;
    const Layout *layout;
    Warnings *warnings;
    bool allow_truncated;
    Feed feed;
    Buffer pixels; /* a row, or the whole picture if it is interlaced */
    int next_row;
    int stored_rows, stored_rows_decoded; /* over all passes */
    bool stopped, out_of_data;
    Error failure;
} LibraryReader;

size_t library_reader_memory(const Layout *layout);
/* `layout` and `warnings` are borrowed until the finish. */
bool library_reader_start(LibraryReader *reader, const Layout *layout, bool allow_truncated,
                          Warnings *warnings, Error *err);
/* NULL if the file fails. */
const uint8_t *library_reader_row(LibraryReader *reader, int y, Error *err);
/* Reads the rows that are left, for the verdict. */
bool library_reader_finish(LibraryReader *reader, Error *err);
void library_reader_free(LibraryReader *reader);
