/* Compares the GPU's JPEG decoder and encoder with libjpeg-turbo, on seeded batches.
 *
 *     gpu_jpeg intact|damaged|intact-progressive|damaged-progressive|pixels MAX_SIDE FIRST_SEED
 * BATCHES
 *
 * Whatever the GPU does not decline, the library has to decode to the same pixels without a word,
 * and encode to the same bytes. Of intact files it may only decline the densest noise. It prints
 * how many files were taken, how many were declined that the library complains of too, and how many
 * were declined although it does not. With `pixels` it only encodes, in all three ways. */
#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "codec/codec.h"
#include "draw.h"
#include "encoding.h"

enum { BATCH_SIZE = 10 };

typedef struct {
    File file;
    Probe probe;
    Plan plan;
} Case;

typedef struct {
    bool damages, has_progressive, only_encodes;
    int max_side;
    Codec *codec;
    Lane *lane;
    uint64_t taken, refused_by_both, declined_alone;
} Session;

static bool probe_scan(Codec *codec, Bytes file, Probe *probe, Error *err)
{
    Warnings warnings = {0};
    return codec_probe(codec, file, probe, &warnings, err) &&
           (probe->has_scan || error_set(err, ERR_INPUT, "the probe kept a file from the GPU"));
}

/* Intact batches mix the two kinds. */
static bool draws_progressive(const Session *session, Rng *rng)
{
    return session->has_progressive && (session->damages || !draw_one_in(rng, 5));
}

static void count_declined(Session *session, bool library_takes_it)
{
    ++*(library_takes_it ? &session->declined_alone : &session->refused_by_both);
}

/* False: the probe already keeps the damaged file from the GPU. */
static bool damage(Session *session, Rng *rng, Case *drawn, uint8_t *bytes)
{
    draw_damage(rng, &drawn->file, (size_t)(drawn->probe.scan.data.data - bytes));
    memcpy(bytes, drawn->file.data, drawn->file.size);
    Error refusal;
    if (probe_scan(session->codec, (Bytes){bytes, drawn->file.size}, &drawn->probe, &refusal))
        return true;
    Image whole = reference_decode(drawn->file, &(DecodeRequest){.reduction = 8});
    count_declined(session, whole.pixels != NULL);
    free(whole.pixels);
    return false;
}

/* Puts a file that the GPU may try in the lane. False, with no error, if there is no room for it.
 */
static bool load_file(Session *session, Rng *rng, Case *drawn, Error *err)
{
    for (;;) {
        drawn->file = draw_file(rng, session->max_side, draws_progressive(session, rng));
        uint8_t *bytes = lane_reserve(session->lane, drawn->file.size);
        if (!bytes)
            return false;
        memcpy(bytes, drawn->file.data, drawn->file.size);
        if (!probe_scan(session->codec, (Bytes){bytes, drawn->file.size}, &drawn->probe, err))
            return false;
        if (!session->damages || damage(session, rng, drawn, bytes))
            return true;
        lane_unreserve(session->lane);
        free(drawn->file.data);
    }
}

static bool draw_case(Session *session, Rng *rng, Case *drawn, LaneTask *task, Error *err)
{
    if (!load_file(session, rng, drawn, err))
        return false;
    const JpegScan *scan = &drawn->probe.scan;
    DecodeRequest request = draw_request(rng, drawn->probe.shape);
    Shape shape = {request.region.width, request.region.height,
                   request.luma ? 1 : scan->components};
    drawn->plan = (Plan){.decode = request, .decoded = shape, .result = shape};
    *task = (LaneTask){
        .plan = &drawn->plan, .decode = request, .input = decode_describe(&drawn->probe)};
    bool subsample = !draw_one_in(rng, 3);
    if (!session->damages && draw_one_in(rng, 2))
        task->encoding = (Encoding){ENCODING_BASELINE_JPEG, draw_quality(rng), subsample};
    return true;
}

static bool has_same_pixels(const LaneTask *task, const Image *want, Error *err)
{
    for (int y = 0; y < want->shape.height; y++)
        if (memcmp(image_row(want, y), image_row(&task->result, y),
                   (size_t)shape_row_bytes(want->shape)) != 0)
            return error_set(err, ERR_OUTPUT, "row %d was decoded differently", y);
    return true;
}

/* Noise at quality 100 ends no block early, which leaves guesses nothing to fall into step at. */
static bool is_dense(const JpegScan *scan)
{
    enum { DENSE_BITS_A_SAMPLE = 6 };
    int luma_blocks = scan->h_factor * scan->v_factor;
    size_t samples = (size_t)scan->width * (size_t)scan->height *
                     (size_t)(luma_blocks + scan->components - 1) / (size_t)luma_blocks;
    return scan->data.size * 8 > samples * DENSE_BITS_A_SAMPLE;
}

static bool judge(Session *session, const Case *judged, const LaneTask *task, Error *err)
{
    const DecodeRequest *request = &judged->plan.decode;
    Image whole = reference_decode(judged->file, request);
    bool ok = true;
    if (task->declined && !session->damages && !is_dense(task->input.scan)) {
        ok = error_set(err, ERR_OUTPUT, "the GPU declined an intact file");
    } else if (task->declined) {
        count_declined(session, whole.pixels != NULL);
    } else if (!whole.pixels) {
        ok = error_set(err, ERR_OUTPUT, "the GPU took a file that the library complains of");
    } else {
        session->taken++;
        Image want = {image_row(&whole, request->region.y), whole.stride, judged->plan.decoded};
        want.pixels += (size_t)request->region.x * (size_t)want.shape.channels;
        ok = task->encoding.kind != ENCODING_NONE ? has_same_code(task, &want, err)
                                                  : has_same_pixels(task, &want, err);
    }
    free(whole.pixels);
    const JpegScan *scan = task->input.scan;
    return ok || error_prefix(err, "%dx%dx%d, factors %dx%d, %d progressive scans, at 1/%d",
                              scan->width, scan->height, scan->components, scan->h_factor,
                              scan->v_factor, scan->progressive_count, request->reduction);
}

static bool run_batch(Session *session, uint64_t seed, Error *err)
{
    if (session->only_encodes)
        return run_encoding_batch(session->lane, seed, session->max_side, &session->taken, err);
    Rng rng = {seed};
    Case cases[BATCH_SIZE] = {0};
    LaneTask tasks[BATCH_SIZE];
    int count = 0;
    while (count < BATCH_SIZE && draw_case(session, &rng, &cases[count], &tasks[count], err))
        count++;

    bool ok = err->kind == ERR_NONE;
    for (int next = 0; ok && next < count;) {
        int done = lane_run(session->lane, tasks + next, count - next, err);
        ok = done > 0;
        for (; ok && done > 0; done--, next++)
            ok = judge(session, &cases[next], &tasks[next], err);
    }
    lane_reset(session->lane);
    for (int i = 0; i < BATCH_SIZE; i++)
        free(cases[i].file.data);
    return ok;
}

int main(int argc, char **argv)
{
    if (argc != 5)
        return 2;
    Error err = {0};
    ReadOptions read_options = {.max_pixels = UINT64_MAX};
    /* Small buffers, so that batches are split and buffers grow. */
    GpuParams gpu_params = {.ordinals = (int[]){0}, .ordinal_count = 1, .lane_count = 1};
    gpu_prepare();
    Gpu *gpu = gpu_open(&gpu_params, &err);
    Session session = {.damages = strstr(argv[1], "damaged") != NULL,
                       .has_progressive = strstr(argv[1], "progressive") != NULL,
                       .only_encodes = strcmp(argv[1], "pixels") == 0,
                       .max_side = (int)strtol(argv[2], NULL, 10),
                       .codec = codec_create(&read_options, &err),
                       .lane = gpu ? gpu_lane(gpu, 0) : NULL};

    uint64_t seed = strtoull(argv[3], NULL, 10), end = seed + strtoull(argv[4], NULL, 10);
    while (session.codec && session.lane && seed < end && run_batch(&session, seed, &err))
        seed++;
    if (seed < end)
        printf("FAILED: %s\nreplay: %s %s %s %" PRIu64 " 1\n", err.message, argv[0], argv[1],
               argv[2], seed);
    else
        printf("%" PRIu64 " %" PRIu64 " %" PRIu64 "\n", session.taken, session.refused_by_both,
               session.declined_alone);
    codec_destroy(session.codec);
    gpu_close(gpu);
    return seed < end;
}
