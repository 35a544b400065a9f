/* The environment of `autoReview.command`. An activated virtual environment must not let a command supply its code. */
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "base/path.h"
#include "base/resolve.h"
#include "broker/task.h"
#include "config/repository.h"

/* Not only what is writable now: a repository can protect what it ships. */
static bool is_exposed(const struct policy *policy, const char *path)
{
    struct verdict verdict = policy_decide(policy, path);
    char root[PATH_MAX];

    EACH(tree, policy->plantable)
        if (path_within(path, *tree))
            return true;
    for (path_copy(root, policy->workspace); !policy_is_too_wide(policy, root); path_pop(root))
        if (path_within(path, root) && !repository_has(root, ".git", FILE_ABSENT))
            return true;
    return verdict.level == LEVEL_WRITE && !rule_is_system(verdict.rule);
}

static bool commands_control(const struct policy *policy, const char *path)
{
    struct resolved where;

    if (resolve_path(policy->arena, "/", path, &where) < 0)
        return true;
    EACH(link, where.links)
        if (is_exposed(policy, link->path))
            return true;
    return is_exposed(policy, where.path);
}

/* Any variable may be a search path, so each is taken for one. The reviewer starts in "/", where a relative one is
 * harmless. */
static const char *without_writable_paths(const struct policy *policy, const char *entry)
{
    size_t name_length = strcspn(entry, "=");
    char *rest = arena_strdup(policy->arena, entry + name_length + !!entry[name_length]);
    AUTO_TEXT struct text kept = { .failed = !rest };
    size_t count = 0;

    text_printf(&kept, "%.*s=", (int)name_length, entry);
    for (const char *part; (part = strsep(&rest, ":"));)
        if (*part != '/' || text_starts_with(part, "//") || !commands_control(policy, part))
            text_printf(&kept, "%s%s", count++ ? ":" : "", part);
    return kept.failed ? NULL : count ? arena_strdup(policy->arena, kept.bytes) : "";
}

int reviewer_env_fill(struct task *task, struct settings *settings)
{
    struct cordon_error err;
    struct policy *policy;

    if (agent_policy(task->agent, &task->arena, task->agent->family->workspace, MODE_WORKSPACE_WRITE, &policy, &err) <
            0 &&
        agent_policy(task->agent, &task->arena, task->agent->family->workspace, task->mode, &policy, &err) < 0)
        return -1;
    settings->clear_env = true;
    /* Or the server's own would be searched, were all of it dropped. */
    if (string_list_add(&task->arena, &settings->env, "PATH=/usr/local/bin:/usr/bin:/bin") < 0)
        return -1;
    for (char **entry = environ; *entry; entry++) {
        const char *safe = without_writable_paths(policy, *entry);
        if (!safe || (*safe && string_list_add(&task->arena, &settings->env, safe) < 0))
            return -1;
    }
    return 0;
}
