/* Tells of metadata that was to be kept and is not. */
#pragma once

#include "core/error.h"

typedef struct {
    Warnings *warnings;
    /* The first loss of something that people wrote or cameras measured, which forbids replacing
     * the source; or empty. It follows "its". */
    char loss[64];
    bool preview; /* a thumbnail was left out, as it always is */
} Omissions;

void note_loss(Omissions *omissions, const char *name);
/* Each of these warns, and notes a loss. */
void omit(Omissions *omissions, const char *name, const char *reason);
void omit_damaged(Omissions *omissions, const char *name);
/* For EXIF or XMP that differs from the one that counts. */
void omit_second(Omissions *omissions, const char *name);
void omit_content_credentials(Omissions *omissions);

void warn_of_damaged(Warnings *warnings, const char *name);
void warn_of_too_large(Warnings *warnings, const char *name, const char *format_name);
/* `contents` are what follows the picture in its file; NULL stands for nothing. */
void warn_of_trailer(Warnings *warnings, const char *contents);
