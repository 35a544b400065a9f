/* The sandbox's name server. It asks nobody, so a query carries nothing out. */
#include <poll.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "base/clock.h"
#include "base/fd.h"
#include "base/thread.h"
#include "net/inside.h"
#include "net/resolver.h"
#include "net/state.h"

enum { QUERY_QUEUE_BYTES = 1 << 20 };

/* A rule for all of a domain would take in every foreign name too, so it counts only for names without a dot. */
static bool is_known_in_later_domain(struct gateway *gateway, const char *name, size_t number)
{
    char longer[HOST_NAME_BYTES];

    while (++number < RESOLVER_MAX_DOMAINS)
        if (resolver_add_domain(name, number, longer) && gateway_knows_name(gateway, longer) &&
            !(strchr(name, '.') && resolver_add_domain("_", number, longer) && gateway_knows_name(gateway, longer)))
            return true;
    return false;
}

/*
 * Every name has an answer here, so a resolver that tries its search domains first would get no further. This finds
 * the name that was meant, or gives false if the resolver is to try its next domain.
 */
static bool see_through_search(struct gateway *gateway, char name[HOST_NAME_BYTES])
{
    char shorter[HOST_NAME_BYTES];
    size_t number = 0;

    while (!resolver_strip_domain(name, number, shorter))
        if (++number == RESOLVER_MAX_DOMAINS)
            return true;
    if (!gateway_knows_name(gateway, shorter)) {
        if (gateway_knows_name(gateway, name))
            return true;
        if (is_known_in_later_domain(gateway, shorter, number))
            return false;
        if (!strchr(shorter, '.'))
            return true;
    }
    memcpy(name, shorter, sizeof shorter);
    return true;
}

static bool is_this_machine(const char *name)
{
    char own[HOST_NAME_BYTES] = "";

    return text_equal(name, "localhost") || name_is_beneath(name, "localhost") ||
           (gethostname(own, sizeof own - 1) == 0 && strcasecmp(name, own) == 0);
}

/* Given two addresses, a resolver would probe each to sort them, and every refusal would come twice. */
static bool takes_ipv6(const struct gateway *gateway, const struct target *target)
{
    struct addresses pins = route_known_addresses(gateway, target);

    EACH(pin, pins)
        if (address_is_ipv4(pin))
            return false;
    return pins.count;
}

/* Gives the answer's length, or 0 for none. */
static size_t answer(struct gateway *gateway, uint8_t message[DNS_MAX_BYTES], size_t length)
{
    struct dns_question question;
    struct target target = { .address = loopbacks[0] };

    if (!dns_read_question(message, length, &question))
        return 0;
    if (!question.name[0] || name_is_beneath(question.name, "arpa") || name_is_beneath(question.name, "invalid"))
        return dns_write_answer(message, &question, DNS_NO_SUCH_NAME, NULL);
    memcpy(target.name, question.name, sizeof target.name);
    if (!see_through_search(gateway, target.name))
        return dns_write_answer(message, &question, DNS_NO_SUCH_NAME, NULL);
    bool is_known = gateway_knows_name(gateway, target.name);
    bool as_ipv6 = takes_ipv6(gateway, &target);
    if (question.type != (as_ipv6 ? DNS_TYPE_AAAA : DNS_TYPE_A))
        return dns_write_answer(message, &question, DNS_SUCCESS, NULL);
    if ((is_known || !is_this_machine(target.name)) &&
        !stand_in_for(gateway->setup.stand_ins, target.name, is_known, as_ipv6, &target.address))
        return dns_write_answer(message, &question, DNS_FAILURE, NULL);
    return dns_write_answer(message, &question, DNS_SUCCESS, &target.address);
}

void stub_serve_stream(struct gateway *gateway, int fd)
{
    uint8_t framed[2 + DNS_MAX_BYTES];

    for (;;) {
        int64_t deadline_ms = clock_now_ms() + REQUEST_PATIENCE_MS;
        if (!stream_read(fd, framed, 2, deadline_ms))
            return;
        size_t length = (size_t)framed[0] << 8 | framed[1];
        if (length > DNS_MAX_BYTES || !stream_read(fd, framed + 2, length, deadline_ms) ||
            !(length = answer(gateway, framed + 2, length)))
            return;
        framed[0] = (uint8_t)(length >> 8);
        framed[1] = (uint8_t)length;
        if (!stream_write(fd, framed, 2 + length, deadline_ms))
            return;
    }
}

struct server {
    struct gateway *gateway;
    int fd;
};

static void *serve_datagrams(void *argument)
{
    struct server *server = argument;
    uint8_t message[DNS_MAX_BYTES];

    while (stream_wait(server->fd, POLLIN, 0)) {
        union socket_address from;
        socklen_t from_length = sizeof from;
        ssize_t count = recvfrom(server->fd, message, sizeof message, 0, &from.any, &from_length);
        size_t length = count > 0 ? answer(server->gateway, message, (size_t)count) : 0;
        if (length)
            sendto(server->fd, message, length, 0, &from.any, from_length);
    }
    close(server->fd);
    free(server);
    return NULL;
}

/* The commands of a session share the address, and the table that answers come from. */
static int bind_at(const struct gateway *gateway, const struct address *address)
{
    struct address added[] = { stand_in_marks[0], stand_in_marks[1], *address };
    size_t count = COUNT_OF(added) - (address_class_of(address) == ADDRESS_LOOPBACK);
    AUTO_CLOSE int fd = gateway_socket_inside(gateway, address, SOCK_DGRAM);
    union socket_address at;
    socklen_t length = socket_address_of(address, DNS_PORT, false, &at);

    if (fd < 0 || inside_add_addresses(gateway->setup.network_fd, added, count) < 0 ||
        setsockopt(fd, SOL_SOCKET, SO_REUSEPORT, &(int){ 1 }, sizeof(int)) < 0 ||
        setsockopt(fd, SOL_SOCKET, SO_RCVBUF, &(int){ QUERY_QUEUE_BYTES }, sizeof(int)) < 0 ||
        setsockopt(fd, IPPROTO_IP, IP_FREEBIND, &(int){ 1 }, sizeof(int)) < 0 || bind(fd, &at.any, length) < 0)
        return -1;
    return fd_take(&fd);
}

bool gateway_answer_at(struct gateway *gateway, const struct address *address)
{
    EACH(served, gateway->name_servers)
        if (address_equal(served, address))
            return true;
    AUTO_CLOSE int fd = gateway->name_servers.count < MAX_ADDRESSES ? bind_at(gateway, address) : -1;
    struct server *server = fd < 0 ? NULL : malloc(sizeof *server);
    if (!server)
        return false;
    *server = (struct server){ gateway, fd };
    if (thread_spawn(serve_datagrams, server, NULL) != 0) {
        free(server);
        return false;
    }
    fd_take(&fd);
    addresses_add(&gateway->name_servers, address);
    return true;
}
