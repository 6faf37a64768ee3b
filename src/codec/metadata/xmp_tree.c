#include "codec/metadata/xmp_tree.h"

#include <stdarg.h>
#include <stdio.h>

#include "core/bytes.h"
#include "core/text.h"

enum { VALUE_SIZE = 128 };

void xmp_tree_free(XmpTree *tree)
{
    buffer_free(&tree->nodes);
    buffer_free(&tree->new_values);
}

bool xmp_is(const XmpNode *node, const char *name)
{
    const char *colon = strchr(name, ':');
    if (!bytes_equal(node->prefix, (Bytes){(const uint8_t *)name, (size_t)(colon - name)}))
        return false;
    Bytes local = bytes_of_text(colon + 1);
    if (local.data[local.size - 1] == '*')
        return bytes_start_with(node->name, (Bytes){local.data, local.size - 1});
    return bytes_equal(node->name, local);
}

XmpNode *xmp_find(XmpNode *parent, const char *name)
{
    for (size_t i = 1; parent && i <= parent->descendants; i++)
        if (xmp_is(&parent[i], name))
            return &parent[i];
    return NULL;
}

Bytes xmp_value(const XmpTree *tree, const XmpNode *node)
{
    return (Bytes){tree->text.data + node->value.start, node->value.end - node->value.start};
}

bool xmp_numbers(const XmpTree *tree, const XmpNode *node, double *numbers, size_t count)
{
    char text[VALUE_SIZE] = {0};
    if (!node || xmp_value(tree, node).size >= sizeof text)
        return false;
    memcpy(text, xmp_value(tree, node).data, xmp_value(tree, node).size);
    const char *at = text;
    for (size_t i = 0; i < count; i++) {
        double denominator = 1;
        if ((i && !read_symbol(&at, ",")) || !read_number(&at, &numbers[i]) ||
            (read_symbol(&at, "/") && !read_number(&at, &denominator)) || denominator == 0)
            return false;
        numbers[i] /= denominator;
    }
    return *at == '\0';
}

void xmp_set(XmpTree *tree, XmpNode *node, const char *format, ...)
{
    if (!node || node->value.start == node->value.end)
        return;
    char text[VALUE_SIZE];
    va_list args;
    va_start(args, format);
    vsnprintf(text, sizeof text, format, args);
    va_end(args);
    Error err;
    node->new_value = (uint32_t)tree->new_values.size + 1;
    tree->lacks_memory |= !buffer_append(&tree->new_values, text, strlen(text) + 1, &err);
}

typedef struct {
    const XmpTree *tree;
    Buffer *out;
    size_t at;              /* how far the text has been dealt with */
    const XmpNode *changed; /* its new value waits for its attributes to be written */
} Writer;

static bool write_up_to(Writer *writer, XmpSpan skipped, Error *err)
{
    size_t from = writer->at;
    writer->at = skipped.end;
    return buffer_append(writer->out, writer->tree->text.data + from, skipped.start - from, err);
}

static bool write_new_value(Writer *writer, size_t before, Error *err)
{
    const XmpNode *node = writer->changed;
    if (!node || node->value.start >= before)
        return true;
    writer->changed = NULL;
    const char *text = (const char *)writer->tree->new_values.data + node->new_value - 1;
    return write_up_to(writer, node->value, err) &&
           buffer_append_bytes(writer->out, bytes_of_text(text), err);
}

bool xmp_write(const XmpTree *tree, Buffer *out, Error *err)
{
    if (tree->lacks_memory)
        return error_out_of_memory(err);
    Writer writer = {.tree = tree, .out = out};
    XmpNode *root = xmp_root(tree);
    for (XmpNode *node = root + 1; node < xmp_after(root);
         node = node->is_dropped ? xmp_after(node) : node + 1) {
        if (!write_new_value(&writer, node->whole.start, err) ||
            (node->is_dropped && !write_up_to(&writer, node->whole, err)))
            return false;
        if (!node->is_dropped && node->new_value)
            writer.changed = node;
    }
    uint32_t end = (uint32_t)tree->text.size;
    return write_new_value(&writer, end, err) && write_up_to(&writer, (XmpSpan){end, end}, err);
}
