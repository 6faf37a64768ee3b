/* Whatever is read from an --incremental record must be found again, and written back the same. */
#include <stdlib.h>
#include <string.h>

#include "files/record/record_index.h"
#include "require.h"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size);

static void check_line(RecordIndex *index, Bytes line)
{
    Provenance parsed, again;
    Path output, output_again;
    if (!record_line_parse(line, &parsed, &output))
        return;
    require(record_index_add(index, line, &(Error){0}));
    require(memcmp(&parsed, &record_index_find(index, &output)->provenance, sizeof parsed) == 0);

    RecordLine written;
    record_line_format(&written, &parsed, &output);
    Bytes bare = {(const uint8_t *)written.text, written.length - 1};
    require(!memchr(bare.data, '\n', bare.size) && !memchr(bare.data, '\r', bare.size));
    require(record_line_parse(bare, &again, &output_again));
    require(memcmp(&parsed, &again, sizeof parsed) == 0);
    require(strcmp(output.text, output_again.text) == 0);
}

static Bytes take_line(Bytes *text)
{
    const uint8_t *end = memchr(text->data, '\n', text->size);
    Bytes line = {text->data, end ? (size_t)(end - text->data) + 1 : text->size};
    *text = (Bytes){text->data + line.size, text->size - line.size};
    return line;
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    require(record_text_version((Bytes){data, size}) <= RECORD_VERSION);
    RecordIndex index = {0};
    for (Bytes text = {data, size}; text.size;)
        check_line(&index, take_line(&text));

    /* Exactly one line counts for each output. */
    size_t left = record_index_shrink(&index);
    Provenance provenance;
    Path output;
    for (Bytes text = {data, size}; text.size;)
        left -= record_index_take(&index, take_line(&text), &provenance, &output);
    require(left == 0);
    record_index_free(&index);
    return 0;
}
