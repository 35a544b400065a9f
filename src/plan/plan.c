/* Chooses the back end and its mechanisms. */
#include "plan/plan.h"

#include "plan/gaps.h"

bool plan_has_writable_ancestor(const struct plan *plan, const struct node *node)
{
    for (node = node->parent; node; node = node->parent)
        if (node->rule && node->type != FILE_ABSENT && policy_decide(plan->policy, node->path).level == LEVEL_WRITE)
            return true;
    return false;
}

bool plan_is_private(const struct plan *plan, const struct rule *rule)
{
    if (!plan_has_mounts(plan))
        return false;
    return rule->kind == RULE_TERMINALS || rule->kind == RULE_SHARED_MEMORY ||
           (rule->kind == RULE_SCRATCH && !plan->scratch_on_host) || (rule->kind == RULE_PROC && plan->host.fresh_proc);
}

/* Only Landlock, or a /proc for each, keeps a session's commands out of each other's memory and mounts. */
int plan_check_siblings(const struct plan *plan, struct cordon_error *err)
{
    if (plan->landlock_abi || !(plan->lost & LOSS_BIT(LOSS_PID_ISOLATION)))
        return 0;
    return error_set(err, CORDON_E_SESSION,
                     "with neither Landlock nor a fresh /proc, the commands of a session cannot be kept apart; "
                     "end the others and their jobs, or run this one outside the session");
}

static int check_runner(const struct settings *settings, struct cordon_error *err)
{
    if (!settings->runner_command.count)
        return error_set(err, CORDON_E_UNSUPPORTED,
                         "the runner back end has no runner; set \"runnerCommand\" and \"runnerFailureSignatures\", or "
                         "use --backend auto");
    if (settings->session.holder)
        return error_set(err, CORDON_E_UNSUPPORTED,
                         "a custom runner cannot join a session; drop --session, or \"runnerCommand\"");
    return 0;
}

static int choose_backend(const struct settings *settings, const struct host *host, struct plan *plan,
                          struct cordon_error *err)
{
    plan->backend = settings->backend;
    if (plan->backend == BACKEND_AUTO)
        plan->backend = host->namespaces ? BACKEND_NAMESPACES : BACKEND_LANDLOCK;
    if (plan->backend == BACKEND_RUNNER)
        return check_runner(settings, err);
    if (plan->backend != BACKEND_NAMESPACES && plan->backend != BACKEND_LANDLOCK)
        return error_set(err, CORDON_E_UNSUPPORTED,
                         "the %s back end is unsupported on this platform; use --backend auto",
                         backend_name(plan->backend));
    if (plan->backend == BACKEND_LANDLOCK && !host->landlock_abi)
        return error_set(err, settings->backend == BACKEND_AUTO ? CORDON_E_NO_BACKEND : CORDON_E_LANDLOCK,
                         "%sthis kernel has no Landlock; run `cordon doctor` to see how to get a back end",
                         settings->backend == BACKEND_AUTO ? "namespaces are refused here and " : "");
    return 0;
}

static void choose_mechanisms(const struct settings *settings, struct plan *plan)
{
    const struct policy *policy = plan->policy;
    bool has_namespaces = plan_has_mounts(plan);

    if (plan->backend == BACKEND_RUNNER) {
        plan->host.landlock_abi = 0;
        plan->host.listener = false;
    }
    /* On top of mounts, the first Landlock would only break renames. */
    plan->landlock_abi = has_namespaces && plan->host.landlock_abi < ABI_REFER ? 0 : plan->host.landlock_abi;
    plan->host.fresh_proc &= has_namespaces && !settings->no_proc;
    plan->supervised = plan->host.listener && !settings->no_supervisor;
    plan->deputy_guards = plan->supervised && plan->landlock_abi;
    plan->deputy_signals = plan->supervised && plan->host.has_siblings && plan->landlock_abi >= ABI_SCOPES;
    plan->watch_reads = plan->supervised && settings->watch_reads;
    plan->scratch_on_host =
        policy->scratch && (!has_namespaces || policy_decide(policy, policy->scratch).level != LEVEL_HIDE);

    if (policy->network)
        plan->network = NETWORK_HOST;
    else if (has_namespaces)
        plan->network = NETWORK_NAMESPACE;
    else
        plan->network = plan->supervised ? NETWORK_LOOPBACK : NETWORK_NO_SOCKETS;
    /* No Landlock sees a datagram's control messages, which can name another interface than loopback. */
    plan->deputy_sockets = plan->supervised && plan->host.fetches_fds &&
                           (plan->network == NETWORK_LOOPBACK || plan->landlock_abi < ABI_UNIX);
}

static int plan_confinement(const struct audit *audit, struct plan *plan)
{
    const struct settings *settings = audit->settings;

    if (choose_backend(settings, &plan->host, plan, audit->err) < 0 || audit_cwd(audit) < 0)
        return -1;
    choose_mechanisms(settings, plan);
    if (plan->backend != BACKEND_RUNNER && plan_gateway(plan, settings) < 0)
        return error_no_memory(audit->err);
    if (gaps_of_confinement(audit, plan) < 0)
        return -1;
    if (plan_has_mounts(plan) && plan_mounts(plan) < 0)
        return error_no_memory(audit->err);
    if (plan->landlock_abi && plan_landlock(plan, settings->ask || settings->ask_command) < 0)
        return error_no_memory(audit->err);
    return 0;
}

/* Codex's helper has no report in which to name a loss, so one that breaks its policy stops the run. */
static int audit_helper(const struct audit *audit)
{
    static const loss_set for_files =
        LOSS_BIT(LOSS_METADATA) | LOSS_BIT(LOSS_TRUNCATION) | LOSS_BIT(LOSS_GUARDS) | LOSS_BIT(LOSS_ABSENT_GUARDS);
    loss_set needed = (audit->settings->codex.is_in_force ? for_files : 0) |
                      (audit->policy->network ? 0 : LOSS_BIT(LOSS_HOST_SOCKETS));

    return audit_needs(audit, needed, "the policy cannot be enforced, since", "see `cordon doctor`");
}

int plan_make(struct policy *policy, const struct settings *settings, const struct host *host, struct plan *out,
              struct cordon_error *err)
{
    struct plan plan = { .policy = policy, .host = *host };
    struct audit audit = { policy, settings, &plan.lost, err };

    if (policy->mode == MODE_FULL_ACCESS) {
        plan.backend = BACKEND_NONE;
        plan.network = NETWORK_HOST;
    }
    if ((policy->mode == MODE_FULL_ACCESS ? gaps_of_full_access(&audit) : plan_confinement(&audit, &plan)) < 0 ||
        (settings->codex.is_helper && audit_helper(&audit) < 0) ||
        audit_require(&audit, "see `cordon doctor`, or drop --require") < 0)
        return -1;
    *out = plan;
    return 0;
}
