#include "cpu/measure.h"

#include <math.h>
#include <pthread.h>

/* A run holds whole pixels of any kind, so that each of its bytes keeps to one channel. */
enum { RUN_BYTES = 48 };
/* The squares of so many samples fit 32 bits. */
enum { RUNS_AT_ONCE = 1 << 16 };

enum { FREQUENCIES = 8, HASH_BITS = FREQUENCIES * FREQUENCIES, COSINE_SHIFT = 22 };

typedef struct {
    uint32_t samples[RUN_BYTES], squares[RUN_BYTES];
    int count;
} RunSums;

ALWAYS_INLINE void add_run(RunSums *restrict runs, const uint8_t *restrict bytes, int length)
{
    for (int i = 0; i < length; i++) {
        runs->samples[i] += bytes[i];
        runs->squares[i] += (uint16_t)(bytes[i] * bytes[i]);
    }
    runs->count++;
}

static void empty_runs(RunSums *runs, int channels, ChannelSums *sums)
{
    for (int i = 0; i < RUN_BYTES; i++) {
        sums->samples[i % channels] += runs->samples[i];
        sums->squares[i % channels] += runs->squares[i];
    }
    *runs = (RunSums){0};
}

ChannelSums sum_channels(const Image *picture)
{
    ChannelSums sums = {0};
    RunSums runs = {0};
    int length = shape_row_bytes(picture->shape), channels = picture->shape.channels;
    for (int y = 0; y < picture->shape.height; y++) {
        const uint8_t *row = image_row(picture, y);
        for (int x = 0; x < length; x += RUN_BYTES) {
            if (length - x >= RUN_BYTES)
                add_run(&runs, row + x, RUN_BYTES);
            else
                add_run(&runs, row + x, length - x);
            if (runs.count == RUNS_AT_ONCE)
                empty_runs(&runs, channels, &sums);
        }
    }
    empty_runs(&runs, channels, &sums);
    return sums;
}

static int32_t cosines[FREQUENCIES][THUMBNAIL_SIDE];

static void fill_cosines(void)
{
    for (int k = 0; k < FREQUENCIES; k++)
        for (int i = 0; i < THUMBNAIL_SIDE; i++)
            cosines[k][i] =
                (int32_t)lround(ldexp(cos(M_PI * k * (i + 0.5) / THUMBNAIL_SIDE), COSINE_SHIFT));
}

static void transform(const uint8_t *thumbnail, int64_t spectrum[HASH_BITS])
{
    static pthread_once_t once = PTHREAD_ONCE_INIT;
    pthread_once(&once, fill_cosines);
    for (int v = 0; v < FREQUENCIES; v++) {
        int64_t columns[THUMBNAIL_SIDE] = {0};
        for (int y = 0; y < THUMBNAIL_SIDE; y++)
            for (int x = 0; x < THUMBNAIL_SIDE; x++)
                columns[x] += (int32_t)(cosines[v][y] * thumbnail[y * THUMBNAIL_SIDE + x]);
        for (int u = 0; u < FREQUENCIES; u++) {
            int64_t sum = 0;
            for (int x = 0; x < THUMBNAIL_SIDE; x++)
                sum += cosines[u][x] * columns[x];
            spectrum[v * FREQUENCIES + u] = sum;
        }
    }
}

uint64_t perceptual_hash(const uint8_t thumbnail[THUMBNAIL_BYTES])
{
    int64_t spectrum[HASH_BITS];
    transform(thumbnail, spectrum);
    uint64_t hash = 0;
    for (int i = 0; i < HASH_BITS; i++) {
        int below = 0;
        for (int k = 0; k < HASH_BITS; k++)
            below += spectrum[k] < spectrum[i];
        hash = hash << 1 | (below >= HASH_BITS / 2);
    }
    return hash;
}
