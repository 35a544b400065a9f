/* What the parts of the gateway share. */
#pragma once

#include <pthread.h>

#include "net/dns.h"
#include "net/gateway.h"
#include "net/relay.h"

/* A client has this long for its request, and a server or the user's proxy for its answer. */
enum { REQUEST_PATIENCE_MS = 10 * 1000, ANSWER_PATIENCE_MS = 60 * 1000 };

struct connection {
    struct gateway *gateway;
    enum purpose purpose;
    struct target target;
    char program[PROGRAM_NAME_BYTES];
    atomic_int inside; /* The sandbox's end. */
    int outside, outcome_fd;
    atomic_bool is_relaying;
    struct relay_gauge gauge;
    struct connection *next, **link;
};

struct gateway {
    struct gateway_setup setup;
    const struct upstreams *upstreams;
    struct door {
        int fd;
        uint16_t port;
    } doors[2]; /* For IPv4 and IPv6. */
    struct addresses name_servers;

    pthread_mutex_t lock; /* For the rest. The pins never change, and need none. */
    struct arena arena;
    struct hosts hosts;
    struct connection *connections;
    size_t connection_count;
};

/* gateway.c */
bool gateway_allows_resolved(struct gateway *gateway, const struct address *address, uint16_t port);
bool gateway_knows_name(struct gateway *gateway, const char *name);
/* A socket in the sandbox's network, which under Landlock is the host's. */
int gateway_socket_inside(const struct gateway *gateway, const struct address *address, int type);

/* connection.c. NULL if there are too many. */
struct connection *connection_new(struct gateway *gateway, enum purpose purpose, const struct target *target);
void connection_relay(struct connection *connection, const struct relay_terms *terms); /* NULL for none. */

/* posts.c */
int posts_open(struct gateway *gateway, struct cordon_error *err);

/* proxy.c. These two serve a connection to its end. */
void proxy_serve(struct connection *connection);
void proxy_serve_http(struct connection *connection, const struct target *known);

/* stub.c */
void stub_serve_stream(struct gateway *gateway, int fd);

/* route.c. These give a connected socket, or -1 with errno. EACCES is the policy's refusal, and has been recorded. */
int route_to_upstream(const struct upstream *via);
/* `via` may be NULL. */
int route_through(struct connection *connection, const struct upstream *via);
int route_inside(const struct gateway *gateway, uint16_t port);
/* The addresses that a target has with no lookup. */
struct addresses route_known_addresses(const struct gateway *gateway, const struct target *target);
