/* The gateway's life, and its verdicts. */
#include <poll.h>
#include <signal.h>
#include <stdlib.h>
#include <string.h>
#include <sys/ioctl.h>
#include <unistd.h>

#include "base/clock.h"
#include "net/inside.h"
#include "net/resolver.h"
#include "net/state.h"

enum { SHORT_PATIENCE_MS = 1000, SENDING_PATIENCE_MS = 10 * 1000, PAUSE_MS = 1 };

struct gateway *gateway_new(const struct gateway_setup *setup)
{
    static const struct upstreams none;
    const struct policy *policy = setup->plan->policy;
    struct gateway *gateway = malloc(sizeof *gateway);

    if (!gateway)
        return NULL;
    *gateway = (struct gateway){ .setup = *setup,
                                 .upstreams = policy->upstreams ? policy->upstreams : &none,
                                 .doors = { { .fd = -1 }, { .fd = -1 } },
                                 .lock = PTHREAD_MUTEX_INITIALIZER,
                                 .hosts = policy->hosts };
    gateway->hosts.allowed.capacity = gateway->hosts.allowed.count;
    return gateway;
}

int gateway_open(struct gateway *gateway, struct cordon_error *err)
{
    if (gateway->setup.plan->names_hosts && gateway->hosts.allowed.count &&
        inside_add_addresses(gateway->setup.network_fd, stand_in_marks, COUNT_OF(stand_in_marks)) < 0)
        return error_from_errno(err, CORDON_E_GATEWAY, "cannot give the sandbox's network an address");
    return posts_open(gateway, err);
}

int gateway_socket_inside(const struct gateway *gateway, const struct address *address, int type)
{
    int network_fd = gateway->setup.network_fd;
    int family = socket_family_of(address);

    return network_fd < 0 ? socket(family, type | SOCK_NONBLOCK | SOCK_CLOEXEC, 0)
                          : inside_socket(network_fd, family, type, 0);
}

bool gateway_has_rule_for(struct gateway *gateway, const struct target *target)
{
    pthread_mutex_lock(&gateway->lock);
    bool is_allowed = hosts_allow(&gateway->hosts, target);
    pthread_mutex_unlock(&gateway->lock);
    return is_allowed;
}

/* A client finds such a name without asking the gateway. */
static bool allows_listed_name(struct gateway *gateway, struct target *target)
{
    struct target named = *target;
    size_t cursor = 0;

    for (const char *name; (name = resolver_next_listed_name(&target->address, &cursor));) {
        if (target_parse_name(name, strlen(name), named.name) && gateway_has_rule_for(gateway, &named)) {
            *target = named;
            return true;
        }
    }
    return false;
}

bool gateway_allows(struct gateway *gateway, struct target *target)
{
    stand_in_reveal(gateway->setup.stand_ins, target);
    return gateway_has_rule_for(gateway, target) ||
           (!target->name[0] && gateway->setup.plan->policy->upstreams && allows_listed_name(gateway, target));
}

bool gateway_allows_resolved(struct gateway *gateway, const struct address *address, uint16_t port)
{
    pthread_mutex_lock(&gateway->lock);
    bool is_allowed = hosts_allow_resolved(&gateway->hosts, address, port);
    pthread_mutex_unlock(&gateway->lock);
    return is_allowed;
}

bool gateway_knows_name(struct gateway *gateway, const char *name)
{
    pthread_mutex_lock(&gateway->lock);
    bool is_known = hosts_know_name(&gateway->hosts, name);
    pthread_mutex_unlock(&gateway->lock);
    return is_known;
}

int gateway_grant(struct gateway *gateway, const char *host_and_port)
{
    pthread_mutex_lock(&gateway->lock);
    const char *kept = arena_strdup(&gateway->arena, host_and_port);
    int result = kept ? host_rules_add(&gateway->arena, &gateway->hosts.allowed, kept) : -1;
    pthread_mutex_unlock(&gateway->lock);
    return result;
}

/* How long to bear with it while nothing moves, or 0 if it has nothing more to send. */
static int patience_with_ms(const struct connection *connection)
{
    bool may_be_anothers = connection->purpose == PURPOSE_PUBLISHED && connection->gateway->setup.session_fd >= 0;
    struct pollfd inside = { connection->inside, POLLRDHUP, 0 };
    /* Until the end has come, more may be waiting in the socket that the command has closed. */
    bool has_ended = inside.fd < 0 || may_be_anothers || poll(&inside, 1, 0) != 0;
    int waiting = 0;

    ioctl(inside.fd, FIONREAD, &waiting);
    if (waiting || connection->gauge.is_holding)
        return connection->is_relaying ? SENDING_PATIENCE_MS : SHORT_PATIENCE_MS;
    return has_ended ? 0 : SHORT_PATIENCE_MS;
}

static int patience_ms(struct gateway *gateway, uint64_t *sent)
{
    int longest_ms = 0;

    *sent = 0;
    pthread_mutex_lock(&gateway->lock);
    for (const struct connection *connection = gateway->connections; connection; connection = connection->next) {
        int own_ms = patience_with_ms(connection);
        longest_ms = own_ms > longest_ms ? own_ms : longest_ms;
        *sent += connection->gauge.sent;
    }
    pthread_mutex_unlock(&gateway->lock);
    return longest_ms;
}

/* Or their servers would take what they have got for the whole. */
static void reset_unfinished(struct gateway *gateway)
{
    pthread_mutex_lock(&gateway->lock);
    for (const struct connection *connection = gateway->connections; connection; connection = connection->next)
        if (connection->is_relaying && patience_with_ms(connection))
            stream_plan_reset(connection->outside);
    pthread_mutex_unlock(&gateway->lock);
}

/* A blocked signal stays pending even if it is ignored, as under nohup. */
static bool is_told_to_end(void)
{
    static const int endings[] = { SIGHUP, SIGINT, SIGQUIT, SIGTERM };
    struct sigaction action;
    sigset_t pending;

    sigpending(&pending);
    for (size_t i = 0; i < COUNT_OF(endings); i++)
        if (sigismember(&pending, endings[i]) && sigaction(endings[i], NULL, &action) == 0 &&
            action.sa_handler != SIG_IGN)
            return true;
    return false;
}

/* Outside a sandbox, the kernel would go on sending for a program that has exited. */
void gateway_drain(struct gateway *gateway, int64_t deadline_ms, int lifeline_fd)
{
    int64_t moved_ms = clock_now_ms();
    uint64_t sent;

    for (uint64_t before = 0; clock_now_ms() < moved_ms + patience_ms(gateway, &sent); before = sent) {
        if (is_told_to_end() || clock_wait_ms(deadline_ms) == 0 ||
            poll(&(struct pollfd){ lifeline_fd, POLLIN, 0 }, 1, PAUSE_MS) > 0)
            break;
        moved_ms = sent == before ? moved_ms : clock_now_ms();
    }
    reset_unfinished(gateway);
}
