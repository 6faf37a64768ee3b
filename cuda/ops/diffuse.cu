/* The heat equation, several steps to a launch. A block loads its tile with a halo of one ring for
 * each step, since each step leaves one more ring out of date. Launches ping-pong between two
 * buffers of int32 samples; the first reads the input instead, and the last writes the output. The
 * colours take turns, and so share the buffers.
 *
 * Beyond the picture's edge lies its mirror image, edge included. That changes just as the picture
 * does, so it is a clamped border at every step, and the steps need no test for it. */
#include "jobs.cuh"
#include "ops/diffuse.h"
#include "records.cuh"

constexpr int LAUNCH_STEPS = 8;
constexpr int SIDE = 64; /* of a tile with its halo */
constexpr int TILE_SIDE = SIDE - 2 * LAUNCH_STEPS;
constexpr int CELLS = 8; /* of one column, in a thread's registers */
constexpr int THREADS = SIDE * SIDE / CELLS;

struct DiffuseJob : Job {
    int32_t *buffers[2];
};

struct DiffuseParams {
    Jobs<DiffuseJob> jobs;
    DiffuseOp op; /* with this launch's steps */
    int colour;
    bool is_first, is_last;
    bool writes_second;
};

using Field = int32_t[SIDE][SIDE];

DEVICE int mirror_index(int index, int length)
{
    if (index >= 0 && index < length)
        return index;
    int phase = (index < 0 ? -1 - index : index) % (2 * length);
    return min_int(phase, 2 * length - 1 - phase);
}

/* The cells of a thread. */
struct Cells {
    int column, row; /* of the first, in the block's field */
    int x, y;        /* and in the picture, which they may lie outside */
};

DEVICE int input_at(const Image &image, int x, int y, int c)
{
    const uint8_t *row = row_of(image, mirror_index(y, image.shape.height));
    return __ldg(&row[mirror_index(x, image.shape.width) * image.shape.channels + c]);
}

DEVICE size_t buffer_index(Shape shape, int x, int y)
{
    return (size_t)y * shape.width + x;
}

/* Calls use(i, neighbours) for each of the thread's cells, once all threads have shared theirs. */
template <class Use>
DEVICE void exchange(Field &field, Cells cells, const int32_t (&values)[CELLS], Use use)
{
#pragma unroll
    for (int i = 0; i < CELLS; i++)
        field[cells.row + i][cells.column] = values[i];
    __syncthreads();
    int left = max_int(cells.column - 1, 0);
    int right = min_int(cells.column + 1, SIDE - 1);
    int32_t above = field[max_int(cells.row - 1, 0)][cells.column];
    int32_t bottom = field[min_int(cells.row + CELLS, SIDE - 1)][cells.column];
#pragma unroll
    for (int i = 0; i < CELLS; i++) {
        int32_t below = i + 1 < CELLS ? values[i + 1] : bottom;
        int32_t neighbours[] = {above, below, field[cells.row + i][left],
                                field[cells.row + i][right]};
        above = values[i];
        use(i, neighbours);
    }
}

/* How heat flows into each cell of a picture without alpha. */
struct EvenFlow {
    __device__ __forceinline__ EvenFlow(const Image & /*image*/, Cells /*cells*/, Field & /*field*/)
    {
    }

    DEVICE int32_t inflow(int /*i*/, int32_t centre, const int32_t *neighbours)
    {
        return neighbours[0] + neighbours[1] + neighbours[2] + neighbours[3] - 4 * centre;
    }
};

/* How heat flows into each cell of a picture with alpha. */
struct WeighedFlow {
    uint16_t conductances[CELLS][4];

    __device__ __forceinline__ WeighedFlow(const Image &image, Cells cells, Field &field)
    {
        int32_t alphas[CELLS];
#pragma unroll
        for (int i = 0; i < CELLS; i++)
            alphas[i] = input_at(image, cells.x, cells.y + i, image.shape.channels - 1);
        exchange(field, cells, alphas, [&](int i, const int32_t *neighbours) {
#pragma unroll
            for (int side = 0; side < 4; side++)
                conductances[i][side] = diffuse_conductance(alphas[i], neighbours[side]);
        });
    }

    __device__ __forceinline__ int32_t inflow(int i, int32_t centre,
                                              const int32_t *neighbours) const
    {
        return diffuse_weighed_inflow(centre, neighbours, conductances[i]);
    }
};

/* Returns a bit for each cell that is held. */
DEVICE uint32_t load_colour(const DiffuseParams &params, const DiffuseJob &job, Cells cells,
                            int32_t (&values)[CELLS])
{
    Shape shape = job.in.shape;
    const int32_t *buffer = params.writes_second ? job.buffers[0] : job.buffers[1];
    int x = mirror_index(cells.x, shape.width);
    uint32_t held = 0;
#pragma unroll
    for (int i = 0; i < CELLS; i++) {
        int y = mirror_index(cells.y + i, shape.height);
        int start = __ldg(&row_of(job.in, y)[x * shape.channels + params.colour]);
        held |= (uint32_t)(start >= params.op.hold) << i;
        values[i] =
            params.is_first ? diffuse_load(start) : __ldg(&buffer[buffer_index(shape, x, y)]);
    }
    return held;
}

DEVICE void store_result(const Job &job, int x, int y, int c, int32_t value)
{
    int channels = job.in.shape.channels;
    uint8_t *pixel = row_of(job.out, y) + x * channels;
    bool shows = true;
    if (has_alpha(channels)) {
        uint8_t alpha = __ldg(&row_of(job.in, y)[x * channels + channels - 1]);
        pixel[channels - 1] = alpha;
        shows = alpha > 0;
    }
    pixel[c] = shows ? diffuse_store(value) : 0;
}

DEVICE void store_colour(const DiffuseParams &params, const DiffuseJob &job, Cells cells,
                         const int32_t (&values)[CELLS])
{
    static_assert(LAUNCH_STEPS % CELLS == 0, "a thread's cells are all in the halo, or none is");
    Shape tile = {TILE_SIDE, TILE_SIDE, 1};
    if (!contains(tile, cells.column - LAUNCH_STEPS, cells.row - LAUNCH_STEPS))
        return;
    int32_t *buffer = params.writes_second ? job.buffers[1] : job.buffers[0];
#pragma unroll
    for (int i = 0; i < CELLS; i++) {
        if (!contains(job.out.shape, cells.x, cells.y + i))
            break;
        if (params.is_last)
            store_result(job, cells.x, cells.y + i, params.colour, values[i]);
        else
            buffer[buffer_index(job.out.shape, cells.x, cells.y + i)] = values[i];
    }
}

template <class Flow>
static __global__ void __launch_bounds__(THREADS) diffuse_kernel(GRID_CONSTANT DiffuseParams params)
{
    /* Taking turns with two fields, a step needs only one barrier. */
    __shared__ Field fields[2];
    Placed<DiffuseJob> job = this_job(params.jobs);
    int column = threadIdx.x % SIDE;
    int row = (int)(threadIdx.x / SIDE) * CELLS;
    Cells cells = {column, row, job.left - LAUNCH_STEPS + column, job.top - LAUNCH_STEPS + row};
    Flow flow(job.in, cells, fields[1]);
    int32_t values[CELLS];
    uint32_t held = load_colour(params, job, cells, values);
#pragma unroll 1
    for (int step = 0; step < params.op.steps; step++) {
        exchange(fields[step % 2], cells, values, [&](int i, const int32_t *neighbours) {
            // NOLINTNEXTLINE(readability-static-accessed-through-instance): only one Flow has state
            int32_t inflow = flow.inflow(i, values[i], neighbours);
            values[i] = held >> i & 1 ? values[i] : diffuse_step(values[i], inflow, params.op.rate);
        });
    }
    store_colour(params, job, cells, values);
}

bool record_diffuse(Recorder *recorder, const OpWork *works, int count)
{
    const DiffuseOp &op = works[0].op->diffuse;
    int channels = works[0].in.shape.channels;
    int launches = max_int(ceil_div(op.steps, LAUNCH_STEPS), 1);
    auto describe = [&](DiffuseJob &job, int /*index*/) {
        for (int i = 0; i < min_int(launches - 1, 2); i++)
            job.buffers[i] = recorder_take<int32_t>(recorder, shape_pixels(job.in.shape));
        return true;
    };
    DiffuseParams params = {{}, op, 0, true, false, false};
    if (!stage_jobs(recorder, works, count, {TILE_SIDE, TILE_SIDE}, &params.jobs, describe))
        return false;

    auto kernel = has_alpha(channels) ? diffuse_kernel<WeighedFlow> : diffuse_kernel<EvenFlow>;
    for (int number = 0; number < launches * colour_count(channels); number++) {
        int launch = number % launches;
        params.colour = number / launches;
        params.op.steps = min_int(op.steps - launch * LAUNCH_STEPS, LAUNCH_STEPS);
        params.is_first = launch == 0;
        params.is_last = launch == launches - 1;
        params.writes_second = launch % 2 == 1;
        if (!launch_tiles(recorder, kernel, THREADS, params))
            return false;
    }
    return true;
}
