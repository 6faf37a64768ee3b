#include "codec/metadata/xmp_geometry.h"

#include <math.h>

#include "core/bytes.h"
#include "core/text.h"

static bool read_field(const XmpTree *tree, XmpNode *parent, const char *name, double *number)
{
    return xmp_numbers(tree, xmp_find(parent, name), number, 1);
}

static bool field_says(const XmpTree *tree, XmpNode *parent, const char *name, const char *word)
{
    const XmpNode *node = xmp_find(parent, name);
    Bytes value = node ? xmp_value(tree, node) : (Bytes){0};
    return node && is_word((const char *)value.data, value.size, word);
}

static void warn_of_stale(const MetadataEdits *edits, const char *what)
{
    warnings_add(edits->omissions->warnings, "the XMP's %s still describe the picture as it was",
                 what);
}

/* A pair of resolutions trade places with the axes. */
static void move_resolutions(XmpTree *tree, const char *const names[2], const double scales[2],
                             bool swap)
{
    enum { DENOMINATOR = 1000 };
    XmpNode *nodes[] = {xmp_find(xmp_root(tree), names[0]), xmp_find(xmp_root(tree), names[1])};
    double old[2];
    if (!xmp_numbers(tree, nodes[0], &old[0], 1) || !xmp_numbers(tree, nodes[1], &old[1], 1))
        return;
    for (int axis = 0; axis < 2; axis++) {
        double value = old[axis ^ swap] * scales[axis];
        if (value != old[axis])
            xmp_set(tree, nodes[axis], "%.0f/%d", value * DENOMINATOR, DENOMINATOR);
    }
}

/* Along one axis, a panorama says how long the full sphere is, and which stretch of it is shown. */
enum { PANORAMA_FULL, PANORAMA_START, PANORAMA_SHOWN, PANORAMA_FIELDS };

static const char *const panorama_names[2][PANORAMA_FIELDS] = {
    {"GPano:FullPanoWidthPixels", "GPano:CroppedAreaLeftPixels",
     "GPano:CroppedAreaImageWidthPixels"},
    {"GPano:FullPanoHeightPixels", "GPano:CroppedAreaTopPixels",
     "GPano:CroppedAreaImageHeightPixels"},
};

static bool move_panorama_axis(const XmpTree *tree, const Mapping *mapping, bool down,
                               double fields[PANORAMA_FIELDS])
{
    for (int i = 0; i < PANORAMA_FIELDS; i++)
        if (!read_field(tree, xmp_root(tree), panorama_names[down][i], &fields[i]))
            return false;
    if (fields[PANORAMA_SHOWN] < 1)
        return false;
    /* An earlier program may have resized the picture without saying so. */
    double length = down ? mapping->from.height : mapping->from.width;
    double scale = mapping_scale(mapping, down) * length / fields[PANORAMA_SHOWN];
    double shift = down ? mapping->map.f : mapping->map.c;
    double full = round(fields[PANORAMA_FULL] * scale);
    double shown = down ? mapping->to.height : mapping->to.width;
    double start = round(fields[PANORAMA_START] * scale - shift) + 0.0;
    /* A sphere closes from side to side, but ends at its poles. Rounding may cost a pixel. */
    if (!down && start < 0)
        start += full;
    if (down && start + shown == full + 1 && start > 0)
        start--;
    fields[PANORAMA_FULL] = full;
    fields[PANORAMA_START] = start;
    fields[PANORAMA_SHOWN] = shown;
    return start >= 0 && (down ? start : 0) + shown <= full;
}

static void move_panorama(XmpTree *tree, const MetadataEdits *edits)
{
    const Mapping *mapping = &edits->shown;
    XmpNode *root = xmp_root(tree);
    bool keeps_frame = mapping_keeps_frame(mapping);
    if (!xmp_find(root, "GPano:*") || (keeps_frame && transform_is_identity(mapping->map)))
        return;
    double fields[2][PANORAMA_FIELDS];
    if (!mapping_keeps_directions(mapping) ||
        !move_panorama_axis(tree, mapping, false, fields[0]) ||
        !move_panorama_axis(tree, mapping, true, fields[1])) {
        if (!keeps_frame || xmp_find(root, "GPano:Cropped*") || xmp_find(root, "GPano:Full*"))
            warn_of_stale(edits, "panorama tags (GPano)");
        return;
    }
    for (int axis = 0; axis < 2; axis++)
        for (int i = 0; i < PANORAMA_FIELDS; i++)
            xmp_set(tree, xmp_find(root, panorama_names[axis][i]), "%.0f", fields[axis][i]);
}

static void drop_region(XmpNode *region, const MetadataEdits *edits)
{
    region->is_dropped = true;
    omit(edits->omissions, "marked face or region", "it lies outside the picture");
}

/* The Metadata Working Group gives a centre, and sides or a diameter, as fractions of the picture's
 * sides. A diameter is a fraction of the shorter one. */
static void move_mwg_region(XmpTree *tree, XmpNode *region, const MetadataEdits *edits)
{
    const Mapping *mapping = &edits->stored;
    XmpNode *area = xmp_find(region, "mwg-rs:Area");
    double x, y, width = 0, height = 0, diameter;
    if (!read_field(tree, area, "stArea:x", &x) || !read_field(tree, area, "stArea:y", &y))
        return;
    read_field(tree, area, "stArea:w", &width);
    read_field(tree, area, "stArea:h", &height);
    Box box = box_around(x, y, width, height);
    if (!mapping_move_fraction_box(mapping, &box)) {
        drop_region(region, edits);
        return;
    }
    xmp_set(tree, xmp_find(area, "stArea:x"), "%.6f", box.x + box.width / 2);
    xmp_set(tree, xmp_find(area, "stArea:y"), "%.6f", box.y + box.height / 2);
    xmp_set(tree, xmp_find(area, "stArea:w"), "%.6f", box.width);
    xmp_set(tree, xmp_find(area, "stArea:h"), "%.6f", box.height);
    if (read_field(tree, area, "stArea:d", &diameter))
        xmp_set(tree, xmp_find(area, "stArea:d"), "%.6f",
                diameter * min_int(mapping->from.width, mapping->from.height) *
                    mapping_scale(mapping, false) / min_int(mapping->to.width, mapping->to.height));
}

/* Microsoft gives a corner and sides, as fractions. */
static void move_microsoft_region(XmpTree *tree, XmpNode *region, const MetadataEdits *edits)
{
    XmpNode *rectangle = xmp_find(region, "MPReg:Rectangle");
    double numbers[4];
    if (!xmp_numbers(tree, rectangle, numbers, COUNT(numbers)))
        return;
    Box box = {numbers[0], numbers[1], numbers[2], numbers[3]};
    if (mapping_move_fraction_box(&edits->stored, &box))
        xmp_set(tree, rectangle, "%.6f, %.6f, %.6f, %.6f", box.x, box.y, box.width, box.height);
    else
        drop_region(region, edits);
}

/* Each region is an item of a list. */
static void move_regions(XmpTree *tree, const MetadataEdits *edits)
{
    XmpNode *root = xmp_root(tree);
    for (XmpNode *node = root + 1; node < xmp_after(root);) {
        if (!xmp_is(node, "rdf:li")) {
            node++;
            continue;
        }
        move_mwg_region(tree, node, edits);
        move_microsoft_region(tree, node, edits);
        node = xmp_after(node);
    }
}

/* Develop settings are history once they have been applied to the pixels. */
static bool has_pending_develop_areas(const XmpTree *tree)
{
    XmpNode *root = xmp_root(tree);
    return !field_says(tree, root, "crs:AlreadyApplied", "true") &&
           (field_says(tree, root, "crs:HasCrop", "true") || xmp_find(root, "crs:Retouch*") ||
            xmp_find(root, "crs:CorrectionMasks"));
}

static void warn_of_unmoved(const XmpTree *tree, const MetadataEdits *edits, bool keeps_frame)
{
    XmpNode *root = xmp_root(tree), *regions = xmp_find(root, "Iptc4xmpExt:ImageRegion");
    if (xmp_find(root, "exif:SubjectArea") || xmp_find(root, "exif:SubjectLocation"))
        warn_of_stale(edits, "subject coordinates");
    if (keeps_frame ? field_says(tree, regions, "Iptc4xmpExt:rbUnit", "pixel")
                    : regions || xmp_find(root, "acdsee-rs:Regions"))
        warn_of_stale(edits, "image regions");
    if (!keeps_frame && has_pending_develop_areas(tree))
        warn_of_stale(edits, "Camera Raw crop and masks");
}

void xmp_move_geometry(XmpTree *tree, const MetadataEdits *edits)
{
    static const char *const print[] = {"tiff:XResolution", "tiff:YResolution"};
    static const char *const sensor[] = {"exif:FocalPlaneXResolution",
                                         "exif:FocalPlaneYResolution"};
    const Mapping *mapping = &edits->stored;
    bool keeps_frame = mapping_keeps_frame(mapping), swap = mapping_swaps_axes(mapping);
    if (keeps_frame && transform_is_identity(mapping->map))
        return;
    move_resolutions(tree, print, (double[]){1, 1}, swap);
    move_resolutions(tree, sensor,
                     (double[]){mapping_scale(mapping, false), mapping_scale(mapping, true)}, swap);
    move_panorama(tree, edits);
    XmpNode *size = xmp_find(xmp_root(tree), "mwg-rs:AppliedToDimensions");
    xmp_set(tree, xmp_find(size, "stDim:w"), "%d", mapping->to.width);
    xmp_set(tree, xmp_find(size, "stDim:h"), "%d", mapping->to.height);
    if (!keeps_frame)
        move_regions(tree, edits);
    warn_of_unmoved(tree, edits, keeps_frame);
}
