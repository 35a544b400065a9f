/* Where a connection is meant to go: a name or an address, and a port. No I/O. */
#pragma once

#include "policy/address.h"

enum { HOST_NAME_BYTES = 254, TARGET_TEXT_BYTES = HOST_NAME_BYTES + sizeof ":65535", DNS_PORT = 53, HTTP_PORT = 80 };

struct target {
    char name[HOST_NAME_BYTES]; /* In lower case, with no dot at the end. If it is empty, the address counts. */
    struct address address;
    uint16_t port;
};

/* Takes only letters, digits, '-' and '_' between dots, and nothing that a resolver could read as an address. */
bool target_parse_name(const char *text, size_t length, char out[HOST_NAME_BYTES]);
bool target_parse_port(const char *text, size_t length, uint16_t *out);
/* A name or an address, which may be in brackets. It leaves the port alone. */
bool target_parse_host(const char *text, size_t length, struct target *out);
/* "HOST:PORT", or only "HOST" if there is a usual port. */
bool target_parse(const char *text, size_t length, uint16_t usual_port, struct target *out);
/* Where the ':' before a port is, or `length`. */
size_t target_host_length(const char *text, size_t length);

const char *target_host(const struct target *target, char buffer[ADDRESS_TEXT_BYTES]);
/* "example.org:443" or "[::1]:443". */
const char *target_format(const struct target *target, char out[TARGET_TEXT_BYTES]);
bool target_is_loopback(const struct target *target);
/* Whether `name` is beneath `domain`, and not that itself. */
bool name_is_beneath(const char *name, const char *domain);
