/* Compares our JPEG decoder for the CPU with libjpeg-turbo, on seeded files and requests.
 *
 *     cpu_jpeg_decode intact|damaged MAX_SIDE FIRST_SEED FILES
 *
 * The two have to give the same pixels, warnings and errors. An intact file also goes through the
 * plain C, and none may be declined. It prints how many files ours did alone, how many it declined
 * that the library refused or warned of, and how many it declined that the library did not. */
#include <inttypes.h>
#include <stdio.h>

#include "codec/codec.h"
#include "codec/jpeg/decoder/decoder.h"
#include "jpeg_outcome.h"
#include "programs/gpu_jpeg/draw.h"

typedef struct {
    bool damages;
    int max_side;
    ReadOptions options;
    Codec *codec;
    /* They are used again and again, as a worker's are. */
    void *state;
    OwnDecoder plain;
    uint64_t taken, refused_by_both, declined_alone;
} Session;

static const char *try_plain_c(Session *session, Decoding decoding, const Outcome *want)
{
    OwnDecoder *decoder = &session->plain;
    Outcome got = {.pixels = allocate_region(decoding.probe, decoding.request)};
    got.ok = own_decoder_start(decoder, &decoding.probe->scan, decoding.request,
                               &jpeg_plain_kernels, &got.error) &&
             own_decoder_rows(decoder, &got.pixels) == got.pixels.shape.height &&
             own_decoder_finish(decoder);
    const char *difference = outcomes_differ(&got, want) ? "the plain C differs" : NULL;
    free(got.pixels.pixels);
    return difference;
}

static const char *compare(Session *session, Rng *rng, const Probe *probe)
{
    DecodeRequest request = draw_request(rng, probe->shape);
    Decoding decoding = {.probe = probe, .request = &request, .options = &session->options};
    size_t declined_before = jpeg_declined_count();
    Outcome got = outcome_of(&jpeg_decoder, session->state, decoding, draw_int(rng, 1, 40));
    bool is_declined = jpeg_declined_count() > declined_before;
    Outcome want = outcome_of_library(decoding);

    if (!is_declined)
        session->taken++;
    else
        ++*(want.ok && !want.warnings.count ? &session->declined_alone : &session->refused_by_both);
    const char *difference = outcomes_differ(&got, &want);
    if (!difference && !session->damages && is_declined && own_decoder_kernels(&probe->scan))
        difference = "an intact file was declined";
    if (!difference && !session->damages)
        difference = try_plain_c(session, decoding, &want);
    free(got.pixels.pixels);
    free(want.pixels.pixels);
    return difference;
}

static bool probe_file(Session *session, File file, Probe *probe)
{
    Warnings warnings = {0};
    Error err;
    return codec_probe(session->codec, (Bytes){file.data, file.size}, probe, &warnings, &err);
}

/* NULL if all is well. */
static const char *try_seed(Session *session, uint64_t seed)
{
    Rng rng = {seed};
    File file = draw_file(&rng, session->max_side, draw_one_in(&rng, 2));
    session->options.allow_truncated = draw_one_in(&rng, 2);
    Probe probe;
    const char *difference = NULL;
    if (!probe_file(session, file, &probe) || !probe.has_scan) {
        difference = "the probe kept a file from our decoder";
    } else if (session->damages) {
        draw_damage(&rng, &file, (size_t)(probe.scan.data.data - file.data));
        /* With nothing to spare, so that the sanitizer sees a read past the end. */
        File exact = {malloc(file.size), file.size};
        if (!exact.data)
            abort();
        memcpy(exact.data, file.data, file.size);
        difference = probe_file(session, exact, &probe) ? compare(session, &rng, &probe) : NULL;
        free(exact.data);
    } else {
        difference = compare(session, &rng, &probe);
    }
    free(file.data);
    return difference;
}

int main(int argc, char **argv)
{
    if (argc != 5)
        return 2;
    static Session session;
    Error err;
    session.damages = strcmp(argv[1], "damaged") == 0;
    session.max_side = (int)strtol(argv[2], NULL, 10);
    session.options.max_pixels = UINT64_MAX;
    session.codec = codec_create(&session.options, &err);
    session.state = calloc(1, jpeg_decoder.state.size);
    if (!session.codec || !session.state)
        abort();

    uint64_t seed = strtoull(argv[3], NULL, 10), end = seed + strtoull(argv[4], NULL, 10);
    for (; seed < end; seed++) {
        const char *difference = try_seed(&session, seed);
        if (difference) {
            printf("FAILED: %s\nreplay: %s %s %s %" PRIu64 " 1\n", difference, argv[0], argv[1],
                   argv[2], seed);
            return 1;
        }
    }
    printf("%" PRIu64 " %" PRIu64 " %" PRIu64 "\n", session.taken, session.refused_by_both,
           session.declined_alone);
    return 0;
}
