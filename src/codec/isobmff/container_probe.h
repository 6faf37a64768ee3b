/* What the probes of AVIF and HEIC have in common. */
#pragma once

#include "codec/isobmff/container.h"

/* Reads the container, and refuses a file that is cut short or too large, before its library has
 * seen it. */
bool container_open(const ReadOptions *options, const Probe *probe, HeifContainer *container,
                    Warnings *warnings, Error *err);

/* How the primary picture, or a sequence's first, is coded. */
typedef struct {
    Shape shape;
    int depth;
    int chroma_halves; /* of a sample for each pixel: 0 for gray, 1 for 4:2:0, up to 4 for 4:4:4 */
    CodePoints nclx;
    bool has_profile;
    bool is_animated;
} CodedPicture;

/* What its planes take for a picture of some size, alpha included. */
size_t coded_planes_size(const CodedPicture *coded, Shape size);
/* Codecs work in whole blocks, which some writers do not count in the size. */
Shape padded_to_blocks(Shape size);

/* Fills in all of the probe but `decode_memory`. */
bool container_describe(const HeifContainer *container, const CodedPicture *coded, Probe *probe,
                        Warnings *warnings, Error *err);

/* As ImageFormat.read_metadata. */
bool container_read_metadata(const Probe *probe, unsigned keep, Metadata *metadata,
                             Warnings *warnings, Error *err);
