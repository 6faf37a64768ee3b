#include "codec/isobmff/box.h"

enum { TYPE_SIZE = 4 };

Bytes fields_bytes(Fields *fields, size_t size)
{
    Bytes taken = {fields->rest.data, size};
    fields->ran_out |= size > fields->rest.size;
    fields->rest = bytes_after(fields->rest, size);
    return fields->ran_out ? (Bytes){0} : taken;
}

uint64_t fields_number(Fields *fields, size_t size)
{
    Bytes bytes = fields_bytes(fields, size);
    uint64_t number = 0;
    for (size_t i = 0; i < bytes.size; i++)
        number = number << 8 | bytes.data[i];
    return number;
}

Bytes fields_text(Fields *fields)
{
    Bytes text = fields->rest;
    const uint8_t *end = bytes_find(text, LITERAL("\0"));
    if (end)
        text.size = (size_t)(end - text.data);
    fields->rest = bytes_after(fields->rest, text.size + 1);
    return text;
}

bool box_next(Bytes *rest, IsoBox *box)
{
    enum { TO_THE_END = 0, SIZE_FOLLOWS = 1 };
    Fields head = {.rest = *rest};
    uint64_t size = fields_number(&head, 4);
    Bytes type = fields_bytes(&head, TYPE_SIZE);
    if (size == SIZE_FOLLOWS)
        size = fields_number(&head, 8);
    else if (size == TO_THE_END)
        size = rest->size;
    size_t head_size = rest->size - head.rest.size;
    if (head.ran_out || size < head_size || bytes_are_zero(type))
        return false;
    bool is_cut = size > rest->size;
    Bytes whole = {rest->data, is_cut ? rest->size : (size_t)size};
    *box = (IsoBox){type, bytes_after(whole, head_size), whole, is_cut};
    *rest = bytes_after(*rest, whole.size);
    return true;
}

Bytes box_find(Bytes boxes, const char *type)
{
    for (IsoBox box; box_next(&boxes, &box);)
        if (box_is(&box, type))
            return box.body;
    return (Bytes){0};
}

bool has_brand(Bytes start, const char *brand)
{
    IsoBox box;
    if (!box_next(&start, &box) || !box_is(&box, "ftyp"))
        return false;
    for (Bytes rest = box.body; rest.size; rest = bytes_after(rest, TYPE_SIZE))
        if (bytes_start_with(rest, bytes_of_text(brand)))
            return true;
    return false;
}
