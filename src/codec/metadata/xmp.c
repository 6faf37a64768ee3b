/* An XMP property is an XML attribute or element. This reads just enough XML to tell where each
 * begins and ends, and copies the packet onto itself without the unwanted ones. */
#include "codec/metadata/xmp.h"

#include "codec/metadata/xmp_property.h"
#include "core/bytes.h"

typedef struct {
    PropertyRules rules;
    uint8_t *text;
    size_t size;
    size_t at;      /* where reading has come to */
    size_t written; /* never past `at` */
    size_t hidden;  /* open elements, from the one that is being dropped inwards */
} Editor;

static Bytes unread(const Editor *editor)
{
    return (Bytes){editor->text + editor->at, editor->size - editor->at};
}

/* 0 at the end. */
static uint8_t peek(const Editor *editor)
{
    return editor->at < editor->size ? editor->text[editor->at] : 0;
}

static bool is_one_of(uint8_t character, const char *set)
{
    return character && strchr(set, character);
}

static void skip_all_of(Editor *editor, const char *set)
{
    while (is_one_of(peek(editor), set))
        editor->at++;
}

static bool skip_past(Editor *editor, Bytes end)
{
    const uint8_t *found = bytes_find(unread(editor), end);
    if (found)
        editor->at = (size_t)(found - editor->text) + end.size;
    return found;
}

static Bytes read_name(Editor *editor)
{
    size_t start = editor->at;
    while (peek(editor) && !is_one_of(peek(editor), " \t\r\n=/<>\"'"))
        editor->at++;
    return (Bytes){editor->text + start, editor->at - start};
}

/* Writes what was read since `start`. */
static void emit(Editor *editor, size_t start)
{
    if (editor->hidden)
        return;
    memmove(editor->text + editor->written, editor->text + start, editor->at - start);
    editor->written += editor->at - start;
}

/* An orientation is one digit, in the text up to `end`. */
static void set_upright(Editor *editor, size_t start, uint8_t end)
{
    for (size_t i = start; i < editor->size && editor->text[i] != end; i++)
        if (is_one_of(editor->text[i], "2345678"))
            editor->text[i] = '1';
}

/* `start` is where the space before the attribute begins. */
static bool edit_attribute(Editor *editor, size_t start)
{
    Bytes name = read_name(editor);
    skip_all_of(editor, " \t\r\n=");
    uint8_t quote = peek(editor);
    if (name.size == 0 || !is_one_of(quote, "\"'"))
        return false;
    size_t value_at = ++editor->at;
    if (!skip_past(editor, (Bytes){&quote, 1}))
        return false;
    /* A value cannot hold markup: a lost quote must not hide properties from us. */
    if (memchr(editor->text + value_at, '<', editor->at - value_at))
        return false;

    Treatment treatment = property_treatment(&editor->rules, name);
    if (treatment == PROPERTY_UPRIGHT)
        set_upright(editor, value_at, quote);
    if (treatment != PROPERTY_DROP)
        emit(editor, start);
    return true;
}

static bool edit_start_tag(Editor *editor)
{
    size_t start = editor->at++;
    Treatment treatment = property_treatment(&editor->rules, read_name(editor));
    if (editor->hidden || treatment == PROPERTY_DROP)
        editor->hidden++;
    emit(editor, start);

    for (;;) {
        start = editor->at;
        skip_all_of(editor, " \t\r\n");
        if (is_one_of(peek(editor), "/>"))
            break;
        /* Without a space, it would join the name before it if the one between were dropped. */
        if (editor->at == start || !edit_attribute(editor, start))
            return false;
    }
    bool is_empty = peek(editor) == '/';
    editor->at += is_empty;
    if (peek(editor) != '>')
        return false;
    editor->at++;
    emit(editor, start);
    if (is_empty && editor->hidden)
        editor->hidden--;
    if (!is_empty && treatment == PROPERTY_UPRIGHT)
        set_upright(editor, editor->at, '<');
    return true;
}

static bool copy_through(Editor *editor, Bytes end)
{
    size_t start = editor->at;
    if (!skip_past(editor, end))
        return false;
    emit(editor, start);
    return true;
}

static bool edit_markup(Editor *editor)
{
    Bytes rest = unread(editor);
    if (bytes_start_with(rest, LITERAL("<!--"))) /* dropped: it may hold former properties */
        return skip_past(editor, LITERAL("-->"));
    if (bytes_start_with(rest, LITERAL("<![CDATA[")))
        return copy_through(editor, LITERAL("]]>"));
    if (bytes_start_with(rest, LITERAL("<?")))
        return copy_through(editor, LITERAL("?>"));
    if (!bytes_start_with(rest, LITERAL("</")))
        return edit_start_tag(editor);
    bool closed = copy_through(editor, LITERAL(">"));
    if (editor->hidden)
        editor->hidden--;
    return closed;
}

bool xmp_rewrite(Buffer *xmp, const MetadataEdits *edits)
{
    Editor editor = {.text = xmp->data, .size = xmp->size};
    property_rules_init(&editor.rules, buffer_bytes(xmp), edits);
    while (editor.size && editor.text[editor.size - 1] == 0)
        editor.size--;
    while (editor.at < editor.size) {
        size_t start = editor.at;
        while (peek(&editor) && peek(&editor) != '<')
            editor.at++;
        emit(&editor, start);
        if (editor.at < editor.size && (peek(&editor) != '<' || !edit_markup(&editor)))
            return false;
    }
    xmp->size = editor.written;
    return editor.hidden == 0;
}

Bytes xmp_extension_guid(Bytes xmp)
{
    Bytes name = LITERAL(":HasExtendedXMP");
    const uint8_t *found = bytes_find(xmp, name);
    if (!found)
        return (Bytes){0};
    Bytes rest = bytes_after(xmp, (size_t)(found - xmp.data) + name.size);
    while (rest.size && is_one_of(rest.data[0], " \t\r\n=\"'>"))
        rest = bytes_after(rest, 1);
    return rest.size >= XMP_GUID_SIZE ? (Bytes){rest.data, XMP_GUID_SIZE} : (Bytes){0};
}
