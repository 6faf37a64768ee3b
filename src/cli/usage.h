/* Finds options that cannot go together, or that do not suit the outputs. */
#pragma once

#include "cli/options.h"
#include "codec/formats.h"
#include "files/listing/file_list.h"

/* Whether -f names `none`. */
bool usage_writes_nothing(const Options *options);

/* Refuses options that cannot go together. */
bool usage_check_options(const Options *options, Error *err);
/* Refuses --lossless where no output can heed it, since they would be lossy after all. */
bool usage_check_lossless(const Options *options, const FileList *files, Error *err);
/* --labels allows no lossy output. */
bool usage_check_labels(const Options *options, const FileList *files, Error *err);

/* `only` is the format of a run's only output, or NULL. */
void usage_warn_of_idle_options(const Options *options, const ImageFormat *only);
