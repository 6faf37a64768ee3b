#include "codec/metadata/xmp_property.h"

#include <stdio.h>
#include <string.h>

#include "core/bytes.h"

enum { NAME_SIZE = 128 };

/* The names below use these prefixes, but a packet may choose others. */
static const struct {
    const char *prefix, *uri;
} namespaces[] = {
    {"tiff", "http://ns.adobe.com/tiff/1.0/"},
    {"exif", "http://ns.adobe.com/exif/1.0/"},
    {"xmp", "http://ns.adobe.com/xap/1.0/"},
    {"photoshop", "http://ns.adobe.com/photoshop/1.0/"},
};

/* Prefixes of the names of properties that describe the input and not the output. */
static const char *const stale_names[] = {
    "xmp:Thumbnails",
    "xap:Thumbnails",
    "tiff:ImageWidth",
    "tiff:ImageLength",
    "exif:PixelXDimension",
    "exif:PixelYDimension",
    "GImage:",
    "GDepth:",
    "GCamera:MotionPhoto",
    "GCamera:MicroVideo",
    "Container:Directory",
    "hdrgm:",
};
static const char *const density_names[] = {"tiff:XResolution", "tiff:YResolution",
                                            "tiff:ResolutionUnit"};
static const char *const colour_names[] = {"photoshop:ICCProfile", "photoshop:ColorMode",
                                           "exif:ColorSpace"};
/* Any namespace may hold a position. The misspelling is DJI's. */
static const char *const position_words[] = {"gps", "latitude", "longitude", "longtitude",
                                             "altitude"};

static bool starts_with_any(const char *name, const char *const *prefixes, size_t count)
{
    for (size_t i = 0; i < count; i++)
        if (strncmp(name, prefixes[i], strlen(prefixes[i])) == 0)
            return true;
    return false;
}

static bool is_position(const char *local_name)
{
    for (size_t i = 0; i < COUNT(position_words); i++)
        if (strcasestr(local_name, position_words[i]))
            return true;
    return false;
}

static const char *usual_prefix_of(const char *uri, size_t length)
{
    for (size_t i = 0; i < COUNT(namespaces); i++)
        if (strlen(namespaces[i].uri) == length && memcmp(namespaces[i].uri, uri, length) == 0)
            return namespaces[i].prefix;
    return NULL;
}

static const PrefixAlias *find_alias(const PropertyRules *rules, const char *prefix, size_t length)
{
    for (const PrefixAlias *alias = rules->aliases; alias < rules->aliases + rules->alias_count;
         alias++)
        if (strlen(alias->prefix) == length && memcmp(alias->prefix, prefix, length) == 0)
            return alias;
    return NULL;
}

/* `rest` follows "xmlns", as in :t="http://ns.adobe.com/tiff/1.0/". */
static void note_declaration(PropertyRules *rules, Bytes rest)
{
    char text[NAME_SIZE] = {0};
    memcpy(text, rest.data, min_size(rest.size, sizeof text - 1));
    const char *prefix = text + (text[0] == ':');
    size_t length = strcspn(prefix, " \t\r\n=");
    const char *uri = prefix + length + strspn(prefix + length, " \t\r\n=\"'");
    const char *usual = usual_prefix_of(uri, strcspn(uri, "\"'"));
    if (!usual || length >= sizeof rules->aliases->prefix ||
        rules->alias_count == COUNT(rules->aliases) || find_alias(rules, prefix, length))
        return;
    PrefixAlias *alias = &rules->aliases[rules->alias_count++];
    memcpy(alias->prefix, prefix, length);
    alias->usual = usual;
}

void property_rules_init(PropertyRules *rules, Bytes packet, const MetadataEdits *edits)
{
    const Bytes keyword = LITERAL("xmlns");
    *rules = (PropertyRules){.edits = edits};
    for (const uint8_t *found; (found = bytes_find(packet, keyword));) {
        packet = bytes_after(packet, (size_t)(found - packet.data) + keyword.size);
        if (packet.size)
            note_declaration(rules, packet);
    }
}

/* Writes the name as it would be with its namespace's usual prefix. */
static void usual_name(const PropertyRules *rules, Bytes qualified_name, char name[NAME_SIZE])
{
    const char *text = (const char *)qualified_name.data;
    int size = (int)min_size(qualified_name.size, NAME_SIZE);
    const char *colon = memchr(text, ':', (size_t)size);
    int local_at = colon ? (int)(colon + 1 - text) : 0;
    const PrefixAlias *alias = find_alias(rules, text, (size_t)max_int(local_at - 1, 0));
    if (alias)
        snprintf(name, NAME_SIZE, "%s:%.*s", alias->usual, size - local_at, text + local_at);
    else
        snprintf(name, NAME_SIZE, "%.*s", min_int(size, NAME_SIZE - 1), text);
}

Treatment property_treatment(const PropertyRules *rules, Bytes qualified_name)
{
    if (bytes_start_with(qualified_name, LITERAL("xmlns")))
        return PROPERTY_KEEP;
    const MetadataEdits *edits = rules->edits;
    char name[NAME_SIZE];
    usual_name(rules, qualified_name, name);
    if (edits->upright &&
        (strcmp(name, "tiff:Orientation") == 0 || strcmp(name, "exif:Orientation") == 0))
        return PROPERTY_UPRIGHT;
    const char *colon = strchr(name, ':');
    bool drop = starts_with_any(name, stale_names, COUNT(stale_names)) ||
                (edits->density && starts_with_any(name, density_names, COUNT(density_names))) ||
                (edits->is_srgb && starts_with_any(name, colour_names, COUNT(colour_names))) ||
                (!edits->keep_position && is_position(colon ? colon + 1 : name));
    return drop ? PROPERTY_DROP : PROPERTY_KEEP;
}
