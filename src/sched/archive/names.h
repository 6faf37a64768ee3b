/* What a member's name says, by WebDataset's rules. Names are only ever text. */
#pragma once

#include "codec/formats.h"
#include "core/buffer.h"

/* In "train/7.seg.png" the key is "train/7" and the field "seg.png". */
bool names_share_key(const char *a, const char *b);
const char *name_field(const char *name);

/* `fields` is the list that --tar was given, or NULL. */
bool name_is_picture(const char *name, const char *fields);

/* What the picture is written as, where `asked` is -f's format or NULL. NULL stands for its own. */
const ImageFormat *name_format(const char *name, const ImageFormat *asked);
/* Appends the name that it then gets, with its NUL. */
bool name_append_new(const char *name, const ImageFormat *asked, Buffer *to, Error *err);
