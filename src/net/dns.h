/* DNS messages (RFC 1035): just enough to answer a lookup, and to read an answer. No I/O. */
#pragma once

#include "policy/target.h"

enum { DNS_TYPE_A = 1, DNS_TYPE_AAAA = 28, DNS_CLASS_INTERNET = 1, DNS_MAX_BYTES = 512 };
enum dns_outcome { DNS_SUCCESS = 0, DNS_FAILURE = 2, DNS_NO_SUCH_NAME = 3 };

struct dns_question {
    char name[HOST_NAME_BYTES]; /* Empty if it is no host's name. */
    unsigned type;
    size_t end; /* Of the question, in its message. */
};

bool dns_read_question(const uint8_t *message, size_t length, struct dns_question *out);
/* Turns the query into its answer, and gives the new length. `address` may be NULL. */
size_t dns_write_answer(uint8_t message[DNS_MAX_BYTES], const struct dns_question *question, enum dns_outcome outcome,
                        const struct address *address);

enum { MAX_ADDRESSES = 16 };

struct addresses {
    struct address items[MAX_ADDRESSES];
    size_t count;
};

/* More than there is room for are dropped. */
void addresses_add(struct addresses *list, const struct address *address);
void dns_read_addresses(const uint8_t *message, size_t length, struct addresses *out);
