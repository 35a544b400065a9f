/* Stream sockets that never block past a deadline. Failures give -1 or false, with errno. */
#pragma once

#include <netinet/in.h>
#include <sys/types.h>

#include "base/text.h"
#include "policy/address.h"

union socket_address {
    struct sockaddr any;
    struct sockaddr_in four;
    struct sockaddr_in6 six;
};

/* With `as_ipv6`, an IPv4 address is mapped. Gives the length. */
socklen_t socket_address_of(const struct address *address, uint16_t port, bool as_ipv6, union socket_address *out);
int socket_family_of(const struct address *address);
/* An IPv4 address and its mapped form are the same. */
bool socket_address_equal(const union socket_address *a, const union socket_address *b);

/* A socket of cordon's own network, for that address. */
int stream_new(const struct address *address);
/* These take over `fd`, which may be -1, and give it back. The first may still be connecting. */
int stream_start(int fd, const struct address *address, uint16_t port);
int stream_await_connection(int fd, int64_t deadline_ms);
int stream_listen(int fd, const struct address *address, uint16_t port);

bool stream_wait(int fd, short events, int64_t deadline_ms);
bool stream_read(int fd, void *out, size_t length, int64_t deadline_ms);
bool stream_write(int fd, const void *bytes, size_t length, int64_t deadline_ms);
/* Reads up to and with an empty line, and no further. EMSGSIZE if that is more than `limit` bytes away. */
bool stream_read_head(int fd, struct text *out, size_t limit, int64_t deadline_ms);

/* The peer will see a reset in place of an orderly end. */
void stream_plan_reset(int fd);
