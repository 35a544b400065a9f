/*
 * The listeners to which the deputy connects the command's sockets. Only a connection that the deputy has just made is
 * taken from them, so they serve no other user of the host, and no other command of a session.
 */
#include <fcntl.h>
#include <poll.h>
#include <stdio.h>
#include <sys/eventfd.h>

#include "base/clock.h"
#include "base/fd.h"
#include "net/state.h"

/* On loopback a handshake is over at once, unless the socket has been set up to spoil it. */
enum { HANDSHAKE_PATIENCE_MS = 1000, NEARBY_PATIENCE_MS = 5 };

/* Gives false if the target has refused. A slow one is left to the connection's thread. */
static bool try_nearby(struct connection *connection)
{
    const struct target *target = &connection->target;
    struct addresses known = route_known_addresses(connection->gateway, target);

    if (upstream_for(connection->gateway->upstreams, target, TRAFFIC_UNKNOWN))
        return true;
    EACH(address, known) {
        if (address_class_of(address) != ADDRESS_LOOPBACK)
            return true;
        connection->outside = stream_await_connection(stream_start(stream_new(address), address, target->port),
                                                      clock_now_ms() + NEARBY_PATIENCE_MS);
        if (connection->outside >= 0 || errno == ETIMEDOUT)
            return true;
    }
    return !known.count;
}

struct connection *door_expect(struct gateway *gateway, enum purpose purpose, const struct target *target,
                               const char *program)
{
    struct connection *connection = connection_new(gateway, purpose, target);

    if (!connection)
        return NULL;
    snprintf(connection->program, sizeof connection->program, "%s", program);
    if (purpose != PURPOSE_TARGET || try_nearby(connection))
        return connection;
    int error = errno;
    connection_free(connection);
    errno = error;
    return NULL;
}

static bool open_door(const struct gateway *gateway, const struct address *address, struct door *out)
{
    AUTO_CLOSE int fd = stream_listen(gateway_socket_inside(gateway, address, SOCK_STREAM), address, 0);
    union socket_address bound = { 0 };

    if (fd < 0 || getsockname(fd, &bound.any, &(socklen_t){ sizeof bound }) < 0)
        return false;
    *out = (struct door){ fd_take(&fd), ntohs(bound.four.sin_port) };
    return true;
}

socklen_t door_address(struct gateway *gateway, const struct address *wanted, int family, union socket_address *out)
{
    bool is_ipv6 = !address_is_ipv4(wanted);
    struct door *door = &gateway->doors[is_ipv6];

    if (door->fd < 0 && !open_door(gateway, &loopbacks[is_ipv6], door))
        return 0;
    return socket_address_of(&loopbacks[is_ipv6], door->port, family == AF_INET6, out);
}

bool door_admit(struct connection *connection, int socket_fd)
{
    int64_t deadline_ms = clock_now_ms() + HANDSHAKE_PATIENCE_MS;
    union socket_address expected = { 0 };
    union socket_address peer = { 0 };

    if (getsockname(socket_fd, &expected.any, &(socklen_t){ sizeof expected }) < 0)
        return false;
    bool is_ipv6 = expected.any.sa_family == AF_INET6 && !IN6_IS_ADDR_V4MAPPED(&expected.six.sin6_addr);
    int door = connection->gateway->doors[is_ipv6].fd;
    while (clock_now_ms() < deadline_ms) {
        AUTO_CLOSE int fd = accept4(door, &peer.any, &(socklen_t){ sizeof peer }, SOCK_NONBLOCK | SOCK_CLOEXEC);
        if (fd >= 0 && socket_address_equal(&peer, &expected)) {
            connection->inside = fd_take(&fd);
            return true;
        }
        if (fd < 0 && errno != ECONNABORTED && (errno != EAGAIN || !stream_wait(door, POLLIN, deadline_ms)))
            return false;
    }
    errno = ETIMEDOUT;
    return false;
}

int door_watch_outcome(struct connection *connection)
{
    if (connection->purpose != PURPOSE_TARGET || connection->outside >= 0)
        return -1;
    connection->outcome_fd = eventfd(0, EFD_CLOEXEC);
    return fcntl(connection->outcome_fd, F_DUPFD_CLOEXEC, 0);
}
