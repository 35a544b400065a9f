/* Who would answer at an address. If the kernel will not say, the answer is the host. */
#pragma once

#include <netinet/in.h>

#include "supervisor/call.h"

enum { LISTENER_OWN = 1 << 0, LISTENER_HOST = 1 << 1 };

/* An IPv4 address is held as an IPv4-mapped one. */
struct endpoint {
    struct in6_addr address;
    uint16_t port;
    bool is_tcp;
};

/* These give a set of LISTENER_ bits. They look in the network namespace of `pid`, or for 0 in cordon's. */
unsigned listeners_at(struct supervisor *supervisor, pid_t pid, const struct endpoint *endpoint);
/* The same for the sandbox's own namespace, and faster. */
unsigned listeners_inside(struct supervisor *supervisor, pid_t pid, const struct endpoint *endpoint);
/* `name` starts with '@', which also stands for each NUL in it. If `own` is not 0, no other socket counts as own. */
unsigned listeners_at_abstract(struct supervisor *supervisor, pid_t pid, const char *name, ino_t own);
