#include "codec/metadata/carry.h"

#include "codec/colour/profile.h"
#include "codec/metadata/carry_colour.h"
#include "codec/metadata/exif.h"
#include "codec/metadata/exif_amend.h"
#include "codec/metadata/exif_excerpt.h"
#include "codec/metadata/exif_rewrite.h"
#include "codec/metadata/exif_stale.h"
#include "codec/metadata/fit.h"
#include "codec/metadata/photoshop.h"
#include "codec/metadata/xmp.h"

bool read_metadata(const Probe *probe, unsigned keep, Metadata *metadata, Warnings *warnings,
                   Error *err)
{
    metadata_clear(metadata);
    metadata->omissions.warnings = warnings;
    if (probe->format && !probe->format->read_metadata(probe, keep, metadata, warnings, err))
        return false;

    Bytes profile = profile_checked(buffer_bytes(&metadata->profile));
    if (profile.size == 0 && metadata->profile.size)
        warn_of_damaged(warnings, "colour profile");
    metadata->profile.size = profile.size;
    return true;
}

static MetadataEdits edits_for(const ReadOptions *reading, const Target *target)
{
    const Probe *source = target->source;
    bool upright = !reading->ignore_orientation;
    Mapping turn = mapping_of_orientation(source->shape, upright ? source->orientation : 1);
    return (MetadataEdits){
        .stored = {turn.from, target->shape, transform_then(turn.map, target->transform)},
        .shown = {turn.to, target->shape, target->transform},
        .keep = target->options->keep,
        .upright = upright,
        .in_place = target->options->in_place,
        .density = target->options->density,
    };
}

static Density carried_density(const Probe *source, const MetadataEdits *edits, Density density)
{
    uint32_t given = (uint32_t)edits->density;
    if (given)
        return (Density){DENSITY_PER_INCH, given, given};
    if (density.x == 0)
        density = exif_density(source->exif);
    if (mapping_swaps_axes(&edits->stored))
        return (Density){density.unit, density.y, density.x};
    return density;
}

/* Alone, `gps` asks for an EXIF that holds the position. */
static unsigned parts_to_read(unsigned keep)
{
    bool wants_fields = keep & (KEEP_COPYRIGHT | KEEP_DATE);
    bool only_position = (keep & (KEEP_GPS | KEEP_EXIF | KEEP_XMP)) == KEEP_GPS;
    if (wants_fields && !(keep & KEEP_EXIF))
        keep |= KEEP_EXIF | KEEP_EXIF_EXCERPT;
    if (wants_fields && !(keep & KEEP_XMP))
        keep |= KEEP_XMP | KEEP_XMP_EXCERPT;
    return keep | (only_position ? KEEP_EXIF : 0);
}

/* EXIF that was a TIFF's may hold XMP and IPTC, which are usually copies of the file's own. */
static void check_nested_parts(Metadata *metadata, unsigned keep)
{
    static const char reason[] = "it is stored inside the EXIF";
    Bytes exif = buffer_bytes(&metadata->exif);
    if ((keep & KEEP_XMP) && !metadata->xmp.size && exif_value(exif, EXIF_IN_MAIN, EXIF_XMP).size)
        omit(&metadata->omissions, "XMP", reason);
    if ((keep & KEEP_TEXT) && !metadata->photoshop.size &&
        exif_value(exif, EXIF_IN_MAIN, EXIF_PHOTOSHOP).size)
        omit(&metadata->omissions, "Photoshop data", reason);
}

static bool rewrite_parts(const Target *target, Metadata *metadata, const MetadataEdits *edits,
                          Error *err)
{
    check_nested_parts(metadata, edits->keep);
    photoshop_rewrite(&metadata->photoshop, edits);
    if (!(edits->keep & KEEP_XMP))
        metadata->extended_xmp.size = 0;
    if (!xmp_rewrite(&metadata->xmp, edits, err) ||
        !xmp_rewrite(&metadata->extended_xmp, edits, err))
        return false;
    if (!(parts_to_read(edits->keep) & KEEP_EXIF_EXCERPT))
        return exif_rewrite(&metadata->exif, edits, err);
    const MetadataRoom *room = target->format->encoder->metadata_room;
    bool takes_iptc = !(edits->keep & KEEP_TEXT) && !(room && room->photoshop);
    return exif_excerpt(metadata, edits->keep, target->format != target->source->format, takes_iptc,
                        err);
}

/* Programs write 72 or 96 dots an inch where nobody has chosen a density. */
static bool is_chosen(Density density)
{
    Density inches = density_in_unit(density, DENSITY_PER_INCH);
    return density.x && (inches.x != inches.y || (inches.x != 72 && inches.x != 96));
}

static bool exif_has_density(Bytes exif, Density density)
{
    Density stated = density_in_unit(exif_density(exif), DENSITY_PER_INCH);
    Density wanted = density_in_unit(density, DENSITY_PER_INCH);
    return stated.x == wanted.x && stated.y == wanted.y;
}

/* What the source said outside its EXIF, and the target can say only there. */
static bool amend_exif(const Target *target, Metadata *metadata, const MetadataEdits *edits,
                       Error *err)
{
    const MetadataRoom *room = target->format->encoder->metadata_room;
    Buffer *exif = &metadata->exif;
    bool adds_density = room && room->density_needs_exif &&
                        !exif_has_density(buffer_bytes(exif), metadata->density) &&
                        (edits->density || is_chosen(metadata->density));
    int orientation = max_int(target->source->orientation, 1);
    bool adds_orientation = !edits->upright && (edits->keep & KEEP_EXIF) &&
                            exif_orientation(buffer_bytes(exif)) != orientation;
    return (!adds_density || exif_set_density(exif, metadata->density, err)) &&
           (!adds_orientation || exif_set_orientation(exif, orientation, err));
}

static bool judge_omissions(const Target *target, const Omissions *omissions, Error *err)
{
    if (omissions->loss[0] && target->refuses_loss) {
        target->warnings->count = 0; /* they tell of changes that now do not happen */
        return error_set(err, ERR_INPUT, "replacing it would lose its %s; --force allows that",
                         omissions->loss);
    }
    if (omissions->preview && target->options->in_place)
        warnings_add(target->warnings, "the embedded preview (thumbnail) was removed");
    return true;
}

bool carry_metadata(const ReadOptions *reading, SpaceCache *spaces, const Target *target,
                    Metadata *metadata, Error *err)
{
    const Probe *source = target->source;
    MetadataEdits edits = edits_for(reading, target);
    edits.omissions = &metadata->omissions;
    if (!read_metadata(source, parts_to_read(edits.keep), metadata, target->warnings, err))
        return false;

    if (!carry_colour(spaces, reading->to_srgb, target, metadata, &edits.is_srgb, err))
        return false;
    metadata->density = carried_density(source, &edits, metadata->density);

    if (!rewrite_parts(target, metadata, &edits, err) || !amend_exif(target, metadata, &edits, err))
        return false;
    fit_metadata(target, metadata);
    exif_warn_of_stale(buffer_bytes(&metadata->exif), &edits);
    return judge_omissions(target, &metadata->omissions, err);
}
