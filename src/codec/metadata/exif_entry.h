/* What becomes of each entry of the EXIF. */
#pragma once

#include "codec/metadata/edits.h"
#include "codec/metadata/ifd.h"

typedef enum { ENTRY_KEEP, ENTRY_DROP, ENTRY_REPLACE, ENTRY_FOLLOW } EntryAction;

typedef struct {
    EntryAction action;
    /* The new value: `count` numbers of this type. A fraction takes two of `numbers`. */
    unsigned type, count;
    uint32_t numbers[4];
} EntryEdit;

typedef struct {
    const IfdFile *file;
    size_t at;
    unsigned tag; /* of the entry that leads to it; 0 for the main directory */
} EntryList;

EntryEdit exif_edit_entry(const EntryList *directory, IfdEntry entry, const MetadataEdits *edits);

/* The directory in a maker note, if its offsets count from the TIFF header as EXIF's do; or 0. */
size_t exif_maker_directory(const IfdFile *file, IfdSpan note);
