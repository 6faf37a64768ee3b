/* IPTC's Information Interchange Model: a row of datasets, each a field with a number. */
#pragma once

#include "core/base.h"

/* A record's number, times 256, and the dataset's. */
enum {
    IPTC_CHARACTER_SET = 0x015a,
    IPTC_VERSION = 0x0200,
    IPTC_DATE_CREATED = 0x0237,
    IPTC_TIME_CREATED = 0x023c,
    IPTC_AUTHOR = 0x0250,
    IPTC_CREDIT = 0x026e,
    IPTC_COPYRIGHT = 0x0274,
};

typedef struct {
    unsigned id;
    Bytes whole, value;
} IptcDataset;

/* Reads the dataset that opens `rest`, and moves past it. */
bool iptc_next(Bytes *rest, IptcDataset *dataset);
/* Leaves the datasets that KEEP_COPYRIGHT and KEEP_DATE name, and returns the new size. */
size_t iptc_excerpt(uint8_t *iptc, size_t size, unsigned keep);

static inline bool iptc_is_heading(unsigned id)
{
    return id == IPTC_CHARACTER_SET || id == IPTC_VERSION;
}
