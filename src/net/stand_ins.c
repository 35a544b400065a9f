/* The addresses that stand in for names. */
#include "net/stand_ins.h"

#include <string.h>

/* Names start at even places, so that sixteen bits reach them all. */
enum { ALIGNMENT = 2, FIRST_PLACE = 2 * ALIGNMENT, NUMBER_OFFSET = sizeof(struct address) - 2 };

/* A range for benchmarks, and a unique local one: neither is routed. */
const struct address stand_in_marks[2] = {
    ADDRESS_IPV4(198, 19, 0, 1),
    { { 0xfd, 'c', 'o', 'r', 'd', 'o', 'n', [15] = 1 } },
};

static size_t find(const struct stand_ins *table, const char *name, size_t size)
{
    size_t used = FIRST_PLACE + (size_t)table->used;
    const char *end = table->names + (used < sizeof table->names ? used : sizeof table->names);

    for (const char *at = table->names + FIRST_PLACE; (at = memmem(at, (size_t)(end - at), name, size)); at++)
        if (!at[-1] && (at - table->names) % ALIGNMENT == 0)
            return (size_t)(at - table->names);
    return 0;
}

static size_t add(struct stand_ins *table, const char *name, size_t size, size_t room)
{
    unsigned padded = (unsigned)(size + size % ALIGNMENT);
    unsigned used = table->used;

    do
        if (FIRST_PLACE + used + padded >= room)
            return 0;
    while (!atomic_compare_exchange_weak(&table->used, &used, used + padded));
    /* The first letter comes last, or the start of this name could be taken for another. */
    char *place = table->names + FIRST_PLACE + used;
    memcpy(place + 1, name + 1, size - 1);
    atomic_thread_fence(memory_order_release);
    *place = *name;
    return FIRST_PLACE + used;
}

bool stand_in_for(struct stand_ins *table, const char *name, bool is_known, bool as_ipv6, struct address *out)
{
    size_t size = strlen(name) + 1;
    size_t place = find(table, name, size);

    if (!place)
        place = add(table, name, size, sizeof table->names / (is_known ? 1 : 2));
    *out = stand_in_marks[as_ipv6];
    out->bytes[NUMBER_OFFSET] = (uint8_t)(place / ALIGNMENT >> 8);
    out->bytes[NUMBER_OFFSET + 1] = (uint8_t)(place / ALIGNMENT);
    return place;
}

void stand_in_reveal(const struct stand_ins *table, struct target *target)
{
    const uint8_t *bytes = target->address.bytes;
    size_t place = ((size_t)bytes[NUMBER_OFFSET] << 8 | bytes[NUMBER_OFFSET + 1]) * ALIGNMENT;

    if (target->name[0] || memcmp(bytes, &stand_in_marks[!address_is_ipv4(&target->address)], NUMBER_OFFSET) != 0 ||
        place < FIRST_PLACE || place >= sizeof table->names || table->names[place - 1])
        return;
    if (!target_parse_name(table->names + place, strnlen(table->names + place, sizeof table->names - place),
                           target->name))
        target->name[0] = '\0';
}
