/*
 * Real lookups, in the host's hosts file and then its DNS. getaddrinfo() would load libraries into a static program.
 * Any thread may call these.
 */
#pragma once

#include "net/dns.h"
#include "policy/hosts.h"

/* Adds the addresses of one family, perhaps with the search domains. It may take seconds. Answers are kept for a short
 * while. */
void resolver_find(const char *name, bool as_ipv6, bool searches, struct addresses *out);

bool resolver_is_server(const struct address *address);

/* The names that the hosts file gives an address, one for each call, or NULL. `cursor` starts at 0. */
const char *resolver_next_listed_name(const struct address *address, size_t *cursor);

/*
 * The name that a resolver was given, if it may have made this one of it by adding a search domain first; or false.
 * `number` counts the search domains from 0, up to RESOLVER_MAX_DOMAINS.
 */
enum { RESOLVER_MAX_DOMAINS = 32 };
bool resolver_strip_domain(const char *name, size_t number, char out[HOST_NAME_BYTES]);
bool resolver_add_domain(const char *name, size_t number, char out[HOST_NAME_BYTES]);
