/* How a command gets to the hosts and ports that it is allowed. */
#include "plan/plan.h"

/* Above the ports that the kernel hands out, so that no server of the command's has it by chance. */
enum { PROXY_PORT = 61080 };

/* Where nothing redirects, the gateway really listens, and the commands of a session share a loopback. */
static struct target place_proxy(const struct plan *plan)
{
    unsigned number = plan->redirects ? 1 : 1U << 23 | (unsigned)plan->host.pid;
    uint8_t bytes[] = { 127, (uint8_t)(number >> 16), (uint8_t)(number >> 8), (uint8_t)number };

    return (struct target){ .address = address_from_ipv4(bytes), .port = PROXY_PORT };
}

int plan_gateway(struct plan *plan, const struct settings *settings)
{
    struct policy *policy = plan->policy;
    const struct hosts *hosts = &policy->hosts;
    bool is_isolated = plan->network == NETWORK_NAMESPACE;
    char text[TARGET_TEXT_BYTES];

    plan->redirects =
        is_isolated ? plan->supervised && plan->host.fetches_fds
                    : plan->network == NETWORK_LOOPBACK && (plan->deputy_sockets || plan->landlock_abi >= ABI_TCP);
    /* Under Codex's own helper a lookup fails. */
    plan->names_hosts = plan->redirects && !settings->codex.is_helper;
    bool is_transparent = is_isolated && plan->redirects;
    /* With a proxy of the user's, a client that says whether it speaks HTTP is served better. */
    bool offers_proxy = policy->upstreams && (is_isolated || plan->redirects) &&
                        (upstreams_exist(policy->upstreams) || (hosts->allowed.count && !is_transparent));

    if (offers_proxy)
        plan->proxy = place_proxy(plan);
    plan->opens_gateway = is_isolated && (hosts->allowed.count || hosts->published.count ||
                                          (!plan->redirects && (hosts->ports.count || offers_proxy)));
    if (hosts->allowed.count && !is_transparent)
        plan->lost |= LOSS_BIT(LOSS_TRANSPARENT_NETWORK);
    if (hosts->published.count && !is_isolated)
        plan->lost |= LOSS_BIT(LOSS_UNPUBLISHED_PORTS);

    /* Only in a namespace can a datagram come back from the name server's address, as resolvers demand. */
    policy->looks_up_by_tcp = policy->upstreams && plan->names_hosts && !is_isolated;
    policy->proxy_url =
        offers_proxy ? arena_printf(policy->arena, "http://%s", target_format(&plan->proxy, text)) : NULL;
    return offers_proxy && !policy->proxy_url ? -1 : 0;
}
