/* The input is a template, a NUL, and a relative path. */
#include <stdlib.h>
#include <string.h>

#include "codec/formats.h"
#include "files/listing/template.h"
#include "files/listing/template_match.h"
#include "require.h"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size);

/* Nothing in a name is interpreted. */
static void check_name_passes_through(const char *input)
{
    Template template;
    Error err;
    Path output;
    require(template_parse(&template, "{file}", &err));
    template_expand(&template, input, "png", &output);
    require(output.too_long || strcmp(output.text, path_name(input)) == 0);
}

/* Every output lies in the template's directory, and ends with its extension. */
static void check_expansion(const Template *template, const char *input)
{
    Path output;
    template_expand(template, input, "png", &output);
    require(strlen(output.text) == output.length);
    if (output.too_long)
        return;
    Path directory;
    template_directory(template->text, &directory);
    require(strncmp(output.text, directory.text, directory.length) == 0);
    if (format_of_suffix(template->suffix))
        require(strcmp(strrchr(output.text, '.'), template->suffix) == 0);
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    char *text = strndup((const char *)data, size);
    require(text);
    size_t used = min_size(strlen(text) + 1, size);
    char *input = strndup((const char *)data + used, size - used);
    require(input);

    Template template;
    Error err;
    if (template_parse(&template, text, &err))
        check_expansion(&template, input);
    else
        require(err.kind == ERR_USAGE);
    check_name_passes_through(input);
    require(!template_could_name(text, input) || strncmp(input, "../", strlen("../")) != 0);
    free(input);
    free(text);
    return 0;
}
