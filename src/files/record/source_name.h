/* A record knows an output's input by two short hashes, so that --prune can spare the older outputs
 * of an input that failed. One is of the input's path as it was given, and the other of the part
 * that an output directory keeps. Either may stay when the command is spelt otherwise. Both leave
 * out the extension. */
#pragma once

#include "files/key_map.h"
#include "files/listing/file_list.h"

uint64_t source_name_of(const FileEntry *entry);

/* A set of inputs holds a name if it has either of its halves. */
bool source_names_add(KeyMap *set, uint64_t name, Error *err);
bool source_names_hold(const KeyMap *set, uint64_t name);
