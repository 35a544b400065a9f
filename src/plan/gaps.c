/* Names whatever Linux's mechanisms cannot enforce. */
#include "plan/gaps.h"

#include "base/path.h"

static void lose_if(const struct audit *audit, enum loss loss, bool condition)
{
    if (condition)
        *audit->lost |= LOSS_BIT(loss);
}

static const char *setting_name(const struct audit *audit, const char *option, const char *key, const char *file)
{
    const char *name = file ? arena_printf(audit->policy->arena, "\"%s\" in %s", key, file) : NULL;
    return name ? name : option;
}

int gaps_of_full_access(const struct audit *audit)
{
    static const char why[] = "danger-full-access confines nothing; choose another mode";
    const struct settings *settings = audit->settings;

    for (size_t i = settings->waived.rules; i < settings->rules.count; i++) {
        const struct rule_setting *rule = &settings->rules.items[i];
        const char *option = rule->level == LEVEL_HIDE ? "--hide" : "--read";
        if (rule->level != LEVEL_WRITE && !(rule->traits & TRAIT_UNHIDES))
            return audit_cannot_enforce(audit, LOSS_USER_RULES, rule->source ? rule->source : option, why);
    }
    if (settings->strict && !settings->waived.strict)
        return audit_cannot_enforce(audit, LOSS_USER_RULES,
                                    setting_name(audit, "--strict", "strict", settings->set_by.strict), why);
    if (settings->network == NETWORK_OFF && !settings->waived.network)
        return audit_cannot_enforce(audit, LOSS_USER_RULES,
                                    settings->hosts.allowed.count
                                        ? setting_name(audit, "--allow-host", "allowHosts", settings->set_by.network)
                                        : setting_name(audit, "--net off", "network", settings->set_by.network),
                                    why);
    return 0;
}

static const char *why_no_deputy(const struct audit *audit, const struct plan *plan)
{
    if (plan->backend == BACKEND_RUNNER)
        return "it needs the supervisor, which a custom runner has not; drop it, or use --backend namespaces";
    if (audit->settings->no_supervisor)
        return "it needs the supervisor; drop --no-supervisor";
    if (!plan->supervised)
        return "it needs the supervisor, which cannot run here (inside another sandbox, or before Linux 5.19); "
               "drop the rule";
    return "it needs Landlock, which this kernel lacks; see `cordon doctor`";
}

static enum level level_of_existing_parent(const struct plan *plan, const struct node *node)
{
    do
        node = node->parent;
    while (node->type == FILE_ABSENT);
    return policy_decide(plan->policy, node->path).level;
}

/* A path inside a writable tree, with neither a deputy nor a mount to protect it. */
static int audit_unprotected(const struct audit *audit, const struct plan *plan, const struct node *node,
                             const struct rule *rule)
{
    bool absent = node->type == FILE_ABSENT;

    if (rule->origin == ORIGIN_USER)
        return audit_cannot_enforce(audit, LOSS_USER_RULES, rule->source, why_no_deputy(audit, plan));
    if (rule->kind == RULE_SECRET && !absent) {
        const char *what = arena_printf(audit->policy->arena, "hiding %s inside a writable tree", node->path);
        return audit_cannot_enforce(audit, LOSS_SECRETS, what ? what : "hiding a secret", why_no_deputy(audit, plan));
    }
    lose_if(audit, absent ? LOSS_ABSENT_GUARDS : LOSS_GUARDS, true);
    lose_if(audit, LOSS_GUARDS, plan->backend == BACKEND_LANDLOCK);
    return 0;
}

static int audit_absent_write(const struct audit *audit, const struct plan *plan, const struct node *node,
                              const struct rule *rule)
{
    enum level around = level_of_existing_parent(plan, node);

    if (rule->may_lapse || around == LEVEL_WRITE || (around == LEVEL_READ && plan->supervised))
        return 0;
    return audit_cannot_enforce(audit, LOSS_USER_RULES, rule->source, "the path does not exist; create it first");
}

/* A runner shows a device writable or not at all, and with it the directory that it is in. */
static bool is_beyond_runner(const struct plan *plan, const struct node *node, struct verdict verdict)
{
    if (plan->backend != BACKEND_RUNNER || node->type == FILE_ABSENT || !path_within(node->path, "/dev") ||
        path_within(node->path, "/dev/shm"))
        return false;
    if (verdict.level == LEVEL_WRITE)
        return verdict.rule->kind == RULE_DEVICE && node->type == FILE_DIRECTORY && plan->host.is_root;
    return verdict.rule->origin == ORIGIN_USER;
}

static int audit_rule(const struct audit *audit, const struct plan *plan, const struct node *node)
{
    struct verdict verdict = policy_decide(plan->policy, node->path);

    if (verdict.rule != node->rule && verdict.rule != node->limit && verdict.rule != node->pin &&
        verdict.rule != node->dominant)
        return 0;
    if (is_beyond_runner(plan, node, verdict))
        return audit_cannot_enforce(audit, LOSS_USER_RULES, verdict.rule->source,
                                    "a custom runner cannot narrow /dev; drop the rule, or use --backend namespaces");
    if (verdict.level == LEVEL_WRITE)
        return node->type == FILE_ABSENT ? audit_absent_write(audit, plan, node, verdict.rule) : 0;
    lose_if(audit, LOSS_HIDDEN_NAMES,
            node->type == FILE_DIRECTORY && verdict.rule->kind != RULE_DEV && plan_hides_with_landlock(plan, node));
    if (plan->deputy_guards || !plan_has_writable_ancestor(plan, node))
        return 0;
    if (plan->backend == BACKEND_LANDLOCK)
        return audit_unprotected(audit, plan, node, verdict.rule);
    /* A runner follows a symlink, and so cannot mount on one. */
    bool takes_no_mount = node->type == FILE_ABSENT || (node->type == FILE_SYMLINK && plan->backend == BACKEND_RUNNER);
    if (takes_no_mount && level_of_existing_parent(plan, node) == LEVEL_WRITE)
        return audit_unprotected(audit, plan, node, verdict.rule);
    return 0;
}

static int audit_tree(const struct audit *audit, const struct plan *plan, const struct node *node)
{
    if (audit_rule(audit, plan, node) < 0)
        return -1;
    EACH_CHILD(child, node)
        if (audit_tree(audit, plan, child) < 0)
            return -1;
    return 0;
}

/* Only the deputy can keep a command from making a new match, or make one for it. */
static int audit_patterns(const struct audit *audit, const struct plan *plan)
{
    EACH(pattern, plan->policy->patterns) {
        bool allows = (*pattern)->level == LEVEL_WRITE;
        bool is_writable = policy_decide(plan->policy, (*pattern)->path).level == LEVEL_WRITE;
        if (allows != is_writable && !(allows ? plan->supervised : plan->deputy_guards) &&
            audit_cannot_enforce(audit, LOSS_USER_RULES, (*pattern)->source, why_no_deputy(audit, plan)) < 0)
            return -1;
    }
    return 0;
}

static int audit_upstream(const struct audit *audit, const struct upstream *upstream)
{
    if (upstream->kind != UPSTREAM_UNUSABLE)
        return 0;
    return error_set(audit->err, CORDON_E_GATEWAY,
                     "%s names a proxy that cordon cannot use; give it http://HOST:PORT or socks5://HOST:PORT, "
                     "perhaps with USER:PASSWORD@, or unset it",
                     upstream->variable);
}

static int audit_hosts(const struct audit *audit, const struct plan *plan)
{
    const struct policy *policy = plan->policy;
    const struct hosts *hosts = &policy->hosts;
    const char *option = hosts->allowed.count     ? "--allow-host"
                         : hosts->ports.count     ? "--allow-port"
                         : hosts->published.count ? "--publish"
                                                  : NULL;

    if (option && plan->backend == BACKEND_RUNNER)
        return audit_cannot_enforce(
            audit, LOSS_USER_RULES, option,
            "a custom runner has the whole network or none; drop it, or use --backend namespaces");
    if (hosts->allowed.count &&
        (audit_upstream(audit, &policy->upstreams->http) < 0 || audit_upstream(audit, &policy->upstreams->https) < 0))
        return -1;
    EACH(port, hosts->published)
        if (port_list_has(&hosts->ports, *port))
            return error_set(audit->err, CORDON_E_USAGE,
                             "port %u is both allowed and published, so it would lead to itself; drop one", *port);
    if (!option || plan->redirects || plan->network == NETWORK_NAMESPACE)
        return 0;
    return audit_cannot_enforce(audit, LOSS_USER_RULES, option,
                                "without namespaces it needs the supervisor, and Landlock ABI 4 or pidfd_getfd; "
                                "see `cordon doctor`");
}

/* Whether the user's rule stands where the sandbox would have had a file system of its own. */
static bool shows_hosts(const struct plan *plan, const char *path)
{
    struct verdict verdict = policy_decide(plan->policy, path);
    return verdict.rule->origin == ORIGIN_USER && verdict.level != LEVEL_HIDE;
}

static void name_mechanism_losses(const struct audit *audit, const struct plan *plan)
{
    bool landlock_alone = plan->backend == BACKEND_LANDLOCK;

    lose_if(audit, LOSS_PID_ISOLATION, !plan->host.fresh_proc || shows_hosts(plan, "/proc"));
    lose_if(audit, LOSS_SIGNALS, plan->landlock_abi < ABI_SCOPES);
    lose_if(audit, LOSS_IPC, landlock_alone);
    lose_if(audit, LOSS_TERMINALS, landlock_alone || shows_hosts(plan, "/dev/pts"));
    lose_if(audit, LOSS_SECRETS, !plan->policy->homes.count && !plan->policy->strict);
    lose_if(audit, LOSS_METADATA, landlock_alone && !plan->supervised);
    /* A runner's devices are on writable mounts, and root owns them. */
    lose_if(audit, LOSS_METADATA, plan->backend == BACKEND_RUNNER && plan->host.is_root);
    lose_if(audit, LOSS_TERMINALS, plan->backend == BACKEND_RUNNER && shows_hosts(plan, "/dev"));
    lose_if(audit, LOSS_LATER_MOUNTS, plan->backend == BACKEND_RUNNER);
    lose_if(audit, LOSS_TRUNCATION, landlock_alone && !plan->supervised && plan->landlock_abi < ABI_TRUNCATE);
    lose_if(audit, LOSS_INHERITED_FILES, !landlock_alone && !plan->deputy_guards && plan->host.inherits_read_only_file);
    lose_if(audit, LOSS_HOST_SOCKETS, plan->landlock_abi < ABI_UNIX && !plan->deputy_sockets);
    lose_if(audit, LOSS_SOCKET_FILES, plan->deputy_guards && !plan->host.fetches_fds);
    lose_if(audit, LOSS_LOOPBACK,
            plan->network == NETWORK_NO_SOCKETS || (plan->network == NETWORK_LOOPBACK && !plan->deputy_sockets));
    /* Such a socket belongs to the host's network, and only a deputy that makes every call on it can hold it back. */
    bool judges_all_sockets = plan->network == NETWORK_LOOPBACK && plan->deputy_sockets;
    lose_if(audit, LOSS_INHERITED_SOCKETS,
            plan->host.inherits_internet_socket && plan->network != NETWORK_HOST && !judges_all_sockets);
    lose_if(audit, LOSS_RENAMES, landlock_alone && plan->landlock_abi < ABI_REFER);
    lose_if(audit, LOSS_DENIAL_RECORDS, !plan->supervised);
}

int gaps_of_confinement(const struct audit *audit, const struct plan *plan)
{
    name_mechanism_losses(audit, plan);
    if (audit_hosts(audit, plan) < 0 ||
        (!plan->supervised && audit_unsupervised(audit, why_no_deputy(audit, plan)) < 0) ||
        audit_tree(audit, plan, plan->policy->root) < 0)
        return -1;
    return audit_patterns(audit, plan);
}
