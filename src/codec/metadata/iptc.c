#include "codec/metadata/iptc.h"

#include "codec/options.h"
#include "core/byte_order.h"
#include "core/bytes.h"

bool iptc_next(Bytes *rest, IptcDataset *dataset)
{
    enum { MARKER = 0x1c, ID_AT = 1, SIZE_AT = 3, HEAD_SIZE = 5, IS_LONG = 0x8000 };
    if (rest->size < HEAD_SIZE || rest->data[0] != MARKER)
        return false;
    size_t size = load_be16(rest->data + SIZE_AT), value_at = HEAD_SIZE;
    if (size & IS_LONG) { /* it counts the bytes of the real size, which follow */
        size_t end = HEAD_SIZE + size - IS_LONG;
        if (end > rest->size)
            return false;
        for (size = 0; value_at < end; value_at++)
            size = size_add(size_mul(size, 256), rest->data[value_at]);
    }
    if (size > rest->size - value_at)
        return false;
    *dataset = (IptcDataset){load_be16(rest->data + ID_AT),
                             {rest->data, value_at + size},
                             {rest->data + value_at, size}};
    *rest = bytes_after(*rest, dataset->whole.size);
    return true;
}

static bool is_wanted(unsigned id, unsigned keep)
{
    if (id == IPTC_AUTHOR || id == IPTC_CREDIT || id == IPTC_COPYRIGHT)
        return keep & KEEP_COPYRIGHT;
    return (id == IPTC_DATE_CREATED || id == IPTC_TIME_CREATED) && (keep & KEEP_DATE);
}

size_t iptc_excerpt(uint8_t *iptc, size_t size, unsigned keep)
{
    Bytes rest = {iptc, size};
    size_t kept = 0;
    bool says_something = false;
    for (IptcDataset dataset; iptc_next(&rest, &dataset);) {
        if (!is_wanted(dataset.id, keep) && !iptc_is_heading(dataset.id))
            continue;
        says_something |= !iptc_is_heading(dataset.id);
        memmove(iptc + kept, dataset.whole.data, dataset.whole.size);
        kept += dataset.whole.size;
    }
    return says_something ? kept : 0;
}
