#include "codec/metadata/omissions.h"

#include <stdio.h>

void note_loss(Omissions *omissions, const char *name)
{
    if (!omissions->loss[0])
        snprintf(omissions->loss, sizeof omissions->loss, "%s", name);
}

void omit(Omissions *omissions, const char *name, const char *reason)
{
    warnings_add(omissions->warnings, "%s was left out: %s", name, reason);
    note_loss(omissions, name);
}

void omit_damaged(Omissions *omissions, const char *name)
{
    char loss[sizeof omissions->loss];
    snprintf(loss, sizeof loss, "damaged %s", name);
    warn_of_damaged(omissions->warnings, name);
    note_loss(omissions, loss);
}

void omit_second(Omissions *omissions, const char *name)
{
    char loss[sizeof omissions->loss];
    snprintf(loss, sizeof loss, "second %s", name);
    omit(omissions, loss, "a file may have only one");
}

void omit_content_credentials(Omissions *omissions)
{
    omit(omissions, "C2PA manifest (content credentials)", "it signs the old pixels");
}

void warn_of_damaged(Warnings *warnings, const char *name)
{
    warnings_add(warnings, "the %s is damaged, and was left out", name);
}

void warn_of_too_large(Warnings *warnings, const char *name, const char *format_name)
{
    warnings_add(warnings, "the %s is too large for %s, and was left out", name, format_name);
}

void warn_of_trailer(Warnings *warnings, const char *contents)
{
    if (contents)
        warnings_add(warnings, "what follows the picture was left out: %s", contents);
}
