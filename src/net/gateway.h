/*
 * The gateway is the sandbox's one way to the network. It runs in cordon, outside the sandbox, with a thread for each
 * connection. It answers lookups, speaks HTTP and SOCKS 5 as a proxy, and carries connections that the deputy has
 * redirected to it, and those to published ports.
 */
#pragma once

#include "net/stand_ins.h"
#include "net/stream.h"
#include "plan/plan.h"

enum { PROGRAM_NAME_BYTES = 64 };

struct refusal {
    const struct target *target;
    const struct address *resolved; /* If not NULL, the name is allowed and this address of it is not. */
    const char *program;            /* Empty if it is not known. */
};

/* All of it must outlive the run. */
struct gateway_setup {
    const struct plan *plan;
    int network_fd; /* The sandbox's network namespace, or -1. */
    int session_fd; /* A file that the commands of a session share, or -1. */
    struct stand_ins *stand_ins;
    void *context;
    /* Records it, or waits for somebody to allow it and then returns true. Any thread may call it. */
    bool (*refuse)(void *context, const struct refusal *refusal);
};

struct gateway;

/* It is never freed. Every signal must be blocked in whoever calls any of these. */
struct gateway *gateway_new(const struct gateway_setup *setup);
/* Does what must be done before the command starts. */
int gateway_open(struct gateway *gateway, struct cordon_error *err);
/*
 * For when no command is left: waits while what they have sent is still on its way out. A signal, the deadline (if not
 * 0) or the end of the lifeline (if not -1) cuts that short.
 */
void gateway_drain(struct gateway *gateway, int64_t deadline_ms, int lifeline_fd);

/* Turns a stand-in, or an address that the hosts file gives an allowed name, into that name. Then it decides. */
bool gateway_allows(struct gateway *gateway, struct target *target);
/* The same, for the target just as it is. */
bool gateway_has_rule_for(struct gateway *gateway, const struct target *target);
int gateway_grant(struct gateway *gateway, const char *host_and_port);

/* stub.c. From now on, datagrams to a name server at this address are answered. It needs a namespace. */
bool gateway_answer_at(struct gateway *gateway, const struct address *address);

/* door.c: the steps by which the deputy brings a socket to the gateway, one caller at a time. Failures set errno. */
enum purpose { PURPOSE_TARGET, PURPOSE_PROXY, PURPOSE_LOOKUPS, PURPOSE_PUBLISHED };
struct connection;

/* A target on the host's loopback is tried at once, so that its refusal is the caller's. */
struct connection *door_expect(struct gateway *gateway, enum purpose purpose, const struct target *target,
                               const char *program);
/* Where the socket is to connect. Gives the length, or 0. */
socklen_t door_address(struct gateway *gateway, const struct address *wanted, int family, union socket_address *out);
/* Takes that socket's connection, and no other, from the door. */
bool door_admit(struct connection *connection, int socket_fd);
/* Gives -1 if the target has been reached. Otherwise an eventfd, which gets 1 more than the errno of the attempt. */
int door_watch_outcome(struct connection *connection);
/* connection.c. Either takes the connection over. */
bool connection_start(struct connection *connection);
void connection_free(struct connection *connection);
