/* A benchmark recipe through libvips at its best: one single-threaded process a core.
 * usage: vips-job RECIPE IN_DIR OUT_DIR */
#include <glob.h>
#include <sched.h>
#include <stdbool.h>
#include <stdio.h>
#include <string.h>
#include <sys/wait.h>
#include <unistd.h>
#include <vips/vips.h>

enum { INPUT, GRAY, BLURRED, SHRUNK, RESULT, IMAGE_COUNT };

/* Like libvips's own, these functions return 0 for success. */

static int blur(VipsImage *in, VipsImage **out)
{
    return vips_gaussblur(in, out, 1.5, "min_ampl", 0.2, NULL); /* which gives 5 taps */
}

static int transform(const char *recipe, const char *from, VipsImage **images)
{
    if (strcmp(recipe, "thumbs") == 0)
        return vips_thumbnail(from, &images[RESULT], 512, NULL);
    if (strcmp(recipe, "to-webp") == 0 || strcmp(recipe, "to-avif") == 0)
        return vips_thumbnail(from, &images[RESULT], 1600, NULL);
    if (strcmp(recipe, "dataset") == 0 || strcmp(recipe, "scraped") == 0)
        return vips_thumbnail(from, &images[RESULT], 224, "crop", VIPS_INTERESTING_CENTRE, NULL);
    VipsImage *in = vips_image_new_from_file(from, "access", VIPS_ACCESS_SEQUENTIAL, NULL);
    images[INPUT] = in;
    if (!in)
        return -1;
    /* These two are also compared by size, so they get imgkiln's resampling: Lanczos over the whole
     * picture. vips_thumbnail averages blocks first, and its softer result makes a smaller JPEG. */
    if (strcmp(recipe, "from-heic") == 0)
        return vips_resize(in, &images[RESULT], 512.0 / VIPS_MAX(in->Xsize, in->Ysize), "gap", 0.0,
                           NULL);
    if (strcmp(recipe, "from-webp") == 0)
        return vips_thumbnail_image(in, &images[RESULT], 224, "crop", VIPS_INTERESTING_CENTRE,
                                    NULL);
    if (strcmp(recipe, "fax") == 0)
        return vips_copy(in, &images[RESULT], NULL);
    if (strcmp(recipe, "train") == 0)
        return vips_resize(in, &images[SHRUNK], 256.0 / VIPS_MIN(in->Xsize, in->Ysize), "kernel",
                           VIPS_KERNEL_LINEAR, NULL) ||
               vips_smartcrop(images[SHRUNK], &images[RESULT], 224, 224, "interesting",
                              VIPS_INTERESTING_CENTRE, NULL);
    if (strcmp(recipe, "card") != 0)
        return blur(in, &images[RESULT]);
    return vips_colourspace(in, &images[GRAY], VIPS_INTERPRETATION_B_W, NULL) ||
           blur(images[GRAY], &images[BLURRED]) ||
           vips_resize(images[BLURRED], &images[RESULT], 512.0 / in->Xsize, "vscale",
                       512.0 / in->Ysize, NULL);
}

/* `name` ends in a suffix and the saver's options. */
static int save_as(VipsImage *image, const char *stem, const char *name)
{
    g_autofree char *to = g_strconcat(stem, name, NULL);
    return vips_image_write_to_file(image, to, NULL);
}

static int save(const char *recipe, VipsImage *image, const char *stem)
{
    if (strcmp(recipe, "to-webp") == 0)
        return save_as(image, stem, ".webp[Q=90,effort=4,strip]");
    if (strcmp(recipe, "to-avif") == 0)
        return save_as(image, stem, ".avif[Q=81,effort=1,bitdepth=8,strip]");
    if (strcmp(recipe, "fax") == 0)
        return save_as(image, stem, ".tif[compression=ccittfax4,bitdepth=1,miniswhite,strip]");
    if (g_str_has_prefix(recipe, "from-"))
        return save_as(image, stem, ".jpg[Q=85,strip]");
    bool is_png = strcmp(recipe, "png") == 0 || strcmp(recipe, "train") == 0;
    g_autofree char *to = g_strconcat(stem, is_png ? ".png" : ".jpg", NULL);
    if (is_png)
        return vips_pngsave(image, to, "compression", 1, "filter", VIPS_FOREIGN_PNG_FILTER_UP,
                            NULL);
    return vips_jpegsave(image, to, "Q", 85, NULL);
}

/* Decodes and converts once, at the largest width, and shrinks that for the others. */
static int make_site(const char *from, const char *stem, VipsImage **images)
{
    enum { LARGEST = 1600, SMALLEST = 400 };
    if (vips_thumbnail(from, &images[INPUT], LARGEST, "height", VIPS_MAX_COORD, "export_profile",
                       "srgb", NULL))
        return -1;
    VipsImage *largest = images[RESULT] = vips_image_copy_memory(images[INPUT]);
    for (int width = LARGEST; largest && width >= SMALLEST; width /= 2) {
        VipsImage *image = NULL;
        g_autofree char *name = g_strdup_printf("-%d.jpg[Q=85,interlace,strip]", width);
        bool failed = vips_resize(largest, &image, (double)width / LARGEST, NULL) ||
                      save_as(image, stem, name);
        VIPS_UNREF(image);
        if (failed)
            return -1;
    }
    return !largest;
}

static int convert(const char *recipe, const char *from, const char *stem, VipsImage **images)
{
    if (strcmp(recipe, "site") == 0)
        return make_site(from, stem, images);
    return transform(recipe, from, images) || save(recipe, images[RESULT], stem);
}

/* Does files `first`, `first + step` and so on. */
static int work(const char *recipe, const glob_t *files, const char *out, size_t first, size_t step)
{
    if (VIPS_INIT("vips-job"))
        return 1;
    vips_concurrency_set(1);
    vips_cache_set_max(0);
    for (size_t i = first; i < files->gl_pathc; i += step) {
        VipsImage *images[IMAGE_COUNT] = {0};
        g_autofree char *stem = g_strconcat(out, strrchr(files->gl_pathv[i], '/'), NULL);
        *strrchr(stem, '.') = '\0';
        if (convert(recipe, files->gl_pathv[i], stem, images))
            vips_error_exit(NULL);
        for (int k = 0; k < IMAGE_COUNT; k++)
            VIPS_UNREF(images[k]);
    }
    return 0;
}

int main(int argc, char **argv)
{
    glob_t files;
    cpu_set_t allowed;
    if (argc != 4 || glob(g_strconcat(argv[2], "/*", NULL), 0, NULL, &files) != 0 ||
        sched_getaffinity(0, sizeof allowed, &allowed) != 0) {
        fputs("usage: vips-job RECIPE IN_DIR OUT_DIR\n", stderr);
        return 2;
    }
    bool failed = false;
    size_t cores = (size_t)CPU_COUNT(&allowed);
    for (size_t core = 0; core < cores; core++) {
        pid_t child = fork();
        if (child == 0)
            return work(argv[1], &files, argv[3], core, cores);
        failed |= child < 0;
    }
    for (int status; wait(&status) > 0;)
        failed |= status != 0;
    return failed;
}
