/* The gateway's life, and its verdicts. */
#include <signal.h>
#include <stdlib.h>
#include <string.h>
#include <sys/ioctl.h>
#include <unistd.h>

#include "base/clock.h"
#include "net/inside.h"
#include "net/resolver.h"
#include "net/state.h"

/* How long nothing may move at the end, before and after a server has answered. */
enum { DIALLING_PATIENCE_MS = 1000, SENDING_PATIENCE_MS = 10 * 1000, PAUSE_US = 1000 };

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

/* How long to bear with the connections that still have something to send, or 0 if none has. */
static int patience_ms(struct gateway *gateway, uint64_t *sent)
{
    int longest_ms = 0;

    *sent = 0;
    pthread_mutex_lock(&gateway->lock);
    for (struct connection *connection = gateway->connections; connection; connection = connection->next) {
        int waiting = 0;
        ioctl(connection->inside, FIONREAD, &waiting);
        if ((waiting || connection->gauge.is_holding) && longest_ms < SENDING_PATIENCE_MS)
            longest_ms = connection->is_relaying ? SENDING_PATIENCE_MS : DIALLING_PATIENCE_MS;
        *sent += connection->gauge.sent;
    }
    pthread_mutex_unlock(&gateway->lock);
    return longest_ms;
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
void gateway_drain(struct gateway *gateway)
{
    int64_t moved_ms = clock_now_ms();
    uint64_t sent;

    for (uint64_t before = 0; clock_now_ms() < moved_ms + patience_ms(gateway, &sent); before = sent) {
        if (is_told_to_end())
            return;
        moved_ms = sent == before ? moved_ms : clock_now_ms();
        usleep(PAUSE_US);
    }
}
