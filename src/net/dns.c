/* DNS messages. */
#include "net/dns.h"

#include <string.h>

enum { FLAGS = 2, QUESTION_COUNT = 4, ANSWER_COUNT = 6, HEADER_BYTES = 12 };
enum { IS_RESPONSE = 0x80, OPCODE = 0x78, WANTS_RECURSION = 0x01, OFFERS_RECURSION = 0x80, POINTER = 0xc0 };
/* What follows a name: its type and class, and in a record its lifetime and the length of its data. */
enum { QUESTION_TAIL_BYTES = 4, RECORD_TAIL_BYTES = 10, MAX_NAME_BYTES = 255, LIFETIME_S = 60 };

static unsigned number_at(const uint8_t *bytes)
{
    return (unsigned)bytes[0] << 8 | bytes[1];
}

bool dns_read_question(const uint8_t *message, size_t length, struct dns_question *out)
{
    char name[MAX_NAME_BYTES];
    size_t used = 0;
    size_t at = HEADER_BYTES;
    bool has_dot = false;

    if (length < HEADER_BYTES || message[FLAGS] & (IS_RESPONSE | OPCODE) || number_at(message + QUESTION_COUNT) != 1)
        return false;
    for (size_t label; at < length && (label = message[at]); at += label + 1) {
        if (label & POINTER || at + label >= length || used + label >= sizeof name)
            return false;
        has_dot |= memchr(message + at + 1, '.', label) != NULL;
        memcpy(name + used, message + at + 1, label);
        used += label;
        name[used++] = '.';
    }
    out->end = at + 1 + QUESTION_TAIL_BYTES;
    if (out->end > length)
        return false;
    out->type = number_at(message + at + 1);
    if (has_dot || number_at(message + at + 3) != DNS_CLASS_INTERNET || !target_parse_name(name, used, out->name))
        out->name[0] = '\0';
    return true;
}

size_t dns_write_answer(uint8_t message[DNS_MAX_BYTES], const struct dns_question *question, enum dns_outcome outcome,
                        const struct address *address)
{
    message[FLAGS] = IS_RESPONSE | (message[FLAGS] & WANTS_RECURSION);
    message[FLAGS + 1] = (uint8_t)(OFFERS_RECURSION | outcome);
    memset(message + ANSWER_COUNT, 0, HEADER_BYTES - ANSWER_COUNT);
    if (!address)
        return question->end;

    size_t skipped = question->type == DNS_TYPE_A ? IPV4_OFFSET : 0;
    uint8_t size = (uint8_t)(sizeof *address - skipped);
    const uint8_t record[] = {
        POINTER, HEADER_BYTES, 0, (uint8_t)question->type, 0, DNS_CLASS_INTERNET, 0, 0, 0, LIFETIME_S, 0, size,
    };
    message[ANSWER_COUNT + 1] = 1;
    memcpy(message + question->end, record, sizeof record);
    memcpy(message + question->end + sizeof record, address->bytes + skipped, size);
    return question->end + sizeof record + size;
}

void addresses_add(struct addresses *list, const struct address *address)
{
    if (list->count < MAX_ADDRESSES)
        list->items[list->count++] = *address;
}

static size_t after_name(const uint8_t *message, size_t length, size_t at)
{
    while (at < length && message[at] && !(message[at] & POINTER))
        at += message[at] + 1U;
    return at < length && message[at] ? at + 2 : at + 1;
}

void dns_read_addresses(const uint8_t *message, size_t length, struct addresses *out)
{
    if (length < HEADER_BYTES || number_at(message + QUESTION_COUNT) != 1)
        return;
    size_t at = after_name(message, length, HEADER_BYTES) + QUESTION_TAIL_BYTES;
    for (unsigned left = number_at(message + ANSWER_COUNT); left > 0; left--) {
        at = after_name(message, length, at) + RECORD_TAIL_BYTES;
        size_t size = at <= length ? number_at(message + at - 2) : 0;
        if (at + size > length)
            return;
        unsigned type = number_at(message + at - RECORD_TAIL_BYTES);
        struct address address = ADDRESS_IPV4(0, 0, 0, 0);
        if ((type == DNS_TYPE_A && size == sizeof address - IPV4_OFFSET) ||
            (type == DNS_TYPE_AAAA && size == sizeof address)) {
            memcpy(address.bytes + sizeof address - size, message + at, size);
            addresses_add(out, &address);
        }
        at += size;
    }
}
