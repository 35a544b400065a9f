/*
 * Listeners that take whoever comes: published ports on the host's loopback, and in the sandbox's, where the deputy
 * cannot redirect, the proxy and the allowed ports.
 */
#include <poll.h>
#include <sys/file.h>
#include <unistd.h>

#include "base/clock.h"
#include "base/fd.h"
#include "base/thread.h"
#include "net/state.h"

enum { PAUSE_US = 10 * 1000, HANDOVER_PATIENCE_MS = 2000 };

struct post {
    enum purpose purpose;
    struct target target;
};

struct posts {
    struct gateway *gateway;
    struct arena arena;
    LIST_OF(struct post) list;
    LIST_OF(struct pollfd) listeners;
};

static int add_post(struct posts *posts, int fd, enum purpose purpose, const struct address *address, uint16_t port)
{
    AUTO_CLOSE int listener = stream_listen(fd, address, port);

    /* A machine may have no IPv6. */
    if (listener < 0)
        return !address_is_ipv4(address) && (errno == EAFNOSUPPORT || errno == EADDRNOTAVAIL) ? 0 : -1;
    struct post *post = LIST_ADD(&posts->arena, posts->list);
    struct pollfd *polled = post ? LIST_ADD(&posts->arena, posts->listeners) : NULL;
    if (!polled)
        return -1;
    *post = (struct post){ purpose, { .address = *address, .port = port } };
    *polled = (struct pollfd){ fd_take(&listener), POLLIN, 0 };
    return 0;
}

static void take_one(struct gateway *gateway, const struct post *post, int listener)
{
    AUTO_CLOSE int fd = accept4(listener, NULL, NULL, SOCK_NONBLOCK | SOCK_CLOEXEC);
    struct connection *connection = fd < 0 ? NULL : connection_new(gateway, post->purpose, &post->target);

    if (fd < 0 && errno != EAGAIN && errno != ECONNABORTED)
        usleep(PAUSE_US);
    if (!connection)
        return;
    if (post->purpose == PURPOSE_PUBLISHED)
        connection->outside = fd_take(&fd);
    else
        connection->inside = fd_take(&fd);
    connection_start(connection);
}

static void *attend(void *argument)
{
    struct posts *posts = argument;

    while (poll(posts->listeners.items, posts->listeners.count, -1) >= 0 || errno == EINTR)
        for (size_t i = 0; i < posts->listeners.count; i++)
            if (posts->listeners.items[i].revents)
                take_one(posts->gateway, &posts->list.items[i], posts->listeners.items[i].fd);
    return NULL;
}

/* In a session a port is still taken for a moment after the lock has gone with the process that had it. */
static int add_port(struct posts *posts, enum purpose purpose, uint16_t port)
{
    const struct gateway *gateway = posts->gateway;
    int64_t deadline_ms = clock_now_ms() + (gateway->setup.session_fd >= 0 ? HANDOVER_PATIENCE_MS : 0);

    for (const struct address *at = loopbacks; at < loopbacks + COUNT_OF(loopbacks);) {
        int fd = purpose == PURPOSE_PUBLISHED ? stream_new(at) : gateway_socket_inside(gateway, at, SOCK_STREAM);
        if (add_post(posts, fd, purpose, at, port) == 0)
            at++;
        else if (errno != EADDRINUSE || clock_now_ms() >= deadline_ms || usleep(PAUSE_US) < 0)
            return -1;
    }
    return 0;
}

static int add_ports(struct posts *posts, struct cordon_error *err)
{
    const struct gateway *gateway = posts->gateway;

    EACH(port, gateway->hosts.published)
        if (add_port(posts, PURPOSE_PUBLISHED, *port) < 0)
            return error_from_errno(err, CORDON_E_PORT, "cannot publish port %u", *port);
    EACH(port, gateway->hosts.ports)
        if (!gateway->setup.plan->redirects && add_port(posts, PURPOSE_TARGET, *port) < 0)
            return error_from_errno(err, CORDON_E_PORT, "cannot bring port %u into the sandbox", *port);
    return 0;
}

static void *take_over(void *argument)
{
    struct posts *posts = argument;
    struct cordon_error ignored;

    if (flock(posts->gateway->setup.session_fd, LOCK_EX) < 0)
        return NULL;
    add_ports(posts, &ignored);
    return attend(posts);
}

static int start(void *(*run)(void *argument), struct posts *posts, struct cordon_error *err)
{
    errno = thread_spawn(run, posts, NULL);
    return errno ? error_from_errno(err, CORDON_E_SPAWN, "cannot start the gateway") : 0;
}

/* In a session one command at a time has the ports for all, and the others wait for their turn. */
static int open_ports(struct gateway *gateway, struct cordon_error *err)
{
    static struct posts posts;

    posts.gateway = gateway;
    if (gateway->setup.session_fd >= 0 && flock(gateway->setup.session_fd, LOCK_EX | LOCK_NB) < 0)
        return start(take_over, &posts, err);
    return add_ports(&posts, err) < 0 ? -1 : start(attend, &posts, err);
}

static int open_proxy(struct gateway *gateway, struct cordon_error *err)
{
    static struct posts posts;
    const struct target *proxy = &gateway->setup.plan->proxy;

    posts.gateway = gateway;
    if (add_post(&posts, gateway_socket_inside(gateway, &proxy->address, SOCK_STREAM), PURPOSE_PROXY, &proxy->address,
                 proxy->port) < 0)
        return error_from_errno(err, CORDON_E_GATEWAY, "cannot open the proxy in the sandbox's network");
    return start(attend, &posts, err);
}

int posts_open(struct gateway *gateway, struct cordon_error *err)
{
    const struct plan *plan = gateway->setup.plan;
    bool has_ports = gateway->hosts.published.count || (!plan->redirects && gateway->hosts.ports.count);

    if (has_ports && open_ports(gateway, err) < 0)
        return -1;
    return !plan->redirects && plan->proxy.port ? open_proxy(gateway, err) : 0;
}
