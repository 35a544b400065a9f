/* Reaches a target that is allowed: at an address that has been checked, or through the user's proxy. */
#include <string.h>

#include "base/clock.h"
#include "base/fd.h"
#include "net/http.h"
#include "net/resolver.h"
#include "net/socks.h"
#include "net/state.h"

/* For an address that is not the last. */
enum { TURN_MS = 5000 };

struct addresses route_known_addresses(const struct gateway *gateway, const struct target *target)
{
    struct addresses known = { .count = 0 };

    if (!target->name[0])
        addresses_add(&known, &target->address);
    EACH(pin, gateway->hosts.pins)
        if (text_equal(pin->name, target->name))
            addresses_add(&known, &pin->address);
    return known;
}

static int dial_any(const struct addresses *addresses, uint16_t port)
{
    int fd = -1;

    for (size_t i = 0; fd < 0 && i < addresses->count; i++) {
        const struct address *address = &addresses->items[i];
        fd = stream_await_connection(stream_start(stream_new(address), address, port),
                                     clock_now_ms() + (i + 1 < addresses->count ? TURN_MS : ANSWER_PATIENCE_MS));
    }
    /* A firewall's refusal is not the policy's. */
    if (fd < 0 && errno == EACCES)
        errno = EHOSTUNREACH;
    return fd;
}

/* IPv6 is asked for only if IPv4 does not lead there. With a gateway, addresses that it refuses are set aside. */
static int dial_name(struct gateway *judge, const struct target *target, struct addresses *refused)
{
    /* A search domain would turn an allowed name into another. One with no dot means nothing without it. */
    bool searches = !judge || !strchr(target->name, '.');
    int error = 0;

    for (int is_ipv6 = 0; is_ipv6 < 2; is_ipv6++) {
        struct addresses found = { .count = 0 };
        struct addresses allowed = { .count = 0 };
        resolver_find(target->name, is_ipv6, searches, &found);
        EACH(address, found)
            addresses_add(!judge || gateway_allows_resolved(judge, address, target->port) ? &allowed : refused,
                          address);
        int fd = dial_any(&allowed, target->port);
        if (fd >= 0)
            return fd;
        error = error || !allowed.count ? error : errno;
    }
    errno = error ? error : refused && refused->count ? EACCES : EHOSTUNREACH;
    return -1;
}

static int route_directly(struct connection *connection)
{
    struct gateway *gateway = connection->gateway;
    const struct target *target = &connection->target;
    struct addresses known = route_known_addresses(gateway, target);
    struct addresses refused = { .count = 0 };

    if (known.count)
        return dial_any(&known, target->port);
    int fd = dial_name(gateway, target, &refused);
    if (fd >= 0 || errno != EACCES)
        return fd;
    refused.count = 1;
    if (gateway->setup.refuse(gateway->setup.context, &(struct refusal){ target, refused.items, connection->program }))
        return dial_any(&refused, target->port);
    errno = EACCES;
    return -1;
}

/* The user chose it, so it may be anywhere. */
int route_to_upstream(const struct upstream *via)
{
    errno = EPROTONOSUPPORT;
    if (via->kind == UPSTREAM_UNUSABLE)
        return -1;
    if (via->where.name[0])
        return dial_name(NULL, &via->where, NULL);
    return dial_any(&(struct addresses){ { via->where.address }, 1 }, via->where.port);
}

static bool ask_for_tunnel(int fd, const struct target *target, const struct upstream *via, int64_t deadline_ms)
{
    AUTO_TEXT struct text request = { 0 };
    AUTO_TEXT struct text response = { 0 };

    http_add_tunnel_request(&request, target, via);
    errno = ENOMEM;
    if (request.failed || !stream_write(fd, request.bytes, request.length, deadline_ms) ||
        !stream_read_head(fd, &response, HTTP_MAX_HEAD_BYTES, deadline_ms))
        return false;
    errno = ECONNREFUSED;
    return http_status_of(response.bytes) / 100 == 2;
}

int route_through(struct connection *connection, const struct upstream *via)
{
    if (!via)
        return route_directly(connection);
    AUTO_CLOSE int fd = route_to_upstream(via);
    int64_t deadline_ms = clock_now_ms() + ANSWER_PATIENCE_MS;
    if (fd < 0 ||
        !(via->kind == UPSTREAM_SOCKS ? socks_request : ask_for_tunnel)(fd, &connection->target, via, deadline_ms))
        return -1;
    return fd_take(&fd);
}

/* "localhost" is either, as the server's runtime pleases. */
int route_inside(const struct gateway *gateway, uint16_t port)
{
    int fd = -1;

    for (size_t i = 0; fd < 0 && i < COUNT_OF(loopbacks); i++)
        fd = stream_await_connection(
            stream_start(gateway_socket_inside(gateway, &loopbacks[i], SOCK_STREAM), &loopbacks[i], port),
            clock_now_ms() + ANSWER_PATIENCE_MS);
    return fd;
}
