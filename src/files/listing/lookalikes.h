/* Asks the disk whether two names that fold alike are one file.
 *
 * The type of a file system does not tell, since it may be an option of the mount or of the
 * directory. Nor do inode numbers, which FUSE makes up for each spelling. */
#pragma once

#include "files/key_map.h"

/* All zeros is ready for use. */
typedef struct {
    bool read_only;   /* a name that is free is then taken to differ from any other */
    KeyMap keep_case; /* the directories that were seen to tell "a" from "A" */
    Key listed;       /* the directory that was read last */
    bool could_list;
    KeyMap entries; /* its names, as it spells them */
} Lookalikes;

typedef struct {
    const char *directory; /* one that exists, ending in a slash; or "" */
    bool is_deeper;        /* the names are to go in a directory below it that is yet to be made */
    const char *first, *second;
} NamePair;

/* It fails only for want of memory. */
bool lookalikes_are_one(Lookalikes *lookalikes, const NamePair *pair, bool *are_one, Error *err);
void lookalikes_free(Lookalikes *lookalikes);
