/* The supervisor's side of the gateway: it brings sockets there, and records what either refuses. */
#pragma once

#include "net/gateway.h"
#include "supervisor/sockets.h"

/* Made on first use. NULL if memory runs out. */
struct gateway *passage_gateway(struct supervisor *supervisor);

/* Connects the caller's socket to the gateway in place of its destination, and gives the reply. */
long passage_connect(struct call *call, struct socket_file *socket, const struct destination *destination);

/* The denial of a call that goes there. Only a stream can be allowed. */
long passage_deny(struct call *call, const struct target *target, bool is_stream, long refusal);
