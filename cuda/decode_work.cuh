/* What a decoder on the card is given. */
#pragma once

#include "recorder.cuh"

/* One size and region of a picture. */
struct DecodeView {
    const DecodeRequest *request;
    Image out; /* of the size of the decoder's `rect` */
};

/* Its data is read once for all its views. */
struct DecodeWork {
    CodedInput input;
    const uint8_t *data; /* input.data on the card, readable to a multiple of 16 at both ends */
    const DecodeView *views;
    int view_count;
    uint32_t *declined; /* on the card; set to 1 at a doubt */
};

struct LaneDecoder {
    /* What it gives of the picture: the request's region, perhaps grown to the left and upwards. */
    Rect (*rect)(const DecodeRequest *request);
    /* Roughly how much device memory it takes beside its input and output. */
    size_t (*footprint)(const CodedInput *input, const DecodeRequest *request);
    /* The works are of its kind. False: no room. */
    bool (*record)(Recorder *recorder, const DecodeWork *works, int count);
};
