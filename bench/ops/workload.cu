/* Turns a case into a batch of pictures on the card, and checks what the kernels made of it. */
#include <string.h>

#include "bench.cuh"
#include "codec/colour/profile.h"
#include "programs/gpu_kernels/apply.h"

constexpr size_t PICTURE_ALIGNMENT = 512; /* as a texture needs */

Pool::~Pool()
{
    free(noise);
}

bool Pool::create(size_t bytes, Error *err)
{
    size = bytes;
    noise = static_cast<uint8_t *>(malloc(size));
    if (!noise)
        return error_out_of_memory(err);
    uint64_t state = 1;
    for (size_t at = 0; at + sizeof state <= size; at += sizeof state) {
        state ^= state << 13; /* xorshift */
        state ^= state >> 7;
        state ^= state << 17;
        memcpy(noise + at, &state, sizeof state);
    }
    return inputs.reserve(size + READ_SLACK, err) && outputs.reserve(size + READ_SLACK, err) &&
           inputs.upload(noise, size, err);
}

static size_t image_size(const Image &image)
{
    return image.stride * image.shape.height;
}

/* The next picture in `memory`, of which `*used` bytes are taken. */
static Image place(const DeviceMemory &memory, Shape shape, size_t *used)
{
    Image image = {memory.data + *used, lane_stride(shape), shape};
    *used += round_up(image_size(image), PICTURE_ALIGNMENT);
    return image;
}

Workload::~Workload()
{
    for (const Plan *plan : plans)
        plan_release(plan);
    pipeline_free(pipeline);
    buffer_free(&profile);
}

bool Workload::create(const Case &wanted, const Pool &pool, Error *err)
{
    const bool converts = strcmp(wanted.pipeline, "--srgb") == 0;
    if (converts && !profile_from_colorimetry(&colorimetry_adobe_rgb, &profile, err))
        return false;
    PipelineParams params = {};
    params.exact = true;
    params.to_srgb = converts;
    params.max_pixels = UINT32_MAX;
    Diagnostic diagnostic = {};
    pipeline = pipeline_parse(converts ? "copy" : wanted.pipeline, &params, &diagnostic);
    if (!pipeline)
        return error_set(err, ERR_USAGE, "%s", diagnostic.error.message);

    size_t read = 0, written = 0;
    for (; count < LANE_MAX_TASKS; count++) {
        PlanInput input = {};
        input.shape = wanted.shape;
        input.orientation = 1;
        input.space.rgb = buffer_bytes(&profile);
        if (wanted.is_ragged) {
            input.shape.width += (count + 1) / 2;
            input.shape.height += count / 2;
        }
        const Plan *plan = plans[count] = pipeline_plan(pipeline, &input, err);
        if (!plan)
            return false;
        if (plan->op_count != 1)
            return error_set(err, ERR_USAGE, "it plans as %d ops", plan->op_count);
        const Op *op = plan->ops;
        works[count] = {op, place(pool.inputs, op->in, &read),
                        place(pool.outputs, op->out, &written)};
        if (max_size(read, written) > pool.size)
            break;
    }
    return count > 0 || error_set(err, ERR_USAGE, "one picture is larger than the batch");
}

static bool check_picture(const Pool &pool, const OpWork &work, Error *err)
{
    size_t size = image_size(work.out);
    auto *memory = static_cast<uint8_t *>(malloc(2 * size));
    if (!memory)
        return error_out_of_memory(err);
    Image in = {pool.noise + (work.in.pixels - pool.inputs.data), work.in.stride, work.in.shape};
    Image want = {memory, work.out.stride, work.out.shape};
    Image got = {memory + size, work.out.stride, work.out.shape};
    bool ok = apply_best(work.op, &in, &want, err) &&
              pool.outputs.download(got.pixels, size, err, work.out.pixels - pool.outputs.data);
    for (int y = 0; ok && y < got.shape.height; y++)
        if (memcmp(image_row(&want, y), image_row(&got, y), shape_row_bytes(got.shape)) != 0)
            ok = error_set(err, ERR_FATAL, "row %d differs from the CPU's", y);
    free(memory);
    return ok;
}

bool Workload::check(const Pool &pool, Error *err) const
{
    return check_picture(pool, works[0], err) &&
           (count == 1 || check_picture(pool, works[count - 1], err));
}

double Workload::bytes() const
{
    uint64_t total = 0;
    for (int i = 0; i < count; i++)
        for (Shape shape : {works[i].in.shape, works[i].out.shape})
            total += shape_pixels(shape) * shape.channels;
    return (double)total;
}
