/* The verdict on an Internet address, where the command does not have the host's network. */
#include <string.h>

#include "net/resolver.h"
#include "supervisor/listeners.h"
#include "supervisor/passage.h"

enum { SHORTEST_IPV6_BYTES = 24 };

/* Docker redirects this address, whoever listens there. */
static const struct address docker_resolver = ADDRESS_IPV4(127, 0, 0, 11);

/* An unspecified address means the local host. It is rewritten, since the kernel would read it as the socket's own. */
static bool read_target(struct destination *destination, struct target *out)
{
    static const struct address unspecified[] = { ADDRESS_IPV4(0, 0, 0, 0), { { 0 } } };
    union socket_address *address = &destination->internet;
    bool is_ipv6 = address->any.sa_family == AF_INET6;
    void *stored = is_ipv6 ? (void *)&address->six.sin6_addr : &address->four.sin_addr;
    size_t skipped = is_ipv6 ? 0 : IPV4_OFFSET;

    *out = (struct target){ .address = unspecified[0], .port = ntohs(address->four.sin_port) };
    memcpy(out->address.bytes + skipped, stored, sizeof out->address - skipped);
    for (size_t i = 0; i < COUNT_OF(unspecified); i++)
        if (address_equal(&out->address, &unspecified[i]))
            out->address = loopbacks[i];
    memcpy(stored, out->address.bytes + skipped, sizeof out->address - skipped);
    return destination->length >= (is_ipv6 ? SHORTEST_IPV6_BYTES : sizeof address->four);
}

static bool is_isolated(const struct call *call)
{
    return call->supervisor->plan->network == NETWORK_NAMESPACE;
}

/* In a namespace the kernel has the last word. */
static long refusal(const struct call *call, int error)
{
    return is_isolated(call) ? 0 : -error;
}

static struct endpoint endpoint_of(const struct target *target, bool is_stream)
{
    struct endpoint endpoint = { .port = target->port, .is_tcp = is_stream };

    memcpy(&endpoint.address, &target->address, sizeof endpoint.address);
    return endpoint;
}

static long judge_loopback(struct call *call, const struct target *target, bool is_stream)
{
    struct supervisor *supervisor = call->supervisor;
    struct endpoint endpoint = endpoint_of(target, is_stream);

    if (is_isolated(call) && call->shape->number != SYS_connect)
        return 0;
    unsigned listeners = listeners_at(supervisor, 0, &endpoint);
    if (is_isolated(call))
        return listeners && !listeners_at(supervisor, (pid_t)call->notice.pid, &endpoint)
                   ? passage_deny(call, target, is_stream, 0)
                   : 0;
    if (listeners & LISTENER_HOST || address_equal(&target->address, &docker_resolver))
        return passage_deny(call, target, is_stream, -ECONNREFUSED);
    return listeners ? 0 : -ECONNREFUSED;
}

static bool has_own_listener(struct call *call, const struct target *target)
{
    struct endpoint endpoint = endpoint_of(target, true);

    return is_isolated(call) ? listeners_inside(call->supervisor, (pid_t)call->notice.pid, &endpoint)
                             : listeners_at(call->supervisor, 0, &endpoint) == LISTENER_OWN;
}

static long lead_to_gateway(struct destination *destination, enum purpose purpose)
{
    destination->is_for_gateway = true;
    destination->purpose = purpose;
    return 0;
}

/* The sandbox's own server comes first. Without a namespace, a port of the host's loopback needs no gateway. */
static long lead_to_target(struct call *call, struct destination *destination)
{
    const struct target *target = &destination->target;

    if (address_class_of(&target->address) == ADDRESS_LOOPBACK &&
        ((!is_isolated(call) && !target->name[0]) || has_own_listener(call, target)))
        return 0;
    return lead_to_gateway(destination, PURPOSE_TARGET);
}

static bool is_marked(const struct target *target)
{
    return address_equal(&target->address, &stand_in_marks[!address_is_ipv4(&target->address)]);
}

static long judge_target(struct call *call, struct destination *destination, bool is_stream)
{
    struct supervisor *supervisor = call->supervisor;
    const struct plan *plan = supervisor->plan;
    struct target *target = &destination->target;
    bool is_loopback = target_is_loopback(target);
    struct gateway *gateway = plan->redirects ? passage_gateway(supervisor) : NULL;

    if (gateway && is_stream) {
        if (target->port == plan->proxy.port && address_equal(&target->address, &plan->proxy.address))
            return lead_to_gateway(destination, PURPOSE_PROXY);
        if (gateway_allows(gateway, target))
            return lead_to_target(call, destination);
    } else if (gateway) {
        stand_in_reveal(supervisor->stand_ins, target);
    }
    if (gateway && plan->names_hosts && target->port == DNS_PORT && !target->name[0] &&
        (is_loopback || resolver_is_server(&target->address))) {
        if (is_stream)
            return lead_to_gateway(destination, PURPOSE_LOOKUPS);
        if (is_isolated(call) && gateway_answer_at(gateway, &target->address))
            return 0;
    }
    if (is_isolated(call) && is_marked(target))
        return 0;
    return is_loopback ? judge_loopback(call, target, is_stream)
                       : passage_deny(call, target, is_stream, refusal(call, ENETUNREACH));
}

long internet_judge(struct call *call, const struct socket_file *socket, struct destination *destination)
{
    int family = destination->any.sa_family;

    destination->needs_deputy = !is_isolated(call);
    /* AF_UNSPEC disconnects, but a send takes it for AF_INET. */
    if (family == AF_UNSPEC && call->shape->number == SYS_connect)
        return 0;
    if (family != AF_INET && family != AF_INET6 && (family != AF_UNSPEC || socket->domain != AF_INET))
        return refusal(call, EAFNOSUPPORT);
    if (!read_target(destination, &destination->target))
        return refusal(call, EINVAL);
    if (socket->type == SOCK_STREAM && family != socket->domain)
        return refusal(call, family == AF_INET ? EINVAL : EAFNOSUPPORT);
    /* Port 0 reaches nobody: getaddrinfo() uses it to ask for a route. */
    if (!destination->target.port)
        return target_is_loopback(&destination->target) ? 0 : refusal(call, ENETUNREACH);
    return judge_target(call, destination, socket->type == SOCK_STREAM);
}
