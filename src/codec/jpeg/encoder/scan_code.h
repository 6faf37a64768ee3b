/* The Huffman codes of a scan. */
#pragma once

#include "codec/jpeg/encoder/scan_writer.h"
#include "codec/jpeg/scan_script.h"

/* The standard tables, for a list of symbols. */
void scan_code_standard(ScanCode *code, int components);
/* Fits tables to the scan's tokens, and adds their segments to the file. */
bool scan_code_fit(ScanCode *code, ScanSpec scan, int components, const TokenList *tokens,
                   Buffer *file, Error *err);
