/* Turns blocks into the tokens of a progressive file's scans. All the scans advance together, so a
 * block is read while it is in cache and never again. */
#pragma once

#include "codec/jpeg/encoder/mcu_row.h"
#include "codec/jpeg/encoder/tokens.h"
#include "codec/jpeg/scan_script.h"

/* Blocks that have no more symbols in their band. One symbol stands for them all, and comes before
 * their correction bits, so two tokens are set aside for it. */
typedef struct {
    Token *symbol;
    uint32_t blocks, correction_bits;
} EobRun;

typedef struct {
    ScanSpec spec;
    TokenList tokens;
    EobRun run;
} HeldScan;

/* The blocks' DC steps must be those of the first scan. */
bool progressive_add_row(HeldScan *scans, int count, const McuRow *row, TokenPool *pool,
                         Error *err);
/* Ends the scan's last run. */
void progressive_end(HeldScan *scan);
