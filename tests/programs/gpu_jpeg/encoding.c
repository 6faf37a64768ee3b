#include "encoding.h"

#include <stdlib.h>
#include <string.h>

#include "codec/jpeg/segments.h"
#include "draw.h"

enum { BATCH_SIZE = 10 };

static Encoding draw_encoding(Rng *rng)
{
    static const EncodingKind kinds[] = {ENCODING_BASELINE_JPEG, ENCODING_OPTIMISED_JPEG,
                                         ENCODING_PROGRESSIVE_JPEG, ENCODING_PROGRESSIVE_JPEG};
    Encoding encoding = {.kind = DRAW_FROM(rng, kinds)};
    encoding.quality = draw_quality(rng);
    encoding.subsample = !draw_one_in(rng, 3);
    return encoding;
}

/* What follows the head that the host writes. */
static Bytes after_head(File file, EncodingKind kind)
{
    SegmentReader reader = segment_reader((Bytes){file.data, file.size});
    JpegSegment segment;
    while (segment_read(&reader, &segment))
        if (kind == ENCODING_BASELINE_JPEG ? segment.marker == MARKER_SOS
                                           : marker_is_frame(segment.marker))
            break;
    return (Bytes){file.data + reader.at, file.size - reader.at};
}

bool has_same_code(const LaneTask *task, const Image *pixels, Error *err)
{
    const Encoding *encoding = &task->encoding;
    Shape shape = pixels->shape;
    int factor = encoding->subsample && shape.channels == 3 ? 2 : 1;
    Coding coding = {.quality = encoding->quality,
                     .h_factor = factor,
                     .v_factor = factor,
                     .optimize = encoding->kind == ENCODING_OPTIMISED_JPEG,
                     .progressive = encoding->kind == ENCODING_PROGRESSIVE_JPEG};
    File file = reference_encode(pixels, &coding);
    Bytes want = after_head(file, encoding->kind), got = task->coded;
    size_t same = 0;
    while (same < min_size(want.size, got.size) && want.data[same] == got.data[same])
        same++;
    free(file.data);
    return same == max_size(want.size, got.size) ||
           error_set(err, ERR_OUTPUT,
                     "%dx%dx%d, factor %d, encoding %d at quality %d differs from byte %zu of %zu",
                     shape.width, shape.height, shape.channels, factor, (int)encoding->kind,
                     encoding->quality, same, want.size);
}

/* False if the lane has no room for it. */
static bool draw_task(Lane *lane, Rng *rng, int max_side, Image *image, Plan *plan, LaneTask *task)
{
    Shape shape = draw_shape(rng, max_side);
    *image = (Image){lane_reserve(lane, lane_bytes(shape)), lane_stride(shape), shape};
    if (!image->pixels)
        return false;
    draw_picture(rng, image);
    if (draw_one_in(rng, 3))
        draw_pattern(rng, image);
    DecodeRequest whole = {.reduction = 1, .region = {0, 0, shape.width, shape.height}};
    *plan = (Plan){.decode = whole, .decoded = shape, .result = shape};
    *task = (LaneTask){
        .plan = plan, .decode = whole, .pixels = image->pixels, .encoding = draw_encoding(rng)};
    return true;
}

bool run_encoding_batch(Lane *lane, uint64_t seed, int max_side, uint64_t *taken, Error *err)
{
    Rng rng = {seed};
    Image images[BATCH_SIZE];
    Plan plans[BATCH_SIZE];
    LaneTask tasks[BATCH_SIZE];
    int count = 0;
    while (count < BATCH_SIZE &&
           draw_task(lane, &rng, max_side, &images[count], &plans[count], &tasks[count]))
        count++;

    bool ok = true;
    for (int next = 0; ok && next < count;) {
        int done = lane_run(lane, tasks + next, count - next, err);
        ok = done > 0;
        for (; ok && done > 0; done--, next++, ++*taken)
            ok = tasks[next].declined ? error_set(err, ERR_OUTPUT, "the GPU declined a picture")
                                      : has_same_code(&tasks[next], &images[next], err);
    }
    lane_reset(lane);
    return ok;
}
