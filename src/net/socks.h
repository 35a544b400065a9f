/* SOCKS 5 (RFC 1928), for CONNECT alone. */
#pragma once

#include "policy/upstream.h"

enum { SOCKS_VERSION = 5 };

/* As the server. A request that it cannot serve has had its answer when this returns false. */
bool socks_read_request(int fd, struct target *out, int64_t deadline_ms);
/* `error` is 0, or an errno. EACCES stands for the policy. */
bool socks_reply(int fd, int error, int64_t deadline_ms);

/* As the client. Sets errno if it fails. */
bool socks_request(int fd, const struct target *target, const struct upstream *via, int64_t deadline_ms);
