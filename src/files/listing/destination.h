/* What -o means, and the name and format that it gives each output. */
#pragma once

#include "files/listing/listing.h"
#include "files/listing/template.h"

typedef enum {
    TO_STANDARD_OUTPUT,
    TO_FILE,
    TO_DIRECTORY,
    TO_TEMPLATE,
    TO_INPUT,
    TO_NOWHERE,
} DestinationKind;

typedef struct {
    DestinationKind kind;
    char *text; /* -o with the variant's values, for the owner to free; NULL in place */
    const ImageFormat *format; /* what -f or an extension in -o asks for */
    bool names_archives;
    const ImageFormat *member_format; /* what -f asks for then */
    Template template;
    Path directory;
} Destination;

bool destination_parse(Destination *destination, const FileListParams *params, Naming naming,
                       Error *err);

/* Refuses an input that cannot be given a name, and finds out what naming it will need. */
bool destination_admit(const Destination *destination, ListedFile *file, Error *err);
/* Whether its name is that of a read-only format, and gets another extension unasked. */
bool destination_renames(const Destination *destination, const ListedFile *file);
/* The name is empty for an input that cannot have an output. */
void destination_name(const Destination *destination, const ListedFile *file, Path *output);
/* NULL stands for the input's. */
const ImageFormat *destination_format(const Destination *destination, const ListedFile *file,
                                      const char *output);
