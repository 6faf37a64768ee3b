/* Whatever is read from an --incremental record must be found again, and written back the same. */
#include <stdlib.h>
#include <string.h>

#include "files/record/record_text.h"
#include "require.h"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size);

static void check_line(const RecordIndex *index, Bytes line)
{
    Provenance parsed, again;
    Path output, output_again;
    if (!record_line_parse(line, &parsed, &output))
        return;
    require(record_index_find(index, &output, &again));
    require(memcmp(&parsed, &again, sizeof parsed) == 0);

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
    RecordIndex index;
    Error err;
    require(record_index_build(&index, (Bytes){data, size}, &err));
    for (size_t i = 0; i < index.offsets.count; i++)
        check_line(&index, record_index_line(&index, index.offsets.pairs[i].value));
    record_index_free(&index);
    return 0;
}
