/* What becomes of each property of an XMP packet. */
#pragma once

#include "codec/metadata/metadata.h"

typedef enum { PROPERTY_KEEP, PROPERTY_DROP, PROPERTY_UPRIGHT } Treatment;

/* A prefix that a packet binds to a namespace that we know. */
typedef struct {
    char prefix[32]; /* empty for the default namespace */
    const char *usual;
} PrefixAlias;

typedef struct {
    const MetadataEdits *edits;
    PrefixAlias aliases[16];
    size_t alias_count;
} PropertyRules;

/* Borrows `edits`, but not the packet. */
void property_rules_init(PropertyRules *rules, Bytes packet, const MetadataEdits *edits);
Treatment property_treatment(const PropertyRules *rules, Bytes qualified_name);
