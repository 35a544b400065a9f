/* Internet addresses, and what kind each is. */
#include "policy/address.h"

#include <arpa/inet.h>
#include <string.h>

#include "base/macros.h"

#define IPV4(a, b, c, d, bits) ADDRESS_IPV4(a, b, c, d), IPV4_PREFIX_BITS + (bits)
#define IPV6(bits, ...) { { __VA_ARGS__ } }, bits

const struct address loopbacks[2] = { ADDRESS_IPV4(127, 0, 0, 1), { { [15] = 1 } } };

/* From IANA's registries of special-purpose addresses. The first that matches counts. */
static const struct {
    struct address range;
    unsigned bits;
    enum address_class class;
} classes[] = {
    { IPV4(0, 0, 0, 0, 32), ADDRESS_LOOPBACK },
    { IPV4(0, 0, 0, 0, 8), ADDRESS_RESERVED },
    { IPV4(10, 0, 0, 0, 8), ADDRESS_PRIVATE },
    { IPV4(100, 64, 0, 0, 10), ADDRESS_PRIVATE },
    { IPV4(127, 0, 0, 0, 8), ADDRESS_LOOPBACK },
    { IPV4(168, 63, 129, 16, 32), ADDRESS_PRIVATE }, /* Each Azure machine's own host. */
    { IPV4(169, 254, 0, 0, 16), ADDRESS_LINK_LOCAL },
    { IPV4(172, 16, 0, 0, 12), ADDRESS_PRIVATE },
    { IPV4(192, 0, 0, 0, 24), ADDRESS_RESERVED },
    { IPV4(192, 168, 0, 0, 16), ADDRESS_PRIVATE },
    { IPV4(198, 18, 0, 0, 15), ADDRESS_PRIVATE },
    { IPV4(224, 0, 0, 0, 3), ADDRESS_RESERVED },
    { IPV4(0, 0, 0, 0, 0), ADDRESS_PUBLIC },
    { IPV6(127, 0), ADDRESS_LOOPBACK },
    { IPV6(48, 0x00, 0x64, 0xff, 0x9b, 0x00, 0x01), ADDRESS_PRIVATE },
    { IPV6(32, 0x20, 0x01, 0x00, 0x00), ADDRESS_RESERVED }, /* Teredo hides the address that it carries. */
    { IPV6(3, 0x20), ADDRESS_PUBLIC },
    { IPV6(7, 0xfc), ADDRESS_PRIVATE },
    { IPV6(10, 0xfe, 0x80), ADDRESS_LINK_LOCAL },
    { IPV6(10, 0xfe, 0xc0), ADDRESS_PRIVATE },
};

/* NAT64 and 6to4. */
static const struct {
    struct address range;
    unsigned bits;
} carriers[] = { { IPV6(96, 0x00, 0x64, 0xff, 0x9b) }, { IPV6(16, 0x20, 0x02) } };

struct address address_from_ipv4(const void *four_bytes)
{
    struct address address = ADDRESS_IPV4(0, 0, 0, 0);

    memcpy(address.bytes + IPV4_OFFSET, four_bytes, sizeof address.bytes - IPV4_OFFSET);
    return address;
}

bool address_parse(const char *text, size_t length, struct address *out)
{
    char copy[ADDRESS_TEXT_BYTES] = "";

    if (length >= sizeof copy || memchr(text, '\0', length))
        return false;
    memcpy(copy, text, length);
    *out = (struct address)ADDRESS_IPV4(0, 0, 0, 0);
    return inet_pton(AF_INET, copy, out->bytes + IPV4_OFFSET) == 1 || inet_pton(AF_INET6, copy, out->bytes) == 1;
}

const char *address_format(const struct address *address, char out[ADDRESS_TEXT_BYTES])
{
    bool is_ipv4 = address_is_ipv4(address);
    return inet_ntop(is_ipv4 ? AF_INET : AF_INET6, address->bytes + (is_ipv4 ? IPV4_OFFSET : 0), out,
                     ADDRESS_TEXT_BYTES);
}

bool address_is_ipv4(const struct address *address)
{
    static const struct address mapped = ADDRESS_IPV4(0, 0, 0, 0);
    return memcmp(address, &mapped, IPV4_OFFSET) == 0;
}

bool address_equal(const struct address *a, const struct address *b)
{
    return memcmp(a, b, sizeof *a) == 0;
}

bool address_within(const struct address *address, const struct address *range, unsigned prefix_bits)
{
    unsigned whole = prefix_bits / 8;
    unsigned rest = prefix_bits % 8;

    if (address_is_ipv4(address) != (address_is_ipv4(range) && prefix_bits >= IPV4_PREFIX_BITS))
        return false;
    return memcmp(address, range, whole) == 0 &&
           (!rest || !((address->bytes[whole] ^ range->bytes[whole]) >> (8 - rest)));
}

enum address_class address_class_of(const struct address *address)
{
    for (size_t i = 0; i < COUNT_OF(carriers); i++) {
        if (!address_within(address, &carriers[i].range, carriers[i].bits))
            continue;
        struct address carried = address_from_ipv4(address->bytes + carriers[i].bits / 8);
        return address_class_of(&carried) == ADDRESS_PUBLIC ? ADDRESS_PUBLIC : ADDRESS_RESERVED;
    }
    for (size_t i = 0; i < COUNT_OF(classes); i++)
        if (address_within(address, &classes[i].range, classes[i].bits))
            return classes[i].class;
    return ADDRESS_RESERVED;
}

const char *address_class_name(enum address_class class)
{
    static const char *const names[] = { "public", "loopback", "private", "link-local", "reserved" };
    return names[class];
}
