/* Expat checks a packet's structure, and says where each tag lies. */
#include <expat.h>

#include "codec/metadata/xmp_tree.h"
#include "core/bytes.h"

enum { MAX_DEPTH = 128, MAX_NODES = 1 << 19, MAX_BINDINGS = 64 };

/* A packet is a fragment, which needs a root to be a document. */
#define ROOT_START LITERAL("<packet>")
#define ROOT_END LITERAL("</packet>")

/* The rules name properties by these prefixes, but a packet may choose others. */
static const struct {
    const char *prefix, *uri;
} namespaces[] = {
    {"rdf", "http://www.w3.org/1999/02/22-rdf-syntax-ns#"},
    {"x", "adobe:ns:meta/"},
    {"dc", "http://purl.org/dc/elements/1.1/"},
    {"xmpRights", "http://ns.adobe.com/xap/1.0/rights/"},
    {"plus", "http://ns.useplus.org/ldf/xmp/1.0/"},
    {"cc", "http://creativecommons.org/ns#"},
    {"tiff", "http://ns.adobe.com/tiff/1.0/"},
    {"exif", "http://ns.adobe.com/exif/1.0/"},
    {"xmp", "http://ns.adobe.com/xap/1.0/"},
    {"xmpGImg", "http://ns.adobe.com/xap/1.0/g/img/"},
    {"photoshop", "http://ns.adobe.com/photoshop/1.0/"},
    {"crs", "http://ns.adobe.com/camera-raw-settings/1.0/"},
    {"hdrgm", "http://ns.adobe.com/hdr-gain-map/1.0/"},
    {"stDim", "http://ns.adobe.com/xap/1.0/sType/Dimensions#"},
    {"stArea", "http://ns.adobe.com/xmp/sType/Area#"},
    {"mwg-rs", "http://www.metadataworkinggroup.com/schemas/regions/"},
    {"MPReg", "http://ns.microsoft.com/photo/1.2/t/Region#"},
    {"Iptc4xmpExt", "http://iptc.org/std/Iptc4xmpExt/2008-02-29/"},
    {"GPano", "http://ns.google.com/photos/1.0/panorama/"},
    {"GImage", "http://ns.google.com/photos/1.0/image/"},
    {"GDepth", "http://ns.google.com/photos/1.0/depthmap/"},
    {"GCamera", "http://ns.google.com/photos/1.0/camera/"},
    {"Container", "http://ns.google.com/photos/1.0/container/"},
};

typedef struct {
    Bytes prefix;
    const char *usual;
} Binding;

typedef struct {
    XML_Parser expat;
    XmpTree *tree;
    bool has_stopped;
    Error *err;
    bool failed; /* `err` is set */
    struct {
        size_t node, bindings_before;
    } open[MAX_DEPTH];
    size_t depth;
    Binding bindings[MAX_BINDINGS];
    size_t binding_count;
} Parser;

static void stop(Parser *parser)
{
    parser->has_stopped = true;
    XML_StopParser(parser->expat, XML_FALSE);
}

static size_t node_count(const Parser *parser)
{
    return parser->tree->nodes.size / sizeof(XmpNode);
}

static void add_node(Parser *parser, const XmpNode *node)
{
    parser->failed |= !buffer_append(&parser->tree->nodes, node, sizeof *node, parser->err);
    if (parser->failed || node_count(parser) > MAX_NODES)
        stop(parser);
}

/* The markup that Expat is reporting. */
static XmpSpan current_markup(const Parser *parser)
{
    XML_Index start = XML_GetCurrentByteIndex(parser->expat) - (XML_Index)ROOT_START.size;
    return (XmpSpan){(uint32_t)start, (uint32_t)(start + XML_GetCurrentByteCount(parser->expat))};
}

static bool is_space(uint8_t byte)
{
    return byte == ' ' || byte == '\t' || byte == '\r' || byte == '\n';
}

/* The text from `start` up to the next `end`, without the space around it. */
static XmpSpan text_before(Bytes text, uint32_t start, uint8_t end)
{
    XmpSpan span = {start, start};
    while (span.end < text.size && text.data[span.end] != end)
        span.end++;
    while (span.start < span.end && is_space(text.data[span.start]))
        span.start++;
    while (span.start < span.end && is_space(text.data[span.end - 1]))
        span.end--;
    return span;
}

/* Expat's own namespaces would refuse the packets that use a prefix without declaring it. */
static void bind(Parser *parser, Bytes prefix, const char *uri)
{
    for (size_t i = 0; i < COUNT(namespaces); i++)
        if (strcmp(namespaces[i].uri, uri) == 0 && parser->binding_count < MAX_BINDINGS)
            parser->bindings[parser->binding_count++] = (Binding){prefix, namespaces[i].prefix};
}

static void set_name(XmpNode *node, const uint8_t *name, size_t size)
{
    const uint8_t *colon = memchr(name, ':', size);
    node->prefix = (Bytes){name, colon ? (size_t)(colon - name) : 0};
    node->name = bytes_after((Bytes){name, size}, colon ? node->prefix.size + 1 : 0);
}

static void resolve_prefix(const Parser *parser, XmpNode *node)
{
    for (size_t i = parser->binding_count; i-- > 0;) {
        if (bytes_equal(parser->bindings[i].prefix, node->prefix)) {
            node->prefix = bytes_of_text(parser->bindings[i].usual);
            return;
        }
    }
}

/* Expat does not say where attributes lie, but it has checked them, so each ends at its second
 * quote. `at` is where the space before this one begins; the result is where the next begins. */
static uint32_t add_attribute(Parser *parser, uint32_t at, const char *name, const char *value)
{
    Bytes text = parser->tree->text;
    XmpNode node = {.whole.start = at};
    set_name(&node, text.data + text_before(text, at, '=').start, strlen(name));
    while (text.data[at] != '"' && text.data[at] != '\'')
        at++;
    uint8_t quote = text.data[at++];
    node.value = text_before(text, at, quote);
    for (at = node.value.end; text.data[at] != quote;)
        at++;
    node.whole.end = at + 1;

    if (strcmp(name, "xmlns") == 0)
        bind(parser, (Bytes){0}, value);
    else if (bytes_equal(node.prefix, LITERAL("xmlns")))
        bind(parser, node.name, value);
    else
        add_node(parser, &node);
    return node.whole.end;
}

static void add_element(Parser *parser, const char *name, const char **attributes)
{
    Bytes text = parser->tree->text;
    XmpNode node = {.whole = current_markup(parser)};
    set_name(&node, text.data + node.whole.start + 1, strlen(name));
    if (text.data[node.whole.end - 2] != '/')
        node.value = text_before(text, node.whole.end, '<');
    size_t first = node_count(parser);
    add_node(parser, &node);
    uint32_t at = node.whole.start + 1 + (uint32_t)strlen(name);
    for (; *attributes && !parser->has_stopped; attributes += 2)
        at = add_attribute(parser, at, attributes[0], attributes[1]);
    for (size_t i = first; i < node_count(parser); i++)
        resolve_prefix(parser, &xmp_root(parser->tree)[i]);
}

static void on_start(void *context, const char *name, const char **attributes)
{
    Parser *parser = context;
    if (parser->depth == MAX_DEPTH) {
        stop(parser);
        return;
    }
    parser->open[parser->depth].node = node_count(parser);
    parser->open[parser->depth].bindings_before = parser->binding_count;
    if (parser->depth++ == 0)
        add_node(parser, &(XmpNode){0});
    else
        add_element(parser, name, attributes);
}

static void on_end(void *context, const char *name)
{
    (void)name;
    Parser *parser = context;
    if (parser->has_stopped)
        return;
    size_t index = parser->open[--parser->depth].node;
    parser->binding_count = parser->open[parser->depth].bindings_before;
    XmpNode *node = &xmp_root(parser->tree)[index];
    node->descendants = (uint32_t)(node_count(parser) - index - 1);
    if (XML_GetCurrentByteCount(parser->expat)) /* else its start tag was all of it */
        node->whole.end = current_markup(parser).end;
}

static void on_comment(void *context, const char *text)
{
    (void)text;
    Parser *parser = context;
    add_node(parser, &(XmpNode){.whole = current_markup(parser), .is_dropped = true});
}

/* Programs put Latin-1, control characters and bare ampersands into values, and an XML declaration
 * before the packet. None of that bears on the structure, so Expat gets a letter in its place. */
static void copy_masked(Bytes text, uint8_t *out)
{
    for (size_t i = 0; i < text.size; i++) {
        uint8_t byte = text.data[i];
        bool is_odd = byte > '~' || byte == '&' || (byte && byte < ' ' && !is_space(byte)) ||
                      (byte == 'x' && i >= 2 && text.data[i - 1] == '?' && text.data[i - 2] == '<');
        out[i] = is_odd ? '_' : byte;
    }
}

static bool run(Parser *parser)
{
    Bytes text = parser->tree->text;
    int size = (int)(ROOT_START.size + text.size + ROOT_END.size);
    uint8_t *document = XML_GetBuffer(parser->expat, size);
    if (!document)
        return error_out_of_memory(parser->err);
    memcpy(document, ROOT_START.data, ROOT_START.size);
    copy_masked(text, document + ROOT_START.size);
    memcpy(document + ROOT_START.size + text.size, ROOT_END.data, ROOT_END.size);

    XML_SetUserData(parser->expat, parser);
    XML_SetElementHandler(parser->expat, on_start, on_end);
    XML_SetCommentHandler(parser->expat, on_comment);
    parser->tree->is_well_formed = XML_ParseBuffer(parser->expat, size, XML_TRUE) == XML_STATUS_OK;
    if (XML_GetErrorCode(parser->expat) == XML_ERROR_NO_MEMORY)
        return error_out_of_memory(parser->err);
    return !parser->failed;
}

bool xmp_parse(Bytes packet, XmpTree *tree, Error *err)
{
    while (packet.size && packet.data[packet.size - 1] == '\0') /* some cameras end it so */
        packet.size--;
    *tree = (XmpTree){.text = packet};
    Parser parser = {.expat = XML_ParserCreate(NULL), .tree = tree, .err = err};
    if (!parser.expat)
        return error_out_of_memory(err);
    bool ok = run(&parser);
    XML_ParserFree(parser.expat);
    return ok;
}
