/* What becomes of each property of an XMP packet. */
#include "codec/metadata/xmp.h"

#include <stdio.h>

#include "codec/metadata/xmp_geometry.h"
#include "core/bytes.h"

/* NULL ends each list. */
static const char *const size_names[] = {"tiff:ImageWidth", "tiff:ImageLength",
                                         "exif:PixelXDimension", "exif:PixelYDimension", NULL};
static const char *const thumbnail_names[] = {"xmp:Thumbnails", "xap:Thumbnails", "xmpGImg:image",
                                              NULL};
static const char *const picture_names[] = {"GImage:*", "GDepth:*", "GCamera:RelitInputImageData",
                                            NULL};
/* These lead to a gain map or a video after the picture. */
static const char *const pointer_names[] = {"GCamera:MotionPhoto*", "GCamera:MicroVideo*",
                                            "Container:Directory", "hdrgm:*", NULL};
static const char *const density_names[] = {"tiff:XResolution", "tiff:YResolution",
                                            "tiff:ResolutionUnit", NULL};
static const char *const colour_names[] = {"photoshop:ICCProfile", "photoshop:ColorMode",
                                           "exif:ColorSpace", NULL};
static const char *const orientation_names[] = {"tiff:Orientation", "exif:Orientation", NULL};
static const char *const copyright_names[] = {"dc:creator",
                                              "dc:rights",
                                              "xmpRights:*",
                                              "photoshop:Credit",
                                              "tiff:Artist",
                                              "tiff:Copyright",
                                              "plus:Copyright*",
                                              "plus:ImageCreator*",
                                              "plus:Licensor*",
                                              "plus:DataMining",
                                              "cc:*",
                                              NULL};
static const char *const date_names[] = {"exif:DateTimeOriginal", "photoshop:DateCreated",
                                         "xmp:CreateDate", NULL};
/* What stands around the properties. */
static const char *const frame_names[] = {"x:xmpmeta", "x:xapmeta", "rdf:RDF", "rdf:Description",
                                          NULL};

static bool is_any(const XmpNode *node, const char *const *names)
{
    while (*names && !xmp_is(node, *names))
        names++;
    return *names;
}

/* Any namespace may hold a position. The misspelling is DJI's. */
static bool is_position(const XmpNode *node)
{
    static const char *const words[] = {"gps", "latitude", "longitude", "longtitude", "altitude"};
    char name[128];
    snprintf(name, sizeof name, "%.*s", (int)node->name.size,
             node->name.size ? (const char *)node->name.data : "");
    for (size_t i = 0; i < COUNT(words); i++)
        if (strcasestr(name, words[i]))
            return true;
    return false;
}

static bool is_left_out(const XmpNode *node, const MetadataEdits *edits)
{
    if (is_any(node, thumbnail_names)) {
        edits->omissions->preview = true;
        return true;
    }
    if (is_any(node, picture_names)) {
        omit(edits->omissions, "embedded picture or depth map", "it would not match the output");
        return true;
    }
    return is_any(node, size_names) || is_any(node, pointer_names) ||
           (edits->density && is_any(node, density_names)) ||
           (edits->is_srgb && is_any(node, colour_names)) ||
           (!(edits->keep & KEEP_GPS) && is_position(node));
}

/* Drops all but the author, the rights and the date, as far as those are wanted. False if that
 * leaves nothing. */
static bool cut_to_excerpt(XmpTree *tree, unsigned keep)
{
    bool says_something = false;
    XmpNode *root = xmp_root(tree);
    for (XmpNode *node = root + 1; node < xmp_after(root);) {
        if (is_any(node, frame_names) ||
            (xmp_is(node, "rdf:about") && !xmp_value(tree, node).size)) {
            node++;
            continue;
        }
        node->is_dropped = !((keep & KEEP_COPYRIGHT) && is_any(node, copyright_names)) &&
                           !((keep & KEEP_DATE) && is_any(node, date_names));
        says_something |= !node->is_dropped;
        node = xmp_after(node);
    }
    return says_something;
}

static void edit_properties(XmpTree *tree, const MetadataEdits *edits)
{
    XmpNode *root = xmp_root(tree);
    for (XmpNode *node = root + 1; node < xmp_after(root);
         node = node->is_dropped ? xmp_after(node) : node + 1) {
        double orientation;
        node->is_dropped = node->is_dropped || is_left_out(node, edits);
        if (edits->upright && is_any(node, orientation_names) &&
            xmp_numbers(tree, node, &orientation, 1) && orientation >= 2 && orientation <= 8)
            xmp_set(tree, node, "1");
    }
    if (edits->keep & KEEP_XMP)
        xmp_move_geometry(tree, edits);
}

bool xmp_rewrite(Buffer *xmp, const MetadataEdits *edits, Error *err)
{
    if (xmp->size == 0)
        return true;
    XmpTree tree;
    Buffer edited = {0};
    bool ok = xmp_parse(buffer_bytes(xmp), &tree, err);
    if (ok && !tree.is_well_formed) {
        omit_damaged(edits->omissions, "XMP");
    } else if (ok && ((edits->keep & KEEP_XMP) || cut_to_excerpt(&tree, edits->keep))) {
        edit_properties(&tree, edits);
        ok = xmp_write(&tree, &edited, err);
    }
    xmp_tree_free(&tree);
    buffer_free(xmp);
    *xmp = edited;
    return ok;
}

Bytes xmp_extension_guid(Bytes xmp)
{
    Bytes name = LITERAL(":HasExtendedXMP");
    const uint8_t *found = bytes_find(xmp, name);
    if (!found)
        return (Bytes){0};
    Bytes rest = bytes_after(xmp, (size_t)(found - xmp.data) + name.size);
    while (rest.size && rest.data[0] && strchr(" \t\r\n=\"'>", rest.data[0]))
        rest = bytes_after(rest, 1);
    return rest.size >= XMP_GUID_SIZE ? (Bytes){rest.data, XMP_GUID_SIZE} : (Bytes){0};
}
