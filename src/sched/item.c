#include "sched/item.h"

#include "codec/sniff.h"
#include "sched/archive/member.h"

static bool sniff(Item *item, Error *err)
{
    uint8_t bytes[SNIFF_BYTES];
    Bytes start = {bytes, sizeof bytes};
    if (!input_peek(&item->input, bytes, sizeof bytes, err))
        return false;
    item->format = format_of_content(start);
    return item->format || refuse_format(start, err);
}

bool item_open(Item *item, const FileEntry *entry, const Budget *budget, Error *err)
{
    Input *input = &item->input;
    item->is_open = item->member ? member_open(item->member, input, err)
                                 : input_open(input, entry, SMALL_ITEM_BYTES, err);
    if (!item->is_open)
        return false;
    if (input->size <= SMALL_ITEM_BYTES)
        return true;
    return sniff(item, err) && input_drain(input, budget->limit / 2, err) &&
           budget_allows_pipe(budget, input->streamed.size, err);
}

size_t item_memory(const Item *item)
{
    return size_add(item->input.size, item->input.streamed.size);
}

void item_close(Item *item)
{
    if (item->is_open)
        input_close(&item->input);
    item->is_open = false;
}
