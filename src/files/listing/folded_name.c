#include "files/listing/folded_name.h"

#include <string.h>
#include <utf8proc.h>

#include "core/text.h"

/* exFAT and NTFS compare capitals, which makes the dotless i an I. Case folding alone does not. */
static utf8proc_int32_t capital(utf8proc_int32_t code, void *unused)
{
    (void)unused;
    return utf8proc_toupper(code);
}

/* False for what is not UTF-8. */
static bool fold_unicode(const char *name, FoldedName *folded)
{
    const utf8proc_ssize_t room = COUNT(folded->codes) - 1;
    utf8proc_ssize_t count =
        utf8proc_decompose_custom((const uint8_t *)name, 0, folded->codes, room,
                                  UTF8PROC_NULLTERM | UTF8PROC_CASEFOLD | UTF8PROC_DECOMPOSE |
                                      UTF8PROC_COMPAT | UTF8PROC_IGNORE,
                                  capital, NULL);
    if (count < 0 || count > room)
        return false;
    folded->length = (size_t)utf8proc_reencode(folded->codes, count, 0);
    return true;
}

static void fold_ascii(const char *name, size_t length, FoldedName *folded)
{
    folded->length = min_size(length, sizeof folded->text);
    for (size_t i = 0; i < folded->length; i++)
        folded->text[i] = lower_case(name[i]);
}

void fold_name(const char *name, FoldedName *folded)
{
    size_t length = 0;
    bool is_ascii = true;
    for (; name[length]; length++)
        is_ascii &= (uint8_t)name[length] <= '~';
    if (is_ascii || !fold_unicode(name, folded))
        fold_ascii(name, length, folded);
    while (folded->length && strchr(". ", folded->text[folded->length - 1]))
        folded->length--;
}
