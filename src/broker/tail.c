/* The end of a stream. */
#include "broker/tail.h"

void tail_trim(struct tail *tail)
{
    size_t excess = tail->text.length > tail->limit ? tail->text.length - tail->limit : 0;

    tail->dropped += excess;
    text_drop_front(&tail->text, excess);
}

void tail_add(struct tail *tail, const char *bytes, size_t length)
{
    size_t skipped = length > tail->limit ? length - tail->limit : 0;

    tail->dropped += skipped;
    text_append(&tail->text, bytes + skipped, length - skipped);
    if (skipped || tail->text.length > 2 * tail->limit)
        tail_trim(tail);
}

const char *tail_string(struct tail *tail)
{
    tail_trim(tail);
    return text_whole_string(&tail->text);
}
