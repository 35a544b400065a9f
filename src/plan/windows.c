/* Chooses the paths to mark, and names what access control lists cannot enforce. */
#include "plan/windows.h"

#include "base/path.h"
#include "plan/audit.h"

const char windows_tested[] =
    "it has never run on Windows; its tests run under Wine, which enforces nothing, so only the probe on this machine "
    "shows that writing is confined";

struct planner {
    struct audit audit;
    struct windows_plan plan;
};

static const char *network_option(const struct settings *settings, const struct hosts *hosts)
{
    return hosts->allowed.count               ? "--allow-host"
           : hosts->ports.count               ? "--allow-port"
           : hosts->published.count           ? "--publish"
           : hosts->pins.count                ? "--resolve"
           : settings->network == NETWORK_OFF ? "--net off"
                                              : NULL;
}

static int audit_options(const struct audit *audit)
{
    const char *network = network_option(audit->settings, &audit->policy->hosts);

    if (audit->policy->strict &&
        audit_cannot_enforce(audit, LOSS_USER_RULES, "--strict", "on Windows, only writing is confined; drop it") < 0)
        return -1;
    if (network &&
        audit_cannot_enforce(audit, LOSS_NETWORK, network, "on Windows, the network is always on; drop it") < 0)
        return -1;
    return audit_unsupervised(audit, "on Windows, there is no supervisor; drop it");
}

/* Whether a write rule's tree holds something that the pattern could match. */
static bool meets_writable_tree(const struct policy *policy, const struct rule *pattern)
{
    EACH(rule, policy->rules)
        if ((*rule)->level == LEVEL_WRITE && !rule_is_system(*rule) && path_within((*rule)->path, pattern->path))
            return true;
    return policy_decide(policy, pattern->path).level == LEVEL_WRITE;
}

static bool lies_in_writable_tree(const struct policy *policy, const char *path)
{
    for (const struct node *node = policy_deepest(policy, path); node; node = node->parent) {
        struct verdict verdict = policy_decide(policy, node->path);
        if (verdict.level == LEVEL_WRITE && !rule_is_system(verdict.rule))
            return true;
    }
    return false;
}

/* An entry is on a file, so none can wait for a name. What a pattern matches now has rules of its own. */
static const char *problem_with(const struct policy *policy, const struct rule *rule)
{
    struct verdict there = policy_decide(policy, rule->path);

    if (rule->origin == ORIGIN_BUILTIN)
        return NULL;
    if (rule->level == LEVEL_HIDE && (rule->pattern || there.level == LEVEL_HIDE))
        return "on Windows, only writing is confined; drop the rule";
    /* Only the token's SIDs hold a closed path there, and a command may be able to borrow another token. */
    if (!rule->pattern && rule->level != LEVEL_WRITE && there.level != LEVEL_WRITE &&
        lies_in_writable_tree(policy, rule->path))
        return "on Windows, a path inside a writable tree is kept only from accidents, and only if it exists; move it "
               "out";
    if (!rule->pattern ||
        (rule->level == LEVEL_WRITE ? there.level == LEVEL_WRITE : !meets_writable_tree(policy, rule)))
        return NULL;
    return "on Windows, a pattern covers only what exists now; name the paths";
}

static int audit_rules(const struct audit *audit)
{
    EACH(rule, audit->policy->rules) {
        const char *problem = problem_with(audit->policy, *rule);
        if (problem && audit_cannot_enforce(audit, LOSS_USER_RULES, (*rule)->source, problem) < 0)
            return -1;
    }
    return 0;
}

static int add_mark(struct planner *planner, enum mark_kind kind, const struct node *node, const struct rule *rule)
{
    struct mark *mark = LIST_ADD(planner->audit.policy->arena, planner->plan.marks);

    if (!mark)
        return error_no_memory(planner->audit.err);
    *mark = mark_make(kind, node->path, rule->source);
    return 0;
}

/* A rule for which something strictly beneath this writable node is closed, or NULL. */
static const struct rule *closed_beneath(const struct policy *policy, const struct node *node)
{
    EACH_CHILD(child, node) {
        if (child->type == FILE_ABSENT)
            continue;
        struct verdict verdict = policy_decide(policy, child->path);
        const struct rule *found = verdict.level == LEVEL_WRITE ? closed_beneath(policy, child) : verdict.rule;
        if (found)
            return found;
    }
    return NULL;
}

/* The low integrity label would reach all of the user's programs and their data. */
static const char *why_not_open(const struct policy *policy, const struct node *node)
{
    if (policy_is_too_wide(policy, node->path))
        return "on Windows, that would relabel your whole home directory; name the directories in it";
    if (node->type == FILE_ABSENT)
        return "the path does not exist; create it first";
    return node->type == FILE_DIRECTORY || node->type == FILE_REGULAR ? NULL : "it is no file or directory; drop it";
}

/* These give whether the node is writable once it has its marks, or -1. */

/* It is held too, so that no command leaves a junction in its place. */
static int open_root(struct planner *planner, const struct node *node, const struct rule *rule)
{
    return add_mark(planner, MARK_OPEN, node, rule) < 0 || add_mark(planner, MARK_HOLD, node, rule) < 0 ? -1 : true;
}

static int plan_closed_to_open(struct planner *planner, const struct node *node, const struct rule *rule)
{
    const char *problem = why_not_open(planner->audit.policy, node);

    /* It lies beneath a tree that could not be opened. */
    if (!rule->pattern && !text_equal(rule->path, node->path))
        return false;
    if (problem && node->type == FILE_ABSENT && (rule->origin == ORIGIN_BUILTIN || rule->may_lapse))
        return false;
    return problem ? audit_cannot_enforce(&planner->audit, LOSS_USER_RULES, rule->source, problem)
                   : open_root(planner, node, rule);
}

/* The workspace is opened even inside another tree: a private temporary directory inherits nothing. */
static int plan_open_to_open(struct planner *planner, const struct node *node, const struct rule *rule)
{
    const struct policy *policy = planner->audit.policy;
    const struct rule *closed = closed_beneath(policy, node);

    if (text_equal(node->path, policy->workspace) && !why_not_open(policy, node))
        return open_root(planner, node, rule);
    return closed && add_mark(planner, MARK_HOLD, node, closed) < 0 ? -1 : true;
}

static int plan_open_to_closed(struct planner *planner, const struct node *node, const struct rule *rule)
{
    return node->type == FILE_ABSENT ? false : add_mark(planner, MARK_CLOSE, node, rule);
}

static int plan_tree(struct planner *planner, const struct node *node, bool parent_is_open)
{
    struct verdict verdict = policy_decide(planner->audit.policy, node->path);
    int is_open = false;

    if (verdict.level != LEVEL_WRITE)
        is_open = parent_is_open ? plan_open_to_closed(planner, node, verdict.rule) : false;
    else if (parent_is_open)
        is_open = plan_open_to_open(planner, node, verdict.rule);
    else if (!rule_is_system(verdict.rule))
        is_open = plan_closed_to_open(planner, node, verdict.rule);
    if (is_open < 0)
        return -1;
    EACH_CHILD(child, node)
        if (plan_tree(planner, child, is_open) < 0)
            return -1;
    return 0;
}

static loss_set inherent_losses(const struct policy *policy)
{
    return LOSS_BIT(LOSS_PID_ISOLATION) | LOSS_BIT(LOSS_SIGNALS) | LOSS_BIT(LOSS_IPC) | LOSS_BIT(LOSS_SECRETS) |
           LOSS_BIT(LOSS_HOST_SOCKETS) | LOSS_BIT(LOSS_DENIAL_RECORDS) | LOSS_BIT(LOSS_OPEN_PLACES) |
           LOSS_BIT(LOSS_DESKTOP) | (policy->network ? 0 : LOSS_BIT(LOSS_NETWORK));
}

int windows_plan_make(const struct policy *policy, const struct settings *settings, struct windows_plan *out,
                      struct cordon_error *err)
{
    struct planner planner = { { policy, settings, &planner.plan.lost, err }, { .lost = inherent_losses(policy) } };

    if (policy->mode == MODE_FULL_ACCESS)
        return error_set(err, CORDON_E_USAGE, "danger-full-access has no plan; choose another mode");
    if (audit_options(&planner.audit) < 0 || audit_rules(&planner.audit) < 0 ||
        plan_tree(&planner, policy->root, false) < 0)
        return -1;
    if (planner.plan.marks.count)
        planner.plan.lost |= LOSS_BIT(LOSS_GUARDS) | LOSS_BIT(LOSS_ABSENT_GUARDS) | LOSS_BIT(LOSS_HARD_LINKS) |
                             LOSS_BIT(LOSS_STANDING_CHANGES);
    if (audit_require(&planner.audit, "drop --require") < 0)
        return -1;
    *out = planner.plan;
    return 0;
}
