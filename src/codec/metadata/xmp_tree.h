/* An XMP packet as a tree of its elements and attributes, either of which can be a property. Nodes
 * can be dropped or given new values; all else is written back byte for byte. */
#pragma once

#include "core/buffer.h"

typedef struct {
    uint32_t start, end;
} XmpSpan;

/* Nodes lie in the order of the text, so a node's descendants follow it. */
typedef struct {
    Bytes prefix; /* the usual one for its namespace, whichever the packet uses */
    Bytes name;
    XmpSpan whole, value;
    uint32_t descendants;
    uint32_t new_value; /* 1 more than its offset among the new values, or 0 */
    bool is_dropped;
} XmpNode;

typedef struct {
    Bytes text;
    Buffer nodes, new_values;
    bool is_well_formed;
    bool lacks_memory; /* for a new value */
} XmpTree;

/* Borrows `packet`. Fails only for want of memory, and the tree has to be freed even then. Comments
 * are dropped, since they may hold former properties. */
bool xmp_parse(Bytes packet, XmpTree *tree, Error *err);
/* Appends the edited packet. */
bool xmp_write(const XmpTree *tree, Buffer *out, Error *err);
void xmp_tree_free(XmpTree *tree);

/* It stands for the whole packet, which has to be well formed. */
static inline XmpNode *xmp_root(const XmpTree *tree)
{
    return (XmpNode *)tree->nodes.data;
}

/* What follows the node's last descendant. */
static inline XmpNode *xmp_after(XmpNode *node)
{
    return node + 1 + node->descendants;
}

/* `name` is like "tiff:Orientation", or like "tiff:*" for all names that start so. */
bool xmp_is(const XmpNode *node, const char *name);
/* The first descendant with this name, or NULL. `parent` may be NULL. */
XmpNode *xmp_find(XmpNode *parent, const char *name);

/* Without the space around it. */
Bytes xmp_value(const XmpTree *tree, const XmpNode *node);
/* Reads a decimal or a fraction, or several with commas between. `node` may be NULL. */
bool xmp_numbers(const XmpTree *tree, const XmpNode *node, double *numbers, size_t count);
/* Does nothing if `node` is NULL or has no value. The text must need no escaping. */
void xmp_set(XmpTree *tree, XmpNode *node, const char *format, ...) PRINTF_LIKE(3);
