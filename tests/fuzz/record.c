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
    require(record_index_take(index, line, &again, &output_again));
    require(!record_index_take(index, line, &again, &output_again));
    require(memcmp(&parsed, &record_index_find(index, &output)->provenance, sizeof parsed) == 0);

    RecordLine written;
    record_line_format(&written, &parsed, &output);
    Bytes bare = {(const uint8_t *)written.text, written.length - 1};
    require(!memchr(bare.data, '\n', bare.size) && !memchr(bare.data, '\r', bare.size));
    require(record_line_parse(bare, &again, &output_again));
    require(memcmp(&parsed, &again, sizeof parsed) == 0);
    require(strcmp(output.text, output_again.text) == 0);
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    require(record_text_version((Bytes){data, size}) <= RECORD_VERSION);
    RecordIndex index = {0};
    for (size_t at = 0, length; at < size; at += length) {
        const uint8_t *end = memchr(data + at, '\n', size - at);
        length = end ? (size_t)(end - data) + 1 - at : size - at;
        check_line(&index, (Bytes){data + at, length});
    }
    record_index_free(&index);
    return 0;
}
