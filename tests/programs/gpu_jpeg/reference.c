#include "reference.h"

#include <setjmp.h>
#include <stdio.h>
#include <stdlib.h>

#include <jpeglib.h>

static void follow_script(j_compress_ptr info, const Script *script, jpeg_scan_info *scans)
{
    for (int i = 0; i < script->count; i++) {
        const ScriptScan *scan = &script->scans[i];
        int first = scan->first_component;
        scans[i] = (jpeg_scan_info){scan->component_count, {first, first + 1, first + 2},
                                    scan->first,           scan->last,
                                    scan->high_bit,        scan->low_bit};
    }
    info->scan_info = scans;
    info->num_scans = script->count;
}

File reference_encode(const Image *image, const Coding *coding)
{
    struct jpeg_compress_struct info;
    struct jpeg_error_mgr errors;
    unsigned char *data = NULL;
    unsigned long size = 0;
    info.err = jpeg_std_error(&errors);
    jpeg_create_compress(&info);
    jpeg_mem_dest(&info, &data, &size);
    info.image_width = (JDIMENSION)image->shape.width;
    info.image_height = (JDIMENSION)image->shape.height;
    info.input_components = image->shape.channels;
    info.in_color_space = image->shape.channels == 1 ? JCS_GRAYSCALE : JCS_RGB;
    jpeg_set_defaults(&info);
    jpeg_set_quality(&info, coding->quality, TRUE);
    info.optimize_coding = coding->optimize;
    info.restart_interval = (unsigned)coding->restart_interval;
    info.comp_info[0].h_samp_factor = coding->h_factor;
    info.comp_info[0].v_samp_factor = coding->v_factor;
    for (int i = 1; coding->shares_tables && i < info.num_components; i++)
        info.comp_info[i].dc_tbl_no = info.comp_info[i].ac_tbl_no = 0;
    if (coding->progressive)
        jpeg_simple_progression(&info);
    if (coding->has_red_table)
        info.comp_info[info.num_components - 1].dc_tbl_no = 2;
    info.restart_in_rows = coding->restart_rows;
    jpeg_scan_info scans[MAX_PROGRESSIVE_SCANS];
    if (coding->script.count)
        follow_script(&info, &coding->script, scans);

    jpeg_start_compress(&info, TRUE);
    for (int y = 0; y < image->shape.height; y++)
        jpeg_write_scanlines(&info, &(JSAMPROW){image_row(image, y)}, 1);
    jpeg_finish_compress(&info);
    jpeg_destroy_compress(&info);
    return (File){data, size};
}

typedef struct {
    struct jpeg_decompress_struct info;
    struct jpeg_error_mgr errors;
    jmp_buf refusal;
    Image image;
} Decoder;

static void refuse(j_common_ptr info)
{
    longjmp(((Decoder *)info)->refusal, 1);
}

static void refuse_at_warning(j_common_ptr info, int level)
{
    if (level < 0)
        refuse(info);
}

static bool decode(Decoder *decoder, File file, const DecodeRequest *request)
{
    if (setjmp(decoder->refusal))
        return false;
    j_decompress_ptr info = &decoder->info;
    jpeg_mem_src(info, file.data, file.size);
    jpeg_read_header(info, TRUE);
    info->scale_denom = (unsigned)request->reduction;
    if (request->luma)
        info->out_color_space = JCS_GRAYSCALE;
    jpeg_start_decompress(info);

    Shape shape = {(int)info->output_width, (int)info->output_height, info->output_components};
    size_t stride = (size_t)shape_row_bytes(shape);
    decoder->image = (Image){malloc(stride * (size_t)shape.height), stride, shape};
    if (!decoder->image.pixels)
        abort();
    for (int y = 0; y < shape.height; y++)
        jpeg_read_scanlines(info, &(JSAMPROW){image_row(&decoder->image, y)}, 1);
    jpeg_finish_decompress(info);
    return true;
}

Image reference_decode(File file, const DecodeRequest *request)
{
    Decoder decoder = {0};
    decoder.info.err = jpeg_std_error(&decoder.errors);
    decoder.errors.error_exit = refuse;
    decoder.errors.emit_message = refuse_at_warning;
    jpeg_create_decompress(&decoder.info);
    if (!decode(&decoder, file, request)) {
        free(decoder.image.pixels);
        decoder.image.pixels = NULL;
    }
    jpeg_destroy_decompress(&decoder.info);
    return decoder.image;
}
