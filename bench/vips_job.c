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

enum { INPUT, GRAY, BLURRED, RESULT, IMAGE_COUNT };

/* Like libvips's own, these functions return 0 for success. */

static int blur(VipsImage *in, VipsImage **out)
{
    return vips_gaussblur(in, out, 1.5, "min_ampl", 0.2, NULL); /* which gives 5 taps */
}

static int transform(const char *recipe, const char *from, VipsImage **images)
{
    if (strcmp(recipe, "thumbs") == 0)
        return vips_thumbnail(from, &images[RESULT], 512, NULL);
    if (strcmp(recipe, "dataset") == 0)
        return vips_thumbnail(from, &images[RESULT], 224, "crop", VIPS_INTERESTING_CENTRE, NULL);
    VipsImage *in = vips_image_new_from_file(from, "access", VIPS_ACCESS_SEQUENTIAL, NULL);
    images[INPUT] = in;
    if (!in)
        return -1;
    if (strcmp(recipe, "card") != 0)
        return blur(in, &images[RESULT]);
    return vips_colourspace(in, &images[GRAY], VIPS_INTERPRETATION_B_W, NULL) ||
           blur(images[GRAY], &images[BLURRED]) ||
           vips_resize(images[BLURRED], &images[RESULT], 512.0 / in->Xsize, "vscale",
                       512.0 / in->Ysize, NULL);
}

static int save(const char *recipe, VipsImage *image, const char *to)
{
    if (strcmp(recipe, "png") == 0)
        return vips_pngsave(image, to, "compression", 1, "filter", VIPS_FOREIGN_PNG_FILTER_UP,
                            NULL);
    return vips_jpegsave(image, to, "Q", 85, NULL);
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
        char *to = g_strconcat(out, strrchr(files->gl_pathv[i], '/'), NULL);
        if (transform(recipe, files->gl_pathv[i], images) || save(recipe, images[RESULT], to))
            vips_error_exit(NULL);
        for (int k = 0; k < IMAGE_COUNT; k++)
            VIPS_UNREF(images[k]);
        g_free(to);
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
