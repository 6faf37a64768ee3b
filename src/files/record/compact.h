/* Rewrites a record without the lines that are of no more use. */
#pragma once

#include "files/record/record_file.h"

/* Drops the lines that are damaged or superseded, and with `drops_gone` those whose output is gone.
 * While another run is appending, or if anything fails, the record stays as it is, which is as good
 * but for its length. */
void record_file_compact(RecordFile *file, bool drops_gone);
