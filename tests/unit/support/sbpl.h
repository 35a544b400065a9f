/* Reads a Seatbelt profile from sandbox-exec's arguments, and judges requests by it. It shares no code with src/plan.
 */
#pragma once

#include <stdbool.h>

struct sbpl_request {
    const char *operation;
    const char *path;     /* Of a file or a Unix socket. */
    const char *type;     /* As `vnode-type` names it. */
    const char *protocol; /* "tcp" or "udp", with a host and a port. */
    const char *host, *port;
    const char *name; /* A service, a sysctl, a target, a command, a domain or an extension. */
};

/* Fails the test on any operation, filter or parameter that it does not know, wherever that stands. */
const struct sbpl *sbpl_load(char *const *argv);
bool sbpl_allows(const struct sbpl *profile, struct sbpl_request request);
/* Whether sbpl_load() would take this text, with no parameters. */
bool sbpl_is_valid(const char *text);

#define ALLOWS(profile, ...) sbpl_allows(profile, (struct sbpl_request){ .operation = __VA_ARGS__ })
