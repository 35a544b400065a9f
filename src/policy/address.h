/* Internet addresses, and what kind each is. No I/O. */
#pragma once

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

/* An IPv4 address is held as an IPv4-mapped one. */
struct address {
    uint8_t bytes[16];
};

enum { ADDRESS_TEXT_BYTES = 46, ADDRESS_BITS = 128, IPV4_OFFSET = 12, IPV4_PREFIX_BITS = 8 * IPV4_OFFSET };

#define ADDRESS_IPV4(a, b, c, d)                                                                                       \
    {                                                                                                                  \
        {                                                                                                              \
            [10] = 0xff, 0xff, a, b, c, d                                                                              \
        }                                                                                                              \
    }

/* 127.0.0.1 and ::1. */
extern const struct address loopbacks[2];

enum address_class {
    ADDRESS_PUBLIC,
    ADDRESS_LOOPBACK, /* The unspecified addresses too, since they lead to the local host. */
    ADDRESS_PRIVATE,
    ADDRESS_LINK_LOCAL,
    ADDRESS_RESERVED,
};

/* Only the usual spellings: no octal, no short forms, no zone. */
bool address_parse(const char *text, size_t length, struct address *out);
const char *address_format(const struct address *address, char out[ADDRESS_TEXT_BYTES]);
struct address address_from_ipv4(const void *four_bytes);

bool address_is_ipv4(const struct address *address);
bool address_equal(const struct address *a, const struct address *b);
/* No range of IPv6 addresses holds an IPv4 one. */
bool address_within(const struct address *address, const struct address *range, unsigned prefix_bits);

/* An address that carries an IPv4 one, for a translator or a tunnel, is public only if that is. */
enum address_class address_class_of(const struct address *address);
const char *address_class_name(enum address_class class);
