/* Work in the sandbox's network namespace, from outside it. Failures give -1 with errno. */
#pragma once

#include "policy/address.h"

/* It does not block, and is close-on-exec. */
int inside_socket(int network_fd, int domain, int type, int protocol);
/* Gives the loopback device further addresses. Those of a family that the kernel lacks are left out. */
int inside_add_addresses(int network_fd, const struct address *addresses, size_t count);
